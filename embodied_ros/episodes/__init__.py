"""Episodes on disk, in LeRobot's v3 dataset format."""
