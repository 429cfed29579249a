"""Scores the runs in a TREC Temporal Summarization run file."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from statistics import fmean

from models.common.errors import InputError
from models.common.io import read_lines
from models.datasets.trec.corpus import parse_topic_id
from models.datasets.trec.judgements import read_judged_topics
from models.datasets.trec.metrics import TopicMetrics, compute_metrics

type TrecRun = dict[str, list[tuple[str, float]]]
"""For each topic, the id and time of each update."""

_TRACK_NAMES = ("n", "EG", "nEG", "ELG", "nELG", "C", "LC", "H", "EV", "EL")


def evaluate_runs(run_file: Path, directory: Path) -> dict[str, dict[str, float]]:
    """Return each run's mean metrics over the topics in `directory`. A topic without updates scores 0."""
    runs = read_runs(run_file)
    topics = read_judged_topics(directory)
    if not any(judged.topic.id in run for run in runs.values() for judged in topics):
        raise InputError(
            "run_without_topics",
            f"{run_file} has no update on a topic of {directory}. Specify the directory of its year.",
            path=str(run_file),
        )
    return {
        name: compute_mean_metrics(
            [compute_metrics(judged, run.get(judged.topic.id, ())) for judged in topics]
        )
        for name, run in runs.items()
    }


def compute_mean_metrics(topics: Sequence[TopicMetrics]) -> dict[str, float]:
    means = [fmean(column) for column in zip(*map(astuple, topics), strict=True)]
    return dict(zip(_TRACK_NAMES, means, strict=True)) | {"Combined": TopicMetrics(*means).combined}


def read_runs(path: Path) -> dict[str, TrecRun]:
    runs: dict[str, TrecRun] = defaultdict(lambda: defaultdict(list))
    for line_number, line in read_lines(path, errors="replace"):
        try:
            topic, _, name, document, sentence, time, _ = line.split()
            runs[name][parse_topic_id(topic)].append((f"{document}-{sentence}", int(time)))
        except ValueError:
            raise InputError(
                "invalid_line",
                f"Line {line_number} of {path} is not `topic team run doc_id sentence_id time confidence`.",
                path=str(path),
                line_number=line_number,
            ) from None
    return runs
