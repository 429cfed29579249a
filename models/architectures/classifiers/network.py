"""An encoder with a head that gives each sentence a logit."""

from collections.abc import Sequence
from typing import override

import torch
from torch import Tensor, nn
from torch.nn.functional import linear
from torch.nn.utils import rnn

from models.architectures.classifiers.config import Config
from models.architectures.classifiers.lexical_features import LEXICAL_FEATURE_COUNT
from models.encoder.lora import add_adapters
from models.encoder.network import EncoderInputs, SpanEncoder
from models.encoder.pretrained import load_pretrained

# A few inputs among hundreds would need thousands of steps to gain weight, so they are scaled up.
_SCALAR_GAIN = 8.0
_TYPICAL_POSITION = (8.0, 0.0)


class LinearHead(nn.Module):
    def __init__(self, hidden_size: int, config: Config) -> None:
        super().__init__()
        self.metadata = config.metadata
        self.position_columns = len(_TYPICAL_POSITION) + LEXICAL_FEATURE_COUNT * config.lexical_features
        self.activation = nn.Sequential(nn.GELU(), nn.Dropout(config.dropout))
        self._hidden_size = hidden_size
        self._scalar_count = self.position_columns - len(_TYPICAL_POSITION) * (not config.metadata)
        self.output = nn.Linear(hidden_size + self._scalar_count, 1)
        nn.init.zeros_(self.output.weight)

    def forward(self, vectors: Tensor, positions: Tensor) -> dict[str, Tensor]:
        """`positions` has the two indices of each sentence, and then any lexical features."""
        weight = self.output.weight
        logits = linear(self.activation(vectors), weight[:, : self._hidden_size], self.output.bias).squeeze(
            -1
        )
        if not self._scalar_count:
            return {"logits": logits}
        indices, scalars = positions[..., : len(_TYPICAL_POSITION)], positions[..., len(_TYPICAL_POSITION) :]
        if self.metadata:
            # Logarithms, so that a sentence far into a long text is unlikely but not ruled out.
            log_indices = ((1 + indices) / (1 + indices.new_tensor(_TYPICAL_POSITION))).log()
            is_lexical = self._scalar_count > len(_TYPICAL_POSITION)
            scalars = torch.cat([log_indices, scalars], dim=-1) if is_lexical else log_indices
        # Outside the matrix product, whose int8 scale these large inputs would determine.
        return {"logits": logits + (_SCALAR_GAIN * scalars * weight[0, self._hidden_size :]).sum(-1)}

    def compute_batch_logits(self, vectors: Sequence[Tensor], positions: Sequence[Tensor]) -> Tensor:
        """Return the concatenated logits of several incidents, whose `vectors` may be on another device."""
        device = self.output.weight.device
        return self.forward(torch.cat(list(vectors)).to(device), torch.cat(list(positions)).to(device))[
            "logits"
        ]


class RecurrentHead(LinearHead):
    """A bidirectional GRU over all the sentence vectors of an incident."""

    def __init__(self, hidden_size: int, config: Config) -> None:
        super().__init__(2 * config.gru_size, config)
        self.dropout = nn.Dropout(config.dropout)
        self.gru = nn.GRU(hidden_size, config.gru_size, batch_first=True, bidirectional=True)

    @override
    def forward(self, vectors: Tensor, positions: Tensor) -> dict[str, Tensor]:
        states, _ = self.gru(self.dropout(vectors))
        return super().forward(states, positions)

    @override
    def compute_batch_logits(self, vectors: Sequence[Tensor], positions: Sequence[Tensor]) -> Tensor:
        device = self.output.weight.device
        packed = rnn.pack_sequence(list(vectors), enforce_sorted=False).to(device)  # type: ignore[arg-type]
        states, lengths = rnn.pad_packed_sequence(
            self.gru(packed._replace(data=self.dropout(packed.data)))[0], batch_first=True
        )
        is_sentence = torch.arange(states.shape[1]) < lengths[:, None]
        rows = is_sentence.flatten().nonzero().squeeze(1).to(device)
        return super().forward(states.flatten(0, 1)[rows], torch.cat(list(positions)).to(device))["logits"]


class Classifier(SpanEncoder):
    def __init__(self, config: Config) -> None:
        super().__init__(
            load_pretrained(config.encoder), config.pooling, marks=config.input_kind == "context"
        )
        add_adapters(self.transformer, layers=config.trained_layers, rank=config.adapter_rank)
        self.head = (RecurrentHead if config.is_recurrent else LinearHead)(self.hidden_size, config)
        self.position_columns = self.head.position_columns
        # It gets no gradient. It is a parameter so that it is saved with the weights that it was fitted to.
        self.calibration = nn.Parameter(torch.tensor([1.0, 0.0, 0.5]))

    @override
    def forward(self, inputs: EncoderInputs) -> dict[str, Tensor]:
        """Encode `inputs`. A recurrent head is not applied, since it needs all the windows of an incident."""
        outputs = super().forward(inputs)
        if not isinstance(self.head, RecurrentHead):
            outputs |= self.head(outputs["vectors"], inputs.positions)
        return outputs
