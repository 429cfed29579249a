import json
import os
import re
import signal
import subprocess
import zipfile
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from app.cli import main
from models.core.catalog import SHIPPED_DIRECTORY
from tests.ingest.documents import PICTURE, build_pdf, draw_lines
from tests.support.fake_model import PEREX_WITH_FAKE_MODEL, add_fake_model
from tests.support.server import PEREX, has_exited, wait_until

SENTENCES = [
    "Vichřice uzavřela přístav na celý den.",
    "Jeřáb spadl na prázdný sklad u řeky.",
    "Trajekt na ostrovy vypluje až ve čtvrtek.",
    "Starostka slíbila rybářům pomoc na celý rok.",
]
TEXT = " ".join(SENTENCES)


@pytest.fixture
def perex(tmp_path, monkeypatch):
    """Return a function that runs a command in a directory that holds `zpráva.txt`."""
    monkeypatch.chdir(tmp_path)
    Path("zpráva.txt").write_text(TEXT, encoding="cp1250")
    return lambda *arguments, **options: CliRunner().invoke(
        main, arguments, catch_exceptions=False, **options
    )


def test_a_pipe_gives_utf8_in_any_locale_beside_a_running_server(server):
    env = os.environ | {"PYTHONIOENCODING": "ascii", "PEREX_HOME": str(server.home)}
    command = [PEREX, "summarize", "--model", "lead", "--sentences", "2", "--format", "json"]
    result = subprocess.run(command, input=TEXT.encode("utf-16"), env=env, capture_output=True, check=True)
    request = {"articles": [{"text": TEXT}], "model": "lead", "sentences": 2}
    assert json.loads(result.stdout) == server.post("/api/summarize", request).json
    assert result.stderr == b""


def test_pinning_and_striking_by_words(perex):
    edits = ("--strike", "VICHŘICE", "--pin", "rybářům  pomoc")
    result = perex("summarize", "zpráva.txt", "--model", "lead", "--sentences", "2", *edits)
    assert result.stdout == f"{SENTENCES[1]}\n{SENTENCES[3]}\n"


def test_a_focus_that_is_not_in_the_text_and_unread_pages_are_reported(perex):
    Path("scan.pdf").write_bytes(
        build_pdf([draw_lines([(60, 700, 11, "The harbour is closed today.")]), PICTURE])
    )
    result = perex("summarize", "scan.pdf", "--model", "lead", "--focus", "giraffe")
    assert result.stdout == "The harbour is closed today.\n"
    assert "not read: 2." in result.stderr
    assert "never mentions the focus" in result.stderr


def test_sources_name_the_file(perex):
    assert "[1] zpráva.txt" in perex("summarize", "zpráva.txt", "--model", "lead", "--sources").stdout


def test_help_describes_every_command(perex):
    listed = perex("--help").stdout.partition("Commands:")[2].strip().splitlines()
    assert len(listed) == len(main.list_commands(None))
    assert all(len(line.split()) > 3 for line in listed)


def test_the_output_files_name_sets_the_format(perex):
    result = perex("summarize", "zpráva.txt", "--model", "lead", "--characters", "5", "--output", "out.docx")
    with zipfile.ZipFile("out.docx") as document:
        assert SENTENCES[0] in document.read("word/document.xml").decode()
    assert (result.stdout, "longer than asked" in result.stderr) == ("", True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.txt"], "absent.txt: No such file"),
        (["."], "Is a directory"),
        (["zpráva.txt", "--words", "5", "--percent", "5"], "one length"),
        (["zpráva.txt", "--threshold", "high"], "probability"),
        (["zpráva.txt", "--model", "absent"], "no model called"),
        (["zpráva.txt", "--pin", "na celý"], "2 sentences have"),
        (["zpráva.txt", "--strike", "povodeň"], "No sentence has"),
        (["zpráva.txt", "--output", "./zpráva.txt"], "would be lost"),
        pytest.param(
            ["zpráva.txt", "--output", "/dev/full"],
            "disk is full",
            marks=pytest.mark.skipif(not Path("/dev/full").exists(), reason="Linux only"),
        ),
    ],
)
def test_a_refusal_names_its_cause(perex, arguments, cause):
    result = perex("summarize", "--model", "lead", *arguments)
    assert result.exit_code != 0
    assert cause in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_a_download_is_shown_and_no_runner_outlives_the_command(tmp_path, signal_number):
    (add_fake_model("slow").directory / "download").touch()
    log = tmp_path / "log"
    with log.open("wb") as stderr:
        command = [*PEREX_WITH_FAKE_MODEL, "fetch", "slow"]
        process = subprocess.Popen(command, stderr=stderr, start_new_session=True)
    wait_until(lambda: b"Downloading slow" in log.read_bytes())
    descendants = psutil.Process(process.pid).children(recursive=True)
    (os.killpg if signal_number == signal.SIGINT else os.kill)(process.pid, signal_number)
    assert process.wait(10) != 0
    wait_until(lambda: all(map(has_exited, descendants)), 10)
    assert not re.search(b"Traceback|Warning", log.read_bytes())


def test_fetch_continues_after_a_model_fails(perex):
    (add_fake_model("damaged").directory / "broken").touch()
    result = perex("fetch", "damaged", "lead")
    assert result.exit_code == 1
    assert "header is cut short" in result.stderr
    assert "lead is ready" in result.stdout


def test_fetch_adds_a_model_from_a_directory_but_replaces_none(perex):
    command = ("fetch", "mine", "--from", str(SHIPPED_DIRECTORY / "lead"))
    assert "mine is ready" in perex(*command).stdout
    assert "already" in perex(*command).stderr


def test_models_lists_what_the_api_lists(perex, server):
    assert json.loads(perex("models", "--format", "json").stdout) == server.get("/api/models").json
    assert "(default)" in perex("models").stdout


def test_doctor_reports_problems(perex, perex_home, monkeypatch):
    healthy = perex("doctor")
    assert healthy.exit_code == 0
    assert all(word in healthy.stdout for word in ("asked for", "torch", "lead", str(perex_home)))

    (add_fake_model("mangled").directory / "config.toml").write_text("architecture =")
    monkeypatch.setenv("PEREX_DEVICE", "cuda:99")
    unhealthy = perex("doctor")
    assert (unhealthy.exit_code, unhealthy.stdout.count("PROBLEM")) == (1, 2)
