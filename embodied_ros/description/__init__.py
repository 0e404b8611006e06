"""The files that describe a robot and the room it works in."""
