"""The warnings that a wire item's publication status calls for, in XML, ninjs and plain text."""

from app.ingest.parsers.document import WarningFields, build_embargo_warning, build_warning
from app.text.cleaning import find_line_starts, match_lines
from app.text.dates import normalize_date
from app.text.envelopes import EMBARGO_LINE

HEADER_CHARACTERS = 1_500
_WITHDRAWN_STATUSES = frozenset({"canceled", "cancelled", "withheld", "killed"})


def find_embargo_warnings(text: str) -> list[WarningFields]:
    """Return a warning for each embargo line near the top of `text`."""
    header = text[:HEADER_CHARACTERS]
    matches = match_lines(EMBARGO_LINE, header, find_line_starts(header))
    return [build_embargo_warning(match[0].strip()) for match in matches]


def build_status_warnings(status: str, embargo: str) -> list[WarningFields]:
    """Return the warnings for an item with `status` that is embargoed until `embargo`, if that is set."""
    status = status.lower()
    if status in _WITHDRAWN_STATUSES:
        return [
            build_warning("wire_withdrawn", f"The agency has marked this item as {status}. Do not use it.")
        ]
    if embargo or status == "embargoed":
        return [build_embargo_warning(normalize_date(embargo) or embargo or "?")]
    return []
