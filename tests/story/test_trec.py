import math

import pytest

from app.evaluation.trec_scoring import evaluate_runs
from models.common.errors import InputError
from tests.support.trec_dataset import HOUR, START, get_document_id, write_trec_directory

TOTAL_WEIGHT = 2 + math.exp(-1) + math.exp(-2)


def score_updates(tmp_path, updates, **options):
    run = tmp_path / "run.ssv"
    run.write_text("".join(f"1 team run {name} 0 {START + hours * HOUR} 1\n" for name, hours in updates))
    return evaluate_runs(run, write_trec_directory(tmp_path / "trec", **options))["run"]


@pytest.mark.parametrize("compressed", [False, True])
def test_metrics_equal_a_manual_calculation(tmp_path, compressed):
    scores = score_updates(tmp_path, [(get_document_id(0), 6)], compressed=compressed)
    # 13 words, 2 of them matched, nuggets of 4 words; six hours late halves the gain.
    verbosity = 1 + 11 / 4
    assert scores["EV"] == verbosity
    assert scores["nEG"] == pytest.approx(2 / verbosity)
    assert scores["C"] == pytest.approx(2 / TOTAL_WEIGHT)
    assert scores["H"] == pytest.approx(2 / (verbosity + TOTAL_WEIGHT))
    assert scores["Combined"] == pytest.approx(4 / (verbosity + TOTAL_WEIGHT))


def test_a_duplicate_has_the_matches_of_its_original_and_a_repeat_only_costs(tmp_path):
    once = score_updates(tmp_path, [(get_document_id(3), 7)])
    twice = score_updates(tmp_path, [(get_document_id(3), 7), (get_document_id(0), 8)])
    assert once["C"] == twice["C"] == pytest.approx(2 / TOTAL_WEIGHT)
    assert twice["EG"] < once["EG"]


def test_an_unjudged_update_counts_as_one_word(tmp_path):
    assert score_updates(tmp_path, [("1-unknown", 0)])["EV"] == 1 + 1 / 4


def test_topic_without_updates_scores_zero(tmp_path):
    one_topic = score_updates(tmp_path, [(get_document_id(0), 0)])
    assert score_updates(tmp_path, [(get_document_id(0), 0)], topics=(1, 2))["H"] == pytest.approx(
        one_topic["H"] / 2
    )


def test_invalid_run_is_rejected(tmp_path):
    with pytest.raises(InputError, match="no update on a topic"):
        score_updates(tmp_path, [(get_document_id(0), 0)], topics=(2,))
    with pytest.raises(InputError, match="Line 1 of"):
        score_updates(tmp_path, [("two fields", 0)])
