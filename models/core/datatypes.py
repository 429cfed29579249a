"""The input and output types of summary models. They are picklable, so that they can cross a queue."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float32]
type Integers = NDArray[np.integer]


@dataclass(frozen=True, slots=True)
class Document:
    """One article as model input: at least one cleaned sentence, and no boilerplate."""

    sentences: tuple[str, ...]
    lang: str
    title: str = ""


type Incident = tuple[Document, ...]
"""Articles on one event, oldest first."""


@dataclass(frozen=True, slots=True)
class Clustering:
    """Directs selection to cluster the vectors and take one sentence from each cluster."""

    method: Literal["kmeans", "agglomerative"]
    mapping: Literal["absolute", "linear", "shifted"] = "absolute"
    """How a cosine p becomes a similarity from 0 to 6: 6|p|, 6p or 3(p + 1)."""
    representative: Literal["centrality", "uniqueness", "sum"] = "centrality"
    cutoff: float | None = None
    """The distance at which merging stops when no length is given."""


@dataclass(frozen=True, slots=True)
class Coverage:
    """Each sentence's words and word pairs ("concepts"), and how likely a good summary is to hold each."""

    offsets: Integers
    """Sentence i holds `concepts[offsets[i]:offsets[i + 1]]`."""
    concepts: Integers
    odds: Floats
    """For each concept, its odds of being in a summary, for every word of that summary's length."""
    first_pair: int
    """Concepts from this number on are word pairs."""


@dataclass(frozen=True, slots=True)
class Scores:
    """One row for each sentence of an incident, in reading order."""

    probabilities: Floats
    vectors: Floats | None = None
    """Unit rows for judging redundancy. Without them, sentences are taken by probability alone."""
    coverage: Coverage | None = None
    clustering: Clustering | None = None
    threshold: float = 0.5
    """The probability that `threshold="auto"` stands for."""


def list_sentences(incident: Incident) -> list[str]:
    return [sentence for document in incident for sentence in document.sentences]


def normalize_rows(vectors: Floats) -> Floats:
    """Scale each row of `vectors` to unit length. Zero rows stay zero."""
    norms = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.maximum(norms, 1e-9)).astype(np.float32, copy=False)
