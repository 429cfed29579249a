"""Converts sentences into token ids with `tokenizers` alone, which imports in milliseconds."""

import json
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from models.common.io import decode_text
from models.encoder.conversion_cache import compute_fingerprint, get_cached_directory
from models.encoder.download import ProgressCallback, open_model_directory
from models.encoder.model_source import DEFAULT_ENCODER, find_local_directory

_TOKENIZER_FILE = "tokenizer.json"
_CONVERSION_VERSION = 2
_DEFAULT_MAX_POSITIONS = 512


class EncoderTokenizer:
    """An encoder's tokenizer, with the BOS and EOS ids that delimit a sentence."""

    def __init__(self, source: str, on_progress: ProgressCallback = lambda progress: None) -> None:
        with open_model_directory(source, on_progress) as directory:
            self.tokenizer = _load_tokenizer(directory)
            settings = json.loads((directory / "config.json").read_bytes())
        sample = self.tokenizer.encode("a")
        bos_count, eos_count = sample.sequence_ids.index(0), sample.sequence_ids[::-1].index(0)
        self.bos_ids: list[int] = sample.ids[:bos_count]
        self.eos_ids: list[int] = sample.ids[len(sample.ids) - eos_count :]
        self.max_tokens = get_token_limit(settings)

    def encode(self, sentences: Sequence[str]) -> list[list[int]]:
        """Return the ids of each of `sentences`, untruncated and without BOS and EOS."""
        encodings = self.tokenizer.encode_batch_fast(list(sentences), add_special_tokens=False)
        return [encoding.ids for encoding in encodings]


def get_token_limit(settings: Mapping[str, Any]) -> int:
    """Return the maximum input length of the encoder whose config.json is `settings`."""
    positions: int = settings.get("max_position_embeddings", _DEFAULT_MAX_POSITIONS)
    # The RoBERTa family reserves two positions for padding.
    return positions if settings.get("model_type") == "bert" else positions - 2


def preload_default_tokenizer() -> None:
    """Parse the default encoder's tokenizer if it is on disk, which is most of the time to load a model."""
    if directory := find_local_directory(DEFAULT_ENCODER):
        _load_tokenizer(directory)


def _load_tokenizer(directory: Path) -> Tokenizer:
    path = _get_tokenizer_file(directory)
    return _parse_tokenizer(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _parse_tokenizer(path: Path, mtime: int) -> Tokenizer:
    """Cached, so that the models of one process share a tokenizer. `mtime` is only part of the key."""
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # "</s>" in an article is text, not a control token.
    return tokenizer


def _get_tokenizer_file(directory: Path) -> Path:
    """Return the tokenizer.json of `directory`. Older models, such as Czert, have only a vocabulary to
    convert.
    """
    if (directory / _TOKENIZER_FILE).is_file():
        return directory / _TOKENIZER_FILE

    def convert_vocabulary(output_directory: Path) -> None:
        _load_with_transformers(directory).backend_tokenizer.save(str(output_directory / _TOKENIZER_FILE))

    key = compute_fingerprint("tokenizer", _CONVERSION_VERSION, directory)
    return get_cached_directory(key, convert_vocabulary) / _TOKENIZER_FILE


def _load_with_transformers(directory: Path) -> Any:
    from transformers import AutoTokenizer, BertTokenizer

    vocabulary_file, settings_file = directory / "vocab.txt", directory / "tokenizer_config.json"
    if not vocabulary_file.is_file():
        return AutoTokenizer.from_pretrained(directory, local_files_only=True, trust_remote_code=False)
    # vocab.txt is WordPiece, also in a Longformer made from a BERT, for which AutoTokenizer expects BPE.
    settings = json.loads(settings_file.read_bytes()) if settings_file.is_file() else {}
    # BERT's defaults would lower-case and strip accents, although the vocabulary may need both.
    words = [token for token in decode_text(vocabulary_file.read_bytes()).split() if token.isalpha()]
    defaults = {
        "do_lower_case": all(word == word.lower() for word in words),
        "strip_accents": all(unicodedata.is_normalized("NFD", word) for word in words),
    }
    options: dict[str, Any] = {name: value for name, value in defaults.items() if settings.get(name) is None}
    return BertTokenizer.from_pretrained(directory, local_files_only=True, **options)
