import json
import subprocess
import threading

import pytest
from click.testing import CliRunner

from app.cli import main
from tests.story.sample_articles import FERRY, FERRY_QUERY
from tests.support.server import PEREX, TEST_TIMEOUT_SECONDS
from tests.support.trec_dataset import get_document_id, write_trec_directory

LINES = [json.dumps(article) + "\n" for article in FERRY]


def run_cli(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def test_updates_are_flushed_before_the_next_article_is_read():
    command = [PEREX, "follow", "--query", FERRY_QUERY, "--detail", "1", "--format", "jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        watchdog = threading.Timer(TEST_TIMEOUT_SECONDS, process.kill)
        watchdog.start()
        try:
            for index in range(3):
                process.stdin.write(LINES[index])
                process.stdin.flush()
                update = next(u for u in map(json.loads, process.stdout) if u["article"] == index)
                assert FERRY[index]["text"][update["start"] : update["end"]] == update["text"]
            process.communicate()
        finally:
            watchdog.cancel()
    assert process.returncode == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_invalid_line_is_reported_and_skipped(tmp_path, encoding):
    stream = tmp_path / "stream.jsonl"
    stream.write_text(
        "".join([LINES[0], "{broken\n", '{"text": " "}\n', *LINES[1:]]), encoding, newline="\r\n"
    )
    result = run_cli("follow", stream, "--query", FERRY_QUERY)
    assert "[2027-01-08T12:00:00Z] The transport minister resigned" in result.stdout
    assert "Line 2: This is not JSON" in result.stderr
    assert "Line 3: The article has no text" in result.stderr
    assert result.exit_code == 1


def test_trec_run_is_independent_of_judgements(tmp_path):
    judged_directory = write_trec_directory(tmp_path / "judged")
    unjudged_directory = write_trec_directory(tmp_path / "bare", judged=False)
    pool = unjudged_directory / "updates_sampled.tsv"
    pool.write_text(pool.read_text().replace(f"\t0\t{get_document_id(0)}-0\t", "\t0\tNULL\t"))
    assert pool.read_text() != (judged_directory / pool.name).read_text()

    run = run_cli("follow", "--trec", unjudged_directory).stdout
    assert run == run_cli("follow", "--trec", judged_directory).stdout
    assert get_document_id(0) in run
    assert get_document_id(3) not in run
    (tmp_path / "run.ssv").write_text(run)
    scored = run_cli("evaluate", tmp_path / "run.ssv", "--trec", judged_directory, "--format", "json")
    assert json.loads(scored.stdout)["perex"]["H"] > 0.3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((), "--query"), (("--query", "?!"), "no words"), (("--trec", "nowhere"), "holds no topics.xml")],
)
def test_invalid_arguments_are_reported(arguments, message):
    result = run_cli("follow", *arguments, input="")
    assert result.exit_code
    assert message in result.stderr
