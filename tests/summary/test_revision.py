import re
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.summary.revision.deletions import find_dateline, find_deletions
from app.summary.revision.edits import Edit, apply_edits, finalize_edits
from app.summary.revision.insertions import (
    DateSpan,
    find_date_insertions,
    find_name_insertions,
    list_full_names,
)
from app.text.name_mentions import find_name_mentions
from models.architectures.analysis.decoding import find_token_offsets
from models.core.analysis import SentenceAnalysis
from tests.summary.sample_articles import find_reference, summarize_texts

LEAD = (
    "DOLVIK (Meridian Wire) - The city of Dolvik closed its main bridge on Monday after engineers found "
    "cracks in two steel cables, which were installed when the crossing was widened in 1988."
)
ARTICLE = (
    f"{LEAD}\nRepairs will take four months and cost about 12 million euros, the mayor's office said in a "
    "statement that was published on the city's website late on Monday."
)


def revise_marked(marked_text, lang="en", boundary_probability=0.2):
    """Return each possible result of one deletion, given a model that is sure of the words in braces."""
    text = marked_text.replace("{", "").replace("}", "")
    is_marked = [
        marked_text.count("{", 0, m.start()) > marked_text.count("}", 0, m.start())
        for m in re.finditer("[^{}]", marked_text)
    ]
    offsets = find_token_offsets(text)
    is_inside = np.array([is_marked[start] for start, _ in offsets])
    changes = np.diff(is_inside, prepend=False, append=False)
    boundaries = boundary_probability * np.array([is_inside & changes[:-1], is_inside & changes[1:]])
    probabilities = np.array([0.9 * is_inside, *boundaries]).T + 0.01
    labels = {"allegation": float("accused" in text), "denial": 0.0}
    deletions = find_deletions(text, lang, SentenceAnalysis(None, None, labels, (), offsets, probabilities))
    return {apply_edits(text, finalize_edits(text, [deletion.edit])) for deletion in deletions}


@pytest.mark.parametrize(
    ("marked_text", "lang", "expected"),
    [
        ("The mayor{, who is 61,} resigned on Monday.", "en", "The mayor resigned on Monday."),
        ("{However,} the bridge stays closed to traffic.", "en", "The bridge stays closed to traffic."),
        ("The state bank {(CNB)} raised its rates.", "en", "The state bank raised its rates."),
        (
            "A fire gutted the mill{, which is old}, police said.",
            "en",
            "A fire gutted the mill, police said.",
        ),
        ("Starosta{, který vede obec léta}, že odejde, ví dávno.", "cs", "Starosta, že odejde, ví dávno."),
        (
            "The mayor resigned on Monday{, and the council said it was sorry}.",
            "en",
            "The mayor resigned on Monday.",
        ),
        ("Vláda {v pondělí} schválila nový rozpočet.", "cs", "Vláda schválila nový rozpočet."),
    ],
)
def test_side_clauses_are_deleted_with_their_punctuation(marked_text, lang, expected):
    assert expected in revise_marked(marked_text, lang)


@pytest.mark.parametrize(
    ("marked_text", "lang"),
    [
        ("The clerk took the town's money{, which he denies}.", "en"),
        ("The clerk was accused of theft{, and his lawyer said it was a loan}.", "en"),
        ("Děti budou pracovat jako piloti{, v dalších profesích}, které teprve vzniknou.", "cs"),
        ("The clerk {allegedly} took the town's money.", "en"),
        ("The army shelled the old market{, the rebels said}.", "en"),
        ("The flood killed {at least} 12 people on Monday.", "en"),
        ('The mayor said: "We will act{, in good time}."', "en"),
        ("Starosta {podle žalobce} přijal vysoký úplatek.", "cs"),
        ("Soud poslal starostu do vězení{, rozsudek není pravomocný}.", "cs"),
        ("Police found seventy cannabis plants in {the cellar}.", "en"),
        ("The coach wants no mistakes as he eyes {a first trophy}.", "en"),
        ("První dodávka vakcíny od společnosti {Moderna} dorazila v úterý.", "cs"),
        ("Nový park a {promenádu} budou tvořit dva pásy.", "cs"),
        ("The health of Ida Marsh, who is 91{, has worsened}, doctors said.", "en"),
        ("She worked there as an aide, sometimes {as a reporter}.", "en"),
        ("The striker was ruled out until {after the summer}.", "en"),
        ("The coach apologised after an evening {when his side lost}.", "en"),
        ("Lyžařka se pokusí navázat tam{, kde loni skončila}.", "cs"),
        ("Le maire a démissionné lundi matin{, dit le journal}.", "fr"),
    ],
)
def test_unsafe_or_ungrammatical_deletions_are_refused(marked_text, lang):
    assert revise_marked(marked_text, lang) == set()


def test_a_phrase_without_a_delimiter_is_deleted_only_at_likely_boundaries():
    marked_text = "Several leaders {including the chancellor} called for stricter tests."
    assert revise_marked(marked_text) == set()
    assert revise_marked(marked_text, boundary_probability=0.8) == {
        "Several leaders called for stricter tests."
    }


