"""A token classifier that labels each word by its first token."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from models.architectures.spans.config import Config
from models.architectures.spans.labels import LABEL_COUNTS, OUTSIDE, Labels, Words
from models.encoder.download import ProgressCallback
from models.encoder.lora import add_adapters
from models.encoder.pretrained import load_pretrained
from models.encoder.tokenizer import EncoderTokenizer

_WINDOWS_PER_BATCH = 32


class SpanClassifier(nn.Module):
    def __init__(self, config: Config, on_progress: ProgressCallback = lambda progress: None) -> None:
        super().__init__()
        self._config = config
        self._tokenizer = EncoderTokenizer(config.encoder, on_progress)
        self.transformer = load_pretrained(config.encoder, on_progress)
        add_adapters(self.transformer, layers=config.trained_layers, rank=config.adapter_rank)
        self.head = nn.Linear(self.transformer.config.hidden_size, LABEL_COUNTS[config.labels])

    def forward(self, sentences: Sequence[tuple[Words, str]]) -> Tensor:
        """Return the logits of every word of `sentences`, which are (words, query) pairs."""
        windows = [window for words, query in sentences for window in self._build_windows(words, query)]
        device, vectors = self.head.weight.device, []
        for start in range(0, len(windows), _WINDOWS_PER_BATCH):
            batch = windows[start : start + _WINDOWS_PER_BATCH]
            rows = [torch.tensor(ids, device=device) for ids, _ in batch]
            padding = self.transformer.config.pad_token_id or 0
            tokens = self.transformer(
                input_ids=pad_sequence(rows, batch_first=True, padding_value=padding),
                attention_mask=pad_sequence([torch.ones_like(row) for row in rows], batch_first=True),
            ).last_hidden_state
            vectors += [
                row[first_token_indices] for row, (_, first_token_indices) in zip(tokens, batch, strict=True)
            ]
        logits: Tensor = self.head(torch.cat(vectors))
        return logits

    @torch.inference_mode()
    def predict(self, sentences: Sequence[tuple[Words, str]]) -> list[Labels]:
        """Return the labels of each of `sentences`, which must have at least one word."""
        probabilities = self(sentences).float().softmax(-1).cpu().numpy()
        marked = 1 - probabilities[:, OUTSIDE] >= self._config.threshold
        labels = np.where(marked, probabilities[:, 1:].argmax(-1) + 1, OUTSIDE)
        return np.split(labels, list(accumulate(len(words.texts) for words, _ in sentences))[:-1])

    def _build_windows(self, words: Words, query: str) -> list[tuple[list[int], list[int]]]:
        """Return the token ids of each window, and the index of each word's first token in it."""
        tokenizer = self._tokenizer
        limit = min(self._config.max_tokens, tokenizer.max_tokens)
        suffix_ids = tokenizer.eos_ids
        if self._config.with_query:
            suffix_ids = suffix_ids + tokenizer.encode([query])[0][: limit // 4] + suffix_ids
        capacity = limit - len(tokenizer.bos_ids) - len(suffix_ids)
        encoding = tokenizer.tokenizer.encode(" ".join(words.texts), add_special_tokens=False)
        starts = np.cumsum([0] + [len(word) + 1 for word in words.texts[:-1]])
        # A word that the tokenizer drops is assigned the next token.
        first_token_indices = np.searchsorted([end for _, end in encoding.offsets], starts, side="right")
        ids = encoding.ids
        window_indices, positions = np.divmod(first_token_indices.clip(max=max(len(ids) - 1, 0)), capacity)
        return [
            (
                tokenizer.bos_ids + ids[window_index * capacity : (window_index + 1) * capacity] + suffix_ids,
                (positions[window_indices == window_index] + len(tokenizer.bos_ids)).tolist(),
            )
            for window_index in np.unique(window_indices)
        ]
