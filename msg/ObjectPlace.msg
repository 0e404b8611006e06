string name
string place   # Empty if unknown.
