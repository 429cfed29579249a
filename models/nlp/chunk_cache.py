"""A cache of token features by space-delimited chunk, which spares most of a text the tokenizer's regex."""

import re
from collections.abc import Callable

_MAX_CACHED_CHUNKS = 100_000
_MAX_CACHED_CHUNK_CHARACTERS = 40


class ChunkCache(dict[str, bytes]):
    """Maps a chunk to the concatenated `pack_token` results of its `token_pattern` matches.

    `token_pattern` must match no space, and must match a run of ASCII letters as one token.
    """

    def __init__(self, token_pattern: re.Pattern[str], pack_token: Callable[[str], bytes]) -> None:
        self._find_tokens, self._pack_token = token_pattern.findall, pack_token

    def pack_text(self, text: str) -> bytes:
        return b"".join(map(self.__getitem__, text.split(" ")))

    def __missing__(self, chunk: str) -> bytes:
        if (chunk.isascii() and chunk.isalpha()) or (tokens := self._find_tokens(chunk)) == [chunk]:
            packed = self._pack_token(chunk)
        else:  # A word with punctuation attached is usually cached without it.
            packed = b"".join(map(self.__getitem__, tokens))
        if len(self) >= _MAX_CACHED_CHUNKS:
            self.clear()
        if len(chunk) <= _MAX_CACHED_CHUNK_CHARACTERS:
            self[chunk] = packed
        return packed
