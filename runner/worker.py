"""The Runner: a process that loads one main model and runs tasks until it is killed."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from models.common.errors import ModelError, PerexError, is_out_of_memory
from models.common.logs import configure_logging
from runner.device import choose_device, get_requested_device, may_use_gpu, resolve_device
from runner.error_reporting import convert_model_error
from runner.messages import (
    Command,
    DeviceChanged,
    Done,
    Download,
    Load,
    Loaded,
    Loading,
    OneWayQueue,
    Report,
    Running,
    Task,
)
from runner.parent_monitor import exit_with_parent

if TYPE_CHECKING:
    from models.core.bundle import ModelBundle, Progress
    from models.core.config import ModelConfig
    from runner.inline_engine import InlineEngine


@dataclass(frozen=True, slots=True)
class WorkerOptions:
    preload: tuple[str, ...]
    """Prepared until the first command arrives: `module` is imported, `module:function` also called."""
    gpu_delay_seconds: float
    requested_device: str | None
    """Overrides the user's setting."""


def main(commands: OneWayQueue[Command], reports: OneWayQueue[Report], options: WorkerOptions) -> None:
    _isolate_process()
    configure_logging()
    commands.writer.close()
    reports.reader.close()
    with suppress(EOFError, OSError):  # The Interface has exited.
        for target in options.preload:
            if commands.reader.poll():
                break
            with suppress(Exception):  # Loading a model that needs the target reports the error.
                preload_target(target)
        worker = _Worker(reports, options)
        while True:
            worker.execute_command(commands.get())


def preload_target(target: str) -> None:
    module_name, _, function_name = target.partition(":")
    module = import_module(module_name)
    if function_name:
        getattr(module, function_name)()


def _isolate_process() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    exit_with_parent(parent.join)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The Interface handles Ctrl-C.
    if sys.platform != "win32":
        # A stopped process in an orphaned process group receives SIGHUP, also on macOS.
        os.setpgid(0, 0)
        # A Runner has no children. This only makes tqdm's lock nameless, so that a kill can't leak it.
        multiprocessing.set_start_method("fork", force=True)
    os.dup2(2, 1)  # Standard output is reserved for the summary, whatever a library prints.


class _Worker:
    def __init__(self, reports: OneWayQueue[Report], options: WorkerOptions) -> None:
        self._reports, self._options = reports, options
        self._send_lock = threading.Lock()  # Downloads and GPU loading report from their own threads.
        self._main_model: tuple[ModelBundle[Any, Any], str] | None = None
        self._auxiliary_identity: object = None

    def execute_command(self, command: Command) -> None:
        match command:
            case Load(config):
                self._send_report(Loaded(self._load_main_model(config)))
            case Download(source):
                self._send_report(Loaded(self._download_model(source)))
            case Task(auxiliary_config=None):
                assert self._main_model
                self._send_report(run_task(*self._main_model, command))
            case Task(auxiliary_config=config) if config:
                self._send_report(self._run_auxiliary_task(config, command))

    def _load_main_model(self, config: ModelConfig) -> PerexError | None:
        if (error := self._load_bundle(config)) is None:
            self._main_model = self._engine.open_bundle(config), config.name
        return error

    def _run_auxiliary_task(self, config: ModelConfig, task: Task) -> Done:
        if config.identity != self._auxiliary_identity:
            self._send_report(Loading())
            if error := self._load_bundle(config):
                return Done(task.id, [error for _ in task.groups], needs_restart=False)
            self._auxiliary_identity = config.identity
            self._send_report(Running())
        return run_task(self._engine.open_bundle(config), config.name, task)

    def _load_bundle(self, config: ModelConfig) -> PerexError | None:
        try:
            self._engine.open_bundle(config)
        except Exception as error:
            return convert_model_error(error, config.name, "loaded")
        gc.freeze()  # The model is never freed, so the collector need not traverse it.
        return None

    def _download_model(self, source: str) -> PerexError | None:
        try:
            from models.encoder.download import download_model

            download_model(source, self._send_progress)
        except Exception as error:
            return convert_model_error(error, source, "loaded")
        return None

    @cached_property
    def _engine(self) -> InlineEngine:
        """Created without torch: only a model that runs a network on a GPU calls `probe_device`."""
        from models.core.bundle import Runtime
        from models.encoder.download import defer_downloads
        from runner.inline_engine import InlineEngine

        defer_downloads()
        requested_device = self._options.requested_device or get_requested_device()
        if not may_use_gpu(requested_device):
            return InlineEngine(Runtime(resolve_device(requested_device), on_progress=self._send_progress))

        def probe_device() -> str:
            device, note = choose_device(requested_device)
            if note:
                self._send_report(DeviceChanged(device, note))
            return device

        def report_device(device: str) -> None:
            if device != "cpu":
                self._send_report(DeviceChanged(device))

        return InlineEngine(
            Runtime(
                "cpu" if requested_device == "auto" else requested_device,
                on_progress=self._send_progress,
                probe_device=probe_device,
                on_device=report_device,
                gpu_delay_seconds=self._options.gpu_delay_seconds,
            )
        )

    def _send_progress(self, progress: Progress) -> None:
        self._send_report(Loading(progress.step, progress.fraction))

    def _send_report(self, report: Report) -> None:
        with self._send_lock:
            self._reports.put(report)


def run_task(bundle: ModelBundle[Any, Any], name: str, task: Task) -> Done:
    """Run all groups of `task` as one batch and, if that fails, separately, so that one error fails one
    group.
    """
    if len(task.groups) > 1:
        with suppress(Exception):
            outputs = iter(_run_batch(bundle, list(chain.from_iterable(task.groups))))
            return Done(
                task.id, [list(islice(outputs, len(group))) for group in task.groups], needs_restart=False
            )
    outcomes: list[list[Any] | PerexError] = []
    needs_restart = False
    for group in task.groups:
        try:
            outcomes.append(_run_batch(bundle, group))
        except Exception as error:
            outcomes.append(convert_model_error(error, name, "run"))
            needs_restart |= not isinstance(error, PerexError)
    return Done(task.id, outcomes, needs_restart)


def _run_batch(bundle: ModelBundle[Any, Any], inputs: list[Any]) -> list[Any]:
    """Run `bundle` on `inputs`, halving the batch recursively while it runs out of memory."""
    try:
        outputs = bundle(inputs)
    except Exception as error:
        if len(inputs) == 1 or not is_out_of_memory(error):
            raise
    else:
        if len(outputs) != len(inputs):
            raise ModelError(
                "model_output_mismatch",
                f"The model gave {len(outputs)} results for {len(inputs)} inputs. Choose another.",
                output_count=len(outputs),
                input_count=len(inputs),
            )
        return outputs
    # Outside the handler, whose traceback would keep the failed batch's tensors alive.
    half = len(inputs) // 2
    return _run_batch(bundle, inputs[:half]) + _run_batch(bundle, inputs[half:])
