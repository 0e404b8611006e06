# The bundled simulated robot. Keys are described in docs/configuration.md.
urdf: kitchen_robot.urdf

arm:
  tip: tool
  stow: {shoulder_pan: 0.0, shoulder_lift: -0.52, elbow_flex: 2.26, forearm_roll: 0.0, wrist_flex: 1.4016, wrist_roll: 0.0}
  workspace: {min_m: [0.15, -0.6, 0.5], max_m: [0.98, 0.6, 1.25]}
  limits:
    tip_speed_m_s: 0.4
    tip_turn_rad_s: 1.5
    joint_speed_rad_s: 1.4
    joint_acceleration_rad_s2: 10.0

gripper: {joint: left_finger_joint, open: 0.05, closed: 0.0, width_m: 0.1, depth_m: 0.045}

base:
  radius_m: 0.28
  speed_m_s: 0.5  # Braking from this takes 0.17 s of the 0.25 s that a stop may last.
  turn_rad_s: 1.5
  acceleration_m_s2: 0.8
  turn_acceleration_rad_s2: 3.0
  driver: builtin
  wheels: {left: left_wheel_joint, right: right_wheel_joint, radius_m: 0.08, separation_m: 0.4}

cameras:
  head: {topic: head_camera/image_raw, frame: head_camera, fov_deg: 40.0}
  wrist: {topic: wrist_camera/image_raw, frame: wrist_camera, fov_deg: 80.0}
