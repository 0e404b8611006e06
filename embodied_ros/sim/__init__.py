"""The simulated kitchen and robot, without ROS."""
