"""Decides what the Runner does next. Only the Supervisor's loop calls it, so it needs no lock."""

import itertools
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import cast

from models.common.errors import DownloadRequiredError, ModelError, PerexError
from runner.downloads import ActiveDownload, DownloadManager
from runner.errors import CancelledError
from runner.job_queue import Backlog, Batch, Job, ModelKey
from runner.messages import DeviceChanged, Done, Exited, Load, Loaded, Loading, Report, Running, Task
from runner.process import RunnerProcess
from runner.status import SchedulerLimits, State, Status

# A cancelled task may still finish within this time, which is cheaper than reloading its model.
_CANCEL_GRACE_SECONDS = 0.5
_EARLY_CANCEL_SECONDS = 30


@dataclass(slots=True)
class _RunnerState:
    process: RunnerProcess
    model: ModelKey | None = None
    """The main model. None while the Runner has served only auxiliary jobs."""
    active_model: ModelKey | None = None
    """The model that it is loading or running. None while it is idle."""
    jobs: list[Job] = field(default_factory=list)
    """The jobs that it is loading for, or running."""
    preparing: bool = False
    """Whether it is loading, or its task has had to load or convert a part of a model."""
    task_id: int | None = None
    size: int = 0
    busy_since: float = 0
    deadline: float = 0
    used_at: float = float("-inf")
    """When it last finished a foreground task."""

    @property
    def busy(self) -> bool:
        return self.active_model is not None

    @property
    def loading(self) -> bool:
        return self.busy and self.task_id is None

    def can_serve(self, model: ModelKey) -> bool:
        """Return whether `model` can run in this Runner, without a swap."""
        return model.config.is_auxiliary or self.model in (None, model)


