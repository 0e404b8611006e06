# Every object that a detector sees at one moment. Publish it also when it is empty.
std_msgs/Header header   # Frame: the base frame, a link, the odometry's frame or a frame in TF.
ObjectPose[] objects
