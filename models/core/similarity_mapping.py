"""Converts a cosine into a similarity, from 0 (unrelated) to 6 (same meaning)."""

from typing import Any, Literal

type SimilarityMapping = Literal["absolute", "linear", "shifted"]

MAX_SIMILARITY = 6


def map_similarity(cosines: Any, mapping: SimilarityMapping) -> Any:
    """Map `cosines`, a NumPy array or a tensor, to the range 0 to `MAX_SIMILARITY`."""
    if mapping == "shifted":
        return MAX_SIMILARITY * (cosines + 1) / 2
    return MAX_SIMILARITY * (abs(cosines) if mapping == "absolute" else cosines)
