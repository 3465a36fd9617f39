"""The benchmark that checks answers, and not times, still runs."""

import json
import subprocess
import sys
from pathlib import Path


def test_the_agreement_run(tmp_path):
    state = tmp_path / "state.json"
    command = ["benchmarks.agreement", state, "--lists", "2", "--engines", "python"]
    root = Path(__file__).parent.parent
    subprocess.run([sys.executable, "-m", *command, "sqlite"], cwd=root, check=True)
    for counts in json.loads(state.read_text()).values():
        assert counts["checks"] > 1000
        assert counts["mismatches"] == 0
