"""Every model and both peers on every test set: `python -m benchmarks.quality DATA`."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import click
from tqdm import tqdm

from app.cli.options import start_cli_engine
from app.evaluation.rouge import ROUGE_METRICS
from app.evaluation.sample import EvaluationSample
from app.evaluation.systems import BASELINE
from app.summary.summarizer import Summarizer
from benchmarks.peers import LEXRANK, PEERS, Length, start_peer
from benchmarks.quality_sets import SETS, LengthSetting
from benchmarks.quality_tables import Result, format_results
from models.common.errors import PerexError
from models.common.io import open_atomic
from models.core.catalog import DEFAULT_MODEL, list_summary_configs

_ORACLE = "oracle"
_ON_ALL_RECORDS = (DEFAULT_MODEL, "fast", BASELINE, "random", _ORACLE)
# Multiples of a set's sample. `ssc-ctx` reads 512 tokens for every sentence.
_SAMPLE_MULTIPLIERS = {LEXRANK: 5, "ssc-ctx": 0.2}

type SummarizeSample = Callable[[EvaluationSample, Sequence[Length]], list[str]]


@click.command()
@click.argument(
    "data_directory", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--out", type=click.Path(path_type=Path), default="quality-results", show_default=True)
@click.option(
    "--system", "selected_systems", multiple=True, help="Run only this model, peer or `oracle`. Repeatable."
)
@click.option(
    "--set", "sets", multiple=True, type=click.Choice(list(SETS)), help="Only this set. Repeatable."
)
@click.option("--redo", is_flag=True, help="Replace the stored results of what is chosen.")
@click.option("--scale", default=1.0, help="Multiplies the samples of the slow systems.")
@click.option("--limit", type=click.IntRange(1), help="At most this many records for any system but lead.")
def main(
    data_directory: Path,
    out: Path,
    selected_systems: Sequence[str],
    sets: Sequence[str],
    redo: bool,
    scale: float,
    limit: int | None,
) -> None:
    """Store each system's metrics on each set in OUT, skip those that are there, and print them all."""
    known_systems = [*(config.name for config in list_summary_configs() if config.ready), *PEERS, _ORACLE]
    if unknown := set(selected_systems) - set(known_systems):
        raise click.BadParameter(f"{', '.join(unknown)} is not one of {', '.join(known_systems)}.")
    out.mkdir(parents=True, exist_ok=True)
    get_samples = cache(lambda name: SETS[name].read_samples(data_directory))

    def get_result_path(name: str, system: str) -> Path:
        return out / f"{name}.{system}.json"

    for system in dict.fromkeys([BASELINE, *(selected_systems or known_systems)]):
        if not (
            pending_sets := [
                name for name in sets or SETS if redo or not get_result_path(name, system).exists()
            ]
        ):
            continue
        with _start_system(system) as summarize_sample:
            for name in pending_sets:
                sample_size = max(
                    1, math.floor(SETS[name].sample_size * _SAMPLE_MULTIPLIERS.get(system, 1) * scale)
                )
                samples = get_samples(name)[: None if system in _ON_ALL_RECORDS else sample_size]
                samples = samples[: None if system == BASELINE else limit]
                result = _evaluate_system(
                    summarize_sample, samples, SETS[name].settings, f"{system} on {name}"
                )
                with open_atomic(str(get_result_path(name, system))) as file:
                    file.write(json.dumps(result).encode())
    stored = {
        name: {
            item: json.loads(get_result_path(name, item).read_bytes())
            for item in known_systems
            if get_result_path(name, item).exists()
        }
        for name in sets or SETS
    }
    click.echo(format_results(stored))


@contextmanager
def _start_system(system: str) -> Iterator[SummarizeSample]:
    if system in PEERS:
        with start_peer(system) as run_peer:
            yield (
                lambda sample, lengths: (
                    run_peer([a.text for a in sample.request.articles], sample.lang, lengths).summaries
                )
            )
    elif system == _ORACLE:
        yield lambda sample, lengths: [
            sample.select_oracle_extract(sample.request.model_copy(update=item)).summary for item in lengths
        ]
    else:
        with start_cli_engine() as engine:
            summarize = Summarizer(engine).summarize
            yield lambda sample, lengths: [
                summarize(sample.request.model_copy(update={"model": system, **item}))["summary"]
                for item in lengths
            ]


def _evaluate_system(
    summarize_sample: SummarizeSample,
    samples: Sequence[EvaluationSample],
    settings: Sequence[LengthSetting],
    title: str,
) -> Result:
    def compute_metrics(sample: EvaluationSample, setting: LengthSetting, summary: str) -> list[float]:
        rouges = [
            round(getattr(item, setting.measure), 5)
            for item in sample.compute_rouges(summary, ROUGE_METRICS[:2])
        ]
        return [*rouges, len(summary.split())]

    lengths = [setting.length for setting in settings]
    return Result(
        langs=[sample.lang for sample in samples],
        metrics=[
            [
                compute_metrics(sample, *pair)
                for pair in zip(settings, summarize_sample(sample, lengths), strict=True)
            ]
            for sample in tqdm(samples, desc=title, mininterval=5)
        ],
    )


if __name__ == "__main__":
    try:
        main()
    except PerexError as error:
        raise SystemExit(str(error)) from None
