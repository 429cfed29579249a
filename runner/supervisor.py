"""The Interface's side of running models: any thread may submit a request, and one loop owns the Runner."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, Self

from models.common.errors import ModelError
from models.common.logs import log_exception
from runner.device import get_requested_device, may_use_gpu, resolve_device
from runner.engine import DEFAULT_CONTEXT, RequestContext
from runner.job_queue import Job, ModelKey, estimate_size
from runner.messages import Exited, Report
from runner.process import RunnerProcess
from runner.scheduler import Scheduler
from runner.status import SchedulerLimits, Status
from runner.worker import WorkerOptions

if TYPE_CHECKING:
    from models.core.config import ModelConfig

_POLL_SECONDS = 0.25

# A short-lived engine loads torch only for work that takes longer on the CPU than this.
_GPU_DELAY_SECONDS = 2

# What a Runner prepares while it waits for its model, most needed first. None of it touches a GPU.
BASE_PRELOAD = ("runner.inline_engine", "models.core.datatypes", "models.encoder.download")
STANDBY_PRELOAD = (
    "models.architectures.coverage.bundle",
    "models.architectures.analysis.bundle",
    "models.encoder.frozen",
    "models.encoder.onnx_backend",
    "models.architectures.classifiers.bundle",
    "models.encoder.tokenizer:preload_default_tokenizer",
)
GPU_PRELOAD = ("torch", "transformers.modeling_utils")


class Supervisor:
    """An Engine whose model lives in a Runner process. Use it as a context manager.

    With `standby`, the next Runner is started in advance, so that a swap does not wait for imports.
    `on_status` is called with each new status, on the loop's thread.
    `requested_device` overrides the user's setting, and `clock` drives all timeouts.
    """

    def __init__(
        self,
        limits: SchedulerLimits,
        *,
        standby: bool = False,
        on_status: Callable[[Status], None] | None = None,
        requested_device: str | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._keeps_standby = standby
        self._on_status = on_status
        self._standby_process: RunnerProcess | None = None
        preload, device = _plan_preload(standby, requested_device)
        self._worker_options = WorkerOptions(preload, 0 if standby else _GPU_DELAY_SECONDS, requested_device)
        self._scheduler = Scheduler(limits, self._take_standby, device, clock)
        self._inbox = SimpleQueue[Callable[[], object] | None]()
        self._post_lock = threading.Lock()
        self._closed = False
        self._loop = threading.Thread(target=self._run_loop, name="supervisor", daemon=True)

    def __enter__(self) -> Self:
        self._loop.start()
        self.flush()  # Lets the loop start the first Runner before the caller gets busy.
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Kill the Runner, and fail every request that waits or is still to come."""
        with self._post_lock:
            self._closed = True
            self._inbox.put(None)
        self._loop.join()

    @property
    def status(self) -> Status:
        return self._scheduler.status

    def run(
        self, config: ModelConfig, inputs: Sequence[Any], context: RequestContext = DEFAULT_CONTEXT
    ) -> list[Any]:
        if not inputs:
            return []
        future = self.submit(config, inputs, context)
        if context.while_waiting:
            self.flush()  # The loop needs the GIL to send the task, and `while_waiting` would hold it.
            context.while_waiting()
        return future.result()

    def submit(
        self, config: ModelConfig, inputs: Sequence[Any], context: RequestContext = DEFAULT_CONTEXT
    ) -> Future[list[Any]]:
        """Queue the non-empty `inputs`, and return the future result of `run`. Jobs queue in call order."""
        job = Job(ModelKey.from_config(config), inputs, [estimate_size(item) for item in inputs], context)
        self._post_actions(partial(self._scheduler.submit_job, job))
        return job.future

    def load(self, config: ModelConfig) -> None:
        """Start loading the main model `config` in advance. `status` reports the progress."""
        self._run_on_loop(partial(self._scheduler.request_preload, ModelKey.from_config(config)))

    def cancel(self, request_id: str) -> None:
        self._post_actions(partial(self._scheduler.cancel_request, request_id))

    def flush(self) -> None:
        """Return once the loop has handled every earlier call, and has scheduled work accordingly."""
        self._run_on_loop(lambda: None)

    def _post_actions(self, *actions: Callable[[], object]) -> None:
        with self._post_lock:
            if self._closed:
                raise _build_shutdown_error()
            for action in actions:
                self._inbox.put(action)

    def _run_on_loop(self, action: Callable[[], object]) -> None:
        done = Future[None]()
        self._post_actions(action, partial(done.set_result, None))
        done.result()

    def _run_loop(self) -> None:
        if sys.platform != "win32":  # Runners inherit the mask, so Ctrl-C can't catch one as it starts.
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        self._run_action(self._start_standby)
        while True:
            try:
                action = self._inbox.get(timeout=_POLL_SECONDS if self._scheduler.has_work else None)
            except Empty:
                action = self._scheduler.schedule_work
            if action is None:
                break
            self._run_action(action)
        self._scheduler.abort_all(_build_shutdown_error())
        if self._standby_process:
            self._standby_process.kill()

    def _run_action(self, action: Callable[[], object]) -> None:
        previous_status = self.status
        try:
            action()
            self._scheduler.schedule_work()
            # Not while a model loads or works: the imports would take a core from it.
            if self._keeps_standby and self.status.state == "ready":
                self._start_standby()
            if self._on_status and self.status != previous_status:
                self._on_status(self.status)
        except Exception as error:  # Such as a failed fork. No request may be left waiting.
            log_exception(error)
            self._scheduler.abort_all(
                ModelError(
                    "runner_start_failed",
                    f"The model could not be started ({error}). Close other programs and try again.",
                    cause=str(error),
                )
            )

    def _start_standby(self) -> RunnerProcess:
        self._standby_process = self._standby_process or RunnerProcess(
            self._enqueue_report, self._worker_options
        )
        return self._standby_process

    def _take_standby(self) -> RunnerProcess:
        process, self._standby_process = self._start_standby(), None
        return process

    def _enqueue_report(self, process: RunnerProcess, report: Report) -> None:
        self._inbox.put(partial(self._handle_report, process, report))

    def _handle_report(self, process: RunnerProcess, report: Report) -> None:
        if process is self._standby_process and isinstance(report, Exited):
            self._take_standby().kill()
        self._scheduler.handle_report(process, report)


def _build_shutdown_error() -> ModelError:
    return ModelError("shutting_down", "perex is stopping. Start it again and repeat the request.")


def _plan_preload(standby: bool, requested_device: str | None) -> tuple[tuple[str, ...], str | None]:
    """Return what Runners prepare early, and the device that they start on."""
    with suppress(ModelError):  # An invalid device is reported when a model is requested.
        requested_device = requested_device or get_requested_device()
        preload = (*BASE_PRELOAD, *STANDBY_PRELOAD * standby)
        if not may_use_gpu(requested_device):
            return preload, resolve_device(requested_device)
        # Under `auto` an encoder starts on the CPU, so only a named GPU makes a swap wait for torch.
        return (*preload, *GPU_PRELOAD * (standby and requested_device != "auto")), "cpu"
    return (), None
