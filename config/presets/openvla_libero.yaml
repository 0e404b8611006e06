# OpenVLA as fine-tuned on LIBERO, with random crops. Add the units, as for openpi_libero.
cameras: {image: head}
image_size_px: [224, 224]
crop_area: 0.9
action_contract: {frame: base, rotation: rotation_vector, anchor: measured, period_s: 0.05, gripper_open: 1, gripper_closed: 0}
