"""Resolves the reports of successive articles, which are often stale, into current tolls."""

from collections import deque
from collections.abc import Container
from dataclasses import dataclass, field

from app.casualties.counts import CasualtyCount
from app.casualties.reports import TollReport
from models.nlp.quantities.quantity import Qualifier

_MAX_STEPS = 200
_MAX_SOURCES_PER_STEP = 200
_MAX_REJECTED_REPORTS = 20
# Below an article's opening, a count above this multiple of the toll, plus the margin, needs a second source.
_MAX_RISE_FACTOR, _RISE_MARGIN = 3, 5
# A qualified count of at least this fraction of the toll is the same toll, rounded.
_MIN_ROUNDED_RATIO = 0.8
# These counts fall in the ordinary course of an incident.
_FALLING_SUBJECTS = ("missing", "hospitalised")


@dataclass(slots=True)
class TollStep[Source]:
    """A value that the toll took, and the sources that reported it while it stood."""

    value: float
    qualifier: Qualifier
    report: TollReport
    """The report that set the value. That of an increment has a smaller `value` than the step."""
    sources: list[Source]


@dataclass(slots=True)
class Toll[Source]:
    """The history of one subject's count. The last step is current."""

    history: list[TollStep[Source]] = field(default_factory=list)
    _rejected: deque[tuple[TollReport, Source]] = field(
        default_factory=lambda: deque(maxlen=_MAX_REJECTED_REPORTS)
    )
    """The reports that were not accepted since the current value was last reported."""

    def has_had_value(self, value: float) -> bool:
        return any(step.value == value for step in self.history)

    def resolve_value(self, report: TollReport) -> float | None:
        """Return the toll that `report` implies, or None if it reduces an unknown toll."""
        if report.role in ("total", "correction"):
            return report.value
        if not self.history:
            return report.value if report.role == "increment" else None
        current = self.history[-1]
        change = report.value if report.role == "increment" else -report.value
        # Every outlet reports the same "two more", some of them after another has given the new total.
        if len(self.history) > 1 and current.value - self.history[-2].value == change:
            return current.value
        return max(current.value + change, 0)

    def add_report(self, report: TollReport, value: float, source: Source) -> bool:
        """Apply `report`, whose resolved value is `value`. Return whether the toll changed."""
        current = self.history[-1] if self.history else None
        if current and value == current.value:
            if source != current.sources[-1] and len(current.sources) < _MAX_SOURCES_PER_STEP:
                current.sources.append(source)
            self._rejected.clear()
            return False
        if current and report.role == "total" and not self._is_plausible(report, source):
            self._rejected.append((report, source))
            return False
        is_change = report.role in ("increment", "found")
        qualifier = current.qualifier if current and is_change else report.qualifier
        self.history.append(TollStep(value, qualifier, report, [source]))
        del self.history[:-_MAX_STEPS]
        self._rejected.clear()
        return True

    def _is_plausible(self, report: TollReport, source: Source) -> bool:
        """Return whether the total `report` is news, and not an old count or that of one town."""
        current = self.history[-1]
        rejected = [other for other, other_source in self._rejected if other_source != source]
        agreeing_count = sum(other.value == report.value for other in rejected)
        is_old_value = self.has_had_value(report.value)
        if report.previous_value == current.value:
            return True
        if report.value > current.value:
            if is_old_value:  # The toll has come down from it since.
                return agreeing_count >= 2
            is_moderate = report.value <= _MAX_RISE_FACTOR * current.value + _RISE_MARGIN
            return report.is_prominent or is_moderate or agreeing_count > 0
        if not report.has_numeral:
            return False
        if is_old_value and report.value > 0:
            return agreeing_count >= 3
        if report.qualifier != "exact" and report.value >= _MIN_ROUNDED_RATIO * current.value:
            return False
        if report.subject in _FALLING_SUBJECTS:
            return report.is_prominent or report.value == 0 or agreeing_count > 0
        prominent_count = sum(other.is_prominent and other.value == report.value for other in rejected)
        return report.is_prominent and prominent_count >= 2


class TollTracker[Source]:
    """The tolls of one incident. The same reports in the same order always give the same tolls.

    `excluded` holds the (subject, value) pairs that a reporter struck out. A report of one has no effect.
    """

    def __init__(self, excluded: Container[tuple[str, float]] = ()) -> None:
        self.tolls: dict[str, Toll[Source]] = {}
        self._excluded = excluded

    def add(self, report: TollReport, source: Source) -> bool:
        """Apply `report` and return whether its toll changed. Reports must come in order of publication."""
        toll = self.tolls.get(report.subject) or Toll()
        value = toll.resolve_value(report)
        if value is None or (report.subject, value) in self._excluded:
            return False
        self.tolls[report.subject] = toll
        return toll.add_report(report, value, source)

    def set_value(self, subject: str, value: float, source: Source) -> bool:
        """Apply a count that a reporter entered, even an excluded one. Return whether the toll changed."""
        report = TollReport(subject, "correction", value, "exact", 0, 0, 0, is_prominent=True)
        return self.tolls.setdefault(subject, Toll()).add_report(report, value, source)

    def is_superseded(self, count: CasualtyCount) -> bool:
        """Return whether `count` gives as current a value that its toll has had and has since left."""
        toll = self.tolls.get(count.subject)
        if toll is None or not count.is_current:
            return False
        return count.value != toll.history[-1].value and toll.has_had_value(count.value)
