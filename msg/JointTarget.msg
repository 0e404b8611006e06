# Move the arm through joint positions, in straight lines in joint space.
std_msgs/Header header                      # Stamp: now.
uint32 lease
trajectory_msgs/JointTrajectory trajectory  # Every arm joint, in any order. Times may be zero: as fast as allowed.
