"""A sequence-to-sequence model that reads a prompt and writes one sentence."""

from collections.abc import Sequence

import torch
import transformers
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from models.architectures.rewriter.config import GeneratorConfig
from models.architectures.spans.datatypes import Spans
from models.encoder.download import ProgressCallback, open_model_directory
from models.encoder.lora import LoraLinear
from models.encoder.pretrained import load_pretrained

_ATTENTION = {"q", "k", "v", "o", "q_proj", "k_proj", "v_proj", "out_proj"}
_IGNORED_LABEL = -100
_MAX_EXTRA_TOKENS = 16


class SentenceGenerator(nn.Module):
    def __init__(
        self, generator: GeneratorConfig, on_progress: ProgressCallback = lambda progress: None
    ) -> None:
        super().__init__()
        self._config = generator
        self.model = load_pretrained(generator.model, on_progress, transformers.AutoModelForSeq2SeqLM)
        with open_model_directory(generator.model, on_progress) as directory:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                directory, local_files_only=True, trust_remote_code=False, split_special_tokens=True
            )
        for name, module in list(self.model.named_modules()):
            if generator.adapter_rank and isinstance(module, nn.Linear) and name.split(".")[-1] in _ATTENTION:
                self.model.set_submodule(name, LoraLinear(module, generator.adapter_rank))

    def build_prompt(self, text: str, spans: Spans) -> list[int]:
        pieces, offset = [], 0
        for start, end in spans:
            pieces += [text[offset:start], "[", text[start:end], "]"]
            offset = end
        span = " ".join(text[start:end] for start, end in spans)
        return self.encode_text(
            self._config.prompt.format(span=span, sentence="".join(pieces) + text[offset:])
        )

    def encode_text(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer(text, verbose=False).input_ids
        return ids

    def compute_loss(self, prompts: Sequence[list[int]], targets: Sequence[list[int]]) -> Tensor:
        labels = self._pad_rows(targets, _IGNORED_LABEL)
        loss: Tensor = self.model(**self._build_inputs(prompts), labels=labels, use_cache=False).loss
        return loss

    def generate_sentences(self, prompts: Sequence[list[int]]) -> list[str]:
        """Return a sentence for each of `prompts`, or "" if it is truncated or has an unknown token."""
        rows = self.model.generate(  # type: ignore[operator]
            **self._build_inputs(prompts),
            max_length=min(max(map(len, prompts)) + _MAX_EXTRA_TOKENS, self.max_tokens),
            num_beams=1,
            do_sample=False,
            forced_eos_token_id=None,
        )
        tokenizer, end = self._tokenizer, self.model.config.eos_token_id
        return [
            str(tokenizer.decode(row, skip_special_tokens=True)).strip()
            if end in row and tokenizer.unk_token_id not in row
            else ""
            for row in rows[:, 1:].tolist()
        ]

    @property
    def max_tokens(self) -> int:
        """The maximum token count of a prompt or an output."""
        configured_limit = self._config.max_tokens
        return min(
            configured_limit, int(getattr(self.model.config, "max_position_embeddings", configured_limit))
        )

    def _build_inputs(self, prompts: Sequence[list[int]]) -> dict[str, Tensor]:
        return {
            "input_ids": self._pad_rows(prompts, self.model.config.pad_token_id or 0),
            "attention_mask": self._pad_rows([[1] * len(prompt) for prompt in prompts], 0),
        }

    def _pad_rows(self, rows: Sequence[list[int]], padding: int) -> Tensor:
        tensors = [torch.tensor(row, device=self.model.device) for row in rows]
        padded = pad_sequence(tensors, batch_first=True, padding_value=padding)
        # A CPU compiles its bfloat16 kernels anew for every shape, so training keeps to a few.
        return nn.functional.pad(padded, (0, -padded.shape[1] % 8 * self.training), value=padding)
