"""Computes the metrics of several systems' runs, and their ratios to `lead`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched
from statistics import fmean
from typing import Literal, NotRequired, TypedDict

import numpy as np

from app.evaluation.bootstrap import Bootstrap, Estimate
from app.evaluation.protocols import SystemRun
from app.evaluation.rouge import ROUGE_METRICS, Overlap
from app.evaluation.sample import EvaluationSample, Extract
from app.evaluation.systems import BASELINE
from models.core.catalog import find_config
from runner.engine import Engine

NO_STOP_WORDS = "-no-stop-words"
_SAMPLES_PER_TASK = 4

type Measure = Literal["f1", "recall"]
type RunsBySystem = Mapping[str, Sequence[SystemRun]]
type BertScores = list[dict[str, Overlap]]
"""For each sample, the BERTScore of each summary."""


class MetricEstimate(Estimate):
    ratio_to_lead: Estimate | None
    spread: NotRequired[float]
    """The standard deviation between repeated runs."""


class SystemReport(TypedDict):
    name: str
    runs: int
    milliseconds: float | None
    cutoffs: NotRequired[list[float]]
    metrics: dict[str, MetricEstimate]


class Report(TypedDict):
    data: str
    records: int
    length: str
    measure: Measure
    systems: list[SystemReport]


def compute_bertscores(
    engine: Engine,
    samples: Sequence[EvaluationSample],
    runs: RunsBySystem,
    on_progress: Callable[[int], object],
) -> BertScores:
    """Return the BERTScores of `runs`. A sample's summaries form one input, so its references are encoded
    once.
    """
    config = find_config("bertscore")
    inputs = [
        (
            tuple({run.extracts[row].summary: None for system_runs in runs.values() for run in system_runs}),
            sample.record.references,
        )
        for row, sample in enumerate(samples)
    ]
    bertscores: BertScores = []
    for task in batched(inputs, _SAMPLES_PER_TASK, strict=False):
        for (summaries, _), matches in zip(task, engine.run(config, task), strict=True):
            bertscores.append(dict(zip(summaries, map(Overlap._make, matches), strict=True)))
        on_progress(len(task))
    return bertscores


@dataclass(frozen=True, slots=True)
class Evaluator:
    samples: Sequence[EvaluationSample]
    measure: Measure
    stop_words: Literal["keep", "drop", "both"]
    bertscores: BertScores | None

    def build_reports(self, runs: RunsBySystem, on_progress: Callable[[], object]) -> list[SystemReport]:
        metric_names = list(self._compute_metrics(0, runs[BASELINE][0].extracts[0]))
        tables = {}
        for system, system_runs in runs.items():
            # The shape is (runs, samples, metrics).
            tables[system] = np.array(
                [
                    [
                        list(self._compute_metrics(*indexed_extract).values())
                        for indexed_extract in enumerate(run.extracts)
                    ]
                    for run in system_runs
                ]
            )
            on_progress()
        baseline = Bootstrap(tables[BASELINE].mean(axis=0))
        return [
            _build_system_report(system, runs[system], metric_names, table, baseline)
            for system, table in tables.items()
        ]

    def _compute_metrics(self, row: int, extract: Extract) -> dict[str, float]:
        sample = self.samples[row]
        overlaps: dict[str, Overlap] = {}
        for mode, suffix in (("keep", ""), ("drop", NO_STOP_WORDS)):
            if self.stop_words in (mode, "both"):
                rouge_scores = sample.compute_rouges(
                    extract.summary, ROUGE_METRICS, keep_stop_words=mode == "keep"
                )
                overlaps.update(zip((name + suffix for name in ROUGE_METRICS), rouge_scores, strict=True))
        if self.bertscores:
            overlaps["bertscore"] = self.bertscores[row][extract.summary]
        overlaps["labels"] = sample.compute_label_overlap(extract)
        metrics = {name: getattr(value, self.measure) for name, value in overlaps.items()}
        return metrics | {"words": len(extract.summary.split())}


def _build_system_report(
    system: str,
    runs: Sequence[SystemRun],
    metric_names: Sequence[str],
    table: np.ndarray,
    baseline: Bootstrap,
) -> SystemReport:
    bootstrap = Bootstrap(table.mean(axis=0))
    metrics: dict[str, MetricEstimate] = {}
    for column, name in enumerate(metric_names):
        mean, ratio = bootstrap.estimate_mean(column), bootstrap.estimate_ratio(baseline, column)
        metrics[name] = MetricEstimate(
            mean=mean["mean"], low=mean["low"], high=mean["high"], ratio_to_lead=ratio
        )
        if len(runs) > 1:
            metrics[name]["spread"] = round(float(table[..., column].mean(axis=1).std(ddof=1)), 6)
    times = [run.milliseconds for run in runs if run.milliseconds is not None]
    milliseconds = round(fmean(times), 3) if times else None
    report = SystemReport(name=system, runs=len(runs), milliseconds=milliseconds, metrics=metrics)
    if cutoffs := [run.cutoff for run in runs if run.cutoff is not None]:
        report["cutoffs"] = cutoffs
    return report
