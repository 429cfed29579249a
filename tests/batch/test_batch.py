import gzip
import json
import lzma
import os
import signal
import stat
import subprocess
from concurrent.futures import Future
from contextlib import nullcontext
from pathlib import Path

import fsspec
import psutil
import pytest

from app.batch import device
from app.batch.pipeline import run_batch
from app.batch.summarize_task import SummarizeTask
from app.limits import CHUNK_RECORDS
from app.records import jsonl, watchdog
from app.records.jsonl import RecordLine, read_record_lines
from app.records.local_pool import LocalWorkerPool
from app.records.reader import read_input_records
from app.records.worker_pool import map_in_order, split_into_chunks
from app.summary.request import SummaryRequest
from app.summary.summarizer import Summarizer
from models.common.errors import InputError
from models.core.catalog import find_config
from runner.inline_engine import InlineEngine
from tests.batch.records import build_command, build_record, read_results, run_batch_command, write_records
from tests.support.file_limits import limit_file_size
from tests.support.server import PEREX, has_exited, wait_until


class StoppedError(Exception):
    pass


class InProcessPool:
    """A worker pool without process start-up time, which raises StoppedError after `chunk_limit` chunks."""

    worker_count = 1
    crash_error = MemoryError

    def __init__(self, chunk_limit):
        self.remaining_chunks = chunk_limit

    def submit(self, task, chunk):
        future = Future()
        self.remaining_chunks -= 1
        future.set_exception(StoppedError()) if self.remaining_chunks < 0 else future.set_result(task(chunk))
        return future


def run_in_process(input_path, output_path, *, chunk_limit=10**6, overwrite=False, **options):
    task = SummarizeTask({"model": "lead", "sentences": 1} | options)
    workers = nullcontext(InProcessPool(chunk_limit))
    return run_batch(str(input_path), str(output_path), task, lambda: workers, overwrite=overwrite)


@pytest.fixture
def input_path(tmp_path):
    return write_records(tmp_path / "in.jsonl", map(build_record, range(3 * CHUNK_RECORDS + 5)))


@pytest.fixture
def output_path(tmp_path):
    return tmp_path / "out.jsonl"


def test_invalid_records_fail_individually_and_record_options_override_flags(tmp_path, output_path):
    valid_records = [
        build_record(0, section="home"),
        build_record(1, words=9.0),
        build_record(2, sentences=None),
        build_record(3, model="random"),
    ]
    invalid_records = [
        build_record(4, model="nope"),
        build_record(5, words=5, percent=5),
        {"id": 6, "articles": [{"text": " "}]},
    ]
    input_path = write_records(tmp_path / "in.jsonl", valid_records + invalid_records)
    with input_path.open("ab") as file:
        file.write(b'{"id": "cut", "articles": [{"te\n[1]\n{"id": 9, "articles": [{"text": "\xe8"}]}\n')
        file.write(json.dumps(build_record(10)).encode())

    process_result = run_batch_command(input_path, output_path, "--sentences", "2")

    assert (process_result.returncode, process_result.stdout) == (0, "")
    assert "Summarised 5 of 11 records" in process_result.stderr
    results = read_results(output_path)
    assert [item["id"] for item in results] == ["r0", "r1", "r2", "r3", "r4", "r5", 6, "cut", None, 9, "r10"]
    request = SummaryRequest(articles=valid_records[0]["articles"], sentences=2, model="lead")
    assert results[0] == {"id": "r0", **Summarizer(InlineEngine()).summarize(request)}
    assert [item["summary"].count("\n") + 1 for item in results[:4]] == [2, 1, 2, 2]
    assert results[3]["model"] == "random"
    codes = [
        "model_not_found",
        "invalid_input",
        "no_text",
        "record_not_json",
        "record_not_object",
        "record_not_unicode",
    ]
    for number, (result, code) in enumerate(zip(results[4:10], codes, strict=True), 5):
        assert result["code"] == code and result["line"] == number
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.jsonl"]
    assert stat.S_IMODE(output_path.stat().st_mode) == 0o600


def test_standard_input_and_output():
    process_result = run_batch_command("-", "-", "--sentences", "1", input=json.dumps(build_record(0)))
    assert json.loads(process_result.stdout)["summary"] == "The river rose by 2 metres overnight."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\n \n"])
