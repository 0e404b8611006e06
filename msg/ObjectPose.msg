string name
geometry_msgs/Pose pose   # Of its centre, with the axes of `size_m` in the world file.
