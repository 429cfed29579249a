import time
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.text.dates import normalize_date, parse_date, parse_published
from models.common.errors import InputError


@pytest.fixture
def prague_time_zone(monkeypatch):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("text", "locale", "expected"),
    [
        ("2027-01-05", None, "2027-01-05"),
        (" 2027-01-05T09:30:00+02:00\n", None, "2027-01-05T09:30:00+02:00"),
        ("2027-07-05 09:30", None, "2027-07-05T09:30:00+02:00"),
        ("2027-01-05T00:00", None, "2027-01-05T00:00:00+01:00"),
        ("5. 1. 2027", None, "2027-01-05"),
        ("5.1.27", "en", "2027-01-05"),
        ("5.\xa01.\xa02027 v 9.30", "en", "2027-01-05T09:30:00+01:00"),
        ("Tue, 05 Jan 2027 09:30:00 -0500", None, "2027-01-05T09:30:00-05:00"),
        ("Tue, 05 Jan 2027 09:30:00 -0000", None, "2027-01-05T09:30:00+00:00"),
        ("Tue, 05 Jan 2027 09:30:00 CET", None, "2027-01-05T09:30:00+01:00"),
        ("Mon, 05 Jul 2027 09:30:00 CEST", None, "2027-07-05T09:30:00+02:00"),
        ("Mon, 05 Jul 2027 09:30:00 BST", None, "2027-07-05T09:30:00+01:00"),
        ("Tue, 05 Jan 2027 02:15:00 PM GMT", None, "2027-01-05T14:15:00+00:00"),
        ("July 5, 2027 at 9:30 a.m. ET", None, "2027-07-05T09:30:00-04:00"),
        ("pondělí 5. července 2027, 9:30 SELČ", None, "2027-07-05T09:30:00+02:00"),
        ("5. ledna 2027 9:30", None, "2027-01-05T09:30:00+01:00"),
        ("January 5, 2027 3:00 PM", None, "2027-01-05T15:00:00+01:00"),
        ("5 janvier 2027", "fr", "2027-01-05"),
        ("2027/01/05", "cs", "2027-01-05"),
        ("05/01/2027", "cs", "2027-01-05"),
        ("05/01/2027", "en_GB", "2027-01-05"),
        ("3/09/15", "en-US", "2015-03-09"),
        ("25/01/2027", "en", "2027-01-25"),
        ("01/25/2027", None, "2027-01-25"),
        ("1799141400", None, "2027-01-05T09:30:00+00:00"),
        ("1799141400000", None, "2027-01-05T09:30:00+00:00"),
    ],
)
def test_date_formats_are_normalized(prague_time_zone, text, locale, expected):
    actual = normalize_date(text, locale)
    assert (datetime.fromisoformat(actual), len(actual)) == (datetime.fromisoformat(expected), len(expected))


def test_date_without_time_is_local_midnight(prague_time_zone):
    assert parse_published("2027-01-05") == (datetime(2027, 1, 4, 23, tzinfo=UTC), False)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        *[
            (text, "invalid_date")
            for text in ("", "soon", "2 days ago", "May 2027", "31. 2. 2027", "0001-01-01")
        ],
        *[(text, "ambiguous_date") for text in ("01/02/2027", "1-2-27 9:30", "5 Jan 2027 14:00 IST")],
    ],
)
def test_invalid_and_ambiguous_dates_raise(text, code):
    with pytest.raises(InputError) as error:
        parse_published(text)
    assert (error.value.code, error.value.params, parse_date(text)) == (code, {"value": text}, None)


@given(st.text("0123456789 .:/-+TZJan,", max_size=30) | st.text(max_size=20))
def test_any_text_gives_an_aware_datetime_or_none(text):
    value = parse_date(text)
    assert value is None or (value.tzinfo and value.astimezone(UTC) == value)
