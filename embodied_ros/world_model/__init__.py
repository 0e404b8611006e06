"""Genie: a world model that is learned from video alone."""
