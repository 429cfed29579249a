"""Polling. Every connection here goes to a server that the test itself started on loopback."""

import threading
from datetime import datetime

import pytest

from app import limits
from app.ingest import http_client as fetch
from models.common.errors import InputError
from tests.support.server import wait_until
from tests.support.story_service import (
    ARTICLES,
    LEADS,
    OFF_TOPIC_ARTICLE,
    QUERY,
    TOLL,
    FeedServer,
    StoryHarness,
    build_rss,
)

MONTH_SECONDS = 30 * 24 * 60 * 60
FULL_TEXTS = [article["text"] for article in ARTICLES]


@pytest.fixture
def server():
    with FeedServer({"/feed": build_rss(ARTICLES[:2])}) as server:
        server.feed = f"{server.url}/feed"
        yield server


@pytest.fixture
def public_loopback(monkeypatch):
    """Lets entry pages be fetched from the test's own server."""
    monkeypatch.setattr(fetch, "is_public", lambda address: True)
    monkeypatch.setattr(fetch, "is_neighbour", lambda local, peer: False)


def get_minutes_until_due(feed):
    interval = datetime.fromisoformat(feed["due"]) - datetime.fromisoformat(feed["checked"])
    return round(interval.total_seconds() / 60)


def build_page(text):
    return f"<html><body><article><p>{text}</p></article></body></html>"


def serve_teasers(server, count):
    """Serve a feed of `count` leads, each linked to its article's page."""
    server.pages |= {f"/{n}": build_page(ARTICLES[n]["text"]) for n in range(count)}
    entries = [ARTICLES[n] | {"text": LEADS[n], "url": f"{server.url}/{n}"} for n in range(count)]
    server.pages["/feed"] = build_rss(entries)


def list_page_requests(server):
    return [request.path for request in server.requests if request.path not in ("/feed", "/robots.txt")]


def list_texts(harness, story_id=1):
    listed = reversed(harness.list_articles(story_id, limit=9))
    return [harness.get_article(story_id, article["id"])["text"] for article in listed]


def test_unchanged_feed_gets_a_conditional_request_only_when_due(harness, server):
    feed = harness.follow_feed(server.feed)
    assert (feed["state"], feed["title"], get_minutes_until_due(feed)) == ("working", "Harbour Post", 5)
    harness.run_pending_jobs()
    StoryHarness(harness.database.path).run_pending_jobs()
    assert len(server.requests) == 1
    StoryHarness(harness.database.path).poll_feeds()
    server.pages["/feed"] = build_rss(ARTICLES)
    harness.poll_feeds()
    assert [request.status for request in server.requests] == [200, 304, 200]
    assert server.requests[1].headers["If-Modified-Since"] == "Mon, 05 Jan 2026 08:00:00 GMT"
    assert "perex" in server.requests[0].headers["User-Agent"]
    assert (harness.story["articles"], harness.toll_history) == (4, TOLL)


def test_failing_feed_backs_off_until_it_recovers(harness, server):
    server.pages["/feed"] = (503, {})
    feeds = [harness.follow_feed(server.feed), *(harness.poll_feeds() for _ in range(5))]
    assert list(map(get_minutes_until_due, feeds)) == [5, 10, 20, 40, 60, 60]
    assert (feeds[-1]["state"], harness.story["failing_feeds"]) == ("failing", 1)
    assert "503" in feeds[-1]["error"]
    server.pages["/feed"] = build_rss(ARTICLES, "<ttl>10</ttl>")
    feed = harness.poll_feeds()
    assert (feed["state"], feed["error"], get_minutes_until_due(feed)) == ("working", None, 10)


def test_retry_after_outranks_a_requested_poll(harness, server):
    server.pages["/feed"] = (429, {"Retry-After": "7200"})
    harness.follow_feed(server.feed)
    assert get_minutes_until_due(harness.poll_feeds()) == 120
    assert len(server.requests) == 1


def test_feed_is_polled_again_after_the_interval(harness, server):
    harness.follow_feed(server.feed)
    harness.advance_clock(limits.POLL_SECONDS - 1)
    assert len(server.requests) == 1
    harness.advance_clock(1)
    assert len(server.requests) == 2


@pytest.mark.parametrize("page", [build_rss(ARTICLES[:1]), (429, {"Retry-After": "60"})], ids=["200", "429"])
def test_poll_with_the_clock_ahead_does_not_stall_the_feed(harness, server, page):
    server.pages["/feed"] = page
    harness.advance_clock(MONTH_SECONDS)
    harness.follow_feed(server.feed)
    server.pages["/feed"] = build_rss(ARTICLES)
    harness.advance_clock(-MONTH_SECONDS)
    assert (harness.toll_history, len(server.requests)) == (TOLL, 2)


def test_status_410_stops_a_feed_until_a_poll_is_requested(harness, server):
    server.pages["/feed"] = (410, {})
    feed = harness.follow_feed(server.feed)
    assert (feed["state"], feed["code"], feed["stopped"]) == ("failing", "resource_gone", True)
    harness.advance_clock(MONTH_SECONDS)
    assert (len(server.requests), harness.story["feeds"][0]["state"]) == (1, "failing")
    server.pages["/feed"] = build_rss(ARTICLES)
    assert (harness.poll_feeds()["stopped"], harness.toll_history) == (False, TOLL)


