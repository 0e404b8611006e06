"""Learned policies: what their actions mean, the RT-1 and RT-2 networks, and how a chunk of actions is run."""