@pytest.mark.parametrize(
    ("dateline", "rest"),
    [
        ("(CNN) -- ", "A dam broke."),
        ("Moscow (CNN) ", "A dam broke."),
        ("NEW YORK, May 3 (Reuters) - ", "A dam broke."),
        ("LEEDS, England, Jan. 12, 2027 /PRNewswire/ -- ", "A dam broke."),
        ("Praha 5. ledna (ČTK) - ", "Protrhla se hráz."),
        ("Ústí nad Labem – ", "Protrhla se hráz."),
        ("Sobota, 26. března 2005 ", "Protrhla se hráz."),
        ("", "Karel Havel (ODS) odstoupil."),
        ("", "Alan Brisk - Harwick's mayor - resigned."),
        ("", "Sparta – Slavia 2:1."),
    ],
)
def test_datelines_are_found(dateline, rest):
    assert find_dateline(dateline + rest) == (Edit(0, len(dateline)) if dateline else None)


@pytest.mark.parametrize(
    ("sentences", "lang", "expected"),
    [
        (["The court jailed Alan Brisk.", "Later Brisk appealed."], "en", "Later [Alan] Brisk appealed."),
        (["It jailed Alan Brisk and Nina Brisk.", "Later Brisk appealed."], "en", None),
        (["Soud potrestal Karla Brázdu.", "Pak se Brázda odvolal."], "cs", None),
        (["Forget Groundhog day.", "It feels like Groundhog year."], "en", None),
        (["(CNN) While Iraqi forces held the town.", "Then Iraqi troops left."], "en", []),
    ],
)
def test_names_are_completed_only_where_unambiguous(sentences, lang, expected):
    first, second = find_name_mentions(sentences, lang)
    full_names = list_full_names([(sentences[0], first), (sentences[1], second)])
    edits = find_name_insertions(sentences[1], second, full_names)
    assert (edits and apply_edits(sentences[1], edits)) == expected


@pytest.mark.parametrize(
    ("text", "lang", "expected"),
    [
        ("It sank yesterday.", "en", "It sank yesterday [31 December]."),
        ("It sank on Friday.", "en", "It sank on Friday [1 January]."),
        ("Potopil se v pátek ráno.", "cs", "Potopil se v pátek [1. 1.] ráno."),
        ("It sank on Monday.", "en", "It sank on Monday."),
        ("It will sail on Friday.", "en", "It will sail on Friday."),
        ("Dnes se potopil.", "cs", "Dnes [1. 1.] se potopil."),
        ("It sank, USA Today said.", "en", "It sank, USA Today said."),
    ],
)
def test_relative_days_are_dated(text, lang, expected):
    span = DateSpan(date(2027, 1, 1), date(2027, 2, 1))
    assert apply_edits(text, find_date_insertions(text, lang, date(2027, 1, 1), span)) == expected


def test_a_long_lead_is_revised_to_fit_and_can_be_restored():
    response = summarize_texts(ARTICLE, model="perex", characters=120, revise=True)
    assert response["summary"] == (
        "The city of Dolvik closed its main bridge on Monday "
        "after engineers found cracks in two steel cables."
    )
    assert not response["over_length"]
    assert response["sentences"][0]["text"] == LEAD

    options = {"model": "perex", "sentences": 1}
    reference = find_reference(response, "DOLVIK")
    assert summarize_texts(ARTICLE, revise=True, unrevised=[reference], **options)["summary"] == LEAD
    assert summarize_texts(ARTICLE, **options)["summary"] == LEAD


@given(st.integers(60, 320), st.sampled_from([" ", "  ", "\u00a0", " \u200b"]))
def test_revisions_applied_to_the_source_give_the_summary(max_characters, space):
    text = ARTICLE.replace(" ", space)
    response = summarize_texts(text, model="perex", characters=max_characters, revise=True)
    lines = []
    for sentence in (s for s in response["sentences"] if s["selected"]):
        edits = [
            Edit(r["start"] - sentence["start"], r["end"] - sentence["start"], r["replacement"])
            for r in sentence.get("revisions", ())
        ]
        lines.append(" ".join(apply_edits(sentence["text"], edits).replace("\u200b", "").split()))
    assert lines == response["summary"].splitlines()


@given(
    st.lists(
        st.sampled_from([*',.;:–()"', "and", "in", "which", "že", "said", "Brno", "mill", "12"]), min_size=1
    ),
    st.sampled_from(["cs", "en"]),
    st.integers(0, 2**32),
)
def test_any_text_and_prediction_give_spans_within_the_text(tokens, lang, seed):
    text = " ".join(tokens)
    offsets = find_token_offsets(text)
    probabilities = np.random.default_rng(seed).random((len(offsets), 3)) ** 0.5
    analysis = SentenceAnalysis(None, None, {"allegation": 0, "denial": 0}, (), offsets, probabilities)
    for (start, end, _), probability in find_deletions(text, lang, analysis):
        assert 0 <= start < end <= len(text)
        assert 0 < probability <= 1
