import io
import json
import random
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from app import limits
from tests.support.fake_model import PEREX_WITH_FAKE_MODEL, add_fake_model
from tests.support.server import wait_until

TEXT = "Vichřice 🌬 uzavřela přístav na celý den. Jeřáb spadl na prázdný sklad. Trajekt vypluje ve čtvrtek."
PAYLOAD = {"articles": [{"text": TEXT, "source": "Ranní list"}], "model": "lead", "sentences": 1}


def test_sentence_offsets_index_the_source(server):
    result = server.post("/api/summarize", PAYLOAD).json
    assert (result["model"], result["lang"]) == ("lead", "cs")
    assert result["summary"] == "Vichřice 🌬 uzavřela přístav na celý den."
    assert [TEXT[s["start"] : s["end"]] for s in result["sentences"]] == [
        s["text"] for s in result["sentences"]
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_is_accepted_in_every_unicode_encoding(server, encoding):
    body = json.dumps(PAYLOAD, ensure_ascii=False).encode(encoding)
    assert server.post("/api/summarize", body).json == server.post("/api/summarize", PAYLOAD).json


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        (PAYLOAD | {"articles": [{"text": " \n"}]}, 400, "no_text"),
        (PAYLOAD | {"model": "../shipped/lead"}, 400, "model_not_found"),
        (PAYLOAD | {"words": 5}, 400, "invalid_input"),
        (PAYLOAD | {"sentence": 5}, 400, "invalid_input"),
        (PAYLOAD | {"articles": [{"text": "a" * (limits.MAX_CHARACTERS + 1)}]}, 413, "too_many_characters"),
        (b'{"articles":[' + b"{}," * 1_000_000 + b"{}]}", 413, "too_many_json_values"),
        (PAYLOAD | {"articles": [{"text": '",[{\\' * 100_000}], "model": "absent"}, 400, "model_not_found"),
        (b"", 400, "invalid_input"),
        (b"\xff\xfe\x00", 400, "invalid_input"),
        (b'{"articles":' + b"[" * 10_000, 400, "invalid_input"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_invalid_request_has_an_error_code(server, body, status, code):
    response = server.post("/api/summarize", body)
    assert response.status == status
    assert response.json["code"] == code


@pytest.mark.parametrize(
    ("article_count", "sentence_count"), [(1, 7_000), (200, 30)], ids=["300 pages", "200 articles"]
)
def test_the_default_model_accepts_large_inputs(server, article_count, sentence_count):
    words, rng = TEXT.replace(".", "").lower().split(), random.Random(0)
    texts = [
        "\n".join(f"Podle {' '.join(rng.choices(words, k=19))}." for _ in range(sentence_count))
        for _ in range(article_count)
    ]
    payload = {"articles": [{"text": text} for text in texts], "sentences": 10, "compare": True}
    result = server.post("/api/summarize", payload).json
    assert (len(result["sentences"]), len(result["summary"].splitlines())) == (
        article_count * sentence_count,
        10,
    )


def test_an_oversized_request_is_refused_unread(server):
    response = server.post("/api/summarize", b"{", {"Content-Length": str(10**12)})
    assert (response.status, response.json["params"]) == (413, {"max_megabytes": 50})


def test_an_oversized_request_is_refused_also_in_chunks(server):
    chunks = [json.dumps(PAYLOAD).encode(), *[b" " * limits.MEGABYTE] * 50]
    assert server.post("/api/summarize", iter(chunks)).status == 413


@pytest.mark.parametrize(
    ("path", "status"), [("/nowhere", 404), ("/static/../pyproject.toml", 404), ("/api/summarize", 405)]
)
def test_every_failure_is_json(server, path, status):
    response = server.get(path)
    assert (response.status, list(response.json)) == (status, ["error", "code", "params"])


def test_loading_shows_in_the_status(server):
    assert "random" in [model["name"] for model in server.get("/api/models").json["models"] if model["ready"]]
    assert server.post("/api/load", {"model": "random"}).status == 200
    wait_until(
        lambda: {"state": "ready", "model": "random"}.items() <= server.get("/api/status").json.items()
    )
    assert server.get("/api/status").json["runner_pid"] in [
        process.pid for process in server.list_processes()
    ]


def test_a_large_upload_is_read_without_touching_the_disk(start_server, tmp_path):
    server = start_server(env={"TMPDIR": str(tmp_path)})
    initial_mtime = tmp_path.stat().st_mtime_ns
    head = b'--cut\r\nContent-Disposition: form-data; name="file"; filename="report.txt"\r\n\r\n'
    body = head + (TEXT * 6000).encode("cp1250", "ignore") + b"\r\n--cut--\r\n"
    form = {"Content-Type": "multipart/form-data; boundary=cut"}
    assert server.post("/api/read", body, form).json["text"].startswith("Vichřice")
    assert tmp_path.stat().st_mtime_ns == initial_mtime
    assert server.post("/api/read", b"", form).json["code"] == "file_missing"


def test_a_link_is_fetched(server):
    assert server.post("/api/fetch", {"url": f"{server.url}/nowhere"}).status == 400
    assert "http" in server.post("/api/fetch", {"url": Path(__file__).as_uri()}).json["error"]


def test_export_returns_an_attachment(server):
    response = server.post("/api/export", PAYLOAD | {"format": "markdown", "sources": True})
    assert "Ranní list" in response.body.decode()
    assert response.headers["Content-Type"] == "text/markdown; charset=utf-8"
    assert response.headers["Content-Disposition"] == "attachment; filename=summary.md"
    with zipfile.ZipFile(
        io.BytesIO(server.post("/api/export", PAYLOAD | {"format": "docx"}).body)
    ) as document:
        assert "Vichřice" in document.read("word/document.xml").decode()


def test_a_full_backlog_is_refused_and_cancelling_empties_it(start_server):
    add_fake_model("slow")
    server = start_server(command=PEREX_WITH_FAKE_MODEL)
    payload = {"articles": [{"text": "wait for the ferry, please."}], "model": "slow"}
    headers = {"X-Client-Id": "eager", "X-Request-Id": "all of them"}
    count = limits.MAX_BACKLOG_PER_CLIENT + 1
    with ThreadPoolExecutor(count) as pool:
        futures = [pool.submit(server.post, "/api/summarize", payload, headers) for _ in range(count)]
        [refused] = wait_until(lambda: [future.result() for future in futures if future.done()])
        assert (refused.status, refused.headers["Retry-After"]) == (429, "2")
        server.post("/api/cancel", {"request_id": "all of them"})
    assert [future.result().status for future in futures].count(409) == count - 1
    assert server.post("/api/summarize", PAYLOAD).status == 200
