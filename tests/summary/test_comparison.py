from concurrent.futures import ThreadPoolExecutor

import pytest

from app.analysis import SentenceAnalyzer
from app.summary.analysis_source import AnalysisSource
from app.summary.comparison.comparator import ArticleComparator
from app.text.article import Article
from app.text.segmentation.pipeline import split_article
from runner.inline_engine import InlineEngine

ANALYSIS = AnalysisSource(SentenceAnalyzer(InlineEngine()), is_static=False)
WIRE = [
    "A footbridge over the river Lune collapsed during the morning rush hour on Monday.",
    "Divers searched the muddy water below the weir until darkness fell.",
    "The council had postponed repairs to the rusting cables twice since spring.",
    "Engineers will now inspect every similar crossing in the county.",
    "Traffic on both banks is being diverted through the old town.",
]
INDEPENDENT_REPORT = (
    "Commuters watched in horror on Monday as the footbridge over the river Lune collapsed. "
    "Shopkeepers nearby handed out blankets and hot tea. A vigil is planned at the cathedral."
)


def get_lang(text):
    return "en" if text.isascii() else "cs"


def build_comparator(*articles, analysis=ANALYSIS):
    articles = [Article(text=article) if isinstance(article, str) else article for article in articles]
    return ArticleComparator(articles, [split_article(a.text, get_lang(a.text)) for a in articles], analysis)


def compare_articles(*articles, selected=(), analysis=ANALYSIS):
    return build_comparator(*articles, analysis=analysis).compare(selected, analysis)


def find_support(*articles, **options):
    return compare_articles(*articles, selected=[0], **options)["support"][0]


def find_disagreements(*articles, **options):
    disagreements = compare_articles(*articles, **options)["disagreements"]
    return [(each["subject"], [claim["value"] for claim in each["claims"]]) for each in disagreements]


def test_paraphrase_counts_as_support():
    assert find_support(" ".join(WIRE), "The weather stayed dry all week.", INDEPENDENT_REPORT) == {
        "sentence": 0,
        "others": [6],
        "sources": 2,
    }


@pytest.mark.parametrize(
    ("own", "other"),
    [
        ("The explosion injured 12 people.", "Twelve people were hurt in the blast at the plant."),
        ("Hasiči dostali požár skladu pod kontrolu.", "Hasiči mají požár skladu pod kontrolou."),
        ("The Bolt is estimated to go 238 miles on a charge.", "The Bolt has a range of 238 miles."),
        ("The line will stay closed until Wednesday.", "The line will remain closed until Wednesday."),
        ("The school will reopen after the holidays.", "Škola se po prázdninách znovu otevře."),
        ("The coach was sacked after the defeat.", "The club dismissed its manager following the loss."),
        ("The crash killed 14 people.", "Twelve passengers and two crew members died in the crash."),
        ("The blast in Brno killed 12 people.", "Při výbuchu v Brně zahynulo dvanáct lidí."),
        (
            "Mayor Eva Kubat sent 40 buses from Brno to Olomouc.",
            "Primátorka Eva Kubatová poslala z Brna do Olomouce 40 autobusů.",
        ),
    ],
)
def test_support(own, other):
    assert find_support(own, other)["others"] == [1]


@pytest.mark.parametrize(
    ("own", "other"),
    [
        ("The minister signed the harbour contract.", "The minister did not sign the harbour contract."),
        ("The minister signed the harbour contract.", "The minister denied signing the harbour contract."),
        ("Ministr podepsal smlouvu o přístavu.", "Ministr nepodepsal smlouvu o přístavu."),
        ("Instead of her boyfriend, she called 911.", "A 911 dispatcher called the storm a test."),
        ("The bus crash injured 12 people.", "The bus crash injured 15 people."),
        ("Twelve were killed and 30 injured.", "The crash injured 30 people. Nobody was killed."),
        ("At least 12 people were killed in the crash.", "Twenty-three died in the crash."),
        ("More than 10 people were killed in the crash.", "Nineteen died in the crash."),
        ("The bus crash injured 12 people.", "The bus crash killed 12 people."),
        ("The storm destroyed 40 houses on the coast.", "The storm destroyed 400 houses on the coast."),
        ("The council closed the bridge on Monday.", "The council closed the bridge on Friday."),
        ("Police arrested the banker Tom Vale.", "Police arrested the banker Ian Moss."),
        (
            "A memorial to the victims of the July 7 London bombings has been unveiled in Hyde Park.",
            "Profiles of the suspects in the July 7 bombings in London have been released.",
        ),
        ("The court found Tom Vale guilty.", "The court acquitted Tom Vale."),
        ("Minister Ada Roth resigned over the sale of the airline.", "Shares in the airline were suspended."),
        ("A fire in Brno killed 12 people.", "A flood in Zlin killed 12 people."),
        ("Ann Reed of North Vale opened a bakery.", "Critics mocked Ann Reed of North Vale."),
        ("Ann Reed was elected mayor of Hull.", "Tom Vale was elected mayor of Hull."),
        ("Oprava potrvá tři měsíce.", "Oprava potrvá tři týdny."),
        ("Most se otevře v květnu.", "Most se otevře v říjnu."),
        ("The train left at 7:40.", "The train left at 9:15."),
        ("The company was fined $5 million.", "Firma dostala pokutu 8 milionů dolarů."),
        ("Police arrested three suspects.", "Police arrested seven people."),
        ("The minister may resign over the affair.", "The minister has resigned over the affair."),
        ("Shares in the steel company rose sharply.", "Shares in the steel company fell sharply."),
    ],
)
def test_no_support(own, other):
    assert find_support(own, other) == {"sentence": 0, "others": [], "sources": 1}


