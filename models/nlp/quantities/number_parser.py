"""Tokenizes and tags a sentence, and parses its numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from models.nlp.quantities.lexicon import Lexicon, Tags, fold_case_and_accents, get_lexicon
from models.nlp.quantities.quantity import Qualifier

_WORD_OR_MARK = r"[^\W\d_]+(?:'[a-z]+)?|\S"
# Tokenised corpora write "100 ,000".
_DIGITS = r"[0-9]+(?:[.,:/][0-9]+| ,[0-9]{3}(?![0-9]))*"
# English seldom groups digits by a plain space, so there "on May 12 300 people" is two numbers.
_ENGLISH_TOKEN = re.compile(
    rf"([0-9]{{1,3}}(?:[\xa0\u2009\u202f][0-9]{{3}}| [0-9]00)+(?![0-9])|{_DIGITS}|{_WORD_OR_MARK})"
)
_TOKEN = re.compile(
    rf"([0-9]{{1,3}}(?:[ \xa0\u2009\u202f][0-9]{{3}})+(?:,[0-9]+)?(?![0-9])|{_DIGITS}|{_WORD_OR_MARK})"
)
_DIGIT = re.compile("[0-9]")
_ENGLISH_GROUPS = re.compile(r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?")
_DOTTED_GROUPS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?")
_DECIMAL = re.compile(r"\d{1,15}(?:[.,]\d{1,15})?")
_MAX_FRACTION_TOKENS = 5
_ABBREVIATED = {"k": 1e3, "m": 1e6}
_QUALIFIERS: tuple[Qualifier, ...] = ("at_least", "more_than", "about", "nearly", "at_most")
_NO_TAGS: Tags = frozenset()
_NUMBER: Tags = frozenset({"number"})


@dataclass(slots=True)
class Number:
    """Tokens `first` to `last` spell the number. Its qualifier, if any, begins at `qualifier_start`."""

    qualifier_start: int
    first: int
    last: int
    value: float
    qualifier: Qualifier = "exact"
    upper: float | None = None
    is_quantity: bool = True
    """False for digits that are no quantity: 10:30, 5.1.2027."""


class Tokens:
    """Normalized words with their tags. An index outside the sentence has no tags."""

    def __init__(self, text: str, lang: str) -> None:
        self.text, self.lang = text, lang
        self.lexicon: Lexicon = get_lexicon(lang)
        self._parts = (_ENGLISH_TOKEN if lang == "en" else _TOKEN).split(fold_case_and_accents(text))
        self.words: list[str] = self._parts[1::2]
        self.tags: list[Tags] = []
        self._offsets: list[int] = []

    def parse_numbers(self) -> list[Number]:
        """Tag the tokens and return the numbers. A sentence without a numeral returns early."""
        numerals = self.lexicon.numerals
        if numerals.keys().isdisjoint(self.words) and not _DIGIT.search(self.text):
            return []
        self.tag_tokens()
        parsed_numbers: list[Number] = []
        for number in self._read_numbers():
            while (
                parsed_numbers and parsed_numbers[-1].first >= number.first
            ):  # The "three" of "three quarters of a"
                parsed_numbers.pop()
            parsed_numbers.append(number)
        for number in parsed_numbers:
            self._attach_qualifier(number)
            self.tags[number.first : number.last + 1] = [_NUMBER] * (number.last + 1 - number.first)
        return parsed_numbers

    def has_tag(self, index: int, *tags: str) -> bool:
        return 0 <= index < len(self.tags) and not self.tags[index].isdisjoint(tags)

    def get_word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def get_start_offset(self, index: int) -> int:
        return self._offsets[2 * index]

    def get_end_offset(self, index: int) -> int:
        return self._offsets[2 * index + 1]

    def get_surface_form(self, index: int) -> str:
        return (
            self.text[self.get_start_offset(index) : self.get_end_offset(index)]
            if self.get_word(index)
            else ""
        )

    def touches_next(self, index: int) -> bool:
        return 0 <= index < len(self.words) - 1 and not self._parts[2 * index + 2]

    def tag_tokens(self) -> None:
        """Compute the tokens' tags and offsets."""
        self._offsets = list(accumulate(map(len, self._parts)))
        tags_by_word, phrases = self.lexicon.tags, self.lexicon.phrases
        self.tags = [tags_by_word.get(word, _NO_TAGS) for word in self.words]
        for index, pair in enumerate(pairwise(self.words)):
            if pair in phrases:
                for words, tags in phrases[pair]:
                    if self.words[index : index + len(words)] == words:
                        self.tags[index : index + len(words)] = [tags] * len(words)

    def _read_numbers(self) -> Iterator[Number]:
        numerals, next_index = self.lexicon.numerals, 0
        for index in [p for p, word in enumerate(self.words) if word in numerals or "0" <= word[0] <= "9"]:
            if index >= next_index and (number := self._parse_number(index)):
                self._extend_to_range(number)
                next_index = number.last + 1
                yield number

    def _parse_number(self, index: int) -> Number | None:
        word = self.get_word(index)
        if "0" <= word[:1] <= "9":
            value = _parse_digits(word, self.lang)
            if value is None:
                return Number(index, index, index, 0.0, is_quantity=False)
            number = Number(index, index, index, value)
        elif word in self.lexicon.numerals:
            number = self._parse_numeral(index)
        else:
            return None
        self._extend_number(number)
        return number

    def _parse_numeral(self, index: int) -> Number:
        number = Number(index, index, index, float(self.lexicon.numerals[self.words[index]]))
        several = self.has_tag(index - 1, "several") and self.has_tag(index, "multiplier")
        if fraction := self._find_preceding_fraction(index):
            number.value *= self.lexicon.fractions[fraction]
            number.qualifier_start = number.first = index - len(fraction)
        elif several or self.has_tag(index, "vague"):
            number.value *= 2
            number.qualifier = "vague"
            number.qualifier_start = number.first = index - several
        elif self.has_tag(index - 1, "one") and self.has_tag(index, "multiplier"):
            number.qualifier_start = number.first = index - 1
        return number

    def _find_preceding_fraction(self, index: int) -> tuple[str, ...] | None:
        if not self.has_tag(index, "multiplier"):
            return None
        phrases = (
            tuple(self.words[start:index]) for start in range(max(index - _MAX_FRACTION_TOKENS, 0), index)
        )
        return next((phrase for phrase in phrases if phrase in self.lexicon.fractions), None)

    def _extend_number(self, number: Number) -> None:
        """Extend `number` over the rest of "two hundred and five", "1.5 million" or "tens of thousands"."""
        numerals = self.lexicon.numerals
        subtotal, group = 0.0, number.value
        addend_limit = 0.0 if self.words[number.last][0].isdigit() else _compute_addend_limit(group)
        while True:
            index = number.last + 1
            joiner = self.get_word(index)
            if (
                joiner == "-"
                or (joiner == "and" and addend_limit >= 100)
                or (joiner, number.qualifier) == ("of", "vague")
            ):
                index += 1
            value = numerals.get(self.get_word(index)) or self._get_suffix_multiplier(number, index)
            if not value or subtotal + group > 1e15:
                break
            if self.has_tag(index, "multiplier", "vague") or self.words[index] in _ABBREVIATED:
                if value >= 1000 and group:
                    subtotal, group = subtotal + group * value, 0
                else:
                    subtotal, group = (subtotal, group * value) if group else (subtotal * value, 0)
                addend_limit = value if value >= 100 else 0
            elif value < addend_limit:
                group, addend_limit = group + value, _compute_addend_limit(value)
            else:
                break
            number.last = index
        number.value = round(subtotal + group, 6)

    def _get_suffix_multiplier(self, number: Number, index: int) -> float | None:
        """In "$5m" and "2m people" the letter is a million, in "a 5m wave" a metre."""
        counted = self.has_tag(number.first - 1, "currency") or self.has_tag(index + 1, "people")
        return _ABBREVIATED.get(self.get_word(index)) if counted and self.touches_next(index - 1) else None

    def _extend_to_range(self, number: Number) -> None:
        link = number.last + 1
        between = self.has_tag(number.first - 1, "between") and self.has_tag(link, "and")
        if not (between or self.has_tag(link, "range")) or not (upper_number := self._parse_number(link + 1)):
            return
        changed = self.get_word(link) == "to" and self.has_tag(number.first - 1, "from", "by")
        if (
            changed
            or not (number.is_quantity and upper_number.is_quantity)
            or upper_number.value <= number.value
        ):
            return
        # "2 to 3 million" shares its multiplier.
        scale = (
            self.lexicon.numerals.get(self.words[upper_number.last], 1)
            if upper_number.last > upper_number.first
            else 1
        )
        if scale >= 1000 and number.value * scale < upper_number.value:
            number.value *= scale
        number.qualifier, number.upper, number.last = "range", upper_number.value, upper_number.last
        number.qualifier_start -= between

    def _attach_qualifier(self, number: Number) -> None:
        index = number.qualifier_start - 1 - self.has_tag(number.qualifier_start - 1, "currency")
        qualifier = next((name for name in _QUALIFIERS if self.has_tag(index, name)), None)
        if qualifier is None and self.lang == "cs" and self.has_tag(index, "more", "reaches", "by"):
            index -= 1  # "nejméně dalších 12", "až na 12"
            qualifier = next((name for name in _QUALIFIERS if self.has_tag(index, name)), None)
        if qualifier:
            while self.has_tag(index - 1, qualifier):
                index -= 1
            number.qualifier_start = index
            if number.qualifier == "exact":
                number.qualifier = qualifier
        elif self.has_tag(number.qualifier_start - 1, "currency"):
            number.qualifier_start -= 1


def _compute_addend_limit(value: float) -> float:
    """Return the exclusive limit of a numeral that can follow `value`: 10 after "twenty", 100 after
    "hundred".
    """
    return value if value >= 100 else 10 if value >= 20 and value % 10 == 0 else 0


def _parse_digits(digits: str, lang: str) -> float | None:
    digits = "".join(digits.split())
    if (lang != "cs" or digits.endswith(",000")) and _ENGLISH_GROUPS.fullmatch(digits):
        digits = digits.replace(",", "")
    elif lang != "en" and _DOTTED_GROUPS.fullmatch(digits):
        digits = digits.replace(".", "")
    return float(digits.replace(",", ".")) if _DECIMAL.fullmatch(digits) else None
