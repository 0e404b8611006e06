# SayCan's office kitchen: five places and fifteen objects. Keys are described in docs/configuration.md.
# The simulators' odometry does not drift, so places are given in its frame.
frame: odom
robot_at: user

places:
  user:
    pose: [0.0, -0.9, -1.5708]
    surface: &worktop {height_m: 0.7, ahead_m: [0.5, 0.79], left_m: [-0.31, 0.31]}
  table: {pose: [-1.3, 0.2, 3.1416], surface: *worktop}
  close counter: {pose: [1.3, -0.5, 0.0], surface: *worktop}
  far counter: {pose: [0.9, 1.9, 1.5708], surface: *worktop}
  trash can:
    pose: [-1.0, 1.9, 1.5708]
    surface: {height_m: 0.55, ahead_m: [0.54, 0.83], left_m: [-0.22, 0.22]}

furniture:
  side table: {centre_m: [0.0, -1.56], size_m: [0.9, 0.52, 0.7], look: table, colour: [0.8, 0.78, 0.72]}
  person: {centre_m: [0.0, -2.1], size_m: [0.5, 0.3, 1.7], look: person, colour: [0.2, 0.4, 0.7]}
  table: {centre_m: [-2.05, 0.2], size_m: [0.7, 1.2, 0.7], look: table, colour: [0.65, 0.48, 0.3]}
  close counter: {centre_m: [2.0, -0.5], size_m: [0.6, 1.4, 0.7], look: counter, colour: [0.78, 0.78, 0.75]}
  far counter: {centre_m: [0.9, 2.6], size_m: [1.6, 0.6, 0.7], look: counter, colour: [0.55, 0.58, 0.62]}
  trash can: {centre_m: [-1.0, 2.585], size_m: [0.66, 0.53, 0.6], look: bin, colour: [0.25, 0.3, 0.28]}
  island: {centre_m: [0.25, 0.65], size_m: [0.7, 0.5, 0.7], look: counter, colour: [0.7, 0.62, 0.5]}
  north wall: {centre_m: [0.0, 3.0], size_m: [5.2, 0.1, 1.3], colour: [0.88, 0.86, 0.8]}
  south wall: {centre_m: [0.0, -2.5], size_m: [5.2, 0.1, 1.3], colour: [0.88, 0.86, 0.8]}
  east wall: {centre_m: [2.55, 0.25], size_m: [0.1, 5.4, 1.3], colour: [0.84, 0.85, 0.82]}
  west wall: {centre_m: [-2.55, 0.25], size_m: [0.1, 5.4, 1.3], colour: [0.84, 0.85, 0.82]}

# Colours repeat on purpose (red, blue, green, yellow and orange each at least twice): shape and markings tell apart.
objects:
  coke can:
    <<: &can {shape: cylinder, size_m: [0.062, 0.062, 0.115], mass_kg: 0.2}
    at: table
    colour: &red [0.8, 0.08, 0.08]
    markings: [{kind: band, colour: &white [0.95, 0.95, 0.95]}, {kind: cap, colour: &silver [0.75, 0.75, 0.78], size: 0.6}]
  pepsi can:
    <<: *can
    at: table
    colour: &blue [0.08, 0.2, 0.75]
    markings: [{kind: dot, colour: *red, size: 0.5}]
  7up can:
    <<: *can
    at: table
    colour: &green [0.1, 0.6, 0.2]
    markings: [{kind: dot, colour: *red, size: 0.5}]
  redbull can:
    at: table
    shape: cylinder
    size_m: [0.05, 0.05, 0.13]
    mass_kg: 0.15
    colour: *blue
    markings: [{kind: band, colour: *silver, size: 0.4}, {kind: cap, colour: &yellow [0.95, 0.82, 0.12], size: 0.6}]
  energy bar:
    at: table
    size_m: [0.11, 0.035, 0.025]
    mass_kg: 0.05
    colour: &brown [0.38, 0.22, 0.1]
    markings: [{kind: stripe, colour: *white}]
  grapefruit soda:
    <<: *can
    at: table
    colour: &orange [0.95, 0.5, 0.15]
    markings: [{kind: band, colour: *white, at: 0.75}, {kind: cap, colour: *silver, size: 0.6}]
  apple:
    at: close counter
    shape: sphere
    size_m: [0.068, 0.068, 0.068]
    mass_kg: 0.15
    colour: *red
    markings: [{kind: cap, colour: *brown, size: 0.12}]
  jalapeno chips:
    <<: &bag {size_m: [0.1, 0.045, 0.12], mass_kg: 0.06}
    at: close counter
    colour: *green
    markings: [{kind: stripe, colour: *yellow}]
  multigrain chips:
    <<: *bag
    at: close counter
    colour: *blue
    markings: [{kind: dot, colour: *yellow, size: 0.7}]
  rice chips:
    <<: *bag
    at: close counter
    colour: *orange
    markings: [{kind: stripe, colour: *white, at: 0.25, size: 0.15}, {kind: stripe, colour: *white, at: 0.75, size: 0.15}]
  kettle chips:
    <<: *bag
    at: close counter
    colour: *yellow
    markings: [{kind: band, colour: *brown}, {kind: cap, colour: *brown, size: 0.6}]
  tea:
    at: close counter
    shape: cylinder
    size_m: [0.056, 0.056, 0.14]
    mass_kg: 0.2
    colour: *brown
    markings: [{kind: band, colour: *green, size: 0.4}, {kind: cap, colour: *green, size: 0.5}]
  water bottle:
    at: far counter
    shape: cylinder
    size_m: [0.058, 0.058, 0.155]
    mass_kg: 0.25
    colour: [0.65, 0.82, 0.95]
    markings: [{kind: band, colour: *blue, size: 0.2}, {kind: cap, colour: *white, size: 0.5}]
  sponge:
    at: far counter
    size_m: [0.095, 0.06, 0.04]
    mass_kg: 0.03
    colour: *yellow
    markings: [{kind: band, colour: *green, at: 0.15, size: 0.3}]
  lime soda:
    <<: *can
    at: far counter
    colour: *green
    markings: [{kind: band, colour: *yellow}, {kind: cap, colour: *silver, size: 0.6}]