def test_reads_any_encoding_and_line_ending(tmp_path, encoding, newline):
    records = [build_record(0), {"text": "a\u2028b\x85c"}]
    path = tmp_path / "in.jsonl"
    path.write_bytes(newline.join(json.dumps(item, ensure_ascii=False) for item in records).encode(encoding))
    assert [line.parse() for line in read_record_lines(str(path))] == records


def test_oversized_line_fails_individually(tmp_path, output_path, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_REQUEST_BYTES", 1000)
    run_in_process(
        write_records(tmp_path / "in.jsonl", [build_record(0, notes="x" * 5000), build_record(1)]),
        output_path,
    )
    first, second = read_results(output_path)
    assert first["code"] == "record_too_large" and second["id"] == "r1"


def test_a_killed_run_leaves_no_worker_and_resumes(tmp_path, output_path):
    input_path = write_records(tmp_path / "in.jsonl", map(build_record, range(1500)))
    with subprocess.Popen(build_command(input_path, output_path, "--sentences", "1")) as process:
        wait_until(lambda: output_path.exists() and output_path.stat().st_size > 100_000)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGSTOP)
        with pytest.raises(InputError, check=has_code("output_locked")):
            run_in_process(input_path, output_path)
        process.kill()
    wait_until(lambda: all(map(has_exited, children)))

    assert 0 < run_in_process(input_path, output_path).resumed_count < 1500
    assert [item["id"] for item in read_results(output_path)] == [f"r{number}" for number in range(1500)]


def truncate_output(input_path, output_path):
    os.truncate(output_path, output_path.stat().st_size - 10)


def append_partial_line(input_path, output_path):
    for path in (output_path, output_path.with_name("out.jsonl.resume")):
        path.write_bytes(path.read_bytes() + b'{"id":"r6')


def edit_input(input_path, output_path):
    input_path.write_bytes(input_path.read_bytes().replace(b"About 80 ", b"About 79 "))


@pytest.mark.parametrize(
    ("damage", "options", "retained_chunks"),
    [
        (append_partial_line, {}, 2),
        (truncate_output, {}, 1),
        (edit_input, {}, 1),
        (append_partial_line, {"sentences": 2}, 0),
        (lambda input_path, output_path: output_path.unlink(), {}, 0),
    ],
)
def test_resume_retains_only_verified_chunks(
    input_path, output_path, tmp_path, damage, options, retained_chunks
):
    with pytest.raises(StoppedError):
        run_in_process(input_path, output_path, chunk_limit=2)
    damage(input_path, output_path)
    assert run_in_process(input_path, output_path, **options).resumed_count == retained_chunks * CHUNK_RECORDS
    run_in_process(input_path, tmp_path / "clean.jsonl", **options)
    assert output_path.read_bytes() == (tmp_path / "clean.jsonl").read_bytes()


def test_input_and_non_batch_files_are_not_overwritten(input_path, output_path, tmp_path):
    before = input_path.read_bytes()
    (tmp_path / "link.jsonl").symlink_to(input_path)
    for same in (input_path, tmp_path / "link.jsonl", f"file://{input_path}"):
        with pytest.raises(InputError, check=has_code("output_is_input")):
            run_in_process(input_path, same, overwrite=True)
    run_in_process(input_path, output_path)
    with pytest.raises(InputError, check=has_code("output_exists")):
        run_in_process(output_path, input_path)
    with pytest.raises(InputError, check=has_code("file_not_found")):
        run_in_process(tmp_path / "missing.jsonl", output_path)
    assert input_path.read_bytes() == before
    assert run_in_process(input_path, output_path, sentences=2).record_count == len(read_results(output_path))


def test_compressed_and_remote_files_resume_too(input_path, output_path, tmp_path):
    run_in_process(input_path, output_path)
    compressed_path = tmp_path / "in.jsonl.xz"
    compressed_path.write_bytes(lzma.compress(input_path.read_bytes()))
    url = f"memory://{tmp_path.name}/out.jsonl.gz"
    with pytest.raises(StoppedError):
        run_in_process(compressed_path, url, chunk_limit=1)
    assert run_in_process(compressed_path, url).resumed_count == CHUNK_RECORDS
    assert gzip.decompress(fsspec.filesystem("memory").cat(url)) == output_path.read_bytes()

    compressed_path.write_bytes(compressed_path.read_bytes()[:-40])
    with pytest.raises(InputError, check=has_code("file_damaged")):
        run_in_process(compressed_path, output_path)


