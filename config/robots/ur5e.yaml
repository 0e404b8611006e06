# A UR5e on a differential-drive base. Measure your own mount and boxes. See docs/adapters.md.
# To pick, add a gripper section and set the tip to the link between its fingertips.
base_frame: base_footprint  # The arm's own URDF has a base_link.
mount: {xyz_m: [0.15, 0.0, 0.45]}

arm:
  tip: tool0
  stow: {shoulder_pan_joint: 0.0, shoulder_lift_joint: -1.9, elbow_joint: 1.7, wrist_1_joint: -1.371,
         wrist_2_joint: -1.571, wrist_3_joint: 0.0}
  workspace: {min_m: [0.2, -0.7, 0.5], max_m: [1.0, 0.7, 1.4]}
  collision:
    capsule_radius_m: 0.035
    boxes:
      chassis: {centre_m: [0.0, 0.0, 0.225], size_m: [0.7, 0.55, 0.45]}
  name: scaled_joint_trajectory_controller/joint_trajectory

base: {radius_m: 0.45, interface: twist_stamped, name: diff_drive_controller/cmd_vel, odometry: diff_drive_controller/odom}
