# A Hello Robot Stretch 3. Its stock driver does not suit the gate's stream of short trajectories:
# read docs/adapters.md before arming.
joint_states: stretch/joint_states

arm:
  tip: link_grasp_center
  coupled:
    wrist_extension: {joint_arm_l0: 0.25, joint_arm_l1: 0.25, joint_arm_l2: 0.25, joint_arm_l3: 0.25}
  stow: {joint_lift: 1.0, wrist_extension: 0.0, joint_wrist_yaw: 0.0, joint_wrist_pitch: -0.4, joint_wrist_roll: 0.0}
  workspace: {min_m: [-0.4, -1.0, 0.1], max_m: [0.4, 0.1, 1.35]}
  limits:
    joints:
      joint_lift: {lower: 0.2, upper: 1.09, speed: 0.1}
      wrist_extension: {lower: 0.0, upper: 0.5, speed: 0.1}
  collision: {capsule_radius_m: 0.02}
  interface: follow_joint_trajectory
  name: /stretch_controller/follow_joint_trajectory

gripper:
  joint: joint_gripper_finger_left
  open: 0.25  # Depends on the gripper's calibration.
  closed: 0.0
  width_m: 0.08
  approach_axis: x
  interface: follow_joint_trajectory
  name: /stretch_controller/follow_joint_trajectory

base: {radius_m: 0.35, name: stretch/cmd_vel, nav2_interface: twist}
