# The kitchen with objects that no shipped model has seen, for `eval policy --world`.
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

objects:
  orange: {at: table, shape: sphere, size_m: [0.07, 0.07, 0.07], colour: [0.95, 0.5, 0.1]}
  lemon: {at: table, shape: sphere, size_m: [0.055, 0.055, 0.055], colour: [0.95, 0.88, 0.15]}
  green apple: {at: table, shape: sphere, size_m: [0.068, 0.068, 0.068], colour: [0.35, 0.7, 0.15]}
  chocolate bar: {at: table, size_m: [0.11, 0.045, 0.025], colour: [0.3, 0.16, 0.08]}
  milk carton: {at: close counter, size_m: [0.07, 0.06, 0.14], colour: [0.95, 0.95, 0.95]}
  blue sponge: {at: close counter, size_m: [0.095, 0.06, 0.04], colour: [0.15, 0.35, 0.85]}
  purple can: {at: close counter, shape: cylinder, size_m: [0.062, 0.062, 0.115], colour: [0.5, 0.15, 0.65]}
  red box: {at: close counter, size_m: [0.09, 0.05, 0.1], colour: [0.8, 0.08, 0.08]}
