"""Converts labelled examples into the target arrays of the heads."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from models.architectures.analysis.dataset import CountExample, DeletionExample, LabelExample
from models.core.analysis import BOILERPLATE_LABELS, COUNT_ROLES, COUNT_SUBJECTS, SENTENCE_LABELS
from models.core.datatypes import Floats, Integers

IGNORED_CLASS = -100


def build_label_targets(examples: Sequence[LabelExample]) -> tuple[Floats, Floats]:
    """Return a 0/1 matrix of examples by labels, and a matrix that is 0 where a label was not judged."""
    targets = np.array([[label in e.labels for label in SENTENCE_LABELS] for e in examples], np.float32)
    is_judged = np.ones_like(targets)
    is_judged[:, SENTENCE_LABELS.index("key")] = [example.has_key_label for example in examples]
    is_story = [example.labels.isdisjoint(BOILERPLATE_LABELS) for example in examples]
    is_judged[:, SENTENCE_LABELS.index("needs_previous")] = is_story
    return targets, is_judged


def build_count_targets(example: CountExample, offsets: Integers) -> NDArray[np.int64]:
    """Return a (subject class, role class) row for each token. Only counts have a role."""
    targets = np.tile(np.array([0, IGNORED_CLASS]), (len(offsets), 1))
    # One subword can hold a number and its full stop ("34."), so both tokens get the same logits.
    adjoining_spans = [(end, end + 1) for _, end, _, _ in example.counts]
    targets[build_span_mask(adjoining_spans, offsets)] = IGNORED_CLASS
    for start, end, subject, role in example.counts:
        classes = 1 + COUNT_SUBJECTS.index(subject), COUNT_ROLES.index(role)
        targets[build_span_mask([(start, end)], offsets)] = classes
    return targets


def build_deletion_targets(example: DeletionExample, offsets: Integers) -> Floats:
    """Return for each token whether it is in a deletable span, the first of one, and the last of one."""
    targets = np.zeros((len(offsets), 3), np.float32)
    for span in example.deletions:
        indices = np.flatnonzero(build_span_mask([span], offsets))
        targets[indices, 0] = targets[indices[:1], 1] = targets[indices[-1:], 2] = 1
    return targets


def build_span_mask(spans: Iterable[tuple[int, int]], offsets: Integers) -> NDArray[np.bool_]:
    """Return whether each token overlaps any of `spans`."""
    mask = np.zeros(len(offsets), np.bool_)
    for start, end in spans:
        mask |= (offsets[:, 0] < end) & (offsets[:, 1] > start)
    return mask