def test_parquet_results_equal_jsonl_results(tmp_path, output_path):
    pa = pytest.importorskip("pyarrow")
    from pyarrow import parquet

    records = [
        build_record(0, words=20),
        build_record(1, words=None, focus="bridge"),
        {"id": "empty", "articles": []},
    ]
    run_in_process(write_records(tmp_path / "in.jsonl", records), output_path)
    records[0] |= {"words": 20.0, "focus": None}
    parquet.write_table(pa.Table.from_pylist(records), tmp_path / "in.parquet")
    for _ in range(2):  # The second run must recognise the output of the first.
        run_in_process(tmp_path / "in.parquet", tmp_path / "out.parquet")

    def remove_nulls(value):
        if isinstance(value, dict):
            return {key: remove_nulls(item) for key, item in value.items() if item is not None}
        return list(map(remove_nulls, value)) if isinstance(value, list) else value

    rows = parquet.read_table(tmp_path / "out.parquet").to_pylist()
    rows[-1]["params"] = json.loads(rows[-1]["params"])
    assert rows[1]["focus_found"] is True
    assert remove_nulls(rows) == remove_nulls(read_results(output_path))


def test_a_broken_model_stops_the_run(input_path, output_path, perex_home):
    directory = perex_home / "models" / "lost"
    directory.mkdir(parents=True)
    (directory / "config.toml").write_text(f'architecture = "kmeans"\nencoder = "{directory}/nothing"')
    run_in_process(input_path, output_path)
    earlier = output_path.read_bytes()
    process_result = run_batch_command(input_path, output_path, "--model", "lost")
    assert process_result.returncode == 1 and "Traceback" not in process_result.stderr
    assert "nothing" in process_result.stderr and output_path.read_bytes() == earlier


class CrashingTask:
    def __call__(self, chunk):
        return [os._exit(9) if line.text == "fatal" else line.text for line in chunk]

    def format_failure(self, line, error):
        return str(error)


