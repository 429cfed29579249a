"""Finds the spans of a sentence that can be deleted: syntax proposes them and the analysis scores them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from app.summary.revision.constituents import propose_ranges
from app.summary.revision.edits import Edit
from models.core.analysis import SentenceAnalysis
from models.nlp.cue_words import ATTRIBUTION, HEDGE, NEGATION, expand_contractions
from models.nlp.normalization import DOUBLE_QUOTATION_MARKS
from models.nlp.tokenization import tokenize_words

_MIN_PROBABILITY = 0.22
_MAX_DISPUTE_PROBABILITY = 0.2
_CLAUSE_OPENING = re.compile(r",? (?:and|after|while|who|a|poté|přičemž|kter\w+) ")

_CAPITALIZED = r"[A-ZÀ-Ž][\w.'’-]*"
_DATELINE = re.compile(
    # "(CNN) ", "Moscow (CNN) -- ", "LEEDS, England, Jan. 12 /PRNewswire/ -- ", "Praha 5. ledna (ČTK) - "
    rf"\({_CAPITALIZED}(?: {_CAPITALIZED})*\) ?(?:[-–—]+ ?)?"
    rf"|(?:{_CAPITALIZED}[,/]? ?){{1,5}}(?:\d[\d., ]*(?:\w+ )?(?:\d+ )?)?"
    rf"[(/]{_CAPITALIZED}(?: {_CAPITALIZED})*[)/] ?"
    r"(?:[-–—]+ ?|(?<=\(CNN\) ))"
    # "Saturday, March 26, 2005 ", "Sobota, 26. března 2005 "
    rf"|{_CAPITALIZED}, (?:{_CAPITALIZED} \d\d?,|\d\d?\. \w+) \d{{4}} ?(?={_CAPITALIZED})"
    # "HARWICK - ", "Brno – ", but not the first half of a pair of dashes.
    rf"|{_CAPITALIZED}(?:(?:,? |/| nad | pod ){_CAPITALIZED}){{0,3}} [-–—]+ (?!.* [-–—]+ )"
)
# An apostrophe inside or at the end of a word opens no quotation.
_QUOTATION = re.compile(
    rf"[{DOUBLE_QUOTATION_MARKS}].*?(?:[{DOUBLE_QUOTATION_MARKS}]|$)|(?<!\w)['‘‚].*?(?:['’‘](?!\w)|$)"
)


class Deletion(NamedTuple):
    edit: Edit
    probability: float


def find_dateline(text: str) -> Edit | None:
    """Return the deletion of the location, date and agency that open `text`, if any do."""
    match = _DATELINE.match(text)
    # A score line such as "Sparta – Slavia 2:1" has too few words after the dash to be a sentence.
    if match and len(words := text[match.end() :].split()) > 2 and not words[0][0].islower():
        return Edit(0, match.end())
    return None


def find_deletions(text: str, lang: str, analysis: SentenceAnalysis, start: int = 0) -> list[Deletion]:
    """Return the deletable spans of `text` from offset `start` on. They may overlap.

    No span has a negation, a hedge, a casualty count or the source of what stays, or splits a quotation.
    A language without cue words cannot be checked for those, and so has no deletions.
    """
    offsets = [(first, last) for first, last in analysis.token_offsets.tolist() if first >= start]
    if lang not in NEGATION or not offsets or offsets[-1][1] < len(text):
        return []
    probabilities = analysis.deletion_probabilities[-len(offsets) :]
    tokens = [text[first:last] for first, last in offsets]
    quotations = [match.span() for match in _QUOTATION.finditer(text)]
    is_disputed = max(analysis.labels["allegation"], analysis.labels["denial"]) > _MAX_DISPUTE_PROBABILITY
    deletions = []
    for (first, end), probability in propose_ranges(tokens, probabilities, lang).items():
        if probability < _MIN_PROBABILITY or end - first > len(tokens) - 4:
            continue
        # The space before the span goes with it, or at the start of the sentence the one after it.
        edit = Edit(offsets[first - 1][1], offsets[end - 1][1]) if first else Edit(start, offsets[end][0])
        has_count = any(edit.start <= count.start < edit.end for count in analysis.counts)
        # A whole clause takes its own source with it, unless that source is one side of a dispute.
        is_own_source = not is_disputed and bool(_CLAUSE_OPENING.match(text, edit.start))
        cues = (NEGATION, HEDGE) if is_own_source else (NEGATION, HEDGE, ATTRIBUTION)
        if not has_count and _is_safe_deletion(text, edit, [cue[lang] for cue in cues], quotations):
            deletions.append(Deletion(edit, probability))
    return deletions


def _is_safe_deletion(
    text: str, edit: Edit, cues: Sequence[re.Pattern[str]], quotations: list[tuple[int, int]]
) -> bool:
    deleted = text[edit.start : edit.end]
    words = tokenize_words(expand_contractions(deleted))
    has_cue = any(cue.fullmatch(word) for cue in cues for word in words)
    splits_quotation = any(start < offset < end for start, end in quotations for offset in edit[:2])
    # Words right before a number may qualify it ("at least 12"), and a cut inside a word changes it.
    qualifies_number = deleted.rstrip()[-1].isalpha() and text[edit.end :].lstrip(" $£€")[:1].isdigit()
    splits_word = edit.start > 0 and any(
        re.fullmatch(r"\w[\w'’:–-]|[:–'’-]\w", text[offset - 1 : offset + 1]) for offset in edit[:2]
    )
    is_balanced = deleted.count("(") == deleted.count(")")
    return is_balanced and not (has_cue or splits_quotation or qualifies_number or splits_word)
