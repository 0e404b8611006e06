"""Kinematics, the safety gate and base driving, without ROS."""