def test_worker_crash_fails_only_one_record(monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    chunks = [[RecordLine(1, "a"), RecordLine(2, "fatal")], [RecordLine(3, "b")]]
    with LocalWorkerPool(1) as workers:
        results = [
            item
            for _, chunk_results in map_in_order(workers, CrashingTask(), iter(chunks))
            for item in chunk_results
        ]
    assert results[::2] == ["a", "b"] and "ends its worker" in results[1]


def test_input_is_read_only_a_few_chunks_ahead():
    numbers = iter(range(10**9))
    next(
        map_in_order(
            InProcessPool(100),
            CrashingTask(),
            split_into_chunks(RecordLine(number, "x") for number in numbers),
        )
    )
    assert next(numbers) <= 4 * CHUNK_RECORDS


def has_code(code):
    return lambda error: error.code == code


@pytest.mark.parametrize("has_stale_journal", [False, True])
@pytest.mark.parametrize(
    "content",
    [
        b'{"error": "disk 3 failed", "host": "a"}\n',
        b'{"id": 1, "line": 1, "error": "x"}\n{"id": 2, "notes": "mine"}\n',
        b'{"id": 1, "summary": "a", "sentences": [], "model": "lead", "approved_by": "desk"}\n',
        b'{"id":1,"articles":[]}',
        b"notes\n",
    ],
)
def test_non_batch_output_file_is_refused(input_path, output_path, content, has_stale_journal):
    if has_stale_journal:
        with pytest.raises(StoppedError):
            run_in_process(input_path, output_path, chunk_limit=1)
    output_path.write_bytes(content)
    with pytest.raises(InputError, check=has_code("output_exists")):
        run_in_process(input_path, output_path)
    assert output_path.read_bytes() == content
    assert run_in_process(input_path, output_path, overwrite=True).record_count == len(
        read_results(output_path)
    )
    assert sorted(path.name for path in output_path.parent.iterdir()) == ["in.jsonl", "out.jsonl"]


@pytest.mark.parametrize("suffix", [".partial", ".partial.resume"])
def test_non_batch_spool_file_is_refused(input_path, tmp_path, suffix):
    (non_batch_path := tmp_path / f"out.jsonl.gz{suffix}").write_text("notes")
    with pytest.raises(InputError, check=has_code("output_exists")):
        run_in_process(input_path, tmp_path / "out.jsonl.gz")
    assert non_batch_path.read_text() == "notes"


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.gz"])
@pytest.mark.parametrize("content", [b"", b"\n \n", b"id;text\n1;A fire.\n", b"\x89PNG\xff\0\1"])
def test_unusable_input_leaves_finished_output_unchanged(input_path, tmp_path, name, content):
    run_in_process(input_path, tmp_path / name)
    finished = (tmp_path / name).read_bytes()
    input_path.write_bytes(content)
    with pytest.raises(InputError, check=has_code("no_usable_records")):
        run_in_process(input_path, tmp_path / name)
    assert (tmp_path / name).read_bytes() == finished
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", name]


def test_finished_output_survives_until_an_interrupted_rerun_completes(input_path, output_path):
    run_in_process(input_path, output_path)
    finished = output_path.read_bytes()
    with pytest.raises(StoppedError):
        run_in_process(input_path, output_path, chunk_limit=2, sentences=2)
    assert output_path.read_bytes() == finished
    assert run_in_process(input_path, output_path, sentences=2).resumed_count == 2 * CHUNK_RECORDS
    assert {result["summary"].count("\n") for result in read_results(output_path)} == {1}


def test_summarize_keeps_its_output_file_when_the_disk_is_full(tmp_path):
    (article_path := tmp_path / "article.txt").write_text(build_record(0)["articles"][0]["text"])
    (output_path := tmp_path / "summary.txt").write_text("An earlier summary.")
    with limit_file_size(30):
        result = subprocess.run(
            [PEREX, "summarize", article_path, "--model=lead", "--output", output_path], capture_output=True
        )
    assert result.returncode == 1 and str(output_path).encode() in result.stderr
    assert output_path.read_text() == "An earlier summary."


def test_a_parquet_directory_is_read_as_spark_reads_it(tmp_path):
    pa = pytest.importorskip("pyarrow")
    from pyarrow import parquet

    article_type = pa.struct({"text": pa.binary(), "published": pa.timestamp("ns", "UTC")})
    articles = [[{"text": "Hoří.".encode(), "published": 1_800_000_000_000_000_001}]]
    table = pa.table(
        {"id": [b"\xff"], "articles": pa.array(articles, pa.list_(article_type)), "photo": [b"\xff"]}
    )
    for directory in ("lang=cs/sentences=2/desk=home%20news", "_temporary/0"):
        (tmp_path / "in.parquet" / directory).mkdir(parents=True)
        parquet.write_table(table, tmp_path / "in.parquet" / directory / "part-0.parquet")
    assert [line.parse() for line in read_input_records(str(tmp_path / "in.parquet"))] == [
        {
            "id": "_w==",
            "lang": "cs",
            "sentences": 2,
            "desk": "home news",
            "articles": [{"text": "Hoří.", "published": "2027-01-15T08:00:00Z"}],
            "photo": {"base64": "_w=="},
        }
    ]


class StoppingTask(CrashingTask):
    """Stops its worker with SIGSTOP the first time that it runs."""

    def __call__(self, chunk):
        if not (marker_path := Path(chunk[0].text)).exists():
            marker_path.touch()
            os.kill(os.getpid(), signal.SIGSTOP)
        return ["done"]


def test_a_stopped_worker_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(watchdog, "STOPPED_WORKER_SECONDS", 0.2)
    chunk = [RecordLine(1, str(tmp_path / "stopped"))]
    with LocalWorkerPool(1) as workers:
        assert list(map_in_order(workers, StoppingTask(), iter([chunk]))) == [(chunk, ["done"])]


@pytest.mark.parametrize(
    ("requested_device", "gpu_models"), [("auto", ["msc"]), ("cuda:0", ["perex", "msc"]), ("cpu", [])]
)
def test_only_models_that_gain_from_a_gpu_request_one(monkeypatch, requested_device, gpu_models):
    monkeypatch.setenv("PEREX_DEVICE", requested_device)
    names = ["perex", "fast", "lead", "msc"]
    assert [name for name in names if device.get_batch_device(find_config(name)) != "cpu"] == gpu_models
