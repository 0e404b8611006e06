"""docs/tutorial.md, run as it stands at a small size."""

import os
import re
import sys
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HOME

from embodied_ros.episodes.dataset import Dataset
from support import TINY_MODEL

ROOT = Path(__file__).parents[2]
SMALL = {"EPISODES": "4", "STEPS": "4", "TRIALS": "1", "MODEL": TINY_MODEL, "ROOT": str(ROOT)}


@pytest.mark.timeout(1200)
def test_the_tutorial(graph, tmp_path):
    *steps, deploy = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text(), re.S)
    # A policy that has had four steps of training may well fail, which is status 1.
    script = "\n".join(["trap 'kill $(jobs -p) 2>/dev/null || true' EXIT", *steps, f"{deploy.strip()} || [ $? = 1 ]"])
    environment = os.environ | SMALL | {"XDG_CACHE_HOME": str(tmp_path), "HF_HOME": HF_HOME}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    assert graph.start("tutorial", "bash", "-ec", script, cwd=tmp_path, env=environment).wait() == 0

    raw, good = Dataset(tmp_path / "raw"), Dataset(tmp_path / "good")
    assert [row["success"] for row in raw.episodes if not row["cut"]] == [True, True, True, False]
    assert good.episodes[0]["copy_of"] == raw.fingerprint(0)
    (report,) = sorted((tmp_path / "runs").iterdir())[-1:]
    assert re.search(r"<h2>\d+\. pick up the screw box", report.read_text())
