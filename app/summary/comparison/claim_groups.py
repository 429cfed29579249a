"""Groups the amounts of different articles that count the same referent."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, combinations, islice
from typing import Protocol

from app.summary.comparison.sentence_features import SentenceFeatures
from app.summary.response import Claim
from models.nlp.quantities.quantity import Amount

# An amount is compared with this many groups, which keeps the time linear.
_MAX_COMPARED = 30
# This many amounts represent a group, and a value within a group.
_MAX_REPRESENTATIVES = 3


class LocatedAmount(Protocol):
    @property
    def sentence(self) -> SentenceFeatures: ...

    @property
    def amount(self) -> Amount: ...


def find_conflicting_groups[T: LocatedAmount](
    entries: Iterable[T], is_same_referent: Callable[[T, T], bool], is_conflict: Callable[[T, T], bool]
) -> list[list[T]]:
    """Return the groups in which two amounts conflict. A group has at most one amount of each article."""
    groups: list[dict[int, T]] = []
    recent: deque[dict[int, T]] = deque(maxlen=_MAX_COMPARED)
    for entry in entries:
        article_index = entry.sentence.article_index
        group = next(
            (
                group
                for group in recent
                if article_index not in group
                and any(
                    is_same_referent(member, entry) for member in islice(group.values(), _MAX_REPRESENTATIVES)
                )
            ),
            None,
        )
        if group is None:
            groups.append(group := {})
            recent.append(group)
        group[article_index] = entry
    ordered_groups = ([group[article_index] for article_index in sorted(group)] for group in groups)
    return [group for group in ordered_groups if _has_conflict(group, is_conflict)]


def _has_conflict[T: LocatedAmount](group: Sequence[T], is_conflict: Callable[[T, T], bool]) -> bool:
    # An article that gives two values explains them for itself, and not for others that give only one.
    entries_by_amount = defaultdict(list)
    for entry in group:
        entries_by_amount[entry.amount.value, entry.amount.qualifier].append(entry)
    representatives = chain.from_iterable(
        entries[:_MAX_REPRESENTATIVES] for entries in entries_by_amount.values()
    )
    return any(
        not first.amount.agrees_with(second.amount) and is_conflict(first, second)
        for first, second in combinations(islice(representatives, _MAX_COMPARED), 2)
    )


def build_claim(entry: LocatedAmount) -> Claim:
    sentence, amount = entry.sentence, entry.amount
    return Claim(sentence=sentence.index, value=amount.value, text=sentence.text[amount.start : amount.end])
