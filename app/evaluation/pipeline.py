"""Runs an evaluation: every system summarises every sample."""

import sys
from collections.abc import Sequence

from tqdm import tqdm

from app.evaluation.protocols import SystemRun, run_model, run_oracle
from app.evaluation.report import BertScores, RunsBySystem, compute_bertscores
from app.evaluation.sample import EvaluationSample
from app.evaluation.systems import RetrainingOptions, System
from models.common.errors import ModelError
from runner.engine import Engine


def create_progress_bar(title: str, total: int) -> tqdm:
    return tqdm(desc=title, total=total, leave=False, disable=None)


def run_systems(
    engine: Engine,
    systems: Sequence[System],
    samples: Sequence[EvaluationSample],
    protocol: str | None,
    run_count: int = 1,
    retraining: RetrainingOptions | None = None,
) -> RunsBySystem:
    runs: dict[str, list[SystemRun]] = {}
    for system in systems:
        configs = system.build_configs(run_count, retraining)
        with create_progress_bar(system.name, len(configs) * len(samples)) as progress_bar:
            runs[system.name] = [
                run_model(engine, config, samples, protocol, progress_bar.update) for config in configs
            ]
    return runs | {"oracle": [run_oracle(samples, protocol)]}


def try_compute_bertscores(
    engine: Engine, samples: Sequence[EvaluationSample], runs: RunsBySystem
) -> BertScores | None:
    """Return the BERTScores of `runs`, or None if the encoder is unavailable, so that ROUGE is still
    reported.
    """
    try:
        with create_progress_bar("BERTScore", len(samples)) as progress_bar:
            return compute_bertscores(engine, samples, runs, progress_bar.update)
    except ModelError as error:
        tqdm.write(f"BERTScore is left out. {error}", file=sys.stderr)
        return None
