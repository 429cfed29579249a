"""Chooses where a batch runs its model, without importing torch unless a GPU may help."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

from app.records.local_pool import CORE_COUNT
from models.core.config import ModelConfig
from models.encoder.config import EncoderConfig
from runner.device import get_requested_device, may_use_gpu, resolve_device


def get_batch_device(config: ModelConfig) -> str:
    """Return the device to request for `config`: `cpu`, `auto` or a GPU's name.

    A model that is a transformer gains from a GPU. The default's splitting, scoring and selection run on
    the CPU, so it has a CPU worker for each core unless the user names a GPU. Others never use one.
    """
    requested_device = get_requested_device()
    runs_encoder = isinstance(config, EncoderConfig) or (
        requested_device != "auto" and getattr(config, "shortlist", 0) > 0
    )
    return requested_device if runs_encoder else "cpu"


def get_worker_count(config: ModelConfig) -> int:
    """Return 1 if `config` runs on a GPU, and otherwise the number of cores."""
    requested_device = get_batch_device(config)
    if may_use_gpu(requested_device):  # Only a child process may import torch.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
            device = executor.submit(resolve_device, requested_device).result()
    else:
        device = resolve_device(requested_device)
    return CORE_COUNT if device == "cpu" else 1
