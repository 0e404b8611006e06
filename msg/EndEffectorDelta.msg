# Move the tip of the arm by a small step.
uint8 TARGET=0     # Added to the previous delta's target, so that steps sum exactly.
uint8 MEASURED=1   # Added to the measured pose.
float64 KEEP=-1.0

std_msgs/Header header              # Stamp: now. Frame: the base frame or any link, whose axes the vectors use.
uint32 lease
geometry_msgs/Vector3 translation   # Metres.
geometry_msgs/Vector3 rotation      # Rotation vector in radians, about the tip.
float64 gripper -1.0                # 0 open, 1 closed, or KEEP.
float64 duration                    # Seconds. The arm takes longer if a speed limit requires it.
uint8 anchor
