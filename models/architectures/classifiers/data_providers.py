"""Reads labelled files into examples."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from models.core.datatypes import Floats, Incident
from models.datasets.labelled import read_labelled_incidents


class Example(NamedTuple):
    incident: Incident
    labels: Floats
    soft_labels: Floats


def _read_incidents(url: str) -> Iterator[Example]:
    return (
        Example(record.incident, record.labels, record.soft_labels) for record in read_labelled_incidents(url)
    )


def _read_articles(url: str) -> Iterator[Example]:
    for incident, *labels in _read_incidents(url):
        ends = np.cumsum([len(document.sentences) for document in incident])
        for document, rows in zip(incident, np.split(np.array(labels), ends[:-1], axis=1), strict=True):
            yield Example((document,), *rows)


DATA_PROVIDERS = {"labelled": _read_incidents, "articles": _read_articles}
