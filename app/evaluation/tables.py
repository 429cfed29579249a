"""Formats an evaluation as Markdown tables, padded to align in a terminal."""

from collections.abc import Iterable, Mapping, Sequence

from app.evaluation.bootstrap import Estimate
from app.evaluation.report import NO_STOP_WORDS, MetricEstimate, Report, SystemReport
from app.evaluation.rouge import ROUGE_METRICS

MISSING = "–"


def format_table(header: Sequence[str], rows: Iterable[Sequence[str]], *, left: int = 1) -> str:
    """Return a Markdown table whose first `left` columns are left-aligned and the rest right-aligned."""
    cells = [header, *rows]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    rule = ["-" * width if column < left else "-" * (width - 1) + ":" for column, width in enumerate(widths)]

    def format_row(row: Sequence[str]) -> str:
        padded = (
            (cell.ljust if column < left else cell.rjust)(widths[column]) for column, cell in enumerate(row)
        )
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(format_row, (header, rule, *cells[1:])))


def format_interval(estimate: Estimate | None, scale: int = 100, decimals: int = 1) -> str:
    if estimate is None:
        return MISSING
    mean, low, high = (
        f"{scale * bound:.{decimals}f}" for bound in (estimate["mean"], estimate["low"], estimate["high"])
    )
    return f"{mean} ({low}–{high})"


def format_report(report: Report) -> str:
    systems, measure = report["systems"], {"f1": "F1", "recall": "recall"}[report["measure"]]
    available_metrics = systems[0]["metrics"]
    parts = [
        f"{report['data']}: {report['records']:,} records; length: {report['length']}.\n"
        f"Figures are {measure} in percent, with 95% bootstrap intervals"
        + (
            ", and ± the standard deviation between runs."
            if any(system["runs"] > 1 for system in systems)
            else "."
        )
    ]
    for suffix, title in (("", "ROUGE on stems, stop words kept"), (NO_STOP_WORDS, "Without stop words")):
        if ROUGE_METRICS[0] + suffix in available_metrics:
            rows = [
                [system["name"], *(_format_cell(system["metrics"][name + suffix]) for name in ROUGE_METRICS)]
                for system in systems
            ]
            parts += [title, format_table(["", *map(str.upper, ROUGE_METRICS)], rows)]
    suffix = "" if ROUGE_METRICS[0] in available_metrics else NO_STOP_WORDS
    extra_metrics = {
        name: title
        for name, title in {"bertscore": "BERTScore", "labels": f"label {measure}"}.items()
        if name in available_metrics
    }
    header = ["", "ROUGE-1 ÷ lead", "ROUGE-2 ÷ lead", *extra_metrics.values(), "words", "ms"]
    parts += [
        "Beside lead",
        format_table(header, (_build_overview_row(system, suffix, extra_metrics) for system in systems)),
    ]
    parts += [
        f"The best cut-off for {system['name']}: {', '.join(map(str, system['cutoffs']))}"
        for system in systems
        if "cutoffs" in system
    ]
    return "\n\n".join(parts)


def format_trec_metrics(runs: Mapping[str, Mapping[str, float]]) -> str:
    names = list(next(iter(runs.values())))
    return format_table(
        ["run", *names], ([run, *(f"{metrics[name]:.4f}" for name in names)] for run, metrics in runs.items())
    )


def _build_overview_row(system: SystemReport, suffix: str, extra_metrics: Iterable[str]) -> list[str]:
    metrics = system["metrics"]
    return [
        system["name"],
        *(format_interval(metrics[name + suffix]["ratio_to_lead"], 1, 2) for name in ROUGE_METRICS[:2]),
        *(_format_cell(metrics[name]) for name in extra_metrics),
        f"{metrics['words']['mean']:.0f}",
        MISSING if system["milliseconds"] is None else f"{system['milliseconds']:.1f}",
    ]


def _format_cell(estimate: MetricEstimate) -> str:
    return format_interval(estimate) + (f" ±{100 * estimate['spread']:.1f}" if "spread" in estimate else "")
