"""Creates the model engine with the application's limits."""

from collections.abc import Callable

from app import limits
from runner.status import SchedulerLimits, Status
from runner.supervisor import Supervisor

SCHEDULER_LIMITS = SchedulerLimits(
    max_backlog=limits.MAX_BACKLOG,
    max_backlog_per_client=limits.MAX_BACKLOG_PER_CLIENT,
    batch_sentences=limits.BATCH_SENTENCES,
    task_seconds=limits.TASK_SECONDS,
    task_seconds_per_sentence=limits.TASK_SECONDS_PER_SENTENCE,
    load_seconds=limits.LOAD_SECONDS,
    preemption_timeout_seconds=limits.PREEMPTION_TIMEOUT_SECONDS,
    background_idle_seconds=limits.BACKGROUND_IDLE_SECONDS,
    background_max_wait_seconds=limits.BACKGROUND_MAX_WAIT_SECONDS,
)


def start_engine(*, standby: bool = False, on_status: Callable[[Status], None] | None = None) -> Supervisor:
    """Return a Supervisor, whose Runner lives for the duration of a `with` block."""
    return Supervisor(SCHEDULER_LIMITS, standby=standby, on_status=on_status)
