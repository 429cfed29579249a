"""A Supervisor's limits and its published status."""

from dataclasses import dataclass
from typing import Any, Literal

type State = Literal["idle", "loading", "downloading", "converting", "ready", "busy", "failed"]


@dataclass(frozen=True, slots=True, kw_only=True)
class SchedulerLimits:
    """The values are in app/limits.py, and docs/limits.md explains them."""

    max_backlog: int
    max_backlog_per_client: int
    batch_sentences: int
    task_seconds: float
    task_seconds_per_sentence: float
    load_seconds: float
    preemption_timeout_seconds: float
    background_idle_seconds: float
    background_max_wait_seconds: float


@dataclass(frozen=True, slots=True)
class Status:
    state: State = "idle"
    model: str | None = None
    device: str | None = None
    runner_pid: int | None = None
    progress: float | None = None
    """How much of a download or conversion is done, from 0 to 1."""
    error: str | None = None
    code: str | None = None
    params: dict[str, Any] | None = None
    device_note: str | None = None
    """Why the CPU does the work although the computer has a GPU."""
