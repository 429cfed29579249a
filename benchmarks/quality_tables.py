"""Formats the stored results of the quality benchmark as Markdown."""

from collections.abc import Mapping
from statistics import fmean
from typing import TypedDict

import numpy as np

from app.evaluation.bootstrap import Bootstrap
from app.evaluation.systems import BASELINE
from app.evaluation.tables import MISSING, format_interval, format_table
from benchmarks.peers import PEERS
from benchmarks.quality_sets import SETS
from models.core.catalog import DEFAULT_MODEL

_ROUGE_1, _ROUGE_2, _WORDS = range(3)
_SINGLE_ARTICLE_SETS = ("cnndm", "news_writers", "czech_perex")


class Result(TypedDict):
    """One system on the first records of one set."""

    langs: list[str]
    metrics: list[list[list[float]]]
    """For each record and length setting: ROUGE-1, ROUGE-2 and the summary's words."""


type Results = Mapping[str, Mapping[str, Result]]
"""By set, then by system."""


def format_results(results: Results) -> str:
    parts = [
        "## ROUGE-2 ÷ lead",
        _format_overview(results),
        "## Against the peers",
        _format_peers(results),
    ]
    for name, systems in results.items():
        for number, setting in enumerate(SETS[name].settings):
            parts += [f"## {name}: {setting.title}", _format_systems(systems, number)]
            if len(set(systems[BASELINE]["langs"])) > 1:
                parts += ["ROUGE-2 by language:", _format_languages(systems, number)]
    return "\n\n".join(parts)


def _get_metrics(result: Result, setting: int) -> np.ndarray:
    return np.array(result["metrics"])[:, setting]


def _format_ratios(result: Result, baseline: Result, setting: int) -> list[str]:
    """Return the ROUGE-1 and ROUGE-2 ratios, on the records that both systems summarised."""
    count = min(len(result["metrics"]), len(baseline["metrics"]))
    numerator, denominator = (Bootstrap(_get_metrics(item, setting)[:count]) for item in (result, baseline))
    return [
        format_interval(numerator.estimate_ratio(denominator, column), 1, 3)
        for column in (_ROUGE_1, _ROUGE_2)
    ]


def _format_overview(results: Results) -> str:
    """Return each system's ROUGE-2 ratio to `lead`, and the mean that app/shipped_models.toml lists."""

    def build_row(system: str) -> list[str]:
        ratios = {
            name: _compute_rouge_2_ratio(systems[system], systems[BASELINE])
            for name, systems in results.items()
            if system in systems
        }
        if ratios.keys() >= set(_SINGLE_ARTICLE_SETS):
            ratios["mean"] = fmean(ratios[name] for name in _SINGLE_ARTICLE_SETS)
        return [
            system,
            *(f"{ratios[name]:.2f}" if name in ratios else MISSING for name in (*results, "mean")),
        ]

    names = dict.fromkeys(system for systems in results.values() for system in systems)
    return format_table(
        ["system", *results, f"mean of {', '.join(_SINGLE_ARTICLE_SETS)}"], map(build_row, names)
    )


def _compute_rouge_2_ratio(result: Result, baseline: Result) -> float:
    count = min(len(result["metrics"]), len(baseline["metrics"]))
    numerator, denominator = (_get_metrics(item, 0)[:count, _ROUGE_2].sum() for item in (result, baseline))
    return float(numerator / denominator)


def _format_peers(results: Results) -> str:
    rows = (
        [
            name,
            peer,
            str(len(systems[peer]["metrics"])),
            *_format_ratios(systems[DEFAULT_MODEL], systems[peer], 0),
        ]
        for name, systems in results.items()
        for peer in PEERS
        if {peer, DEFAULT_MODEL} <= systems.keys()
    )
    header = ["set", "peer", "records", *(f"ROUGE-{size}, {DEFAULT_MODEL} ÷ peer" for size in (1, 2))]
    return format_table(header, rows, left=2)


def _format_systems(systems: Mapping[str, Result], setting: int) -> str:
    def build_row(name: str, result: Result) -> list[str]:
        bootstrap = Bootstrap(_get_metrics(result, setting))
        return [
            name,
            f"{len(result['metrics']):,}",
            *(format_interval(bootstrap.estimate_mean(column)) for column in (_ROUGE_1, _ROUGE_2)),
            *_format_ratios(result, systems[BASELINE], setting),
            f"{bootstrap.estimate_mean(_WORDS)['mean']:.0f}",
        ]

    header = ["system", "records", "ROUGE-1", "ROUGE-2", "ROUGE-1 ÷ lead", "ROUGE-2 ÷ lead", "words"]
    return format_table(header, (build_row(*item) for item in systems.items()))


def _format_languages(systems: Mapping[str, Result], setting: int) -> str:
    langs = list(dict.fromkeys(systems[BASELINE]["langs"]))

    def format_cell(result: Result, lang: str) -> str:
        values = _get_metrics(result, setting)[np.array(result["langs"]) == lang, _ROUGE_2]
        return f"{100 * np.average(values):.1f}"

    # A smaller sample has other topics, so its metrics could not be compared down a column.
    full_results = {
        name: values for name, values in systems.items() if values["langs"] == systems[BASELINE]["langs"]
    }
    return format_table(
        ["system", *langs],
        ([name, *(format_cell(values, lang) for lang in langs)] for name, values in full_results.items()),
    )
