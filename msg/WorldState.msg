# What the planner believes.
string robot_at         # Empty between places.
string holding          # Empty if nothing.
ObjectPlace[] objects   # Those not in the hand.
string[] facts
