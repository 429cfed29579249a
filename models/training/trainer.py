"""The training loop, for any TrainingTask."""

import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from models.common.errors import InputError, ModelError, is_out_of_memory
from models.core.registry import import_architecture_module
from models.core.weights import Weights
from models.training.checkpoint import Checkpoint, TrainingState
from models.training.config import TrainableConfig, TrainingSettings
from models.training.state_dict import get_trainable_parameters, snapshot_parameters
from models.training.task import TrainingTask
from models.training.trackers import MetricsCallback

_CHECKPOINT_SECONDS = 60


@dataclass(frozen=True, slots=True)
class TrainingResult:
    weights: Weights
    state: TrainingState
    metric_name: str
    device: str


def fit(
    config: TrainableConfig,
    device: str,
    checkpoint: Checkpoint,
    on_metrics: MetricsCallback,
    *,
    resume: bool = False,
) -> TrainingResult:
    """Train `config`, and return the weights with the best validation metric."""
    saved_state = checkpoint.read() if resume else None
    try:
        trainer = Trainer(config, device, on_metrics)
        if saved_state:
            trainer.restore_checkpoint(saved_state)
        trainer.train(checkpoint)
        return trainer.build_result()
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        batch_size = config.training.batch_size
        raise ModelError(
            "training_out_of_memory",
            f"Training ran out of memory on {device} with training.batch_size={batch_size}. "
            "Set a lower one, or train on fewer records.",
            device=device,
            batch_size=batch_size,
        ) from None


def compute_learning_rate(training: TrainingSettings, step: int, progress: float) -> float:
    """Return the rate at `step`: a linear warm-up to the peak, then the schedule until `progress` is 1."""
    if step < training.warmup_steps:
        return training.learning_rate * (step + 1) / training.warmup_steps
    remaining_fraction = min(1.0, (1 - progress) / (1 - training.warmup_steps / training.steps))
    decay = {
        "linear": remaining_fraction,
        "cosine": (1 - math.cos(math.pi * remaining_fraction)) / 2,
        "constant": 1.0,
    }
    return training.learning_rate * decay[training.schedule]


def _uses_bfloat16(training: TrainingSettings, device: torch.device) -> bool:
    if training.precision != "auto":
        return training.precision == "bfloat16"
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class Trainer:
    def __init__(self, config: TrainableConfig, device: str, on_metrics: MetricsCallback) -> None:
        self._clocks = time.monotonic(), time.process_time()
        self._training, self._device, self._on_metrics = config.training, torch.device(device), on_metrics
        torch.manual_seed(self._training.seed)
        self._task: TrainingTask[Any] = import_architecture_module(
            config.architecture, "training_task"
        ).build(config, device)
        self._network = self._task.network
        self._parameters = list(get_trainable_parameters(self._network).values())
        self._optimizer = torch.optim.AdamW(
            self._parameters, weight_decay=self._training.weight_decay, fused=True
        )
        self._autocast = torch.autocast(
            self._device.type, torch.bfloat16, enabled=_uses_bfloat16(self._training, self._device)
        )
        self._state = TrainingState()

    def restore_checkpoint(self, saved_state: Mapping[str, Any]) -> None:
        self._state = TrainingState(**saved_state["position"])
        self._network.load_state_dict(saved_state["weights"], strict=False)
        self._optimizer.load_state_dict(saved_state["optimizer"])

    def train(self, checkpoint: Checkpoint) -> None:
        state, losses, batches = self._state, [], self._iterate_batches()
        saved_at = state.seconds
        with tqdm(total=self._training.steps, initial=state.step, unit="step", disable=None) as progress_bar:
            while not state.step or self._compute_progress() < 1:
                losses.append(self._run_step(next(batches)))
                progress_bar.update()
                is_validation_due = (
                    state.step % self._training.validate_every == 0 or self._compute_progress() >= 1
                )
                if is_validation_due:
                    progress_bar.set_postfix(self._run_validation(fmean(losses)))
                    losses.clear()
                if is_validation_due or state.seconds - saved_at > _CHECKPOINT_SECONDS:
                    checkpoint.save(state, self._network, self._optimizer)
                    saved_at = state.seconds
        if not state.history:  # Resumed with `steps` or `minutes` already exhausted.
            self._run_validation(math.nan)

    def build_result(self) -> TrainingResult:
        stored_as = getattr(torch, self._training.stored_as)
        weights = {name: tensor.to(stored_as) for name, tensor in self._state.best_weights.items()}
        self._network.load_state_dict(weights, strict=False)
        self._network.eval()
        with torch.no_grad(), self._autocast:
            weights |= self._task.get_extra_tensors()
        self._update_elapsed_time()
        arrays = {name: tensor.detach().cpu().contiguous().numpy() for name, tensor in weights.items()}
        return TrainingResult(arrays, self._state, self._task.metric_name, str(self._device))

    def _iterate_batches(self) -> Iterator[Any]:
        state = self._state
        while True:
            epoch = self._task.iterate_batches(np.random.default_rng([self._training.seed, state.epoch]))
            for batch in islice(epoch, state.batches_into_epoch, None):
                state.batches_into_epoch += 1
                yield batch
            if not state.batches_into_epoch:
                raise InputError(
                    "training_data_empty",
                    "--data yields no batches. Specify files with examples.",
                )
            state.epoch, state.batches_into_epoch = state.epoch + 1, 0

    def _run_step(self, batch: Any) -> float:
        # Seeding each step gives a resumed run the same dropout, on any device.
        torch.manual_seed(hash((self._training.seed, self._state.step)))
        for group in self._optimizer.param_groups:
            group["lr"] = compute_learning_rate(self._training, self._state.step, self._compute_progress())
        self._network.train()
        with self._autocast:
            loss = self._task.compute_loss(batch)
        loss.backward()
        if not math.isfinite(value := loss.item()):
            raise ModelError(
                "training_diverged", "The loss is no longer a number. Set a lower training.learning_rate."
            )
        torch.nn.utils.clip_grad_norm_(self._parameters, self._training.max_gradient_norm)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self._state.step += 1
        self._update_elapsed_time()
        return value

    def _run_validation(self, loss: float) -> dict[str, float]:
        self._network.eval()
        with torch.no_grad(), self._autocast:
            metrics = {"loss": loss} | {
                name: float(value) for name, value in self._task.compute_validation_metrics().items()
            }
        state, metric_name = self._state, self._task.metric_name
        state.history.append({"step": state.step} | metrics)
        if (
            not state.best
            or math.isnan(state.best[metric_name])
            or metrics[metric_name] > state.best[metric_name]
        ):
            state.best, state.best_weights = state.history[-1], snapshot_parameters(self._network)
        self._on_metrics(state.history[-1])
        return metrics

    def _compute_progress(self) -> float:
        minutes = self._training.minutes or math.inf
        return max(self._state.step / self._training.steps, self._state.seconds / 60 / minutes)

    def _update_elapsed_time(self) -> None:
        before, self._clocks = self._clocks, (time.monotonic(), time.process_time())
        self._state.seconds += self._clocks[0] - before[0]
        self._state.processor_seconds += self._clocks[1] - before[1]
