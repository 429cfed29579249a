"""Runs a system at a summary length: any of perex's, or one of the protocols of Seják's thesis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from app.evaluation.sample import EvaluationSample, Extract
from app.summary.request import SummaryRequest
from app.summary.scored_incident import ScoredIncident
from app.summary.selection.clustering import build_cluster_selector
from app.summary.summarizer import Summarizer
from models.core.config import ModelConfig
from runner.engine import Engine

PROTOCOLS = {
    "reference": "as many sentences as the reference has",
    "k20": "20 sentences",
    "threshold": "all that passes the model's own threshold or cut-off",
    "local-oracle": "the best cut-off for each record (without one, as many sentences as the reference)",
    "global-oracle": "the best cut-off over all records (without one, as many sentences as the reference)",
}
CUTOFFS = [step / 4 for step in range(25)]


@dataclass(frozen=True, slots=True)
class SystemRun:
    """One system's summaries of all the samples."""

    extracts: list[Extract]
    milliseconds: float | None = None
    """Mean time per record with the model loaded: parsing, splitting, scoring and selection."""
    cutoff: float | None = None
    """The cut-off that the global oracle selected."""


def build_request(sample: EvaluationSample, protocol: str | None) -> SummaryRequest:
    if protocol in (None, "threshold"):
        return sample.request
    return sample.request.model_copy(
        update={"sentences": 20 if protocol == "k20" else sample.reference_sentence_count}
    )


def run_oracle(samples: Sequence[EvaluationSample], protocol: str | None) -> SystemRun:
    return SystemRun([sample.select_oracle_extract(build_request(sample, protocol)) for sample in samples])


def run_model(
    engine: Engine,
    config: ModelConfig,
    samples: Sequence[EvaluationSample],
    protocol: str | None = None,
    on_progress: Callable[[], object] = lambda: None,
) -> SystemRun:
    # Loading is not timed, and a model may load some of its parts only for several articles.
    Summarizer(engine).summarize(
        max(samples, key=lambda sample: len(sample.preprocessed.incident) > 1).request, config=config
    )
    candidate_extracts: list[list[Extract]] = []
    seconds = 0.0
    for sample in samples:
        request = build_request(sample, protocol)
        start_time = perf_counter()
        # A new Summarizer per sample, so that a repeated record cannot hit the cache.
        scored = Summarizer(engine).score(request, config=config)
        candidate_extracts.append(_build_extracts(scored, request, protocol))
        seconds += perf_counter() - start_time
        on_progress()
    milliseconds = 1000 * seconds / len(samples)
    if len(candidate_extracts[0]) == 1:
        return SystemRun([extract for [extract] in candidate_extracts], milliseconds)
    label_f1 = np.array(
        [
            [sample.compute_label_overlap(variant).f1 for variant in extracts]
            for sample, extracts in zip(samples, candidate_extracts, strict=True)
        ]
    )
    if protocol == "local-oracle":
        return SystemRun(
            [
                extracts[best]
                for extracts, best in zip(candidate_extracts, label_f1.argmax(axis=1).tolist(), strict=True)
            ]
        )
    best = int(label_f1.mean(axis=0).argmax())
    return SystemRun([extracts[best] for extracts in candidate_extracts], cutoff=CUTOFFS[best])


def _build_extracts(scored: ScoredIncident, request: SummaryRequest, protocol: str | None) -> list[Extract]:
    """Return one extract, or one for each of CUTOFFS if `protocol` is a cut-off oracle."""
    vectors, clustering = scored.scores.vectors, scored.scores.clustering
    if vectors is not None and clustering is not None:
        variants = []
        if protocol == "threshold":
            variants = [clustering]
        elif protocol in ("local-oracle", "global-oracle") and clustering.method == "agglomerative":
            variants = [replace(clustering, cutoff=cutoff) for cutoff in CUTOFFS]
        if variants:
            return [
                Extract.from_rows(scored.preprocessed, build_cluster_selector(vectors, variant)(None))
                for variant in variants
            ]
    if protocol == "threshold":
        # A numeric threshold has no length cap. `auto` has one, and the thesis does not.
        request = request.model_copy(update={"threshold": scored.scores.threshold})
    return [Extract.from_response(scored.build_response(request))]
