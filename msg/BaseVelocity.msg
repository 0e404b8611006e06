# Drive the base. It stops unless this is repeated within 0.25 s.
std_msgs/Header header   # Stamp: now.
uint32 lease
float64 forward          # Metres per second.
float64 turn             # Radians per second, to the left.
