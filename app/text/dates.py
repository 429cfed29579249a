"""The one date parser, for dates from feeds, pages, records and the API."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from models.common.errors import InputError

_MAX_DATE_CHARACTERS = 100
# A conversion between time zones overflows near the ends of the calendar.
_YEARS = range(1000, 9000)
_UNIX_TIME = re.compile(r"(?P<seconds>\d{9,10}(?:\.\d+)?)|(?P<milliseconds>\d{12,13})(?:\.0)?")
# Days since the epoch, from 1982 to 2036: what a spreadsheet exports for a date without a date format.
_SPREADSHEET_SERIAL = re.compile(r"[34]\d{4}(?P<fraction>[.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_DOTTED = re.compile(r"(\d{1,2})\. ?(\d{1,2})\. ?(\d{4})(?:,? (?:ve? )?(\d{1,2})[:.](\d\d)(?::(\d\d))?)?")
_RFC_822 = re.compile(
    r"(?:\w+, ?)?\d{1,2} \w{3} \d{2,4} \d\d?:\d\d(?::\d\d)? (?:[+-]\d{4}|GMT|UTC?|Z|[ECMP][SD]T)"
)
_NUMERIC_DATE = re.compile(r"(?<![\d/.:-])(\d{1,2})([/-]|\. ?)(\d{1,2})\2\d{2,4}")
_AMERICAN_ZONE = re.compile(r" [ECMP][SD]T$")
_ZONE_SUFFIX = re.compile(r" \(?(SEL?Č|[ECMP]T|IST)\)?$")
# dateparser lacks the Czech abbreviations, and ignores daylight saving time in the American ones.
_ZONE_NAMES = {
    "SEČ": "Etc/GMT-1",
    "SELČ": "Etc/GMT-2",
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
}


class ParsedDate(NamedTuple):
    value: datetime
    """Has a time zone. A date without a time of day is its local midnight."""
    has_time: bool

    def format_iso(self) -> str:
        """Return `2027-01-05`, or `2027-01-05T09:30:00+01:00` if there is a time of day."""
        return self.value.isoformat(timespec="seconds") if self.has_time else self.value.date().isoformat()


def parse_published(text: str, locale: str | None = None) -> ParsedDate:
    """Parse ISO 8601, RFC 822, a Unix time, or a date in digits or words. The default zone is local.

    `locale` (`cs`, `en-US`) gives the month names and the order of day and month. Raise InputError with
    the code `ambiguous_date` if `text` can mean two dates, and `invalid_date` if it means none.
    """
    text = " ".join(text.split())
    if len(text) <= _MAX_DATE_CHARACTERS and any(map(str.isdigit, text)):
        with suppress(ValueError, OverflowError, OSError):
            value, has_time = _parse_datetime(text, (locale or "").lower().replace("_", "-"))
            if value.year in _YEARS:
                return ParsedDate(value if value.tzinfo else value.astimezone(), has_time)
    raise _build_date_error("invalid_date", text, "is not a complete date")


def parse_date(text: str, locale: str | None = None) -> datetime | None:
    """Return the value of `parse_published`, or None where it raises."""
    try:
        return parse_published(text, locale).value
    except InputError:
        return None


def normalize_date(text: str | None, locale: str | None = None) -> str | None:
    """Return `text` in ISO 8601, or None if it is missing, invalid or ambiguous."""
    try:
        return parse_published(text or "", locale).format_iso()
    except InputError:
        return None


def format_timestamp(timestamp: float) -> str:
    """Return the Unix time `timestamp` in ISO 8601, in UTC, to the second."""
    return datetime.fromtimestamp(timestamp, UTC).isoformat(timespec="seconds")


def _build_date_error(code: str, text: str, reason: str) -> InputError:
    value = text[:40]
    message = f"published={value!r} {reason}. Write it as 2027-01-31 or 2027-01-31T09:30+01:00."
    return InputError(code, message, value=value)


def _parse_datetime(text: str, locale: str) -> tuple[datetime, bool]:
    """Try the common formats before dateparser, which takes a second to import. Raise ValueError."""
    if unix_time := _UNIX_TIME.fullmatch(text):
        seconds = float(unix_time["seconds"] or int(unix_time["milliseconds"]) / 1000)
        return datetime.fromtimestamp(seconds, UTC), True
    if serial := _SPREADSHEET_SERIAL.fullmatch(text):
        elapsed = timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
        return _SPREADSHEET_EPOCH + elapsed, bool(serial["fraction"])
    with suppress(ValueError):
        return datetime.fromisoformat(text), len(text) > len("2027-01-05")
    if dotted := _DOTTED.fullmatch(text):
        day, month, year, hour, minute, second = (int(part or 0) for part in dotted.groups())
        return datetime(year, month, day, hour, minute, second), bool(dotted[4])
    if _RFC_822.fullmatch(text):
        with suppress(ValueError):
            value = parsedate_to_datetime(text)
            return value.replace(tzinfo=value.tzinfo or UTC), True  # The offset -0000 gives no tzinfo.
    if zone := _ZONE_SUFFIX.search(text):
        if zone[1] not in _ZONE_NAMES:
            raise _build_date_error("ambiguous_date", text, "can be Indian, Irish or Israeli time")
        value, has_time = _parse_datetime(text[: zone.start()], locale)
        return value.replace(tzinfo=value.tzinfo or ZoneInfo(_ZONE_NAMES[zone[1]])), has_time
    return _parse_with_dateparser(text, locale)


def _find_date_order(text: str, locale: str) -> str | None:
    """Return the order of the numbers in `text`, or None if it has a month name."""
    if re.match(r"\d{4}\D", text):
        return "YMD"
    if not (numeric := _NUMERIC_DATE.search(text)):
        return None
    first, second = int(numeric[1]), int(numeric[3])
    if max(first, second) > 12 or first == second:
        return "DMY" if first > 12 else "MDY"
    if locale == "en-us" or (locale in {"", "en"} and _AMERICAN_ZONE.search(text)):
        return "MDY"
    if numeric[2].startswith(".") or locale not in {"", "en", "en-ca", "en-ph"}:
        return "DMY"
    raise _build_date_error("ambiguous_date", text, "can have its day or its month first")


def _parse_with_dateparser(text: str, locale: str) -> tuple[datetime, bool]:
    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"], "RETURN_TIME_AS_PERIOD": True}
    settings["TIMEZONE"] = "UTC"  # It fails to look up a local zone in POSIX form. Naive times stay naive.
    if date_order := _find_date_order(text, locale):
        settings["DATE_ORDER"] = date_order

    import dateparser
    from dateparser.data.languages_info import language_order

    languages = [code for code in dict.fromkeys((locale[:2], "cs", "en")) if code in language_order]
    parser = dateparser.DateDataParser(languages=languages, use_given_order=True, settings=settings)
    date_data = parser.get_date_data(text)
    if date_data.date_obj is None:
        raise ValueError("dateparser found no date")
    return date_data.date_obj, date_data.period == "time"
