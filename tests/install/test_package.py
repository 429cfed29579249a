"""perex as a package, away from its checkout."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
SOURCES = ("app", "runner", "models", "static", "pyproject.toml", "README.md", "LICENSE", ".gitignore")
TEXT = "The ferry will not sail until Thursday. A crane fell on a warehouse. Schools stay open all week."


def run_command(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    directory = tmp_path_factory.mktemp("repository")
    for source in filter(Path.exists, (ROOT / name for name in SOURCES)):
        (shutil.copytree if source.is_dir() else shutil.copy)(source, directory / source.name)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "core.compression=0")
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Copy", "--no-gpg-sign"]):
        run_command(*git, *step, cwd=directory)
    return directory


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_modules_in_the_working_directory_are_not_imported(origin, repository, tmp_path, start_server):
    if origin == "wheel":
        run_command(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=repository)
    package = next(tmp_path.glob("*.whl")) if origin == "wheel" else f"git+{repository.as_uri()}"
    # The new environment borrows this one's libraries, but not its link to the checkout.
    environment = tmp_path / "an environment"
    venv.create(environment, symlinks=True)
    [site] = environment.glob("lib/*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    pip = (environment / "bin/python", "-m", "pip", "install", "-q", "--no-index", "--no-cache-dir")
    run_command(*pip, "--no-deps", "--no-build-isolation", "--no-compile", "--ignore-installed", package)

    working_directory = tmp_path / "desk"
    for name in ("app.py", "runner.py", "models/__init__.py", "random.py", "signal.py"):
        (working_directory / name).parent.mkdir(parents=True, exist_ok=True)
        (working_directory / name).write_text("raise SystemExit('perex imported a file of the user')")
    perex = str(environment / "bin/perex")
    result = json.loads(
        run_command(
            perex, "summarize", "--sentences", "1", "--format", "json", input=TEXT, cwd=working_directory
        )
    )
    assert result["summary"] in TEXT

    record = json.dumps({"articles": [{"text": TEXT}], "sentences": 1})
    line = run_command(perex, "batch", "-", "-", "--workers", "1", input=record, cwd=working_directory)
    assert json.loads(line)["summary"] == result["summary"]

    server = start_server(command=[perex], cwd=working_directory)
    assert server.post("/api/summarize", {"articles": [{"text": TEXT}], "sentences": 1}).json == result
    assert server.get("/").body == (site / "static/index.html").read_bytes()


def test_the_interface_never_imports_torch():
    code = """
import importlib, pkgutil, sys, app
for module in pkgutil.walk_packages(app.__path__, "app."):
    importlib.import_module(module.name)
print([name for name in ("torch", "transformers") if name in sys.modules])"""
    assert run_command(sys.executable, "-c", code).strip() == "[]"


def list_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    return resolve_requirements(project["dependencies"], set(), {})


def resolve_requirements(requirements, extras, resolved):
    for requirement in map(Requirement, requirements):
        applies = any(
            not requirement.marker or requirement.marker.evaluate({"extra": e}) for e in {"", *extras}
        )
        if applies and str(requirement) not in resolved:
            resolved[str(requirement)] = canonicalize_name(requirement.name)
            resolve_requirements(metadata.requires(requirement.name) or (), requirement.extras, resolved)
    return set(resolved.values())


def test_the_lock_file_pins_every_dependency_and_names_no_address():
    lock = (ROOT / "requirements.lock").read_text()
    pinned = {line.partition("==")[0] for line in lock.splitlines() if "==" in line}
    assert list_dependencies() - pinned == set()
    assert "://" not in lock


def test_dependency_licences_are_allowed():
    for name in list_dependencies():
        package_metadata = metadata.metadata(name)
        classifiers = [
            line for line in package_metadata.get_all("Classifier", []) if line.startswith("License")
        ]
        licence = package_metadata.get("License-Expression") or " ".join(
            [*classifiers, package_metadata.get("License", "")[:80]]
        )
        # NVIDIA's libraries, which come with PyTorch on Linux, are free to use but not open.
        assert re.search(r"MIT|BSD|Apache|PSF|Python|ISC|MPL", licence) or name.startswith(
            ("nvidia", "cuda")
        ), name
        assert "GPL" not in licence or re.search(r" OR |Mozilla", licence), name
