"""Feed and JSON files in the encodings and layouts in which they are saved."""

import json

import pytest

from app.ingest.files import read_articles
from models.common.errors import InputError
from tests.support.story_service import ARTICLES, build_rss

CZECH = {"text": "Při požáru v Děčíně zemřeli čtyři lidé.", "published": "2026-01-05T08:00:00+00:00"}
STREAM = "".join(json.dumps(article, ensure_ascii=False) + "\n" for article in (ARTICLES[0], CZECH))
FEED = build_rss([ARTICLES[0], CZECH | {"published": "Mon, 05 Jan 2026 09:00:00 +0100"}])
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://example.org/news/">
<title type="html">Harbour &amp;amp; &lt;b>Post&lt;/b></title>
<entry><title>1 &lt; 2</title><link href="ferry"/><updated>2026-01-05T09:00:00+01:00</updated>
<summary>Short.</summary><content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">
<p>A <b>ferry</b>
sank.</p><script>track()</script><figure><figcaption>Photo</figcaption></figure><p>Divers came.</p></div>
</content></entry></feed>"""


@pytest.mark.parametrize(
    "content",
    [
        *(text.encode(encoding) for text in (STREAM, FEED) for encoding in ("utf-8", "utf-8-sig", "utf-16")),
        *(f"\r\n{text}\n\n".replace("\n", "\r\n").encode() for text in (STREAM, FEED)),
        FEED.replace("utf-8", "windows-1250").encode("cp1250"),
        FEED.replace("<rss", "<!-- made by <b>us</b> --><rss").encode(),
        json.dumps([ARTICLES[0], CZECH], indent=2).encode(),
        json.dumps({"articles": [ARTICLES[0], CZECH]}, indent=2).encode(),
    ],
)
def test_encoding_and_layout_do_not_change_the_articles(content):
    articles = read_articles(content, "saved.txt")
    assert [(each.text, each.published) for each in articles] == [
        (each["text"], each["published"]) for each in (ARTICLES[0], CZECH)
    ]


def test_an_entrys_markup_becomes_paragraphs():
    [article] = read_articles(ATOM.encode(), "feed.xml")
    assert (article.text, article.title) == ("A ferry sank.\n\nDivers came.", "1 < 2")
    assert (article.source, article.url) == ("Harbour & Post", "https://example.org/news/ferry")
    assert article.published == "2026-01-05T08:00:00+00:00"


def test_any_other_file_is_one_article():
    assert [each.text for each in read_articles(b"{Reuters} A ferry sank.", "a.txt")] == [
        "{Reuters} A ferry sank."
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (STREAM + '{"title": "No text"}', "Line 3: text"),
        (STREAM[:-9], "Line 2: This is not JSON"),
        ('[{"text": "One."}, {"text": ""}]', "Article 2: The article has no text"),
        ('[\n{"text": "One."},\n]', "trailing comma at line 3"),
        ('{"text": "One.", "published": "01/02/2027"}', "'01/02/2027' can have its day or its month first"),
        (FEED[:-40], "cut short"),
        (build_rss([]), "no articles"),
        ('{"text": "One."}\n' * 1_001, "more than 1,000 articles"),
        (FEED.replace("<rss", f'<!DOCTYPE rss [\n<!ENTITY a "{"ha" * 9_000}">]>\n<rss'), "not an RSS"),
    ],
    ids=range(9),
)
def test_invalid_file_is_rejected_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_articles(content.encode(), "saved")
