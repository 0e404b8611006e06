"""Downloads and builds what the tests need."""

import runpy
import subprocess
import sys
from pathlib import Path

from embodied_ros.default_models import UNDER_SHIPPED_WEIGHTS
from embodied_ros.hub import fetch_model
from embodied_ros.value.settings import FEATURES
from support import NUMPY_1, TINY_MODEL

OLDER = ("cv-bridge==1.13.0.post0", "numpy==1.26.4", "opencv-python-headless==4.10.0.84", "openpi-client==0.1.2")

if __name__ == "__main__":
    for name in (TINY_MODEL, FEATURES, *UNDER_SHIPPED_WEIGHTS):
        fetch_model(name)
    if not NUMPY_1.exists():
        draft = NUMPY_1.with_suffix(".draft")
        options = ["--quiet", "--no-deps", "--upgrade", "--target", draft]
        subprocess.run([sys.executable, "-m", "pip", "install", *options, *OLDER], check=True)
        draft.rename(NUMPY_1)
    runpy.run_path(str(Path(__file__).parents[1] / "peers" / "peer_interfaces.py"), run_name="__main__")
