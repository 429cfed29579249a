"""The labelled format that models train on: JSON Lines, one incident a line."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, model_validator

from models.common.io import read_records
from models.core.datatypes import Document, Floats, Incident
from models.nlp.language_detection import detect_language


class LabelledIncident(BaseModel):
    """`text`, `label` and `perm` are ragged arrays of one shape: articles by sentences."""

    model_config = ConfigDict(frozen=True)

    text: list[list[str]]
    label: list[list[Literal[0, 1]]]
    perm: list[list[NonNegativeInt]]
    """A sentence's 1-based rank in the summary, and 0 exactly where `label` is 0."""
    lang: str | None = None
    titles: list[str] = []
    summaries: list[str] = []
    """The abstracts that the labels were derived from."""
    soft_label: list[list[Annotated[float, Field(ge=0, le=1)]]] = []
    """A teacher model's probability for each sentence, in the shape of `label`."""

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        shape = [len(article) for article in self.text]
        if not any(shape):
            raise ValueError("text has no sentences")
        for name, rows in (
            ("label", self.label),
            ("perm", self.perm),
            ("soft_label", self.soft_label or self.label),
        ):
            if [len(row) for row in rows] != shape:
                raise ValueError(f"{name} must have one number for each sentence of text")
        if self.label != [[min(rank, 1) for rank in row] for row in self.perm]:
            raise ValueError("perm must be 0 exactly where label is 0")
        if self.titles and len(self.titles) != len(shape):
            raise ValueError("titles must have one entry for each article")
        return self

    @property
    def incident(self) -> Incident:
        """The articles as a model reads them. Without `lang`, the language of each is detected."""
        titles = self.titles or [""] * len(self.text)
        return tuple(
            Document(tuple(sentences), self.lang or detect_language(" ".join(sentences)), title)
            for sentences, title in zip(self.text, titles, strict=True)
            if sentences
        )

    @property
    def labels(self) -> Floats:
        """One label per sentence, in reading order."""
        return np.array([label for row in self.label for label in row], dtype=np.float32)

    @property
    def soft_labels(self) -> Floats:
        """`soft_label` in reading order, or `labels` if the record has none."""
        return np.array([label for row in self.soft_label or self.label for label in row], dtype=np.float32)


def read_labelled_incidents(url: str) -> Iterator[LabelledIncident]:
    return read_records(url, LabelledIncident)
