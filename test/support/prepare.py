"""Downloads and builds what the tests need."""

import runpy
from pathlib import Path

from embodied_ros.hub import fetch_model
from support import TINY_MODEL

if __name__ == "__main__":
    fetch_model(TINY_MODEL)
    runpy.run_path(str(Path(__file__).parents[1] / "peers" / "peer_interfaces.py"), run_name="__main__")
