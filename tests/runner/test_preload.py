"""A Runner suppresses failures to preload, so a stale path would only make swaps slow."""

import subprocess
import sys

import pytest

from runner.supervisor import BASE_PRELOAD, GPU_PRELOAD, STANDBY_PRELOAD
from runner.worker import preload_target


@pytest.mark.parametrize("target", GPU_PRELOAD)
def test_every_gpu_preload_target_imports(target):
    preload_target(target)
    assert target in sys.modules


def test_the_other_preload_targets_load_without_torch():
    program = f"""
import sys
from runner.worker import preload_target
for target in {(*BASE_PRELOAD, *STANDBY_PRELOAD)}:
    preload_target(target)
print("torch" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