class Scheduler:
    """`clock` returns monotonic seconds. `initial_device` is the device that a new Runner starts on."""

    def __init__(
        self,
        limits: SchedulerLimits,
        start_process: Callable[[], RunnerProcess],
        initial_device: str | None,
        clock: Callable[[], float],
    ) -> None:
        self._limits, self._start_process, self._clock = limits, start_process, clock
        self._idle_status = self._status = Status(device=initial_device)
        self._backlog = Backlog(limits.max_backlog, limits.max_backlog_per_client)
        self._downloads = DownloadManager(start_process, self._finish_download, limits.load_seconds, clock)
        self._runner: _RunnerState | None = None
        self._preload_model: ModelKey | None = None
        self._task_ids = itertools.count()
        self._recent_cancellations = deque[tuple[str, float]](maxlen=256)

    @property
    def status(self) -> Status:
        """Any thread may read this. A download is shown if a job waits for it, or no Runner exists."""
        status = self._status
        for download in self._downloads.active:
            if download.has_waiting_jobs or status.runner_pid is None:
                name = download.model.config.name
                return Status("downloading", name, status.device, status.runner_pid, download.fraction)
        return status

    @property
    def has_work(self) -> bool:
        return any(self._backlog) or bool(self._downloads.active or (self._runner and self._runner.busy))

    def submit_job(self, job: Job) -> None:
        job.waiting_since = self._clock()
        # A cancellation can overtake a request whose text is still being split.
        cutoff = job.waiting_since - _EARLY_CANCEL_SECONDS
        if any(
            request_id == job.context.request_id and cancelled_at > cutoff
            for request_id, cancelled_at in self._recent_cancellations
        ):
            job.future.set_exception(CancelledError())
            return
        self._backlog.add_job(job)
        if not job.future.done() and (download := self._downloads.find_blocker(job.model)):
            self._downloads.suspend_job(download, job)

    def request_preload(self, model: ModelKey) -> None:
        """Load `model` as soon as no request needs another model."""
        self._preload_model = None if self._downloads.find_blocker(model) else model

    def cancel_request(self, request_id: str) -> None:
        if request_id:
            self._recent_cancellations.append((request_id, self._clock()))
            self._backlog.fail_jobs(CancelledError(), lambda job: job.context.request_id == request_id)

    def abort_all(self, error: PerexError) -> None:
        """Kill the Runner and the downloads, and fail every job with `error`."""
        self._kill_runner()
        self._downloads.stop_all()
        self._preload_model = None
        self._backlog.fail_jobs(error, lambda job: True)

    def handle_report(self, process: RunnerProcess, report: Report) -> None:
        runner = self._runner
        if not runner or runner.process is not process:  # A download's report, or a killed Runner's.
            self._downloads.handle_report(process, report)
            return
        match report:
            case Loading(step, fraction) if runner.busy:
                runner.preparing = True
                runner.deadline = self._clock() + self._limits.load_seconds + self._get_size_allowance(runner)
                self._status = replace(self._status, state=cast(State, step), progress=fraction)
            case Running():
                runner.preparing, runner.busy_since = False, self._clock()
                self._set_state("busy")
            case DeviceChanged(device, note):
                self._status = replace(self._status, device=device, device_note=note)
            case Loaded(None):
                runner.active_model, runner.jobs = None, []
                self._set_state("ready")
            case Loaded(DownloadRequiredError() as error):
                self._defer_load(runner, error.params["source"])
            case Loaded(PerexError() as error):
                self._fail_load(runner, error)
            case Done() if report.id == runner.task_id:
                self._finish_task(runner, report)
            case Exited():
                self._handle_crash(runner)

    def schedule_work(self) -> None:
        """Stop work that has crashed, timed out or must yield, and start the next job."""
        self._downloads.stop_stale_downloads()
        if (runner := self._runner) and runner.busy:
            if runner.process.is_stopped():
                self._handle_crash(runner)
            elif self._clock() > runner.deadline:
                self._handle_timeout(runner)
            elif self._is_work_abandoned(runner) or self._should_preempt(runner):
                for job in runner.jobs:
                    job.preemption_count += 1
                    self._backlog.requeue_client(job, self._clock())
                self._restart_runner(runner)
        if not (self._runner and self._runner.busy):
            self._start_next_job()

    def _select_next_job(self) -> Job | None:
        now, runner, jobs = self._clock(), self._runner, self._backlog.list_runnable()
        overdue_cutoff = now - self._limits.background_max_wait_seconds
        for job in jobs:
            if not job.context.background or job.waiting_since < overdue_cutoff:
                return job
        if self._preload_model:
            return None
        if runner and now - runner.used_at < self._limits.background_idle_seconds:
            return next((job for job in jobs if runner.can_serve(job.model)), None)
        return next(iter(jobs), None)

    def _start_next_job(self) -> None:
        runner = self._runner
        if runner and self._preload_model == runner.model:
            self._preload_model = None
        if job := self._select_next_job():
            if job.is_auxiliary or (runner and runner.model == job.model):
                batch = self._backlog.build_batch(job, self._limits.batch_sentences)
                self._start_task(runner or self._start_runner(), batch)
            else:
                self._load_model(job.model, [job])
        elif self._preload_model:
            self._load_model(self._preload_model, []).used_at = self._clock()

    def _start_runner(self) -> _RunnerState:
        self._kill_runner()
        self._runner = _RunnerState(self._start_process())
        self._status = replace(self._idle_status, runner_pid=self._runner.process.pid)
        return self._runner

    def _load_model(self, model: ModelKey, jobs: list[Job]) -> _RunnerState:
        runner = self._runner if self._runner and self._runner.model is None else self._start_runner()
        self._preload_model = None
        runner.model = runner.active_model = model
        runner.jobs, runner.size, runner.preparing, runner.busy_since = jobs, 0, True, self._clock()
        runner.deadline = runner.busy_since + self._limits.load_seconds
        runner.process.send(Load(model.config))
        self._status = replace(self._status, model=model.config.name)
        self._set_state("loading")
        return runner

    def _start_task(self, runner: _RunnerState, batch: Batch) -> None:
        model = runner.active_model = batch.jobs[0].model
        runner.task_id, runner.jobs, runner.size = next(self._task_ids), batch.jobs, batch.size
        runner.busy_since, runner.preparing = self._clock(), False
        runner.deadline = runner.busy_since + self._limits.task_seconds + self._get_size_allowance(runner)
        auxiliary_config = model.config if model.config.is_auxiliary else None
        runner.process.send(Task(runner.task_id, batch.groups, auxiliary_config))
        self._status = replace(self._status, model=(runner.model or model).config.name)
        self._set_state("busy")

    def _get_size_allowance(self, runner: _RunnerState) -> float:
        return self._limits.task_seconds_per_sentence * runner.size

    def _finish_task(self, runner: _RunnerState, done: Done) -> None:
        jobs, runner.jobs, runner.task_id, runner.active_model = runner.jobs, [], None, None
        self._set_state("ready")
        for job, outcome in zip(jobs, done.groups, strict=True):
            self._backlog.requeue_client(job, self._clock())
            if not job.context.background:
                runner.used_at = self._clock()
            if isinstance(outcome, DownloadRequiredError):
                if not job.future.done():
                    download = self._downloads.start_download(outcome.params["source"], job.model)
                    self._downloads.suspend_job(download, job)
            elif isinstance(outcome, PerexError):
                self._backlog.finish_job(job, outcome)
            else:
                job.outputs += outcome
                if len(job.outputs) == len(job.inputs):
                    self._backlog.finish_job(job)
        if done.needs_restart:
            self._restart_runner(runner)

    def _defer_load(self, runner: _RunnerState, source: str) -> None:
        """Suspend the jobs of the model that `runner` is loading until `source` is downloaded."""
        assert runner.model
        download = self._downloads.start_download(source, runner.model)
        download.blocked_models.add(runner.model)
        for job in {*runner.jobs, *(job for job in self._backlog if job.model == runner.model)}:
            self._downloads.suspend_job(download, job)
        if self._preload_model == runner.model:
            self._preload_model = None
        self._kill_runner()

    def _finish_download(self, download: ActiveDownload, error: PerexError | None) -> None:
        if error is None:
            if self._runner is None and download.model in download.blocked_models:
                self._preload_model = self._preload_model or download.model
            return
        if download.model.config.job == "summary" or download.model.config.is_auxiliary:
            error = ModelError(error.code, f"{error} The model fast needs no download.", **error.params)
        if self._runner is None:
            self._set_failure(download.model, error)
        self._backlog.fail_jobs(error, lambda job: job in download.jobs)

    def _is_work_abandoned(self, runner: _RunnerState) -> bool:
        if not runner.preparing:
            cancelled = all(job.future.done() for job in runner.jobs)
            return cancelled and self._clock() - runner.busy_since > _CANCEL_GRACE_SECONDS
        # A load without a waiting job continues, a conversion in particular, until a swap is required.
        required_models = [
            job.model
            for job in self._backlog.list_runnable()
            if not job.context.background or job in runner.jobs
        ]
        if self._preload_model:
            required_models.append(self._preload_model)
        return bool(required_models) and not any(map(runner.can_serve, required_models))

    def _should_preempt(self, runner: _RunnerState) -> bool:
        """Return whether `runner` has blocked another client's smaller job past the preemption timeout.

        The timeout is `preemption_timeout_seconds * 2**preemption_count`, which prevents starvation.
        """
        preemption_count = max((job.preemption_count for job in runner.jobs), default=0)
        cutoff = self._clock() - self._limits.preemption_timeout_seconds * 2**preemption_count
        clients = {job.context.client for job in runner.jobs}
        return runner.busy_since < cutoff and any(
            job.waiting_since < cutoff
            and not job.context.background
            and job.context.client not in clients
            and (
                not runner.can_serve(job.model) or (job.next_size * 4 < runner.size and not job.is_auxiliary)
                if runner.preparing
                else job.next_size * 4 < runner.size
            )
            for job in self._backlog.list_runnable()
        )

    def _handle_crash(self, runner: _RunnerState) -> None:
        if runner.active_model is None:
            self._restart_runner(runner)
            return
        name = runner.active_model.config.name
        error = ModelError(
            "model_crashed",
            f"The model {name} crashed, perhaps for lack of memory. "
            "Close other programs, reduce the input size or choose a smaller model.",
            model=name,
        )
        if runner.loading and all(job.is_retry for job in runner.jobs):
            self._fail_load(runner, error, affected_jobs=runner.jobs)
        else:
            self._retry_jobs(runner, error)

    def _handle_timeout(self, runner: _RunnerState) -> None:
        assert runner.active_model
        name = runner.active_model.config.name
        if runner.loading:
            message = f"The model {name} stopped loading. Try again."
            self._fail_load(runner, ModelError("model_load_timeout", message, model=name))
            return
        if len(runner.jobs) == 1:  # With several jobs, the one that caused the timeout is unknown.
            runner.jobs[0].is_retry = True
        message = f"The model {name} timed out. Reduce the input size or choose another model."
        self._retry_jobs(runner, ModelError("model_timeout", message, model=name))

    def _retry_jobs(self, runner: _RunnerState, error: PerexError) -> None:
        self._restart_runner(runner)
        for job in runner.jobs:
            self._backlog.requeue_client(job, self._clock())
            if job.is_retry:
                self._backlog.finish_job(job, error)
            job.is_retry = True

    def _fail_load(
        self, runner: _RunnerState, error: PerexError, affected_jobs: list[Job] | None = None
    ) -> None:
        assert runner.model
        self._kill_runner()
        self._set_failure(runner.model, error)
        if self._preload_model == runner.model:
            self._preload_model = None
        self._backlog.fail_jobs(
            error, lambda job: job.model == runner.model if affected_jobs is None else job in affected_jobs
        )

    def _restart_runner(self, runner: _RunnerState) -> None:
        self._kill_runner()
        if runner.model and not runner.loading and runner.model.config.job == "summary":
            self._preload_model = self._preload_model or runner.model

    def _kill_runner(self) -> None:
        if self._runner:
            self._runner.process.kill()
            self._runner = None
            self._status = self._idle_status

    def _set_state(self, state: State) -> None:
        self._status = replace(self._status, state=state, progress=None)

    def _set_failure(self, model: ModelKey, error: PerexError) -> None:
        self._status = replace(self._idle_status, state="failed", model=model.config.name, **error.to_dict())
