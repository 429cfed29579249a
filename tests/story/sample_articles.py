"""A short made-up story, and helpers that track it."""

from app.story.tracking.parsed_article import parse_article
from app.story.tracking.screening import screen_article
from app.story.tracking.tracker import StoryTracker, create_selector
from app.text.dates import parse_date
from tests.support.story_service import ANALYZER, ENGINE

FERRY_QUERY = "Port Alder ferry"
FERRY = [
    {
        "text": "A ferry sank off Port Alder on Monday, killing 12 people. The ferry was carrying 240 "
        "passengers when it hit a reef in thick fog. Rescuers said that 30 people were still "
        "missing on Monday night.",
        "published": "2027-01-04T09:00:00Z",
    },
    {
        "text": "Police arrested the captain of the Port Alder ferry on Tuesday. He is suspected of "
        "leaving the bridge before the crash. The owner of the ship has promised to help the "
        "investigators.",
        "published": "2027-01-05T10:00:00Z",
    },
    {
        "text": "The death toll from the Port Alder ferry disaster rose to 31 on Wednesday. Divers "
        "reached the wreck at dawn after the wind dropped. The harbour will stay closed until the"
        " end of the week.",
        "published": "2027-01-06T11:00:00Z",
    },
    {
        "text": "The transport minister resigned on Friday over the Port Alder ferry disaster. An inquiry"
        " found that inspectors had ignored a faulty radar for two years. Families of the victims"
        " welcomed the move.",
        "published": "2027-01-08T12:00:00Z",
    },
]


def create_tracker(query=FERRY_QUERY):
    return StoryTracker(create_selector("perex", query, ENGINE, ANALYZER.analyze), ANALYZER.analyze)


def track_articles(articles, query=FERRY_QUERY, detail=3, tracker=None):
    """Return the tracking result of each of `articles`. An undated one is as new as the latest."""
    tracker, results = tracker or create_tracker(query), []
    for index, article in enumerate(articles):
        published = article.get("published")
        timestamp = parse_date(published).timestamp() if published else tracker.latest_timestamp
        parsed = parse_article(article["text"], article.get("title"), timestamp)
        screened = screen_article(parsed, ANALYZER.analyze)
        results.append(tracker.process_article(screened, index, detail))
    return results


def list_updates(result):
    return [(update.reason, update.text) for update in result.updates]
