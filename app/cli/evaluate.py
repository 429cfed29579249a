"""`perex evaluate`."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import click

from app.cli.options import add_summary_options, start_cli_engine
from app.evaluation.pipeline import create_progress_bar, run_systems, try_compute_bertscores
from app.evaluation.protocols import PROTOCOLS
from app.evaluation.report import Evaluator, Measure, Report
from app.evaluation.sample import read_samples
from app.evaluation.systems import RetrainingOptions, plan_systems
from app.evaluation.tables import format_report, format_trec_metrics
from app.summary.request import LENGTH_OPTIONS, Options
from app.text.language import normalize_lang
from models.common.errors import InputError
from models.common.extras import require_extra
from models.common.validation import validate_model
from models.core.catalog import DEFAULT_MODEL


@click.command()
@click.argument("data")
@add_summary_options
@click.option("--protocol", type=click.Choice(list(PROTOCOLS)), help="A length rule of the thesis.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Use only the first N records.")
@click.option("--recall", is_flag=True, help="Report recall in place of F1.")
@click.option("--stop-words", type=click.Choice(["keep", "drop", "both"]), default="both", show_default=True)
@click.option("--bertscore/--no-bertscore", default=True, help="BERTScore takes most of the time.")
@click.option("--runs", type=click.IntRange(1), default=1, metavar="N", help="Repeat with N seeds.")
@click.option("--sweep", multiple=True, metavar="FIELD=A,B", help="Try these values of a config's field.")
@click.option("--train", multiple=True, metavar="FILE", help="Train each run and variant anew on this data.")
@click.option("--val", multiple=True, metavar="FILE", help="The validation data for --train.")
@click.option("--plot", type=click.Path(path_type=Path), metavar="FILE", help="Draw quality against speed.")
@click.option("--trec", type=click.Path(path_type=Path), metavar="FOLDER", help="Score DATA as a TREC run.")
@click.option(
    "--format", "output_format", type=click.Choice(["text", "json"]), default="text", show_default=True
)
def evaluate(
    data: str,
    options: dict[str, Any],
    protocol: str | None,
    limit: int | None,
    recall: bool,
    stop_words: Literal["keep", "drop", "both"],
    bertscore: bool,
    runs: int,
    sweep: tuple[str, ...],
    train: tuple[str, ...],
    val: tuple[str, ...],
    plot: Path | None,
    trec: Path | None,
    output_format: str,
) -> None:
    """Measure models against the reference summaries in DATA, beside lead, random and an oracle.

    DATA is any file that `perex prepare` reads or writes. With no length, each summary has as many sentences
    as its reference.
    """
    if trec:
        from app.evaluation.trec_scoring import evaluate_runs

        scores = evaluate_runs(Path(data), trec)
        click.echo(json.dumps(scores) if output_format == "json" else format_trec_metrics(scores))
        return
    if bool(train) != bool(val):
        raise InputError("incomplete_options", "Pass both --train and --val, or neither.")
    systems = plan_systems(options.pop("model", ()) or [DEFAULT_MODEL], sweep, retrains=bool(train))
    if sweep and not train and any(system.base.needs_weights for system in systems):
        click.echo("Without --train, every variant keeps the weights of its model.", err=True)
    if lang := validate_model(Options, options).lang:
        normalize_lang(lang)
    protocol, length = _resolve_length(options, protocol)
    if plot:
        require_extra("plot", "matplotlib")
        from app.evaluation.plot import check_plot_path, draw_plot

        check_plot_path(plot)
    if not (samples := list(read_samples(data, options, limit))):
        raise InputError("no_records", f"{data} has no records. Write one JSON object a line.", path=data)

    with TemporaryDirectory() as temporary_directory, start_cli_engine() as engine:
        retraining = RetrainingOptions(train, val, Path(temporary_directory)) if train else None
        system_runs = run_systems(engine, systems, samples, protocol, runs, retraining)
        bertscores = try_compute_bertscores(engine, samples, system_runs) if bertscore else None
    measure: Measure = "recall" if recall else "f1"
    with create_progress_bar("ROUGE", len(system_runs)) as progress_bar:
        system_reports = Evaluator(samples, measure, stop_words, bertscores).build_reports(
            system_runs, progress_bar.update
        )
    report = Report(data=data, records=len(samples), length=length, measure=measure, systems=system_reports)
    click.echo(json.dumps(report, ensure_ascii=False) if output_format == "json" else format_report(report))
    if plot:
        draw_plot(report, plot)


# Only this command accepts the shared --model option more than once.
for _parameter in evaluate.params:
    if isinstance(_parameter, click.Option) and _parameter.name == "model":
        _parameter.multiple, _parameter.help = (
            True,
            "One of `perex models`, or a model's directory. Repeat for more.",
        )


def _resolve_length(options: dict[str, Any], protocol: str | None) -> tuple[str | None, str]:
    """Return the protocol that applies, and the report's description of the length."""
    if length_flags := [f"--{name} {options[name]}" for name in LENGTH_OPTIONS if name in options]:
        if protocol:
            raise InputError(
                "multiple_lengths",
                f"Pass one length option, not {length_flags[0]} and --protocol at once.",
                options=[length_flags[0], "--protocol"],
            )
        return None, length_flags[0]
    return protocol or "reference", PROTOCOLS[protocol or "reference"]
