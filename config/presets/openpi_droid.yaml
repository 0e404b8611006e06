# openpi's DROID inputs. Add the seven joints, and gain: the radians a second that a velocity of 1 stands for.
cameras: {observation/exterior_image_1_left: head, observation/wrist_image_left: wrist}
image_size_px: [224, 224]
fit: pad
state: {observation/joint_position: [joints], observation/gripper_position: [gripper]}
joint_contract: {values: velocities, unit: 1, period_s: 0.06667, gripper_open: 0, gripper_closed: 1}
