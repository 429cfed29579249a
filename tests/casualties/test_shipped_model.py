"""The shipped analysis model and the tracker together, on articles that follow a first report."""

import pytest

from app.analysis import SentenceAnalyzer
from app.casualties.counts import extract_counts
from app.casualties.reports import extract_reports
from app.casualties.tracker import TollTracker
from runner.inline_engine import InlineEngine

FIRST_SENTENCE = "Ten people were killed and 40 injured in a train crash, and six are missing."
FIRST_TOLLS = {"dead": 10, "injured": 40, "missing": 6}


@pytest.fixture(scope="module")
def analyzer():
    return SentenceAnalyzer(InlineEngine())


@pytest.mark.parametrize(
    ("lang", "sentence", "expected_changes"),
    [
        ("en", "The death toll has risen to 15, up from a previous count of 10.", {"dead": 15}),
        ("en", "Two more have died, bringing the total to 12.", {"dead": 12}),
        ("cs", "Nehoda vlaku má jedenáctou oběť.", {"dead": 11}),
        ("en", "The crash killed 12 passengers and two crew members.", {"dead": 14}),
        ("en", "Police said nine died, not ten as first reported.", {"dead": 9}),
        ("cs", "Nehoda je nejhorší od neštěstí ve Stéblové, kde zahynulo 118 lidí.", {}),
        ("en", "All six missing have been found safe.", {"missing": 0}),
        ("en", "The 8.8 earthquake displaced many families.", {}),
        ("en", "Three brothers were found guilty of the killing on Friday.", {}),
        ("cs", "Počet obětí sesuvu stoupl na 34.", {"dead": 34}),
        ("cs", "Bilance nehody se zvýšila na dvanáct mrtvých.", {"dead": 12}),
        ("cs", "Nehodu nepřežilo jedenáct žáků a jejich učitelka.", {"dead": 12}),
        ("cs", "O zraněné se staralo čtrnáct posádek záchranky a 90 hasičů.", {}),
        ("cs", "Falešná sbírka pro pozůstalé má už 85 obětí podvodu.", {}),
        ("en", "The train also struck a herd, killing 23 cows.", {}),
        ("en", "The crash killed 12 and injured 45.", {"dead": 12, "injured": 45}),
        ("en", "It left 55 people injured, according to the hospital.", {"injured": 55}),
        ("en", "A woman hurt in Monday's derailment has died in hospital.", {"dead": 11}),
        ("en", "Two of the six missing were found dead on Tuesday.", {"dead": 12, "missing": 4}),
        ("cs", "Počet zraněných vzrostl na dvaapadesát.", {"injured": 52}),
    ],
)
def test_a_second_article_updates_the_tolls(analyzer, lang, sentence, expected_changes):
    tracker = TollTracker()
    for source, (text, text_lang) in enumerate([(FIRST_SENTENCE, "en"), (sentence, lang)]):
        [analysis] = analyzer.analyze([text])
        for report in extract_reports([extract_counts(text, text_lang, analysis.counts)]):
            tracker.add(report, source)
    tolls = {subject: toll.history[-1].value for subject, toll in tracker.tolls.items()}
    assert tolls == FIRST_TOLLS | expected_changes
