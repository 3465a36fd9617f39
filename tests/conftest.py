import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture
def cli(tmp_path):
    """Runs the real `dlc` command in a scratch folder. It must never show a traceback."""

    def run(*arguments, stdin=None, status=0, env=None):
        result = subprocess.run(
            [sys.executable, "-m", "dlc", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env={**os.environ, **(env or {})},
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def penguins_csv():
    return ROOT / "examples" / "penguins.csv"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With DLC_NO_SKIPS set, a test that skips for want of an engine fails instead."""
    report = yield
    if report.skipped and os.environ.get("DLC_NO_SKIPS"):
        report.outcome = "failed"
    return report
