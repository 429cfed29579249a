from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.common.errors import ModelError
from models.core.bundle import Runtime, load_bundle
from models.core.catalog import find_config, read_config
from models.core.extract_search import SearchProblem, find_best_extracts
from models.core.selector import SelectorInputs
from models.datasets.selector_examples import SelectorExample, write_examples
from models.training.pipeline import train_model


def build_problem(rng, positions, limit, scale=1.0):
    size = len(positions)

    def draw_scores(*shape):
        return np.asarray(scale * rng.normal(size=shape), np.float32)

    owners = rng.integers(size, size=3)
    satisfiers = (rng.random((3, size)) < 0.3) & (positions != positions[owners, None])
    return SearchProblem(
        positions=positions,
        costs=rng.integers(1, 6, size).astype(np.float32),
        limit=limit,
        item_scores=draw_scores(size),
        opening_scores=draw_scores(size),
        closing_scores=draw_scores(size),
        transition_scores=draw_scores(size, size),
        pair_scores=draw_scores(size, size),
        count_scores=draw_scores(3),
        fill_score=draw_scores(),
        requirement_owners=owners,
        requirement_satisfiers=satisfiers.astype(np.float32),
        requirement_penalties=np.abs(draw_scores(3)),
    )


def score_extract(problem, items):
    requirements = zip(
        problem.requirement_owners, problem.requirement_satisfiers, problem.requirement_penalties, strict=True
    )
    return (
        problem.item_scores[items].sum()
        + problem.opening_scores[items[0]]
        + problem.closing_scores[items[-1]]
        + sum(problem.transition_scores[pair] for pair in pairwise(items))
        + sum(problem.pair_scores[pair] for pair in combinations(items, 2))
        + problem.count_scores[len(items) - 1]
        + problem.fill_score * (problem.costs[items].sum() / problem.limit) ** 2
        - sum(
            penalty for owner, met_by, penalty in requirements if owner in items and not met_by[items].any()
        )
    )


@given(st.integers(0, 2**32), st.integers(1, 8), st.integers(1, 12))
def test_the_search_finds_what_trying_every_extract_finds(seed, size, limit):
    rng = np.random.default_rng(seed)
    problem = build_problem(rng, np.sort(rng.integers(size, size=size)), limit)
    expected = sorted(
        score_extract(problem, list(items))
        for count in (1, 2, 3)
        for items in combinations(range(size), count)
        if len(set(problem.positions[list(items)])) == count and problem.costs[list(items)].sum() <= limit
    )[::-1][:5]
    extracts = find_best_extracts(problem, 5)
    scores = [score_extract(problem, np.flatnonzero(extract).tolist()) for extract in extracts]
    assert scores == pytest.approx(expected, abs=1e-4)


def build_example(rng):
    """The editor takes the two sentences that have the first feature."""
    positions, is_chosen = np.arange(5), rng.permutation(5) < 2
    sentences = np.column_stack([is_chosen, rng.random(5)]).astype(np.float32)
    context, pairs, items = (np.zeros(shape, np.float32) for shape in (1, (5, 5, 1), (5, 1)))
    inputs = SelectorInputs(context, sentences, pairs, items, positions, 3)
    return SelectorExample(build_problem(rng, positions, 100, scale=0), inputs, is_chosen[None])


def test_a_trained_selector_repeats_the_choices_of_its_editor(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "examples.safetensors"
    write_examples(path, [build_example(rng) for _ in range(20)])
    config = find_config("selector")
    settings = {"data": (str(path),), "validation": (str(path),), "steps": 60, "batch_size": 4}
    training = config.training.model_copy(update=settings | {"learning_rate": 0.05, "warmup_steps": 5})
    train_model(config.model_copy(update={"training": training}), output_url=str(tmp_path / "trained"))

    problem, inputs, choices = build_example(rng)
    [scores] = load_bundle(read_config(tmp_path / "trained"), Runtime())([inputs])
    assert find_best_extracts(scores.add_to(problem)).tolist() == choices.tolist()
    with pytest.raises(ModelError, match="other features"):
        load_bundle(config, Runtime())([inputs])
