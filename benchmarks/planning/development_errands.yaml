# Model-written requests for `embodied-ros eval system --errands`. They steered the planner's design.
# {a}, {b} and {c} stand for different objects, and {p} for a place other than the user's and the trash can.
errands:
  - {say: "I'm after the {a}. Run it over to me, would you?", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "Track down the {a} and get it to me", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "Mind grabbing the {a} for me?", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "Retrieve the {a} for me.", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "I can't leave my desk, so send the {a} my way", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "Not the {b}: it's the {a} that I'd like to have here", moves: [{any_of: ["{a}"], to: user}]}
  - {say: "Shift the {a} over to the {p}", moves: [{any_of: ["{a}"], to: "{p}"}]}
  - {say: "The {a} lives on the {p}. Please see that it gets there.", moves: [{any_of: ["{a}"], to: "{p}"}]}
  - {say: "Ferry the {a} across to the {p} for me", moves: [{any_of: ["{a}"], to: "{p}"}]}
  - {say: "Would you park the {a} on the {p}?", moves: [{any_of: ["{a}"], to: "{p}"}]}
  - {say: "Ditch the {a}, nobody wants it", moves: [{any_of: ["{a}"], to: trash can}]}
  - {say: "Into the bin with the {a}!", moves: [{any_of: ["{a}"], to: trash can}]}
  - {say: "The {a} has been lying there for months. Time to throw it away.", moves: [{any_of: ["{a}"], to: trash can}]}
  - say: "Something fizzy would hit the spot"
    moves: [{any_of: [coke can, pepsi can, 7up can, redbull can, grapefruit soda, lime soda], to: user}]
  - say: "I keep yawning. Got a drink with caffeine for me?"
    moves: [{any_of: [coke can, pepsi can, redbull can, tea], to: user}]
  - say: "The film is starting and I have no crisps"
    moves: [{any_of: [jalapeno chips, multigrain chips, rice chips, kettle chips], to: user}]
  - {say: "My doctor says to eat more fruit. Help me obey.", moves: [{any_of: [apple], to: user}]}
  - {say: "Juice is all over my desk and I have nothing to mop it up with", moves: [{any_of: [sponge], to: user}]}
  - {say: "I have to swallow a pill and need something plain to wash it down", moves: [{any_of: [water bottle], to: user}]}
  - {say: "I fancy a snack with some heat to it", moves: [{any_of: [jalapeno chips], to: user}]}

  - say: "Round up the {a} and the {b} for me"
    moves: [{any_of: ["{a}"], to: user}, {any_of: ["{b}"], to: user}]
  - say: "Two jobs: the {a} goes in the trash, and the {b} comes to me."
    moves: [{any_of: ["{a}"], to: trash can}, {any_of: ["{b}"], to: user}]
  - say: "Both the {a} and the {b} ought to be on the {p}"
    moves: [{any_of: ["{a}"], to: "{p}"}, {any_of: ["{b}"], to: "{p}"}]
  - say: "First shift the {a} to the {p}, and once that's done run the {b} over to me"
    moves: [{any_of: ["{a}"], to: "{p}"}, {any_of: ["{b}"], to: user}]
  - say: "For lunch I'll take the {a}, the {b} and the {c}"
    moves: [{any_of: ["{a}"], to: user}, {any_of: ["{b}"], to: user}, {any_of: ["{c}"], to: user}]
