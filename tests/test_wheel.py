"""The package runs outside the checkout, data files included."""

import json
import os
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow


def run(*command, **settings):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **settings)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def install(requirement, folder):
    """Install into `folder`, and return a way to run Python that finds the package only there."""
    site = folder / "site"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, requirement)
    environment = os.environ | {"PYTHONPATH": str(site), "NUMBA_CACHE_DIR": str(folder / "kernels")}

    def python(*words):
        return run(sys.executable, *words, cwd=folder, env=environment)

    where = "from lifecircuit.resources import data_directory as d; print(d('grammars'))"
    assert python("-c", where).stdout.startswith(str(site.resolve()))
    return python


def test_a_wheel_compiles_verifies_and_shows(checkout, tmp_path, source_file):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, checkout)
    wheel = next(tmp_path.glob("*.whl"))
    python = install(wheel, tmp_path)
    assert wheel.name.split("-")[1] in python("-m", "lifecircuit", "--version").stdout
    first = python("-m", "lifecircuit", "compile", source_file("and"), "-o", "and.zip", "--json")
    assert json.loads(first.stdout)["verification"]["exhaustive"]
    assert first.stderr.count("compiling kernels") == 1
    python("-c", "import lifecircuit; lifecircuit.load('and.zip').save('and.html')")
    assert "<script" in (tmp_path / "and.html").read_text(encoding="utf-8")


def test_a_git_url_installs(checkout, tmp_path):
    if not (shutil.which("git") and (checkout / ".git").exists()):
        pytest.skip("needs a git checkout")
    python = install(f"git+{checkout.as_uri()}", tmp_path)
    result = python("-m", "lifecircuit", "test", checkout / "examples" / "and.hdl", "--logic")
    assert "0 failed" in result.stdout
