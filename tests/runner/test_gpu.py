"""Real Runners on a real GPU, with the default encoder. It needs no fixture of a conftest.py."""

import time
from pathlib import Path

import pytest

from app.engine import SCHEDULER_LIMITS
from models.core.catalog import find_config
from models.core.datatypes import Document
from runner.device import may_use_gpu, resolve_device
from runner.supervisor import Supervisor

pytestmark = pytest.mark.skipif(
    not may_use_gpu("auto") or resolve_device("auto") == "cpu", reason="needs a GPU"
)

SENTENCES = ("The river rose overnight and closed two roads.", "Hasiči ráno odvezli třicet lidí.")
INCIDENT = (Document(SENTENCES, "en"),)


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs /proc")
@pytest.mark.parametrize("named", [False, True])
def test_a_model_without_an_encoder_never_imports_torch(named):
    with Supervisor(SCHEDULER_LIMITS, requested_device=resolve_device("auto") if named else "auto") as engine:
        engine.run(find_config("fast"), [INCIDENT])
        assert engine.status.device == "cpu"
        assert "libtorch" not in Path(f"/proc/{engine.status.runner_pid}/maps").read_text()


def test_a_named_gpu_does_the_first_pass():
    gpu = resolve_device("auto")
    with Supervisor(SCHEDULER_LIMITS, requested_device=gpu) as engine:
        engine.run(find_config("kmeans"), [INCIDENT])
        assert engine.status.device == gpu


def test_under_auto_the_gpu_takes_over_from_the_cpu_with_the_same_vectors():
    config, deadline = find_config("kmeans"), time.monotonic() + 120
    with Supervisor(SCHEDULER_LIMITS, standby=True, requested_device="auto") as engine:
        [on_cpu] = engine.run(config, [INCIDENT])
        assert engine.status.device == "cpu"
        while engine.status.device == "cpu" and time.monotonic() < deadline:
            time.sleep(0.2)
            [latest] = engine.run(config, [INCIDENT])
        assert engine.status.device == resolve_device("auto")
    assert (on_cpu.vectors * latest.vectors).sum(1).min() > 0.95
