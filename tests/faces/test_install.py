"""Installed outside the checkout, from a wheel and from a git URL, the demo runs."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from running import ROOT

pytestmark = pytest.mark.slow

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]


def call(*words, cwd):
    done = subprocess.run(list(map(str, words)), cwd=cwd, capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_when_installed(tmp_path, source):
    if source == "wheel":
        call(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT, cwd=tmp_path)  # By way of the sdist.
        (package,) = tmp_path.glob("*.whl")
    elif shutil.which("git") and (ROOT / ".git").exists():
        package = f"git+{ROOT.resolve().as_uri()}"
    else:
        pytest.skip("needs git and a clone")
    builder = venv.EnvBuilder()
    builder.create(tmp_path / "env")
    place = builder.ensure_directories(tmp_path / "env")
    call(*PIP, "--python", place.env_exe, "install", "--no-deps", package, cwd=tmp_path)
    # The dependencies are borrowed, to save minutes. Path files there are not read, so the checkout stays unseen.
    packages = call(place.env_exe, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))", cwd=tmp_path).strip()
    Path(packages, "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert packages in call(place.env_exe, "-c", "import topicrawl; print(topicrawl.__file__)", cwd=tmp_path)
    command = Path(place.bin_path, "topicrawl")
    assert "डेंगू के लक्षण और इलाज" in call(command, "demo", "--out", "demo", cwd=tmp_path)
    assert " 1. Dengue fever" in call(command, "search", "demo", "dengue fever", cwd=tmp_path)
    assert "is sound, with 14 kept pages" in call(command, "check", "demo", cwd=tmp_path)
    # What is no Python must be in the package too.
    shipped = {path.relative_to(packages) for path in Path(packages, "topicrawl").rglob("*")}
    data = [path for path in (ROOT / "src").rglob("*.*") if path.is_file() and path.suffix not in (".py", ".pyc")]
    assert [path for path in data if path.relative_to(ROOT / "src") not in shipped] == []
