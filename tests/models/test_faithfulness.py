import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.architectures.rewriter.faithfulness import find_violation
from models.nlp.cue_words import find_negations

ENGLISH = {
    "A fire in Port Alder killed at least 12 people and injured 30 on Monday.": {
        "A fire in Port Alder killed at least 12 people.": None,
        "A fire killed at least twelve people on Monday.": None,
        "At least 12 people were killed in Port Alder.": None,
        "A fire killed at least 21 people.": "number",
        "A fire killed 12 people.": "number",
        "A fire killed 30.": "number",
        "A fire injured at least 12 people.": "number",
        "A fire killed at least 12 children.": "number",
        "Two fires killed at least 12 people.": "number",
        "A fire killed dozens.": "number",
        "A fire in Port Elder killed at least 12 people.": "name",
        "A fire in Alder killed at least 12 people.": "name",
        "A fire killed at least 12 people on Tuesday.": "name",
        "Smith died in a fire.": "name",
        "A fire in Port Alder killed nobody.": "negation",
        "A fire reportedly killed at least 12 people.": "hedge",
        "A fire killed at least 12 people, police said.": "attribution",
    },
    "Northland attacked South Marrow at dawn.": {
        "Northland attacked South Marrow.": None,
        "South Marrow attacked Northland.": "name",
    },
    "The driver wasn't drunk but was speeding on the wet road.": {
        "The driver was not drunk but was speeding.": None,
        "The driver was drunk.": "negation",
        "The driver was drunk but was not speeding.": "negation",
    },
    "The company denied dumping waste into the river last week.": {
        "The company denied dumping waste.": None,
        "The company dumping waste into the river.": "negation",
        "The company did not deny dumping waste.": "negation",
    },
    "The clerk allegedly stole the money and may face charges soon.": {
        "The clerk allegedly stole the money and may face charges.": None,
        "The clerk stole the money and may face charges.": "hedge",
        "The clerk allegedly stole the money and will face charges.": "hedge",
        "The clerk probably stole the money and may face charges.": "hedge",
    },
    "The rebels shelled the old market, the army said, as doctors treated the wounded.": {
        "The rebels shelled the market, the army said.": None,
        "The army said the rebels shelled the market.": None,
        "The rebels shelled the old market.": "attribution",
        "The rebels shelled the market, doctors said.": "attribution",
        "The rebels shelled the market, the army confirmed.": "attribution",
    },
    "According to the mayor, the police closed the old bridge.": {
        "The police closed the bridge, according to the mayor.": None,
        "According to the police, the mayor closed the bridge.": "attribution",
    },
    '"The regime has lost all control," the envoy added later.': {
        '"The regime has lost control," the envoy added.': None,
        '"The regime has lost all control."': "attribution",
        "The regime has lost all control.": "attribution",
    },
}
CZECH = {
    "Při nehodě u Brna zemřelo v pondělí nejméně 12 lidí a 30 se zranilo.": {
        "Při nehodě u Brna zemřelo nejméně dvanáct lidí.": None,
        "Při nehodě zemřelo nejméně 30 lidí.": "number",
        "Při nehodě zemřelo 12 lidí.": "number",
        "Při nehodě u Zlína zemřelo nejméně 12 lidí.": "name",
        "Při nehodě u Brna nikdo nezemřel.": "negation",
        "Při nehodě údajně zemřelo nejméně 12 lidí.": "hedge",
        "Podle policie zemřelo nejméně 12 lidí.": "attribution",
    },
    "Starosta večer: „Most vydrží další povodeň.“": {
        "Starosta: „Most vydrží další povodeň.“": None,
        "„Most vydrží další povodeň.“": "attribution",
        "Most vydrží další povodeň.": "attribution",
    },
    "Ministr včera nepodepsal smlouvu o nové nemocnici.": {
        "Ministr nepodepsal smlouvu.": None,
        "Ministr podepsal smlouvu o nové nemocnici.": "negation",
    },
    "Požár haly zřejmě způsobil blesk, uvedla včera policie.": {
        "Požár zřejmě způsobil blesk, uvedla včera policie.": None,
        "Požár způsobil blesk, uvedla včera policie.": "hedge",
        "Požár zřejmě způsobil blesk.": "attribution",
        "Požár zřejmě způsobil blesk, uvedla včera firma.": "attribution",
    },
}
CASES = [
    (lang, source, rewrite, expected)
    for lang, sources in (("en", ENGLISH), ("cs", CZECH))
    for source, rewrites in sources.items()
    for rewrite, expected in rewrites.items()
]


@pytest.mark.parametrize(("lang", "source", "rewrite", "expected"), CASES)
def test_finds_the_expected_violation(lang, source, rewrite, expected):
    assert find_violation(source, rewrite, lang) == expected


def test_tokenised_text_reads_like_plain_text():
    source = "The ferry -LRB- built in Alder -RRB- did n't carry 1,200 cars , the owner said ."
    assert find_violation(source, "The ferry didn't carry 1,200 cars, the owner said.", "en") is None


def test_a_language_that_cannot_be_checked_is_refused():
    assert find_violation("Il n'est pas mort.", "Il est mort.", "fr") == "language"


@given(st.sampled_from(CASES), st.text(max_size=30))
def test_a_sentence_is_faithful_to_itself(case, noise):
    lang, source, *_ = case
    assert find_violation(f"{source} {noise}", f"{source} {noise}", lang) is None


def test_czech_words_that_only_begin_like_a_negation():
    assert not find_negations("Nehoda v neděli: nejméně dva nemocní nebo zranění nesli následky.", "cs")
    assert find_negations("Nebyl tam, nejsou zranění a nikdo nezemřel.", "cs") == [
        "nebyl",
        "nejsou",
        "nikdo",
        "nezemřel",
    ]
