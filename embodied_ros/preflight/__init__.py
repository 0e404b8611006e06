"""The checks of `embodied-ros doctor` that need no ROS."""
