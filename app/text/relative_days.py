"""The words that name a day relative to the day of writing."""

import re

DAY_OFFSETS = {"today": 0, "tonight": 0, "yesterday": -1, "tomorrow": 1, "dnes": 0, "včera": -1, "zítra": 1}
RELATIVE_DAY = re.compile(rf"\b(?:{'|'.join(DAY_OFFSETS)})\b(?!['’]s)", re.IGNORECASE)
RELATIVE_PERIOD = re.compile(
    r"\b(?:(?:this|next) (?:morning|afternoon|evening|week)|(?:příští|tento) týden|dnešn\w+|včerejš\w+)\b",
    re.IGNORECASE,
)
WEEKDAY_PHRASES = tuple(
    re.compile(rf"\b(?:[Oo]n {english}|[Vv]e? {czech})\b(?!['’]s|,? (?:\d|[A-Z]|last|next))")
    for english, czech in (
        ("Monday", "pondělí"),
        ("Tuesday", "úterý"),
        ("Wednesday", "středu"),
        ("Thursday", "čtvrtek"),
        ("Friday", "pátek"),
        ("Saturday", "sobotu"),
        ("Sunday", "neděli"),
    )
)
"""By `date.weekday()`: "on Monday", where no date or other qualifier follows."""
