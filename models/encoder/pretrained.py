"""Loads a pretrained model into torch: from disk only, in float32, and never with its own code."""

from typing import Any

import torch
import transformers

from models.encoder.download import ProgressCallback, open_model_directory


def load_pretrained(
    source: str,
    on_progress: ProgressCallback = lambda progress: None,
    auto_class: Any = transformers.AutoModel,
) -> transformers.PreTrainedModel:
    """Return `source` as a frozen model in evaluation mode, loaded by the transformers class `auto_class`."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # A part that the checkpoint lacks, such as a pooler, must come out the same on every load.
    with open_model_directory(source, on_progress) as directory, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        model: transformers.PreTrainedModel = auto_class.from_pretrained(
            directory, dtype=torch.float32, local_files_only=True, trust_remote_code=False, weights_only=True
        )
    model.requires_grad_(False).eval()
    return model
