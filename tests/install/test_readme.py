"""Runs each `console` block of the README and the docs.

A line that starts with `$ ` is a command, and what follows is its output, where `...` stands for anything.
The blocks of one page share a scratch directory that holds a copy of docs/examples.
"""

import doctest
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.server import PEREX

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXAMPLE = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if BLOCK.search(page.read_text("utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_print_the_documented_output(page, tmp_path, server):
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    env = os.environ | {"PATH": f"{Path(PEREX).parent}{os.pathsep}{os.environ['PATH']}"}
    for command, expected_output in EXAMPLE.findall("".join(BLOCK.findall(page.read_text("utf-8")))):
        script = re.sub(r"(http://)?(127\.0\.0\.1|localhost):5000", server.url, command)
        script = script.replace(".venv/bin/perex", "perex")
        process = subprocess.run(
            script, shell=True, cwd=tmp_path, env=env, capture_output=True, encoding="utf-8"
        )
        assert process.returncode == 0, (command, process.stderr)
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert not expected_output.strip() or doctest.OutputChecker().check_output(
            expected_output, process.stdout, flags
        ), process.stdout
