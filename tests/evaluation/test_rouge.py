import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from app.evaluation.bootstrap import Bootstrap
from app.evaluation.oracle import select_oracle_sentences
from app.evaluation.rouge import ROUGE_METRICS, compute_rouge, tokenize_for_rouge

SEQUENCES = st.lists(st.sampled_from("abcde"), max_size=25)
ROUGE_SCORE_NAMES = {"rouge-1": "rouge1", "rouge-2": "rouge2", "rouge-3": "rouge3", "rouge-l": "rougeL"}


def assert_agrees(summary, reference, *, stemmed):
    expected = RougeScorer(list(ROUGE_SCORE_NAMES.values()), use_stemmer=stemmed).score(reference, summary)
    for name, rouge_score_name in ROUGE_SCORE_NAMES.items():
        actual = compute_rouge(name, tokenize_for_rouge(summary, "en"), [tokenize_for_rouge(reference, "en")])
        assert actual == pytest.approx(tuple(expected[rouge_score_name]))


def test_agrees_with_rouge_score_on_english():
    assert_agrees(
        "Floods closed two bridges in York on Monday.\nPolice rescued 14 people, and the river is rising.",
        "Police were rescuing 14 people as flooding closed two bridges; the river's rise went on in York.",
        stemmed=True,
    )


@given(SEQUENCES, SEQUENCES)
def test_agrees_with_rouge_score_on_any_sequence(summary, reference):
    assert_agrees(" ".join(summary), " ".join(reference), stemmed=False)


@given(SEQUENCES, SEQUENCES.filter(bool))
def test_rouge_w_is_the_table_of_the_paper(summary, reference):
    weight = [[0.0] * (len(reference) + 1) for _ in range(len(summary) + 1)]
    run = [[0] * (len(reference) + 1) for _ in weight]
    for i, summary_token in enumerate(summary):
        for j, reference_token in enumerate(reference):
            if summary_token == reference_token:
                run[i + 1][j + 1] = run[i][j] + 1
                weight[i + 1][j + 1] = weight[i][j] + (run[i][j] + 1) ** 1.2 - run[i][j] ** 1.2
            else:
                weight[i + 1][j + 1] = max(weight[i][j + 1], weight[i + 1][j])
    expected = (weight[-1][-1] / len(reference) ** 1.2) ** (1 / 1.2)
    assert compute_rouge("rouge-w", summary, [reference]).recall == pytest.approx(expected)


def test_czech_keeps_its_letters_and_loses_its_endings():
    assert (
        compute_rouge(
            "rouge-1", tokenize_for_rouge("žádné řeky", "cs"), [tokenize_for_rouge("Žádná řeka", "cs")]
        ).f1
        == 1
    )
    assert (
        compute_rouge("rouge-1", tokenize_for_rouge("řada", "cs"), [tokenize_for_rouge("žáda", "cs")]).f1 == 0
    )
    assert tokenize_for_rouge("Voda je na mostě 2 dny", "cs", keep_stop_words=False)[
        :3
    ] == tokenize_for_rouge("vody most 2", "cs")


@pytest.mark.parametrize("name", ROUGE_METRICS)
def test_references_are_averaged(name):
    assert compute_rouge(name, "abcd", ["abcd", "wxyz"]) == pytest.approx((0.5, 0.5, 0.5))
    assert compute_rouge(name, "", ["abcd"]) == (0, 0, 0)


def test_the_oracle_skips_repeats_and_keeps_to_its_budget():
    sentences = ["xyz", "de", "abc", "abc", ""]
    assert select_oracle_sentences(sentences, ["abcde"]) == [2, 1]
    assert select_oracle_sentences(sentences, ["abcde"], costs=[3, 2, 3, 3, 1], budget=2) == [1]
    assert select_oracle_sentences(sentences, ["q"]) == []
    assert select_oracle_sentences(sentences, [""], min_count=1) == [0]


@given(st.lists(SEQUENCES, min_size=1, max_size=6), st.lists(SEQUENCES, min_size=1, max_size=3))
def test_the_oracle_starts_with_the_best_sentence(sentences, references):
    values = [
        sum(compute_rouge(name, sentence, references).f1 for name in ROUGE_METRICS[:2])
        for sentence in sentences
    ]
    assert values[select_oracle_sentences(sentences, references, min_count=1)[0]] == pytest.approx(
        max(values)
    )


def test_a_ratio_is_paired():
    baseline, doubled = Bootstrap([[n, 0] for n in range(100)]), Bootstrap([[2 * n, 1] for n in range(100)])
    # 1.96 standard errors of the mean are 5.66.
    assert baseline.estimate_mean(0) == pytest.approx({"mean": 49.5, "low": 43.84, "high": 55.16}, abs=0.6)
    assert doubled.estimate_ratio(baseline, 0) == {"mean": 2, "low": 2, "high": 2}
    assert doubled.estimate_ratio(baseline, 1) is None
