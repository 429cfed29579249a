import time
from contextlib import ExitStack
from dataclasses import replace

import pytest

from app.engine import SCHEDULER_LIMITS
from runner.engine import RequestContext
from runner.supervisor import Supervisor
from tests.support.fake_model import add_fake_model
from tests.support.server import TEST_TIMEOUT_SECONDS, wait_until


class SupervisorHarness:
    """A real Supervisor with fake models, and a clock that only `advance_clock` moves."""

    def __init__(self, limits):
        self._now = time.monotonic()
        self.engine = Supervisor(limits, clock=lambda: self._now)
        self.model_a, self.model_b = add_fake_model("a"), add_fake_model("b")
        self.auxiliary_model = add_fake_model("auxiliary", "auxiliary = true")

    def submit_request(self, model, *inputs, **context):
        return self.engine.submit(model, inputs, RequestContext(**context))

    def run_request(self, model, *inputs, **context):
        return self.submit_request(model, *inputs, **context).result(TEST_TIMEOUT_SECONDS)

    def advance_clock(self, seconds):
        """Move the clock, once the Supervisor has handled every earlier call, and let it react."""
        self.engine.flush()
        self._now += seconds
        self.engine.flush()

    def block_runner(self, *inputs, **context):
        """Keep the Runner busy with `model_a` until `unblock_runner` is called."""
        future = self.submit_request(self.model_a, *inputs or ["wait"], **context)
        wait_until((self.model_a.directory / "wait").exists)
        return future

    def unblock_runner(self):
        self.engine.flush()
        (self.model_a.directory / "go").touch()


@pytest.fixture
def create_harness(monkeypatch):
    monkeypatch.setenv("PEREX_DEVICE", "cpu")
    with ExitStack() as stack:

        def start_harness(**limits):
            harness = SupervisorHarness(replace(SCHEDULER_LIMITS, **limits))
            stack.enter_context(harness.engine)
            return harness

        yield start_harness


@pytest.fixture
def harness(create_harness):
    return create_harness()