def test_copies_count_as_one_source():
    edited = " ".join(WIRE).replace("morning", "early").replace("postponed", "put off")
    trimmed = " ".join(WIRE[:2])
    comparison = compare_articles(" ".join(WIRE), INDEPENDENT_REPORT, edited, trimmed, selected=[0])
    assert comparison["copies"] == [[0, 2, 3]]
    assert len(comparison["support"][0]["others"]) == 3
    assert comparison["support"][0]["sources"] == 2


def test_a_shared_quote_makes_no_copy():
    assert not compare_articles(" ".join(WIRE), f"{INDEPENDENT_REPORT} {WIRE[3]}")["copies"]


def test_one_outlet_is_one_source():
    articles = (
        Article(text=" ".join(WIRE), source="Lune Post"),
        Article(text=INDEPENDENT_REPORT, source="lune post "),
    )
    assert find_support(*articles) == {"sentence": 0, "others": [5], "sources": 1}


def test_an_article_that_disagrees_on_a_toll_does_not_support_it():
    own = "The tram crash killed 12 people and injured 30."
    comparison = compare_articles(own, "The tram crash killed 12 people. Forty were injured.", selected=[0])
    assert [disagreement["subject"] for disagreement in comparison["disagreements"]] == ["injured"]
    assert comparison["support"][0]["others"] == []


def test_the_static_analysis_finds_support_and_disagreement():
    reordered = "During the morning rush hour on Monday, a footbridge collapsed over the river Lune."
    articles = f"{WIRE[0]} Twelve people were injured.", f"{reordered} It injured 15 people."
    assert find_support(*articles, analysis=ANALYSIS.to_static())["others"] == [2]
    assert find_disagreements(*articles, analysis=ANALYSIS.to_static()) == [("injured", [12, 15])]


def test_the_analysed_sentences_are_bounded():
    texts = []

    class RecordingSource(AnalysisSource):
        def __call__(self, batch):
            texts.extend(batch)
            return super().__call__(batch)

    articles = [" ".join(f"Crew {a} found {n} people in the river." for n in range(30)) for a in range(100)]
    compare_articles(*articles, selected=[0], analysis=RecordingSource(ANALYSIS.analyzer, is_static=True))
    assert len(texts) < 1300


