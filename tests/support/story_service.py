"""A made-up story, a loopback feed server, and a story service that works synchronously."""

import hashlib
import sqlite3
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from xml.sax.saxutils import escape

from app.analysis import SentenceAnalyzer
from app.story.service import StoryService
from app.text.article import Article
from runner.inline_engine import InlineEngine

ENGINE = InlineEngine()
ANALYZER = SentenceAnalyzer(ENGINE)
"""Shared by all tests, so that the encoder is loaded once and each text is analysed once."""

QUERY = "Varnholm ferry sinking"
LEADS = [
    "At least 12 people were killed when a ferry sank off Varnholm on Monday morning.",
    "The death toll from the sinking of the Varnholm ferry has risen to 19, the coastguard said.",
    "Divers searching the Varnholm ferry said on Tuesday that the sinking killed 27 people.",
    "The Varnholm ferry sinking has now left 34 people dead, police confirmed on Wednesday.",
]
_SECOND_SENTENCES = [
    "The ferry was carrying lorries and passengers to the mainland in a gale.",
    "Helicopters searched the sound until dark and will fly again at dawn.",
    "The wreck lies on its side at a depth that makes the work slow.",
    "Prosecutors have opened an inquiry into how the cargo was secured.",
]
_TIMES = [
    "2026-01-05T08:00:00+00:00",
    "2026-01-05T15:00:00+00:00",
    "2026-01-06T09:00:00+00:00",
    "2026-01-07T10:30:00+00:00",
]
ARTICLES = [
    {"text": f"{lead} {second_sentence}", "source": "Harbour Post", "published": published}
    for lead, second_sentence, published in zip(LEADS, _SECOND_SENTENCES, _TIMES, strict=True)
]
TOLL = [12, 19, 27, 34]
OFF_TOPIC_ARTICLE = {
    "text": "The national bank left its interest rate unchanged. Economists had expected a cut."
}


def build_rss(articles, head=""):
    tags = {"title": "title", "text": "description", "published": "pubDate", "url": "link"}
    items = (
        "".join(f"<{tag}>{escape(article[key])}</{tag}>" for key, tag in tags.items() if key in article)
        for article in reversed(articles)
    )
    channel = f"<title>Harbour Post</title>{head}" + "".join(f"<item>{item}</item>" for item in items)
    return f'<?xml version="1.0" encoding="utf-8"?><rss version="2.0"><channel>{channel}</channel></rss>'


def restore_format_1(path):
    restore_fixture(path, 1)


def restore_fixture(path, format_version):
    fixture_path = Path(__file__).parents[1] / "story" / f"format-{format_version}.sql"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(fixture_path.read_text("utf-8"))


class FeedServer(ThreadingHTTPServer):
    """Serves `pages` on loopback: each is a body, a status with headers, or a callable that returns one.
    `requests` records each request.
    """

    def __init__(self, pages=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.requests, self.url = pages or {}, [], f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page, body = self.server.pages.get(self.path, (404, {})), b""
        if callable(page):
            page = page()
        if isinstance(page, str):
            tag = f'"{hashlib.sha256(page.encode()).hexdigest()}"'
            content_type = "text/html" if page.startswith("<html") else "application/rss+xml"
            headers = {
                "ETag": tag,
                "Last-Modified": "Mon, 05 Jan 2026 08:00:00 GMT",
                "Content-Type": content_type,
            }
            is_unchanged = self.headers["If-None-Match"] == tag
            page, body = (304 if is_unchanged else 200, headers), b"" if is_unchanged else page.encode()
        self.status = page[0]
        self.server.requests.append(self)
        self.send_response(self.status)
        for name, value in page[1].items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class FakeClock:
    def __init__(self):
        self.now = time.time()

    def time(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


class StoryHarness(StoryService):
    """A service with one story, of id 1. A new harness on the same `path` is a restart."""

    def __init__(self, path, engine=ENGINE, analyzer=ANALYZER):
        self.clock = FakeClock()
        super().__init__(path, engine, analyzer, self.clock)
        if not self.list_stories():
            self.create_story(QUERY, "perex", 3)

    def process_articles(self, *articles):
        added = self.add_articles(1, [Article(**article) for article in articles])
        self.run_pending_jobs()
        return added

    def change_settings(self, **settings):
        story = self.update_story(1, **settings)
        self.run_pending_jobs()
        return story

    def follow_feed(self, url, *, trusted=True):
        self.add_feed(1, url, trusted=trusted)
        self.run_pending_jobs()
        return self.list_feeds(1)[-1]

    def poll_feeds(self):
        self.request_poll(1)
        self.run_pending_jobs()
        return self.list_feeds(1)[-1]

    def advance_clock(self, seconds):
        self.clock.sleep(seconds)
        self.run_pending_jobs()

    @property
    def story(self):
        return self.get_details(1)

    @property
    def update_texts(self):
        return [update["text"] for update in self.list_updates(1)]

    @property
    def toll_history(self):
        return [step["value"] for toll in self.list_tolls(1) for step in toll["history"]]
