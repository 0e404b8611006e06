# Requests that do not name their object, and that no shipped model was trained on. Model-written.
indirect:
  pick up the sponge: [find something to clean the counter, get a thing to mop up my spill]
  pick up the apple: [find me some fruit, get the snack from an orchard]
  pick up the water bottle: [find a sugar-free drink, get something to hydrate me]
  pick up the redbull can: [find something to keep me awake, get a drink for energy]
  pick up the tea: [find something brewed, get a drink to calm me]
  pick up the energy bar: [find something with protein, get a snack for my hike]
  pick up the jalapeno chips: [find something spicy, get a hot snack]
  pick up the multigrain chips: [find a snack with fibre, get something made of whole grains]
  pick up the grapefruit soda: [find something bitter to drink, get the pink drink]
  pick up the coke can: [find the red cola, get me a Coca-Cola]
