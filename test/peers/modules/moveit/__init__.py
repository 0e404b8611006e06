"""Stands in for moveit_py."""
