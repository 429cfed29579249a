from pathlib import Path

import pytest

from app.summary.export import build_summary_blocks
from models.common.errors import InputError
from tests.summary.sample_articles import BRIDGE, BRIDGE_CS, find_reference, get_lines, summarize_texts


@pytest.mark.parametrize("model", ["perex", "fast", "lead", "random"])
def test_text_pasted_twice_gives_the_summary_of_text_pasted_once(model):
    once = summarize_texts(BRIDGE, model=model, sentences=3)["summary"]
    assert summarize_texts(f"{BRIDGE}\n\n{BRIDGE}", model=model, sentences=3)["summary"] == once
    assert summarize_texts(BRIDGE, BRIDGE, model=model, sentences=3)["summary"] == once


@pytest.mark.parametrize("model", ["fast", "lead"])
def test_a_lightly_edited_copy_is_not_said_again(model):
    lead = BRIDGE.split(". ")[0] + "."
    response = summarize_texts(lead.replace("on Monday", "today"), BRIDGE, model=model, sentences=3)
    assert response["summary"].count("eight months") == 1


def test_the_default_says_nothing_again_in_another_language():
    summary = summarize_texts(BRIDGE, BRIDGE_CS, model="perex", sentences=4)["summary"]
    assert ("eight months" in summary) != ("osm měsíců" in summary)


@pytest.mark.parametrize("model", ["perex", "fast"])
@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("name", ["storm", "storm-later", "vichrice"])
def test_the_summary_of_a_brief_opens_with_its_lead(name, count, model):
    text = (Path(__file__).parents[2] / "docs" / "examples" / f"{name}.txt").read_text(encoding="utf-8")
    assert text.startswith(get_lines(summarize_texts(text, model=model, sentences=count))[0])


def test_a_headline_is_chosen_last():
    text = f"Karsten Bridge to close over cracked cables\n\n{BRIDGE}"
    assert "to close over" not in summarize_texts(text, model="lead", sentences=3)["summary"]
    assert "to close over" in summarize_texts(text, model="lead", sentences=99)["summary"]


@pytest.mark.parametrize("count", range(1, 6))
@pytest.mark.parametrize("text", [BRIDGE, BRIDGE_CS], ids=["en", "cs"])
def test_selected_sentences_include_their_antecedents(text, count):
    summary = summarize_texts(text, model="perex", sentences=count)["summary"]
    assert ("She added" not in summary and "Podle ní" not in summary) or "Randow" in summary
    assert sum(map(summary.count, "„“”")) % 2 == 0


@pytest.mark.parametrize("model", ["perex", "lead"])
def test_pinning_and_striking_refill_to_the_length(model):
    unedited = summarize_texts(BRIDGE, model=model, sentences=3)
    edits = {
        "pinned": [find_reference(unedited, "cormorants")],
        "struck": [find_reference(unedited, "eight months")],
    }
    edited = summarize_texts(BRIDGE, model=model, sentences=3, **edits)
    assert len(get_lines(edited)) == 3
    assert "cormorants" in edited["summary"]
    assert "eight months" not in edited["summary"]


def test_pins_past_the_length_stay_and_are_reported():
    unedited = summarize_texts(BRIDGE)
    response = summarize_texts(
        BRIDGE,
        sentences=1,
        pinned=[find_reference(unedited, "cormorants"), find_reference(unedited, "ferries")],
    )
    assert (len(get_lines(response)), response["over_length"]) == (2, True)


def test_boilerplate_is_selected_only_when_restored_or_pinned():
    text = f"{BRIDGE}\n\nSubscribe to our newsletter and never miss a story."
    unedited = summarize_texts(text, sentences=99)
    references = [find_reference(unedited, "Subscribe")]
    assert "Subscribe" not in unedited["summary"]
    assert "Subscribe" in summarize_texts(text, sentences=99, restored=references)["summary"]
    assert "Subscribe" in summarize_texts(text, sentences=2, pinned=references)["summary"]


def test_an_edit_that_names_no_sentence_is_refused():
    with pytest.raises(InputError) as raised:
        summarize_texts(BRIDGE, struck=[{"article": 0, "start": 3}])
    assert (raised.value.code, raised.value.params) == ("unknown_sentence", {"article": 0, "start": 3})
    with pytest.raises(InputError) as raised:
        summarize_texts("Only this.", struck=[{"article": 0, "start": 0}])
    assert raised.value.code == "all_sentences_struck"


@pytest.mark.parametrize("model", ["perex", "lead"])
@pytest.mark.parametrize(
    ("text", "focus", "expected_text"),
    [
        (BRIDGE, "When does a ferry sail?", "ferries"),
        (BRIDGE, "shops", "Shop owners"),
        (BRIDGE_CS, "Havla", "Havel"),
        (BRIDGE_CS, "v Praze", "z Prahy"),
        (BRIDGE_CS, "ridic", "Řidiči"),
        (BRIDGE_CS, "Co bude s trajektem?", "trajekty"),
    ],
    ids=lambda value: value[:12],
)
def test_focus_finds_inflected_forms(model, text, focus, expected_text):
    assert expected_text in summarize_texts(text, model=model, sentences=1, focus=focus)["summary"]


def test_a_focus_that_the_text_never_mentions_is_reported():
    response = summarize_texts(BRIDGE, sentences=2, focus="the volcano")
    assert response["summary"] == summarize_texts(BRIDGE, sentences=2)["summary"]
    assert response["focus_found"] is False


def test_a_denial_that_does_not_fit_is_reported():
    text = (
        "A former aide has accused the mayor, Sonia Pratt, of taking bribes from a developer. "
        "Prosecutors have opened an inquiry. Pratt denies the allegation and has not been charged."
    )
    response = summarize_texts(text, model="perex", sentences=1)
    assert response["omitted_denials"] == [{"sentence": 0, "denial": 2}]
    assert "omitted_denials" not in summarize_texts(text, model="perex", sentences=2)


def test_a_transcript_line_has_its_time_and_speaker():
    text = (
        "[00:01:10] ANN REED: The pool loses 420,000 pounds a year.\n"
        "[00:02:30] TOM VALE: The roof needs another two million.\n"
        "[00:03:45] ANN REED: The council will close the pool in March."
    )
    response = summarize_texts(text, model="lead", characters=70)
    assert response["summary"] == "[00:01:10] ANN REED: The pool loses 420,000 pounds a year."
    [selected] = (sentence for sentence in response["sentences"] if sentence["selected"])
    assert (selected["time"], selected["speaker"]) == ("00:01:10", "ANN REED")


def test_the_order_of_dated_articles_changes_only_the_order_of_the_lines():
    articles = [
        {
            "text": "Drivers in Karsk began a strike over pay on Monday, halting all trams.",
            "published": "2027-01-04",
        },
        {
            "text": "The Karsk tram strike ended on Friday with a 6 percent pay rise.",
            "published": "2027-01-08",
        },
    ]
    options = {"model": "perex", "sentences": 2}
    expected = [article["text"] for article in articles]
    assert get_lines(summarize_texts(*articles, **options)) == expected
    assert get_lines(summarize_texts(*articles[::-1], **options)) == expected[::-1]
    response = summarize_texts(*articles[::-1], by_date=True, **options)
    assert get_lines(response) == expected
    assert [response["sentences"][index]["text"] for index in response["order"]] == expected
    assert [block.text[-3:] for block in build_summary_blocks(response, sources=True)[:2]] == ["[2]", "[1]"]
