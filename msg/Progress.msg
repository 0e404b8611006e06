# How far along the running task looks.
std_msgs/Header header   # The frame's stamp.
string task
float64 value            # From 0 to 100.
