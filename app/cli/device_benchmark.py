"""`perex doctor --benchmark`: times each model on the user's device, and checks a GPU against the CPU."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass, fields
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from app.engine import SCHEDULER_LIMITS
from app.limits import MEGABYTE
from app.text.segmentation.pipeline import split_article
from models.common.errors import ModelError, PerexError
from models.core.catalog import find_config, list_model_directories
from models.core.config import ModelConfig
from models.core.datatypes import Document, Incident, list_sentences
from runner.device import get_gpu_name, measure_used_memory, resolve_device
from runner.supervisor import Supervisor

_EXAMPLES_DIRECTORY = Path(__file__).parents[2] / "static" / "examples"
_ARTICLES_PER_LANGUAGE = 2
_TIMED_RUNS = 3
# A CPU computes in int8, whose own error against float32 may be up to 25%.
_MAX_RELATIVE_DIFFERENCE = 0.3
# Other programs, the display among them, allocate on the same card.
_MEMORY_TOLERANCE_BYTES = 100 * MEGABYTE
_MEMORY_RELEASE_TIMEOUT_SECONDS = 5
_SMALL_INCIDENT = (Document(("One report.",), "en"),)


@dataclass(frozen=True, slots=True)
class _Measurement:
    outputs: list[Any]
    first_seconds: float
    """Includes loading the model."""
    warm_seconds: float
    device: str | None
    """The device that did the work."""

    def format_times(self) -> str:
        return f"{self.device} {1000 * self.warm_seconds:.0f} ms (first run {self.first_seconds:.1f} s)"


def list_benchmark_checks() -> Iterator[tuple[str, Callable[[], str]]]:
    """Yield a name and a check for each trained model that summarises or analyses sentences."""
    incidents = _read_example_incidents()
    sentences = [sentence for incident in incidents for sentence in list_sentences(incident)]
    yield "input", lambda: f"{len(sentences)} sentences in {len(incidents)} incidents, Czech and English"
    with ProcessPoolExecutor(1, get_context("spawn")) as torch_process:  # Keeps torch out of this process.
        if (resolved := torch_process.submit(resolve_device)).exception():
            return  # The device section has reported it.
        if (device := resolved.result()) != "cpu":
            yield "gpu", torch_process.submit(get_gpu_name, device).result
        for config in _list_benchmarked_configs():
            inputs = sentences if config.is_auxiliary else incidents
            yield config.name, partial(_check_model, config, inputs, device, torch_process)


def _read_example_incidents() -> list[Incident]:
    incidents = []
    for lang in ("cs", "en"):
        articles = json.loads((_EXAMPLES_DIRECTORY / f"{lang}.json").read_bytes())["articles"]
        splits = [split_article(article["text"], lang) for article in articles[:_ARTICLES_PER_LANGUAGE]]
        incidents.append(
            tuple(Document(tuple(sentence.clean for sentence in split.sentences), lang) for split in splits)
        )
    return incidents


def _list_benchmarked_configs() -> Iterator[ModelConfig]:
    for name in list_model_directories():
        try:
            config = find_config(name)
        except PerexError:  # The models section has reported it.
            continue
        if config.ready and (config.job == "summary" or config.is_auxiliary):
            yield config


def _check_model(config: ModelConfig, inputs: Sequence[Any], device: str, torch_process: Executor) -> str:
    """Return the findings for `config`, or raise ModelError with them if `device` fails a check."""
    with Supervisor(SCHEDULER_LIMITS, requested_device="cpu") as engine:
        on_cpu = _measure_model(engine, config, inputs)
    if device == "cpu":
        return on_cpu.format_times()

    def measure_memory() -> int:
        """Apple's GPU has no memory of its own."""
        return 0 if device == "mps" else torch_process.submit(measure_used_memory, device).result()

    baseline_bytes = measure_memory()
    with Supervisor(SCHEDULER_LIMITS, requested_device=device) as engine:
        engine.run(find_config("lead"), [_SMALL_INCIDENT])
        on_gpu = _measure_model(engine, config, inputs)
        if on_gpu.device == "cpu":
            return f"{on_cpu.format_times()}; runs no network on a GPU"
        loaded_bytes = measure_memory() - baseline_bytes
        # An auxiliary model joined the Runner of `lead`, so the swap needs another main model.
        engine.run(find_config("random"), [_SMALL_INCIDENT])
        deadline = time.monotonic() + _MEMORY_RELEASE_TIMEOUT_SECONDS
        while (retained_bytes := measure_memory() - baseline_bytes) > _MEMORY_TOLERANCE_BYTES:
            if time.monotonic() > deadline:
                break
            time.sleep(0.1)
    difference = compute_relative_difference(on_cpu.outputs, on_gpu.outputs)
    findings = f"{on_cpu.format_times()}; {on_gpu.format_times()}; results differ by {difference:.1%}"
    if device != "mps":
        findings += (
            f"; GPU memory {loaded_bytes // MEGABYTE} MB, after a swap {retained_bytes // MEGABYTE} MB"
        )
    if not difference <= _MAX_RELATIVE_DIFFERENCE:  # Also true for NaN.
        raise ModelError("gpu_results_differ", f"The results on {device} are wrong: {findings}")
    if retained_bytes > _MEMORY_TOLERANCE_BYTES:
        raise ModelError("gpu_memory_retained", f"A swap did not release the memory: {findings}")
    return findings


def _measure_model(engine: Supervisor, config: ModelConfig, inputs: Sequence[Any]) -> _Measurement:
    durations = []
    for _ in range(1 + _TIMED_RUNS):
        started_at = time.perf_counter()
        outputs = engine.run(config, inputs)
        durations.append(time.perf_counter() - started_at)
    return _Measurement(outputs, durations[0], min(durations[1:]), engine.status.device)


def compute_relative_difference(expected_outputs: list[Any], actual_outputs: list[Any]) -> float:
    """Return the largest relative error, over the float array fields of the output dataclasses."""
    errors = []
    for field in fields(expected_outputs[0]):
        sample = getattr(expected_outputs[0], field.name)
        if isinstance(sample, np.ndarray) and sample.dtype.kind == "f":
            expected, actual = (
                np.concatenate([getattr(output, field.name).ravel() for output in outputs])
                for outputs in (expected_outputs, actual_outputs)
            )
            errors.append(np.linalg.norm(actual - expected) / max(1.0, float(np.linalg.norm(expected))))
    return float(np.max(errors))
