# One skill applied to one target.
string skill    # Its name in the skills file, such as "pick".
string target   # An object or a place; empty if the skill takes none.
string text     # In words, such as "pick up the sponge".
string place    # Where it happens: the destination of a drive, otherwise the robot's place.