def test_shared_feed_and_its_pages_are_fetched_once(harness, server, public_loopback):
    serve_teasers(server, 2)
    story_ids = [1, *(harness.create_story(QUERY, "perex", 3)["id"] for _ in range(2))]
    for story_id in story_ids:
        harness.add_feed(story_id, server.feed, trusted=True)
    harness.run_pending_jobs()
    serve_teasers(server, 3)
    harness.advance_clock(limits.POLL_SECONDS)
    assert [r.path for r in server.requests if r.path != "/robots.txt"] == [
        "/feed",
        "/0",
        "/1",
        "/feed",
        "/2",
    ]
    assert [list_texts(harness, story_id) for story_id in story_ids] == [FULL_TEXTS[:3]] * 3


def test_pages_wait_for_retry_after_also_across_a_restart(harness, server, public_loopback):
    serve_teasers(server, 2)
    server.pages["/0"] = (429, {"Retry-After": "3600"})
    harness.follow_feed(server.feed)
    assert (list_page_requests(server), harness.toll_history) == (["/0"], TOLL[:2])
    serve_teasers(server, 3)
    restarted = StoryHarness(harness.database.path)
    restarted.advance_clock(3000)
    assert list_page_requests(server) == ["/0"]
    restarted.advance_clock(700)
    assert (list_texts(restarted), restarted.toll_history) == (FULL_TEXTS[:3], TOLL[:3])
    assert [restarted.update_texts.count(lead) for lead in LEADS[:3]] == [1, 1, 1]


def test_page_that_keeps_failing_is_abandoned_and_counted(harness, server, public_loopback):
    serve_teasers(server, 2)
    server.pages["/0"] = (503, {})
    harness.follow_feed(server.feed)
    for _ in range(limits.MAX_PAGE_FAILURES + 2):
        harness.advance_clock(limits.MAX_BACK_OFF_SECONDS)
    assert list_page_requests(server).count("/0") == limits.MAX_PAGE_FAILURES
    assert (list_texts(harness), harness.story["skipped_pages"]) == ([LEADS[0], FULL_TEXTS[1]], 1)


