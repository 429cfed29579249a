"""The Amount and Quantity types, and the comparison of two amounts."""

from dataclasses import dataclass, field
from typing import Literal

TOLLS = ("dead", "injured", "missing", "displaced")

type Qualifier = Literal["exact", "at_least", "more_than", "about", "nearly", "at_most", "range", "vague"]
"""`vague` is a word such as "dozens", whose value is its lower bound."""

type QuantityKind = Literal[
    "total", "subset", "increment", "background", "forecast", "denied", "age", "date", "time", "label"
]
"""A `background` quantity is about another or an earlier event. A `label` is an identifier: flight 370."""

# The lower and upper bound of a qualified quantity, as multiples of its value.
_BOUND_FACTORS: dict[Qualifier, tuple[float, float]] = {
    "at_least": (1, 2),
    "more_than": (1, 2),
    "about": (0.8, 1.2),
    "nearly": (0.8, 1.05),
    "at_most": (0.5, 1),
    "vague": (0.9, 10),
}


@dataclass(frozen=True, slots=True)
class Amount:
    """A number with its qualifier, and its span in a sentence."""

    value: float
    qualifier: Qualifier
    start: int
    end: int
    """The span runs from the qualifier to the counted noun: "at least 12 people"."""
    upper: float | None = field(default=None, kw_only=True)
    """The upper end of a range whose lower end is `value`."""

    @property
    def bounds(self) -> tuple[float, float]:
        """The lower and upper bound that the value and its qualifier imply."""
        if self.upper is not None:
            return self.value, self.upper
        if self.qualifier in _BOUND_FACTORS:
            low, high = _BOUND_FACTORS[self.qualifier]
            return self.value * low + (1e-6 if self.qualifier == "more_than" else 0), self.value * high
        return _compute_rounding_interval(self.value)

    def agrees_with(self, other: Amount) -> bool:
        """Return whether both can be true: "more than 10" and "12" can, "12" and "15" cannot."""
        if self.value == other.value:
            return True
        if self.qualifier == other.qualifier == "at_least":
            # Newsrooms put "at least" before the latest official count, so two of them are two counts.
            left, right = _compute_rounding_interval(self.value), _compute_rounding_interval(other.value)
        else:
            left, right = self.bounds, other.bounds
        return left[0] <= right[1] and right[0] <= left[1]


@dataclass(frozen=True, slots=True)
class Quantity(Amount):
    kind: QuantityKind
    subject: str
    """One of TOLLS, or the stem of the counted noun, or empty."""
    noun: str = ""
    """The counted noun as written. Empty for people in general."""

    @property
    def is_toll(self) -> bool:
        """Whether cue words mark this as a total of one of TOLLS.

        It is a feature for trained models. The tolls that perex shows come from `app.casualties`.
        """
        return self.kind == "total" and self.subject in TOLLS


def _compute_rounding_interval(value: float) -> tuple[float, float]:
    """Return the interval of values that round to `value`. Values under 100 are exact."""
    if value < 100 or not value.is_integer():
        return value, value
    digits = str(int(value))
    tolerance = min(10 ** (len(digits) - len(digits.rstrip("0"))) // 2, value / 20)
    return value - tolerance, value + tolerance
