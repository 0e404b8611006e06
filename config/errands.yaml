# Model-written requests for `embodied-ros eval system`. No model is trained or prompted with them.
# {a}, {b} and {c} stand for different objects, and {p} for a place other than the user's and the trash can.
errands:
  - {say: "The {a}, if you'd be so kind. I'm right here.", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "Go scout out the {a} and hurry back with it", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "Feel like running the {a} out to me?", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "Room service! One {a} for me.", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "I'm pinned under the cat and the {a} is out of reach", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "Skip the {b}; what I ordered was the {a}", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "Scoop up the {a} and present it to me", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "Procure me the {a}.", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "Do me a favour and get the {a} over to where I'm sitting", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "Dibs on the {a}! Can I get it delivered?", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "whered the {a} go? i want it here", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "I asked for the {b} earlier, but make that the {a}", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "Lug the {a} to the {p}", moves: [{any_of: ["{a}"], to: "{p}"}]}
  - {say: "The proper spot for the {a} is the {p}. Sort that out, please.", moves: [{any_of: ["{a}"], to: "{p}"}]}
  - {say: "Shuttle the {a} to the {p} for me", moves: [{any_of: ["{a}"], to: "{p}"}]}
  - {say: "Could you plonk the {a} on the {p}?", moves: [{any_of: ["{a}"], to: "{p}"}]}
  - {say: "When I look at the {p} I expect to see the {a} there", moves: [{any_of: ["{a}"], to: "{p}"}]}
  - {say: "Over to the {p} with the {a}, please", moves: [{any_of: ["{a}"], to: "{p}"}]}
  - {say: "Rehome the {a} on the {p}", moves: [{any_of: ["{a}"], to: "{p}"}]}
  - {say: "Lay the {a} out on the {p} for the next shift", moves: [{any_of: ["{a}"], to: "{p}"}]}
  - {say: "Sling the {a} out, it's no good to anybody", moves: [{any_of: ["{a}"], to: trash can}]}
  - {say: "The {a}? Straight in the garbage.", moves: [{any_of: ["{a}"], to: trash can}]}
  - {say: "Ants have got into the {a}, so it had better be thrown out", moves: [{any_of: ["{a}"], to: trash can}]}
  - {say: "Consign the {a} to the dustbin", moves: [{any_of: ["{a}"], to: trash can}]}
  - {say: "Nobody has claimed the {a}. Pitch it in the waste.", moves: [{any_of: ["{a}"], to: trash can}]}
  - {say: "There's a recall on the {a}; see that it's binned", moves: [{any_of: ["{a}"], to: trash can}]}
  - say: "I'd kill for a drink that fizzes"
    moves: [{any_of: [coke can, pepsi can, 7up can, redbull can, grapefruit soda, lime soda], to: user}]
  - say: "Jet lag is winning. Which drink would keep me going? Send it over."
    moves: [{any_of: [coke can, pepsi can, redbull can, tea], to: user}]
  - say: "What's a sandwich without crisps on the side?"
    moves: [{any_of: [jalapeno chips, multigrain chips, rice chips, kettle chips], to: user}]
  - {say: "My lunchbox is missing its piece of fruit", moves: [{any_of: [apple], to: user}]}
  - {say: "The toddler tipped her milk over and it's spreading fast", moves: [{any_of: [sponge], to: user}]}
  - {say: "I'm fasting, so only the simplest of drinks for me", moves: [{any_of: [water bottle, tea], to: user}]}
  - {say: "Which of the snacks would make my eyes water? I want that one", moves: [{any_of: [jalapeno chips], to: user}]}
  - say: "Ten miles on the bike and not a drop to drink"
    moves: [{any_of: [coke can, pepsi can, 7up can, redbull can, grapefruit soda, lime soda, water bottle, tea], to: user}]
  - say: "The meeting ran through lunch and I'm ravenous"
    moves: [{any_of: [apple, energy bar, jalapeno chips, multigrain chips, rice chips, kettle chips], to: user}]
  - {say: "Either brand of cola will do for me", moves: [{any_of: [coke can, pepsi can], to: user}]}
  - {say: "It's four o'clock and I'm English. You know what to pour me.", moves: [{any_of: [tea], to: user}]}
  - {say: "There's a dried coffee ring on my desk that I'd like to scrub off", moves: [{any_of: [sponge], to: user}]}
  - {say: "I'm off hiking and want a snack that fits a pocket and won't crush", moves: [{any_of: [energy bar, apple], to: user}]}
  - say: "I'm partial to a citrus soda, if there's one going"
    moves: [{any_of: [7up can, grapefruit soda, lime soda], to: user}]

  - say: "Gather the {a} and the {b} and meet me with them"
    moves: [{any_of: ["{a}"], to: user}, {any_of: ["{b}"], to: user}]
  - say: "The {a} is rubbish now, whereas the {b} I'd like brought to me."
    moves: [{any_of: ["{a}"], to: trash can}, {any_of: ["{b}"], to: user}]
  - say: "Line up the {a} and the {b} on the {p}"
    moves: [{any_of: ["{a}"], to: "{p}"}, {any_of: ["{b}"], to: "{p}"}]
  - say: "Start by lugging the {a} to the {p}, and finish by handing me the {b}"
    moves: [{any_of: ["{a}"], to: "{p}"}, {any_of: ["{b}"], to: user}]
  - say: "My picnic order: the {a}, the {b} and the {c}"
    moves: [{any_of: ["{a}"], to: user}, {any_of: ["{b}"], to: user}, {any_of: ["{c}"], to: user}]
  - say: "Neither the {a} nor the {b} is worth keeping, so into the garbage they go"
    moves: [{any_of: ["{a}"], to: trash can}, {any_of: ["{b}"], to: trash can}]
  - say: "I'll have the {a}, with the {b} on the side"
    moves: [{any_of: ["{a}"], to: user}, {any_of: ["{b}"], to: user}]
  - say: "Get the {a} to me, and while you're at it sling the {b} in the bin"
    moves: [{any_of: ["{a}"], to: user}, {any_of: ["{b}"], to: trash can}]
  - say: "The {a} is wanted on the {p}, and so is the {b}"
    moves: [{any_of: ["{a}"], to: "{p}"}, {any_of: ["{b}"], to: "{p}"}]
  - say: "Once the {a} is in the trash, lay the {b} out on the {p}"
    moves: [{any_of: ["{a}"], to: trash can}, {any_of: ["{b}"], to: "{p}"}]
