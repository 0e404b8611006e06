# The room that docs/real-robot.md sets up.
frame: odom
robot_at: user

places:
  user:
    pose: [0.0, 0.0, 3.1416]
    surface: {height_m: 0.6, ahead_m: [0.66, 0.76], left_m: [-0.15, 0.15]}
  bench:
    pose: [1.6, 0.6, 1.5708]
    surface: {height_m: 0.65, ahead_m: [0.64, 0.76], left_m: [-0.18, 0.18]}

furniture:
  desk: {centre_m: [-0.85, 0.0], size_m: [0.6, 1.0, 0.6], look: table}
  bench: {centre_m: [1.6, 1.45], size_m: [1.2, 0.6, 0.65], look: counter, colour: [0.6, 0.5, 0.4]}

markers: {dictionary: DICT_APRILTAG_36h11, size_m: 0.044}

objects:
  tape measure: {at: bench, size_m: [0.07, 0.056, 0.04], marker_id: 1, colour: [0.9, 0.8, 0.1]}
  screw box: {at: bench, size_m: [0.09, 0.056, 0.06], marker_id: 2, colour: [0.2, 0.3, 0.8]}