def test_pages_over_the_limit_are_fetched_at_the_next_poll(harness, server, public_loopback, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES_PER_POLL", 2)
    serve_teasers(server, 3)
    harness.follow_feed(server.feed)
    assert list_texts(harness) == [LEADS[0], *FULL_TEXTS[1:3]]
    harness.advance_clock(limits.POLL_SECONDS)
    assert list_texts(harness) == FULL_TEXTS[:3]


def test_page_that_robots_txt_forbids_is_not_requested(harness, server, public_loopback):
    serve_teasers(server, 2)
    server.pages["/robots.txt"] = "User-agent: *\nDisallow: /0\n"
    harness.follow_feed(server.feed)
    assert (list_page_requests(server), list_texts(harness)) == (["/1"], [LEADS[0], FULL_TEXTS[1]])


def test_entries_over_the_limit_are_counted_once(harness, server, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ENTRIES_PER_POLL", 3)
    server.pages["/feed"] = build_rss(ARTICLES)
    harness.follow_feed(server.feed)
    server.pages["/feed"] += "\n"
    harness.poll_feeds()
    assert (harness.story["skipped_entries"], harness.toll_history) == (1, TOLL[1:])


def test_accepted_article_is_not_pruned_after_a_mistyped_query(harness, server, monkeypatch):
    monkeypatch.setattr(limits, "MAX_OFF_TOPIC_ARTICLES", 2)
    other_news = [{"text": f"{OFF_TOPIC_ARTICLE['text']} Part {n}."} for n in range(3)]
    server.pages["/feed"] = build_rss([*ARTICLES, *other_news])
    harness.follow_feed(server.feed)
    harness.change_settings(query="tennis final")
    assert harness.story["articles"] == 0
    harness.change_settings(query=QUERY)
    assert (harness.toll_history, harness.story["pruned_articles"]) == (TOLL, 1)


@pytest.mark.parametrize(
    ("page", "code_part"),
    [
        ((404, {}), "http_status"),
        ((302, {"Location": "/bad"}), "redirect"),
        ((200, {"Content-Length": "500"}), "malformed"),
        ("", "not_a_feed"),
        ("<html><body>Log in</body></html>", "not_a_feed"),
        ('<rss version="2.0"><channel><it', "malformed"),
    ],
)
def test_failing_feed_reports_its_cause_and_blocks_no_other(harness, server, page, code_part):
    server.pages["/bad"] = page
    dead = harness.follow_feed(f"{server.url}/bad")
    assert dead["state"] == "failing"
    assert code_part in dead["code"]
    assert harness.follow_feed(server.feed)["state"] == "working"
    assert harness.toll_history == TOLL[:2]


def test_a_malformed_feed_is_read_as_far_as_it_goes(harness, server):
    server.pages["/feed"] = build_rss(ARTICLES[:2]).replace("lorries and", "lorries &")
    assert harness.follow_feed(server.feed)["state"] == "malformed"
    assert harness.toll_history == TOLL[:2]


def test_a_feed_that_hangs_holds_up_no_other(harness, server):
    release = threading.Event()
    with FeedServer({"/feed": lambda: release.wait(30) and (404, {})}) as slow, harness.run_in_background():
        for url in (f"{slow.url}/feed", server.feed):
            harness.add_feed(1, url, trusted=True)
        wait_until(lambda: harness.story["articles"] == 2, 15)
        assert harness.story["feeds"][0]["state"] == "checking"
        release.set()
        wait_until(lambda: harness.story["failing_feeds"])


def test_feed_content_cannot_reach_private_addresses_or_files(harness, server, tmp_path):
    (secret := tmp_path / "secret").write_text("Quillfeather")
    with FeedServer() as private:
        links = [
            f"{private.url}/page",
            f"{server.url}/page",
            f"http://localhost:{private.server_port}/",
            secret.as_uri(),
        ]
        entities = (
            f'<!DOCTYPE rss SYSTEM "{private.url}/dtd" [\n<!ENTITY x SYSTEM "{secret.as_uri()}">]>\n<rss'
        )
        feed = build_rss([article | {"url": link} for article, link in zip(ARTICLES, links, strict=True)])
        server.pages = {
            "/feed": feed.replace("<rss", entities).replace("gale", "gale &x;"),
            "/moved": (302, {"Location": f"{private.url}/feed"}),
            "/home": f'<html><link rel="alternate" type="application/rss+xml" href="{private.url}/feed">',
        }
        harness.follow_feed(server.feed)
        for path in ("/moved", "/home"):
            assert "private network" in harness.follow_feed(server.url + path)["error"]
        assert (
            "private network" in harness.follow_feed(f"{private.url}/by-a-colleague", trusted=False)["error"]
        )
        assert private.requests == []
    assert [request.path for request in server.requests] == ["/feed", "/moved", "/home"]
    assert harness.toll_history == TOLL
    assert b"Quillfeather" not in harness.database.path.read_bytes()
    with pytest.raises(InputError, match="starts with http"):
        harness.follow_feed(secret.as_uri())


def test_web_page_is_replaced_by_the_feed_that_it_links(harness, server):
    server.pages["/"] = '<html><head><link rel="alternate" type="application/rss+xml" href="/feed"></head>'
    harness.follow_feed(server.url)
    assert [(feed["url"], feed["state"]) for feed in harness.story["feeds"]] == [(server.feed, "working")]


def test_entry_is_replaced_by_its_page_unless_that_is_a_consent_wall(harness, server, public_loopback):
    wall = "We value your privacy. Choose which cookies our partners may store, or subscribe to read on. " * 3
    for path, text in {"/0": ARTICLES[0]["text"], "/1": wall}.items():
        server.pages[path] = build_page(text)
    server.pages["/feed"] = build_rss([{"text": LEADS[n], "url": f"{server.url}/{n}"} for n in range(3)])
    harness.follow_feed(server.feed)
    assert [harness.get_article(1, n)["text"] for n in (1, 2, 3)] == [ARTICLES[0]["text"], *LEADS[1:3]]
    server.pages["/feed"] += "\n"
    harness.poll_feeds()
    harness.add_feed(harness.create_story("ferry", "perex", 3)["id"], server.feed, trusted=True)
    harness.run_pending_jobs()
    assert harness.get_article(2, 4)["text"] == ARTICLES[0]["text"]
    assert [request.path for request in server.requests] == [
        "/feed",
        "/robots.txt",
        "/0",
        "/1",
        "/2",
        "/feed",
        "/feed",
    ]


def test_a_live_report_that_is_rewritten_gives_only_its_news(harness, server):
    server.pages["/feed"] = build_rss([ARTICLES[0] | {"url": f"{server.url}/live"}])
    harness.follow_feed(server.feed)
    server.pages["/feed"] = server.pages["/feed"].replace(LEADS[0], f"{LEADS[1]} {LEADS[0]}")
    harness.poll_feeds()
    assert [harness.update_texts.count(lead) for lead in LEADS[:2]] == [1, 1]


def test_old_off_topic_entries_are_pruned(harness, server, monkeypatch):
    monkeypatch.setattr(limits, "MAX_OFF_TOPIC_ARTICLES", 2)
    server.pages["/feed"] = build_rss(
        [ARTICLES[0], *({"text": f"{OFF_TOPIC_ARTICLE['text']} Part {n}."} for n in range(5))]
    )
    harness.follow_feed(server.feed)
    assert [harness.story[name] for name in ("articles", "set_aside", "own_set_aside")] == [1, 2, 0]


def test_a_removed_article_does_not_return_with_the_next_poll(harness, server):
    harness.follow_feed(server.feed)
    harness.remove_article(1, 2)
    server.pages["/feed"] = build_rss(ARTICLES[:3])
    harness.poll_feeds()
    assert harness.toll_history == [12, 27]
