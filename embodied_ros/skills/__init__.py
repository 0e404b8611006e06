"""The classical skills, without ROS. The nodes and the in-process simulator run the same code."""
