"""Rule-based sentence boundary detection inside one paragraph."""

import re
import unicodedata
from collections.abc import Iterator

from app.text.lexicon import build_word_set, get_lexicon

# These end a sentence whatever follows, with or without a space.
_UNAMBIGUOUS_TERMINATORS = "。！？｡।॥؟۔։።။។"
TERMINATORS = f".!?…‼⁇⁈⁉\u037e{_UNAMBIGUOUS_TERMINATORS}"
CLOSERS = "\"'”’“‘»«›‹)\\]」』）】》"
_OPENERS = "\"'`„‚“‘”«»‹›([¿¡「『（"
# Copying sets a footnote's raised number on the line: "in May.12 The"
FOOTNOTE = r"(?:(?<=[^\W\d]{3}\.)|(?<=[^\W\d]\.[\"”“]))[1-9]\d{0,2}"
_EMOJI = "\u2600-\u27bf\U0001f000-\U0001faff\ufe0f\u200d"


def _compile_candidate_pattern(terminators: str) -> re.Pattern[str]:
    """Return a pattern that always matches once it has seen a terminator, so no run is scanned twice."""
    return re.compile(
        rf"(?P<stop>[{terminators}](?:[{terminators}]| \.(?!\w))*+)"
        rf"(?P<closers>(?:[{CLOSERS}]|\s{{1,2}}(?:[»”)]|''|\"(?=\s|$))(?!\w))*+)"
        rf"(?P<footnote>{FOOTNOTE}(?=\s++[^\sa-zá-ž\d]))?"
        rf"(?:\[\w{{1,3}}\]|[¹²³⁰-⁹]|\s{{0,2}}[{_EMOJI}]++(?=\s|$))*+"
        rf"(?P<gap>\s*+)(?=(?P<lead>(?:[{_OPENERS}–—-]\s{{0,2}}){{0,4}}+)(?P<next>[\w\u0300-\u036f]{{1,30}}|\S|))"
    )


_CANDIDATE = _compile_candidate_pattern(TERMINATORS)
_GREEK_CANDIDATE = _compile_candidate_pattern(f"{TERMINATORS};")
# A credit or a link that a paste has glued to the story's first words.
_LEADING_PARENTHETICAL = re.compile(
    r"[(\[](?i:photos?|foto|credit|image|related|read more):[^()\[\]]{1,120}[)\]](?=\s)"
)
_MAX_WORD_CHARACTERS = 40
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]")
_ROMAN = re.compile(r"[IVX]{1,6}")
_ADDRESS = re.compile(r"[@/\\_=]|www\.")
_DOMAINS = build_word_set("com net org cz sk eu gov edu info io js pdf doc docx txt html")
_CZECH_ADJECTIVE = re.compile(r"(?:ní|ího|ímu?|ích|ého|ému?|ými?|ých|[kvn][áéý]|[kv]ou)$")
_CZECH_MONTHS = build_word_set(
    "Ledna Února Března Dubna Května Máje Června Července Srpna Září Října Listopadu Prosince"
)
_SPEECH_TAG = re.compile(
    r"(?:(?:[A-Z][\w.'’-]{0,20})\s{1,3}){1,3}(?:asked|said|shouted|cried|replied|wrote|added|yelled|asks|says)"
    r"(?:\.|,(?! [\"“]))"
)
_UNSPACED_SPEECH_TAG = re.compile("と|って")
_STARTERS_IN_CAPITALS = build_word_set("THE HE SHE IT THEY THERE THIS HOWEVER PODLE JEHO")
_NAMES_WITH_MARK = build_word_set("yahoo jeopardy wham e")


