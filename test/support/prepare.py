"""Downloads and builds what the tests need."""

from embodied_ros.planning.download import fetch_model
from support import TINY_MODEL

if __name__ == "__main__":
    fetch_model(TINY_MODEL)
