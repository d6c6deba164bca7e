"""The soak benchmark, made small."""

import subprocess
import sys

import pytest
from running import ROOT

pytestmark = pytest.mark.slow


def test_a_crawl_that_is_killed_on_a_web_that_misbehaves_ends_whole_and_polite():
    command = [sys.executable, ROOT / "benchmarks/soak.py", "--hosts", "12", "--pages", "480", "--kills", "4"]
    done = subprocess.run(
        [*command, "--want", "pages>=480", "kills>=4", "bad_share>=0.05"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
