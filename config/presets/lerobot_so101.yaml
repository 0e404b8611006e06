# A LeRobot policy for an SO-100 or SO-101. Add cameras, and unit: 0.017453 if the arm was recorded in degrees.
# An arm that was recorded from -100 to 100 has a scale for each joint, and cannot be declared.
image_size_px: [640, 480]
state: {observation.state: [joints, gripper]}
joint_contract: {joints: [shoulder_pan, shoulder_lift, elbow_flex, wrist_flex, wrist_roll], values: positions,
                 period_s: 0.03333, gripper_open: 100, gripper_closed: 0}
