import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.nlp.quantities import extract_quantities


def extract_single_quantity(sentence, lang):
    (quantity,) = extract_quantities(sentence, lang)
    return quantity


def extract_tolls(sentence, lang, **options):
    return {f.subject: f.value for f in extract_quantities(sentence, lang, **options) if f.is_toll}


@pytest.mark.parametrize(
    ("lang", "surface_form", "value"),
    [
        ("en", "1,500", 1500),
        ("en", "1,234,567", 1_234_567),
        ("en", "10 000", 10_000),
        ("en", "2.5 million", 2_500_000),
        ("en", "twenty-five", 25),
        ("en", "two hundred and five", 205),
        ("en", "three thousand two hundred", 3200),
        ("en", "a dozen", 12),
        ("en", "two dozen", 24),
        ("en", "half a million", 500_000),
        ("en", "a quarter of a million", 250_000),
        ("en", "three-quarters of a million", 750_000),
        ("en", "two and a half million", 2_500_000),
        ("en", "100 ,000", 100_000),
        ("cs", "čtvrt milionu", 250_000),
        ("cs", "jeden a půl milionu", 1_500_000),
        ("en", "1.2m", 1_200_000),
        ("cs", "1 500", 1500),
        ("cs", "1\xa0234\xa0567", 1_234_567),
        ("cs", "10.000", 10_000),
        ("cs", "2,5 milionu", 2_500_000),
        ("cs", "dvanácti", 12),
        ("cs", "pětadvacet", 25),
        ("cs", "dvacet pět", 25),
        ("cs", "dvě stě padesát", 250),
        ("cs", "pět set", 500),
        ("cs", "tři tisíce", 3000),
        ("cs", "půl milionu", 500_000),
        ("cs", "tři desítky", 30),
        ("cs", "ctyriceti", 40),
        ("de", "1.500", 1500),
    ],
)
def test_number_values_are_parsed(lang, surface_form, value):
    sentence = f"It reached {surface_form} people." if lang == "en" else f"Zasáhlo to {surface_form} lidí."
    quantity = extract_single_quantity(sentence, lang)
    assert (quantity.value, quantity.qualifier) == (value, "exact")
    assert sentence[quantity.start : quantity.end].startswith(surface_form)


@pytest.mark.parametrize(
    ("lang", "phrase", "qualifier"),
    [
        ("en", "At least 12 people", "at_least"),
        ("en", "More than 12 people", "more_than"),
        ("en", "An estimated 12 people", "about"),
        ("en", "Almost 12 people", "nearly"),
        ("en", "Up to 12 people", "at_most"),
        ("en", "Between 12 and 15 people", "range"),
        ("en", "Tens of thousands of people", "vague"),
        ("cs", "Nejméně 12 lidí", "at_least"),
        ("cs", "Více než 12 lidí", "more_than"),
        ("cs", "Zhruba 12 lidí", "about"),
        ("cs", "Až 12 lidí", "at_most"),
        ("cs", "12 až 15 lidí", "range"),
        ("cs", "Několik desítek lidí", "vague"),
    ],
)
def test_span_includes_qualifier(lang, phrase, qualifier):
    quantity = extract_single_quantity(f"{phrase} {'died' if lang == 'en' else 'zemřelo'}.", lang)
    assert (quantity.qualifier, quantity.start, quantity.end, quantity.subject) == (
        qualifier,
        0,
        len(phrase),
        "dead",
    )


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The blast killed 12 and injured 30.", {"dead": 12, "injured": 30}),
        ("12 people were killed and another 30 injured.", {"dead": 12, "injured": 30}),
        ("Ferry sinks: 12 dead, 30 missing", {"dead": 12, "missing": 30}),
        ("Twelve people , including three children , were killed .", {"dead": 12}),
        ("The death toll rose by 5 to 17 on Monday.", {"dead": 17}),
        ("The number of injured has climbed from 30 to 41.", {"injured": 41}),
        ("The storm claimed 12 lives and left 3,000 homeless.", {"dead": 12, "displaced": 3000}),
        ("Thirty people were hurt, five of them seriously.", {"injured": 30}),
        ("The number of dead rose to 12 and about 40 were injured.", {"dead": 12, "injured": 40}),
        ("The toll rose to 12 and the crowd outside grew to 4,000.", {"dead": 12}),
        ("The death toll is unknown, but about 300 were treated in hospital.", {}),
        ("The toll from the quake and the tsunami topped 300.", {"dead": 300}),
        ("Two gunmen killed the mayor.", {}),
        ("Two gunmen killed 12 people.", {"dead": 12}),
        ("Rescuers saved 12 lives.", {}),
        ("Five more people died overnight.", {}),
        ("Three soldiers and two civilians were killed.", {}),
        ("Among the dead were three children.", {}),
        ("Two people died at the scene.", {}),
        ("The toll could reach 500.", {}),
        ("A similar crash killed 80 people three years ago.", {}),
        ("It is the worst crash since 1998, when 80 people died.", {}),
        ("Twelve people died in the worst crash since 1998.", {"dead": 12}),
        ("A 12-year-old was killed.", {}),
        ("Flight 370 is missing.", {}),
        ("No one was injured.", {}),
        ("The fire killed 300 cattle.", {}),
        ("It is not true that 12 people died.", {}),
        ("Police denied that 12 people were injured.", {}),
        ("Twelve people were rescued and three died.", {"dead": 3}),
        ("Hospitals treated 15 people for injuries.", {"injured": 15}),
    ],
)
def test_english_tolls(sentence, expected):
    assert extract_tolls(sentence, "en") == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Při výbuchu zemřelo 12 lidí a dalších 30 bylo zraněno.", {"dead": 12, "injured": 30}),
        ("Nehoda si vyžádala dvanáct mrtvých a 30 zraněných.", {"dead": 12, "injured": 30}),
        ("Povodeň si vyžádala pět životů.", {"dead": 5}),
        ("O život přišli tři lidé, dva se pohřešují.", {"dead": 3, "missing": 2}),
        ("Počet obětí vzrostl z 12 na 17.", {"dead": 17}),
        ("Počet zraněných stoupl o pět na 35.", {"injured": 35}),
        ("Bilance neštěstí stoupla na 17 mrtvých.", {"dead": 17}),
        ("Zranění utrpělo 15 lidí, z toho pět těžká.", {"injured": 15}),
        ("Při nehodě se zranilo patnáct cestujících.", {"injured": 15}),
        ("Záchranáři ošetřili 15 zraněných.", {"injured": 15}),
        ("Hasiči evakuovali 200 obyvatel.", {"displaced": 200}),
        ("Bez domova zůstalo 3000 lidí a sedm se pohřešuje.", {"displaced": 3000, "missing": 7}),
        ("Zahynulo 12 lidí včetně tří dětí.", {"dead": 12}),
        ("Mezi oběťmi jsou tři děti.", {}),
        ("Dva muži zabili starostu.", {}),
        ("Jeden člověk zemřel.", {"dead": 1}),
        ("Zemřel ve věku 84 let.", {}),
        ("Zemřel 5. ledna v 10 hodin.", {}),
        ("Loni při podobné nehodě zemřelo pět lidí.", {}),
        ("Před deseti lety tu zahynulo 80 lidí.", {}),
        ("Policie popřela, že zemřelo 12 lidí.", {}),
        ("Pri vybuchu zemrelo ctrnact lidi.", {"dead": 14}),
    ],
)
def test_czech_tolls(sentence, expected):
    assert extract_tolls(sentence, "cs") == expected


