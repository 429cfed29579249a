import pytest

from app.summary.focus.query import parse_query
from tests.summary.sample_articles import BRIDGE, BRIDGE_CS, summarize_texts


@pytest.mark.parametrize(
    ("text", "focus", "expected"),
    [
        (BRIDGE, "What is the price of fixing the cables?", "12 million"),
        (BRIDGE, "Kolik eur budou stát opravy kabelů?", "12 million"),
        (BRIDGE, "How much will it cost?", "12 million"),
        (BRIDGE, "Wie oft fahren die Fähren?", "ferries"),
        (BRIDGE_CS, "Who designed the structure in 1968?", "projektanti"),
    ],
    ids=lambda value: value[:16],
)
def test_a_question_in_other_words_or_another_language_finds_its_answer(text, focus, expected):
    response = summarize_texts(text, model="perex", sentences=1, focus=focus)
    assert response["focus_found"] is True
    assert expected in response["summary"]


@pytest.mark.parametrize("model", ["perex", "fast"])
@pytest.mark.parametrize(
    ("text", "focus"),
    [
        (BRIDGE, "What did Gideon Marsh say about the bridge?"),
        (BRIDGE, "Co řekl Gideon Marsh o mostu?"),
        (BRIDGE, "Who won the chess tournament?"),
        (BRIDGE_CS, "Co řekl o uzavírce mostu Vondrášek?"),
        (BRIDGE_CS, "Co řekl Petr Vondrášek?"),
        (BRIDGE_CS, "co řekl vondrášek"),
    ],
    ids=lambda value: value[:24],
)
def test_an_absent_person_or_subject_is_not_found(model, text, focus):
    assert summarize_texts(text, model=model, sentences=2, focus=focus)["focus_found"] is False


def test_sentences_that_only_fill_the_length_are_marked():
    sentences = summarize_texts(BRIDGE, model="perex", sentences=4, focus="ferries")["sentences"]
    matches = [s["text"] for s in sentences if s["selected"] and not s.get("off_focus")]
    assert len(matches) == 1
    assert "ferries" in matches[0]


@pytest.mark.parametrize(
    ("focus", "lang", "names"),
    [
        ("Co řekl Karel Havel v Praze?", "cs", (("karel", "havel"), ("praze",))),
        ("Repairs of the bridge", "en", ()),
        ("What Did The Mayor Promise Drivers?", "en", ()),
        ("Wer hat die Brücke geschlossen?", "de", ()),
    ],
)
def test_queries_are_parsed(focus, lang, names):
    query = parse_query(focus, ["en"])
    assert (query.lang, query.names) == (lang, names)
