"""Stories through a real server."""

import io
from pathlib import Path

import docx
import feedparser
import lxml.html
import pytest
from markdown_it import MarkdownIt

from tests.support.server import wait_until
from tests.support.story_service import ARTICLES, LEADS, QUERY, FeedServer, build_rss, restore_format_1

MARKUP = '<img src=x onerror=alert(1)> [a](javascript:b) *c* ]]> &amp; "d"'


def wait_until_processed(server, story):
    wait_until(lambda: not server.get(story).json["waiting"])


@pytest.fixture
def story(server):
    story = f"/api/stories/{server.post('/api/stories', {'query': QUERY}).json['id']}"
    yield story
    assert server.request("DELETE", story).status == 200
    assert server.get(f"{story}/updates").status == 404


def test_update_and_toll_offsets_match_the_source(server, story):
    server.post(f"{story}/articles", {"articles": [a | {"text": f"🚢\n\n{a['text']}"} for a in ARTICLES]})
    wait_until_processed(server, story)
    updates, [toll] = server.get(f"{story}/updates").json, server.get(f"{story}/tolls").json
    spans = [*updates, *(step["sources"][0] | {"text": step["text"]} for step in toll["history"])]
    assert len(spans) >= 2 * len(LEADS)
    for span in spans:
        text = server.get(f"{story}/articles/{span['article']['id']}").json["text"]
        assert text[span["start"] : span["end"]] == span["text"]
    assert server.get(f"{story}/updates?after={updates[0]['id']}").json == updates[1:]


def test_the_summary_gives_the_current_toll_and_no_older_one(server, story):
    assert server.get(f"{story}/summary").json["code"] == "story_without_updates"
    server.post(f"{story}/articles", {"articles": ARTICLES})
    wait_until_processed(server, story)
    lines = [line["text"] for line in server.get(f"{story}/summary?model=lead&sentences=3").json]
    assert len(lines) == 3
    assert [lead for lead in LEADS if lead in lines] == LEADS[-1:]


def test_markup_stays_text_in_every_export_and_in_the_atom_feed(server, story):
    server.request("PATCH", story, f'{{"query": "{QUERY} <b>\\u0001"}}')
    article = {
        "text": LEADS[0].replace("Monday", "<i>Monday</i>"),
        "source": MARKUP,
        "url": "javascript:alert(1)",
    }
    server.post(f"{story}/articles", {"articles": [article]})
    wait_until_processed(server, story)
    [update] = server.get(f"{story}/updates").json
    files = {
        name: server.get(f"{story}/export?format={name}").body
        for name in ("text", "markdown", "html", "docx")
    }
    rendered_texts = [
        files["text"].decode(),
        "\n".join(p.text for p in docx.Document(io.BytesIO(files["docx"])).paragraphs),
    ]
    for page in map(
        lxml.html.fromstring, (files["html"].decode(), MarkdownIt().render(files["markdown"].decode()))
    ):
        assert not page.xpath("//img | //a | //b | //i | //em")
        rendered_texts.append(page.text_content())
    atom = feedparser.parse(io.BytesIO(server.get(f"{story}/atom").body))
    [entry] = atom.entries
    assert (atom.bozo, atom.feed.title, entry.title) == (False, f"{QUERY} <b>", update["text"])
    assert {atom.feed.title_detail.type, entry.title_detail.type, entry.content[0].type} == {"text/plain"}
    assert entry.link.startswith(server.url)
    for text in [*rendered_texts, entry.content[0].value]:
        assert MARKUP in text
        assert update["text"] in text


def test_remote_client_cannot_follow_a_private_feed(server, story):
    token = (Path(server.home) / "access_token").read_text().strip()
    headers = {"X-Forwarded-For": "colleague", "Authorization": f"Bearer {token}"}
    with FeedServer({"/feed": build_rss(ARTICLES)}) as feed_server:
        server.post(f"{story}/feeds", {"url": f"{feed_server.url}/feed"}, headers)
        assert wait_until(lambda: server.get(story).json["feeds"][0]["code"]) == "private_address"
        assert feed_server.requests == []


def test_polling_causes_no_swap_and_a_kill_repeats_no_update(start_server, perex_home):
    def get_atom_entries(story):
        return feedparser.parse(io.BytesIO(server.get(f"/api/stories/{story}/atom").body)).entries

    restore_format_1(perex_home / "stories.sqlite")
    server = start_server()
    request = {"articles": ARTICLES[:1], "model": "lead"}
    assert server.post("/api/summarize", request).status == 200
    runner = server.get("/api/status").json["runner_pid"]
    with FeedServer({"/feed": build_rss(ARTICLES)}) as feed_server:
        for story in (2, 1):
            server.post(f"/api/stories/{story}/feeds", {"url": f"{feed_server.url}/feed"})
        wait_until(lambda: server.get("/api/stories/1").json["articles"] == len(ARTICLES))
        wait_until(lambda: server.get("/api/stories/2").json["waiting"] == len(ARTICLES) - 1)
    assert server.post("/api/summarize", request | {"articles": ARTICLES[1:]}).status == 200
    status = server.get("/api/status").json
    assert (status["model"], status["runner_pid"]) == ("lead", runner)

    # A rewrite is labelled in the Atom feed and in exports.
    assert get_atom_entries(2)[0].title.startswith("[Rewritten by a model]")
    assert f"The source's words: {LEADS[0]}" in server.get("/api/stories/2/export").body.decode()
    server.request("DELETE", "/api/stories/2")

    before = [(entry.id, entry.updated, entry.title) for entry in get_atom_entries(1)]
    server.kill()
    server.start()
    server.post("/api/stories/1/articles", {"articles": [{"text": " ".join(LEADS)}]})
    wait_until_processed(server, "/api/stories/1")
    assert [(entry.id, entry.updated, entry.title) for entry in get_atom_entries(1)] == before
    assert "Varnholm" not in server.log
