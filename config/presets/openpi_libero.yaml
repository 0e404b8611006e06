# openpi's LIBERO inputs. Add translation_unit_m and rotation_unit_rad: how far the tip went in your data for an action
# of 1. LIBERO's own controller aims at 0.05 m and 0.5 rad, and gets only part of the way within a step.
cameras: {observation/image: head, observation/wrist_image: wrist}
image_size_px: [224, 224]
fit: pad
state: {observation/state: [tip_position, tip_axis_angle, fingers]}
action_contract: {frame: base, rotation: rotation_vector, anchor: measured, period_s: 0.05, gripper_open: -1, gripper_closed: 1}
