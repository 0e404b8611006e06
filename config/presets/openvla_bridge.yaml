# OpenVLA on BridgeData V2: a WidowX, in metres and radians.
statistics: bridge_orig
cameras: {image: head}
image_size_px: [224, 224]
action_contract: {translation_unit_m: 1, rotation_unit_rad: 1, frame: base, rotation: euler_xyz, anchor: target,
                  period_s: 0.2, gripper_open: 1, gripper_closed: 0}
