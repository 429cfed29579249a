import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.casualties.counts import extract_counts, may_contain_count
from models.core.analysis import COUNT_ROLES, CountMention
from tests.casualties.markup import parse_counts


@pytest.mark.parametrize(
    ("lang", "markup", "value"),
    [
        ("en", "[Twenty|dead]-three died.", 23),
        ("en", "[1.5|displaced] [million|displaced] fled.", 1_500_000),
        ("en", "An [eleventh|dead] victim was found.", 11),
        ("en", "A [12th|dead] body was found.", 12),
        ("en", "The [twentieth|dead] victim died.", 20),
        ("en", "The [twenty-third|dead] victim died.", 23),
        ("en", "[Both|dead] pilots died.", 2),
        ("en", "[A|dead] 29-year-old rider died.", 1),
        ("en", "[A|dead] couple died.", 2),
        ("cs", "Zemřeli [manželé|dead] z Brna.", 2),
        ("cs", "Zemřel její [manžel|dead].", 1),
        ("en", "[No one|dead] died.", 0),
        ("en", "No-[one|dead] died.", 0),
        ("en", "There were [no|dead] fatalities.", 0),
        ("cs", "Požár má [pátou|dead] oběť.", 5),
        ("cs", "Požár má [třetí|dead] oběť.", 3),
        ("cs", "Našli [třináctého|dead] mrtvého.", 13),
        ("cs", "Požár má [jednadvacátou|dead] oběť.", 21),
        ("cs", "Požár má [dvacátou třetí|dead] oběť.", 23),
        ("cs", "Zahynula [čtveřice|dead] mladíků.", 4),
        ("cs", "Zranila se [padesátka|injured] lidí.", 50),
        ("cs", "[Obě|dead] ženy zemřely.", 2),
        ("cs", "Požár má [12|dead]. oběť.", 12),
        ("cs", "Zemřel [Němec|dead].", 1),
        ("cs", "Zemřel [nezletilý|dead].", 1),
        ("cs", "Nehoda se obešla [bez|injured] zranění.", 0),
        ("cs", "Ke zranění [nedošlo|injured].", 0),
        ("fr", "Il y a [12|dead] morts.", 12),
    ],
)
def test_mention_has_value(lang, markup, value):
    assert [count.value for count in parse_counts(markup, lang)] == [value]


@pytest.mark.parametrize(
    ("lang", "markup"),
    [
        ("en", "The [8.8|displaced] quake drove people from their homes."),
        ("en", "Deaths rose [12|dead] percent."),
        ("en", "He died at [10:30|dead]."),
        ("en", "Bodies from flight [447|dead] were found."),
        ("en", "The driver, Tom Vale, [58|dead], died."),
        ("en", "The driver, [58|dead], died."),
        ("en", "The firm's founder died at [88|dead]."),
        ("en", "The merger is dead, [two|dead] people close to it said."),
        ("en", "[The|dead] coach was sacked."),
        ("cs", "Zemřel [osm|dead] mil od centra."),
        ("en", "[Several|dead] died."),
        ("fr", "Il y a [douze|dead] morts."),
    ],
)
def test_mention_without_a_number_of_people_is_dropped(lang, markup):
    assert parse_counts(markup, lang) == []


def test_improbable_mention_is_dropped():
    assert parse_counts("[Three|dead] brothers stood trial.", probability=0.2) == []


def test_span_includes_qualifier_and_noun():
    [count] = parse_counts("At least [12|dead] miners died.")
    assert (count.start, count.end, count.qualifier, count.noun) == (0, 18, "at_least", "miners")


@pytest.mark.parametrize(
    ("markup", "expected_total"),
    [
        ("It killed [12|dead addend] passengers and [two|dead addend] crew.", 14),
        ("It killed [12|dead] passengers and [two|dead addend] crew.", 14),
        ("It killed [14|dead]: [12|dead addend] passengers and [two|dead addend] crew.", 14),
        ("It killed [the|dead addend] driver and [four|dead addend] passengers.", 5),
        ("It killed [12|dead addend] passengers.", 12),
    ],
)
def test_addends_give_one_total(markup, expected_total):
    assert [count.value for count in parse_counts(markup) if count.is_current] == [expected_total]


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("cs", "Úřady potvrdily 82 obětí zemětřesení.", [82]),
        ("en", "Officials confirmed 82 victims of the flood.", [82]),
        ("cs", "Úřady potvrdily 82 obětí podvodu.", []),
        ("cs", "Rodiny dvou obětí požáru podaly žalobu.", []),
    ],
)
def test_victims_of_a_disaster_are_dead(lang, text, expected):
    assert [count.value for count in parse_counts(text, lang)] == expected


def test_prefilter_passes_numerals_and_casualty_words():
    assert may_contain_count("Twelve did not come home.", "en")
    assert may_contain_count("Požár má jedenáctou oběť.", "cs")
    assert not may_contain_count("The line stays closed until Wednesday.", "en")


PIECES = "12 1,000 3.5 - , . no one first twenty dozens of až půl sto oba pátou İ 😀 ٣ ² %"
MENTIONS = st.builds(
    lambda start, length, role: CountMention(start, start + length, "dead", role, 1.0),
    st.integers(0, 40),
    st.integers(0, 12),
    st.sampled_from(COUNT_ROLES),
)


@given(st.lists(st.sampled_from(PIECES.split()), max_size=10), st.lists(MENTIONS, max_size=4))
def test_any_mentions_give_counts_within_the_text(pieces, mentions):
    text = " ".join(pieces)
    for lang in ("en", "cs", "fr"):
        for count in extract_counts(text, lang, mentions):
            assert 0 <= count.start < count.end <= len(text)
            assert count.value >= 0
            assert count.role != "addend"


def test_a_sentence_that_names_only_the_missing_reports_no_death():
    assert parse_counts("The [seven|dead] men unaccounted for were winched from a raft.", "en") == []


def test_coordinated_counts_are_of_one_event():
    text = "Zemřeli tři lidé a 23 se zranilo."
    mentions = [
        CountMention(8, 11, "dead", "total", 1.0),
        CountMention(19, 21, "injured", "other_event", 1.0),
    ]
    assert [count.role for count in extract_counts(text, "cs", mentions)] == ["total", "total"]
