"""Tests install.sh's decisions against a fake uv. CI itself starts with a real install."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

UV = f"""#!/bin/sh
case "$*" in *--help*) echo "--torch-backend --group"; exit ;; esac
echo "$*" >>calls
case "$*" in
venv*)
    [ -z "$NO_PYTHON" ] || exit 2
    mkdir -p .venv/bin
    printf '#!/bin/sh\\n[ $1 != -V ] || echo Python {sys.version.split()[0]}' >.venv/bin/python
    printf '#!/bin/sh\\necho perex "$@"' >.venv/bin/perex
    chmod +x .venv/bin/* ;;
*--torch-backend*) [ -z "$ONLY_PYPI$OFFLINE" ] ;;
*) [ -z "$OFFLINE" ] ;;
esac
"""


class Clone:
    def __init__(self, directory):
        self.directory, self._tools = directory / "a clone", directory
        self.directory.mkdir()
        for name in ("run.sh", "install.sh", ".python-version", "pyproject.toml", "requirements.lock"):
            shutil.copy(ROOT / name, self.directory)
        (directory / "uv").write_text(UV)
        (directory / "uv").chmod(0o755)

    def run_script(self, **env):
        """Run run.sh, and return its output and the counts of `uv venv` and `uv pip install` calls."""
        (self.directory / "calls").write_text("")
        env = os.environ | {"PATH": f"{self._tools}:{os.environ['PATH']}", "PEREX_TORCH": "cpu"} | env
        process = subprocess.run(
            [self.directory / "run.sh", "--port", "7"], env=env, capture_output=True, text=True
        )
        calls = (self.directory / "calls").read_text()
        return process.stdout or process.stderr, calls.count("venv --quiet"), calls.count("pip install")


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


SERVE_OUTPUT = "perex serve --port 7\n"


def test_it_installs_once_and_again_after_a_change(clone):
    assert clone.run_script() == (SERVE_OUTPUT, 1, 1)
    assert clone.run_script(OFFLINE="1") == (SERVE_OUTPUT, 0, 0)
    (clone.directory / "requirements.lock").write_text("newer")
    assert clone.run_script() == (SERVE_OUTPUT, 0, 1)
    clone.directory = clone.directory.rename(clone.directory.with_name("moved"))
    assert clone.run_script() == (SERVE_OUTPUT, 1, 1)


def test_install_requires_only_pypi(clone):
    assert clone.run_script(ONLY_PYPI="1") == (SERVE_OUTPUT, 1, 2)


def test_a_failed_install_is_reported_and_can_be_retried(clone):
    assert "python.org" in clone.run_script(NO_PYTHON="1")[0]
    assert "check the connection" in clone.run_script(OFFLINE="1")[0]
    assert clone.run_script() == (SERVE_OUTPUT, 1, 1)

    (clone.directory / "requirements.lock").write_text("newer")
    assert "check the connection" in clone.run_script(OFFLINE="1")[0]
    assert clone.run_script() == (SERVE_OUTPUT, 0, 1)


def test_another_torch_build_is_installed_without_the_locks_cuda_pins(clone):
    clone.run_script()
    assert clone.run_script(PEREX_TORCH="cu126") == (SERVE_OUTPUT, 0, 1)
    call = (clone.directory / "calls").read_text()
    assert "--torch-backend cu126" in call and "--reinstall-package torch" in call
    constraints = (clone.directory / call.partition("--constraints ")[2].split()[0]).read_text()
    assert "torch==" in constraints
    assert not [line for line in constraints.splitlines() if line.startswith(("nvidia", "cuda", "triton"))]
    assert clone.run_script(PEREX_TORCH="", OFFLINE="1") == (SERVE_OUTPUT, 0, 0)
    assert "PEREX_TORCH" in clone.run_script(PEREX_TORCH="cu999", ONLY_PYPI="1")[0]


@pytest.mark.parametrize(
    ("machine", "macos_version", "expected"),
    [("x86_64", "15.1", "Intel Macs"), ("arm64", "13.6.1", "macOS 14"), ("arm64", "26.0", SERVE_OUTPUT)],
)
def test_unsupported_macos_prints_the_reason(clone, tmp_path, machine, macos_version, expected):
    scripts = {"uname": f'[ "$1" = -m ] && echo {machine} || echo Darwin', "sw_vers": f"echo {macos_version}"}
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    assert expected in clone.run_script()[0]