@pytest.mark.parametrize(
    ("lang", "sentence", "kinds"),
    [
        ("en", "Ann Reed, 34, left at 10:30 on May 5, 2026.", ["age", "time", "date", "date"]),
        ("en", "The Boeing 737 took off at 7 p.m. with H1N1 vaccine.", ["label", "time", "label", "label"]),
        ("cs", "Jan Kos (34) odjel 5. 1. 2027 v 10.30 hodin.", ["age", "date", "date", "date", "time"]),
        ("cs", "Na dálnici D1 zastavil 45letý řidič.", ["label", "age"]),
    ],
)
def test_non_counts_are_classified(lang, sentence, kinds):
    assert [quantity.kind for quantity in extract_quantities(sentence, lang)] == kinds


def test_a_year_is_background_unless_it_is_this_year():
    sentence = "On 5 January 2027 a fire killed 12 people."
    assert extract_tolls(sentence, "en", year=2027) == {"dead": 12}
    assert extract_tolls(sentence, "en", year=2030) == {}


def test_other_counts_have_their_noun_as_subject():
    first, second = (
        extract_single_quantity("Přijelo 40 hasičů.", "cs"),
        extract_single_quantity("Přijeli 4 hasiči.", "cs"),
    )
    assert first.subject == second.subject
    assert first.noun == "hasičů"
    assert extract_single_quantity("It burnt 40 old wooden houses.", "en").noun == "houses"


@pytest.mark.parametrize(
    ("left", "right", "agree"),
    [
        ("12", "15", False),
        ("more than 10", "12", True),
        ("more than 10", "9", False),
        ("more than 10", "250", False),
        ("at least 12", "15", True),
        ("at least 12", "at least 15", False),
        ("about 100", "108", True),
        ("about 100", "150", False),
        ("nearly 50", "48", True),
        ("2,000", "2,014", True),
        ("dozens of", "40", True),
        ("10 to 15", "12", True),
    ],
)
def test_agrees_with_is_symmetric_and_respects_qualifiers(left, right, agree):
    a, b = (extract_single_quantity(f"It killed {quantity} people.", "en") for quantity in (left, right))
    assert a.agrees_with(b) == b.agrees_with(a) == agree


PIECES = (
    "12 1,000 3.5 000 999999999999999999999 ٣ ² - , . ( $ İ 😀 a half million tens of killed až půl sto v and"
)


@given(st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=12), st.sampled_from(["", " "]))
def test_spans_are_within_text(pieces, separator):
    text = separator.join(pieces)
    for lang in ("en", "cs", "fr"):
        assert all(0 <= f.start < f.end <= len(text) and f.value >= 0 for f in extract_quantities(text, lang))
