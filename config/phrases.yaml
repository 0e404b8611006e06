# Other wordings of the kitchen's tasks, for `embodied-ros train`. Model-written. See docs/configuration.md.
rewordings:
  "pick up the {}":
    ["pick the {} up", "pick {}", "grab the {}", "grasp the {}", "take the {}", "lift the {}", "get the {}", "pick up a {}",
     "please pick up the {}", "can you pick up the {}?", "go for the {}", "hold the {}", "{}", "I want the {}",
     "Pick up the {}.", "collect the {} from the table", "now take that {}"]
  "put down the {}":
    ["put the {} down", "place the {}", "set down the {}", "put the {} on the table", "release the {}", "let go of the {}",
     "please put down the {}", "can you put the {} down?", "leave the {} here", "Put down the {}.", "place {}",
     "drop off the {}"]

indirect:
  pick up the sponge: [get something to wipe up a spill, find a thing to scrub dishes with, get something for cleaning,
    take what soaks up a puddle]
  pick up the apple: [get a piece of fruit, find a snack that grew on a tree, get something fresh to eat,
    take what keeps the doctor away]
  pick up the water bottle: [get a drink with no sugar, find something plain to hydrate with,
    get a drink with no flavour, take what quenches thirst after a run]
  pick up the redbull can: [get an energy drink, find a drink that keeps me awake, get the drink with the most caffeine,
    take the drink that gives you wings]
  pick up the tea: [get a brewed drink, find a drink made from leaves, get a calming drink, take what goes with biscuits]
  pick up the energy bar: [get a protein snack, find a snack for a workout, get a bar to eat,
    take a snack to carry on a hike]
  pick up the jalapeno chips: [get a spicy snack, find something hot and crunchy, get the crisps with chilli,
    take a snack with a kick]
  pick up the multigrain chips: [get a whole grain snack, find the crisps with the most fibre,
    get a snack made of many cereals, take the healthy crisps]
  pick up the grapefruit soda: [get a bitter citrus drink, find a pink fizzy drink, get a tart fruit drink,
    take the drink that tastes of pomelo]
  pick up the coke can: [get the classic cola, find the cola in red, get a drink from Coca-Cola,
    take the original brown soft drink]
