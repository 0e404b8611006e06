# A Franka Panda on a differential-drive base. Measure your own mount and boxes. See docs/adapters.md.
mount: {xyz_m: [0.15, 0.0, 0.45]}

arm:
  tip: panda_hand_tcp
  stow: {panda_joint1: 0.0, panda_joint2: -0.785, panda_joint3: 0.0, panda_joint4: -2.356, panda_joint5: 0.0,
         panda_joint6: 1.571, panda_joint7: 0.785}
  workspace: {min_m: [0.2, -0.7, 0.45], max_m: [1.0, 0.7, 1.4]}
  collision:
    capsule_radius_m: 0.045
    ignore: [[panda_link6, panda_hand]]  # Only panda_joint7 moves between them, and it cannot bring them together.
    boxes:
      chassis: {centre_m: [0.0, 0.0, 0.225], size_m: [0.7, 0.55, 0.45]}
  name: panda_arm_controller/joint_trajectory

gripper:
  joint: panda_finger_joint1
  open: 0.04
  closed: 0.0
  width_m: 0.08
  interface: gripper_command
  name: panda_hand_controller/gripper_cmd

base: {radius_m: 0.45, interface: twist_stamped, name: diff_drive_controller/cmd_vel, odometry: diff_drive_controller/odom}
