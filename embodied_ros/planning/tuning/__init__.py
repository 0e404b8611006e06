"""Trains an adapter on synthetic instructions, in rooms made up from `things.yaml` and `phrases.yaml`."""
