"""Selects the training task of a config."""

from typing import Any

from models.architectures.analysis.config import Config
from models.architectures.analysis.encoder_task import EncoderTrainingTask
from models.architectures.analysis.static_task import StaticTrainingTask
from models.training.task import TrainingTask


def build(config: Config, device: str) -> TrainingTask[Any]:
    return StaticTrainingTask(config, device) if config.is_static else EncoderTrainingTask(config, device)