def test_claims_point_at_their_sentences():
    first, second = "A tram derailed. At least 12 people were injured.", "The tram crash left nine hurt."
    assert compare_articles(first, second)["disagreements"] == [
        {
            "subject": "injured",
            "claims": [
                {"sentence": 1, "value": 12, "text": "At least 12 people"},
                {"sentence": 2, "value": 9, "text": "nine"},
            ],
        }
    ]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Two died and 12 were injured.", "The blast killed two and injured 15.", ("injured", [12, 15])),
        ("Police said 12 people died.", "The Red Cross put the death toll at 15.", ("dead", [12, 15])),
        ("Při nehodě se zranilo 12 lidí.", "Nehoda si vyžádala patnáct zraněných.", ("injured", [12, 15])),
        ("The fire in Brno injured 12 people.", "Požár v Brně zranil 15 lidí.", ("injured", [12, 15])),
        ("The crash injured 12 passengers.", "Fifteen people were hurt in the crash.", ("injured", [12, 15])),
        ("The crash killed three people.", "Nobody was killed in the crash.", ("dead", [3, 0])),
        ("Požár v Aši nepřežilo 8 lidí.", "Město truchlí po ohni, který má 11 obětí.", ("dead", [8, 11])),
        ("Vlak u Aše zabil pět lidí.", "Vlak na Chebsku zabil sedm lidí.", ("dead", [5, 7])),
        ("A fire in Leeds killed ten people.", "A fire in England killed 14 people.", ("dead", [10, 14])),
        ("A lorry crashed in Ely, killing 20.", "A lorry exploded in Ely, killing 26.", ("dead", [20, 26])),
        ("Twelve miners died.", "V dole zahynulo 15 horníků.", ("dead", [12, 15])),
        ("The flood destroyed 40 houses.", "The flood destroyed 55 houses.", ("houses", [40, 55])),
        ("S požárem bojovalo 40 hasičů.", "S požárem haly bojovalo 60 hasičů.", ("hasičů", [40, 60])),
        ("Škoda po požáru je 5 milionů korun.", "Škoda po požáru je 8 milionů korun.", ("korun", [5e6, 8e6])),
        ("A magnitude 6.1 quake hit.", "Zemětřesení mělo sílu 6,4.", ("magnitude", [6.1, 6.4])),
    ],
)
def test_disagreement(one, other, expected):
    assert find_disagreements(one, other) == [expected]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("More than 10 people were injured.", "Twelve people were injured."),
        ("About 100 people were evacuated.", "Evakuováno bylo 104 lidí."),
        ("Dozens were injured.", "Forty people were injured."),
        ("Twelve people were killed.", "Fifteen people were injured."),
        ("Twelve people were killed.", "Three soldiers were killed."),
        ("Twelve people were killed.", "Eight Germans were killed."),
        ("Twelve people were injured.", "Three people were seriously injured."),
        ("The fire killed 11 people.", "Six people died in the flat and five after jumping."),
        ("The fire killed 11 people.", "Six people died in the fire. Five more died after jumping."),
        ("The crash injured 30 people.", "Twelve people were taken to hospital after the crash."),
        ("The gas leak injured 26 people.", "Nine of the injured ended up in hospital after the gas leak."),
        ("Twelve people died.", "Three more people died overnight."),
        ("Twelve people died.", "In 1998 a crash killed 15 people."),
        ("The flood killed 12 people in Brno.", "The flood killed 15 people in Olomouc."),
        ("A fire killed 12 people.", "A bus crash killed 15 people."),
        ("Twelve people died.", "The toll rose to 15. Earlier on, 12 people were dead."),
        ("The flood destroyed 40 houses.", "The city will build 55 houses."),
        ("The flood destroyed 40 houses.", "The flood damaged 55 houses."),
        ("The driver, Tom Vale, 45, was held.", "The conductor, Ian Moss, 52, was held."),
        ("Twelve people died. Fifteen people died.", "The road is closed."),
        ("A magnitude 6.1 quake hit on Monday.", "A magnitude 6.4 quake hit on Thursday."),
    ],
)
def test_no_disagreement(one, other):
    assert find_disagreements(one, other) == []


def test_tolls_below_the_lead_disagree():
    articles = (f"{' '.join(WIRE)} Doctors said that {count} people were injured." for count in (25, 36))
    assert find_disagreements(*articles) == [("injured", [25, 36])]


def test_an_article_with_both_tolls_hides_no_disagreement_of_others():
    both = "Twelve people died. The Red Cross said that 15 people died."
    assert find_disagreements("Twelve people died.", "Fifteen people died.", both) == [("dead", [12, 15, 15])]


def test_undated_aftershocks_are_not_one_quake():
    assert find_disagreements(*(f"A magnitude {size} quake hit the coast." for size in (8.1, 5.5, 5.8))) == []


def test_a_lone_article_has_only_itself():
    assert compare_articles(" ".join(WIRE), selected=[1]) == {
        "copies": [],
        "support": [{"sentence": 1, "others": [], "sources": 1}],
        "disagreements": [],
    }


def test_boilerplate_is_indexed_without_support():
    notice = "We use cookies to improve your experience. Accept all cookies."
    split = split_article(f"{notice}\n\n{INDEPENDENT_REPORT}", "en")
    skipped = sum(sentence.is_boilerplate for sentence in split.sentences)
    assert skipped
    assert find_support(" ".join(WIRE), f"{notice}\n\n{INDEPENDENT_REPORT}")["others"] == [5 + skipped]


def test_threads_get_the_same_comparison():
    articles = [" ".join(WIRE[start:]) + f" The fall injured {start + 3} people." for start in range(5)]
    shared, selected = build_comparator(*articles), range(20)
    expected = compare_articles(*articles, selected=selected)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(shared.compare, [selected] * 8, [ANALYSIS] * 8))
    assert results == [expected] * 8