class RuleSplitter:
    """The default splitter: scans for terminators and inspects the token on each side."""

    def __init__(self, normalized_text: str, lang: str) -> None:
        self._text = normalized_text
        self._lang = lang
        self._lexicon = get_lexicon(lang)
        self._candidate = _GREEK_CANDIDATE if lang == "el" else _CANDIDATE
        self._is_lower_case = normalized_text.islower()

    def find_boundaries(self, start: int, end: int) -> Iterator[int]:
        """Yield the end offset of each sentence between `start` and `end` except the last."""
        if parenthetical := _LEADING_PARENTHETICAL.match(self._text, start, end):
            start = parenthetical.end()
            yield start
        for match in self._candidate.finditer(self._text, start, end):
            if self._ends_sentence(match, start):
                start = self._get_boundary(match)
                yield start

    def _get_boundary(self, match: re.Match[str]) -> int:
        boundary = match.start("gap")
        # With no space to go by, an English opening quote must not be taken for a Czech closing one.
        has_opening_quote = (
            not match["gap"]
            and match["closers"].endswith(("“", "‘"))
            and not self._lexicon.has_ordinal_period
        )
        return boundary - has_opening_quote

    def _ends_sentence(self, match: re.Match[str], start: int) -> bool:
        stop, closers, gap, following = match.group("stop", "closers", "gap", "next")
        if not following or following in ",;:，、":
            return False
        if stop[-1] in _UNAMBIGUOUS_TERMINATORS:
            return not (closers and _UNSPACED_SPEECH_TAG.match(following))
        is_brand = following[1:2].isupper()  # "iPhone"
        if following[0].islower() and not (gap and (is_brand or (self._is_lower_case and not closers))):
            return False
        offset = match.start()
        before = self._text[max(start, offset - _MAX_WORD_CHARACTERS) : offset]
        token = before[max(before.rfind(" "), before.rfind("\n")) + 1 :]
        opens_sentence = len(token) >= len(before.lstrip())
        if opens_sentence and not token.strip(_OPENERS):
            return False
        if not gap and not self._lacks_space(token, match):
            return False
        if stop == ".":
            return bool(closers) or self._is_period_boundary(token, match, opens_sentence)
        return self._is_mark_boundary(token, match)

    def _lacks_space(self, token: str, match: re.Match[str]) -> bool:
        """Return whether `match` is a boundary without a space ("Saturday.Entry"), not a URL or "U.S.A"."""
        following = match["next"]
        if not following[0].isupper():
            return following[0] >= "\u3040" and following[0].isalpha()
        if len(following) == 1:
            is_word = self._text.startswith((" ", "'", "’"), match.end("next")) and not token.isupper()
            if not (is_word and following.lower() in self._lexicon.starters):
                return False
        elif following.isupper() and not token[-1:].islower():
            return False
        return len(token) > 1 and following.lower() not in _DOMAINS and not _ADDRESS.search(token)

    def _is_mark_boundary(self, token: str, match: re.Match[str]) -> bool:
        stop, closers = match.group("stop", "closers")
        if closers.startswith((")", "]")) and token.startswith(("(", "[")):  # "(...)", "(sic!)"
            return False
        if stop[-1] in ".…":
            return bool(closers) or self._lang != "en" or (self._is_starter(match) and match["next"] != "I")
        if closers:
            return not _SPEECH_TAG.match(self._text, match.end())
        return token.lower() not in _NAMES_WITH_MARK or self._is_starter(match)

    def _is_period_boundary(self, token: str, match: re.Match[str], opens_sentence: bool) -> bool:
        token = unicodedata.normalize("NFC", token.lstrip(_OPENERS))
        if not token:
            return True
        if token[-1].isdigit():
            return self._is_number_boundary(token, match, opens_sentence)
        token = token[max(token.rfind("-"), token.rfind("—"), token.rfind("/"), token.rfind("(")) + 1 :]
        word = token.lower()
        if match["footnote"] and any(
            word in known for known in (self._lexicon.numbering, self._lexicon.trailing)
        ):
            return False  # "Art.5 Treaty"
        if word in self._lexicon.leading:
            return (
                token.isupper() and len(token) > 1 and self._is_starter(match) and not match["next"].isupper()
            )
        is_short = (len(token) == 1 and token.isalpha()) or word in self._lexicon.trailing
        if is_short or ("." in token and _DOTTED.fullmatch(token)):
            return not opens_sentence and (self._is_starter(match) or self._ends_with_unit(token, match))
        if self._lexicon.has_ordinal_period and _ROMAN.fullmatch(token):
            return self._is_starter(match)
        return not (word in self._lexicon.numbering and match["next"][0].isdigit())

    def _ends_with_unit(self, token: str, match: re.Match[str]) -> bool:
        """Return whether `token` is a Czech unit that ends a sentence ("200 m."), not a title ("p.")."""
        if not (
            self._lang == "cs" and token in {"m", "l", "g", "t", "h", "o", "s.r.o", "a.s", "n.l", "stol"}
        ):
            return False
        before = self._text[max(0, match.start() - 8) : match.start()]
        return match["next"].istitle() and "hl." not in before  # "hl. m. Praha"

    def _is_number_boundary(self, token: str, match: re.Match[str], opens_sentence: bool) -> bool:
        following = match["next"]
        is_small = len(token) < 4 and token.isdigit()
        if opens_sentence and (
            is_small or (len(token) < 9 and token.replace(".", "").isdigit() and "." in token)
        ):
            return False  # The number of a list item or a section
        if not self._lexicon.has_ordinal_period:
            return True
        if following.islower():
            return not is_small
        if following[0].isdigit():
            return token[-4:].isdigit() and len(token) >= 4
        if not is_small or self._is_starter(match):
            return True
        if self._lang != "cs" or match["lead"].startswith(("-", "–")):
            return False
        return not (following.isupper() or _CZECH_ADJECTIVE.search(following) or following in _CZECH_MONTHS)

    def _is_starter(self, match: re.Match[str]) -> bool:
        following = unicodedata.normalize("NFC", match["next"])
        if match["lead"].startswith(("„", "“", '"')):
            return True
        if len(following) > 1 and following.isupper():
            return following in _STARTERS_IN_CAPITALS
        is_initial = len(following) == 1 and self._text.startswith(".", match.end("next"))
        return not is_initial and following.lower() in self._lexicon.starters
