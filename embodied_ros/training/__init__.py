"""The training loop and the checkpoint format that every model uses."""
