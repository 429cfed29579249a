"""Finds the line numbers in the margin of a court filing, a bill or a manuscript."""

import re
from collections.abc import Sequence
from itertools import pairwise

type Span = tuple[int, int]

_NUMBER_PATTERNS = (re.compile(r"\A(\d{1,4})(?: +|\Z)"), re.compile(r" (\d{1,4})\Z"))
_STEPS = (1, 5, 10)
_MIN_NUMBERED_FRACTION = 0.6
# In prose many lines start in the middle of a sentence. The rows of a ranking do not.
_MIN_CONTINUATION_FRACTION = 0.15


def find_line_numbers(text: str, line_spans: Sequence[Span]) -> list[Span]:
    """Return the spans in `text` of numbers that count the lines of `line_spans`, at either margin."""
    lines = [text[start:end] for start, end in line_spans]
    text_lines = [stripped for line in lines if (stripped := line.lstrip("0123456789 "))]
    if sum(line[0].islower() for line in text_lines) < max(len(text_lines) * _MIN_CONTINUATION_FRACTION, 1):
        return []
    for pattern in _NUMBER_PATTERNS:
        matches = {index: match for index, line in enumerate(lines) if (match := pattern.search(line))}
        for step in _STEPS:
            numbers = [
                (index, int(match[1])) for index, match in matches.items() if int(match[1]) % step == 0
            ]
            indices = {i for (a, x), (b, y) in pairwise(numbers) if y - x == step for i in (a, b)}
            if (
                len(indices) >= (3 if step == 1 else 2)
                and len(indices) * step >= len(text_lines) * _MIN_NUMBERED_FRACTION
            ):
                if step > 1 and not _is_evenly_spaced(sorted(indices), step):
                    continue
                return [
                    (line_spans[i][0] + matches[i].start(1), line_spans[i][0] + matches[i].end(1))
                    for i in indices
                ]
    return []


def _is_evenly_spaced(indices: Sequence[int], step: int) -> bool:
    """Return whether the numbered lines are about `step` apart, or the numbers are stored as one column."""
    return all(
        step * 0.6 <= b - a <= step + 1 or (b - a == 1 and len(indices) > 2) for a, b in pairwise(indices)
    )
