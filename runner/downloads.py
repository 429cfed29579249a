"""Runs each download in its own process.

The hub client cannot resume after its process is killed. A download inside a Runner would therefore restart
at every swap, and would block all other requests meanwhile.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from models.common.errors import ModelError, PerexError
from runner.job_queue import Job, ModelKey
from runner.messages import Download, Exited, Loaded, Loading, Report
from runner.process import RunnerProcess

# The page cancels a request and sends another when an option changes, which must not restart the download.
_CANCEL_GRACE_SECONDS = 2


@dataclass(slots=True)
class ActiveDownload:
    source: str
    model: ModelKey
    process: RunnerProcess
    updated_at: float
    fraction: float | None = None
    jobs: list[Job] = field(default_factory=list)
    """The jobs that wait for it, including cancelled ones."""
    blocked_models: set[ModelKey] = field(default_factory=set)
    """The models that cannot be loaded until it ends."""
    abandoned_at: float | None = None

    @property
    def has_waiting_jobs(self) -> bool:
        return any(not job.future.done() for job in self.jobs)


class DownloadManager:
    """Only the Supervisor's loop modifies it. `on_finish` receives each download that ends, and its error."""

    def __init__(
        self,
        start_process: Callable[[], RunnerProcess],
        on_finish: Callable[[ActiveDownload, PerexError | None], None],
        timeout_seconds: float,
        clock: Callable[[], float],
    ) -> None:
        self._start_process, self._on_finish = start_process, on_finish
        self._timeout_seconds, self._clock = timeout_seconds, clock
        self.active: tuple[ActiveDownload, ...] = ()

    def start_download(self, source: str, model: ModelKey) -> ActiveDownload:
        """Return the download of `source`, which is started for `model` unless it is already active."""
        for download in self.active:
            if download.source == source:
                return download
        download = ActiveDownload(source, model, self._start_process(), self._clock())
        download.process.send(Download(source))
        self.active += (download,)
        return download

    def find_blocker(self, model: ModelKey) -> ActiveDownload | None:
        return next((download for download in self.active if model in download.blocked_models), None)

    def suspend_job(self, download: ActiveDownload, job: Job) -> None:
        job.awaits_download = True
        download.jobs.append(job)

    def handle_report(self, process: RunnerProcess, report: Report) -> None:
        download = next((download for download in self.active if download.process is process), None)
        if download is None:
            return
        match report:
            case Loading(fraction=fraction):
                download.fraction, download.updated_at = fraction, self._clock()
            case Loaded(error):
                self._finish_download(download, error)
            case Exited():
                self._finish_download(download, _build_interruption_error(download))

    def stop_stale_downloads(self) -> None:
        """Stop the downloads that make no progress, and those whose every request was cancelled."""
        now = self._clock()
        for download in self.active:
            if now - download.updated_at > self._timeout_seconds:
                self._finish_download(download, _build_interruption_error(download))
            elif download.has_waiting_jobs or not download.jobs:
                download.abandoned_at = None
            elif download.abandoned_at is None:
                download.abandoned_at = now
            elif now - download.abandoned_at > _CANCEL_GRACE_SECONDS:
                self._stop_download(download)

    def stop_all(self) -> None:
        for download in self.active:
            self._stop_download(download)

    def _finish_download(self, download: ActiveDownload, error: PerexError | None) -> None:
        self._stop_download(download)
        for job in download.jobs:
            job.awaits_download = False
        self._on_finish(download, error)

    def _stop_download(self, download: ActiveDownload) -> None:
        download.process.kill()
        self.active = tuple(other for other in self.active if other is not download)


def _build_interruption_error(download: ActiveDownload) -> ModelError:
    repository = download.source.partition("@")[0]
    return ModelError(
        "download_failed",
        f"The download of {repository} stopped. Check the connection and try again.",
        repository=repository,
    )
