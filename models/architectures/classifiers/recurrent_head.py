"""Runs a recurrent head separately from its encoder, on all the vectors of an incident."""

import copy
from collections.abc import Callable
from pathlib import Path

import torch

from models.architectures.classifiers.network import Classifier
from models.core.datatypes import Floats
from models.encoder.onnx_export import export_graph


def export_head(network: Classifier, output_directory: Path) -> None:
    generator = torch.Generator().manual_seed(0)
    samples = [
        {
            "vectors": torch.randn(1, sentence_count, network.hidden_size, generator=generator),
            "positions": torch.rand(1, sentence_count, network.position_columns, generator=generator),
        }
        for sentence_count in (9, 30, 1)
    ]
    export_graph(network.head, samples, output_directory, int8=False)


def build_torch_head(network: Classifier) -> Callable[[Floats, Floats], Floats]:
    head = copy.deepcopy(network.head).eval()  # It stays on the CPU when the encoder moves.

    @torch.inference_mode()
    def compute_logits(vectors: Floats, positions: Floats) -> Floats:
        logits: Floats = head(torch.tensor(vectors)[None], torch.tensor(positions)[None])["logits"][0].numpy()
        return logits

    return compute_logits
