"""Restores the reading order of multi-column pages that are stored row by row."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import mean

from app.ingest.parsers.pdf_layout import PdfLine

_MIN_ROW_COUNT = 4
_MIN_COLUMN_CHARACTERS = 20
# In prose many lines start in the middle of a sentence. A table's cells don't.
_MIN_CONTINUATION_FRACTION = 0.3
_TOLERANCE_POINTS = 2


def order_by_column(rows: Sequence[Sequence[PdfLine]]) -> list[PdfLine] | None:
    """Return the lines in reading order, or None if the columns are not prose.

    Each of `rows` holds the pieces of one row between wide gaps.
    """
    lefts = Counter(round(piece.left) for row in rows for piece in row[1:])
    starts = sorted(left for left, count in lefts.items() if count >= max(_MIN_ROW_COUNT, len(rows) / 4))
    cells = [list(_group_cells(row, starts)) for row in rows]
    multi_column_indices = [index for index, row in enumerate(cells) if len(row) > 1]
    if not multi_column_indices:
        return None
    first, last = multi_column_indices[0], multi_column_indices[-1] + 1
    # One column may start higher or end lower than the others.
    while first and _are_adjacent(rows[first - 1][0], rows[first][0]):
        first -= 1
    while last < len(rows) and _are_adjacent(rows[last - 1][0], rows[last][0]):
        last += 1
    band = sorted((cell for row in cells[first:last] for cell in row), key=_get_column)
    if not all(_is_prose([line.text for _, line in column]) for _, column in groupby(band, _get_column)):
        return None
    before, after = ([cell for row in part for cell in row] for part in (cells[:first], cells[last:]))
    return [line for _, line in (*before, *band, *after)]


def _are_adjacent(upper: PdfLine, lower: PdfLine) -> bool:
    return 0 < upper.bottom - lower.bottom < 3 * min(upper.height, lower.height)


def _get_column(cell: tuple[int, PdfLine]) -> int:
    return cell[0]


def _group_cells(row: Sequence[PdfLine], starts: Sequence[int]) -> Iterator[tuple[int, PdfLine]]:
    """Yield (column, line) for `row`, merging the pieces of justified text within one column."""
    for column, group in groupby(row, key=lambda piece: bisect_right(starts, piece.left + _TOLERANCE_POINTS)):
        pieces = list(group)
        yield column, pieces[0]._replace(text=" ".join(p.text for p in pieces), right=pieces[-1].right)


def _is_prose(texts: Sequence[str]) -> bool:
    return (
        mean(map(len, texts)) >= _MIN_COLUMN_CHARACTERS
        and mean(t[0].islower() for t in texts) >= _MIN_CONTINUATION_FRACTION
    )
