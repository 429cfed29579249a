"""Finds what surrounds a story in an e-mail or in wire copy: headers, quoted replies, slugs, desk notes."""

import re
from collections.abc import Iterator, Sequence

from app.text.cleaning import find_line_starts, match_lines

type Span = tuple[int, int]

_FROM = "from|od|von|de|odesílatel"
_SUBJECT = "subject|předmět|betreff|objet"
_OTHER_FIELDS = (
    "to|cc|bcc|date|sent|reply-to|importance|attachments|komu|kopie|datum|odesláno|přílohy|důležitost|an"
    "|gesendet|mime-version|content-[a-z-]+|message-id"
)
_HEADER_BLOCK = re.compile(
    rf"^(?:[> ]*+\*?(?:{_FROM}|{_SUBJECT}|{_OTHER_FIELDS}):.*+(?:\n[ \t]++\S*@.*+)*+(?:\n|\Z)){{2,}}+",
    re.IGNORECASE | re.MULTILINE,
)
_SUBJECT_LINE = re.compile(rf"^[> ]*+\*?(?:{_SUBJECT}):\*?(.*)", re.IGNORECASE | re.MULTILINE)
_SENDER_LINE = re.compile(rf"^[> ]*+\*?(?:{_FROM}):.*[^\W\d]{{2}}", re.IGNORECASE | re.MULTILINE)
_SUBJECT_PREFIX = re.compile(r"(?:\s*+(?:re|fwd?|aw|wg|odp)\s?:)*+\s*+", re.IGNORECASE)
_FORWARD_SIGN = re.compile(
    rf"^[> ]*+(?:(?:{_SUBJECT}):\s*+(?:fwd?|wg):|(?:-+ ?|begin )(?:forwarded|přeposlan))",
    re.IGNORECASE | re.MULTILINE,
)
_SEPARATOR = re.compile(
    r"^[> ]*+(?:-{2,}+ ?(?:original|forwarded|původní|přeposlan)\w* [\w-]+ ?-*+|begin forwarded message:) *$",
    re.IGNORECASE | re.MULTILINE,
)
_ATTRIBUTION = re.compile(
    r"^(?:On|Dne|Am|Le|po|út|st|čt|pá|so|ne) (?=.{0,80}\d:\d\d|.{0,120}@).{5,150}(?:\n.{0,150})??"
    r"\b(?:wrote|napsal(?:a|\(a\))?|schrieb.{0,100}|a écrit) ?: *$",
    re.MULTILINE,
)
_QUOTED_BLOCK = re.compile(r"^(?:>.*+(?:\n++|\Z))++", re.MULTILINE)
_SIGNATURE_START = re.compile(
    r"^(?:-- ?|(?:(?:best|kind|warm|with) )*(?:regards|wishes)|best|(?:yours )?sincerely"
    r"|cheers|all the best|(?:many )?(?:thanks|thank you)(?: and (?:\w+ )?regards)?"
    r"|(?:(?:děkuj\w+|díky)(?: a|,)? )?"
    r"(?:s (?:pozdravem|úctou|přáním).{0,40}|(?:přej\w+ )?(?:hezký|pěkný) \w+)"
    r"|děkuj\w+|díky|zdraví"
    r"|sent from my \w+|get outlook for .{0,80}|odesláno z .{0,30})[,.!]? *$",
    re.IGNORECASE | re.MULTILINE,
)
_DISCLAIMER = re.compile(
    r"^(?:\w[\w ]{0,25}: )?"
    r"(?:th(?:is|e information)|tento|tato|obsah|informace)\b.{0,40}(?:mail|message|zpráv)"
    r"(?s:.{0,200}?)(?:confidential|intended (?:only|solely|recipient)|důvěrn|adresát)",
    re.IGNORECASE | re.MULTILINE,
)
_MAX_SIGNATURE_LINE_CHARACTERS = 80
_MIN_PROSE_WORDS = 10
_SENTENCE_END = re.compile(r"\w{3}[.!?][\"”“]?(?:\s|$)")
_MAX_COVER_NOTE_CHARACTERS = 60

EMBARGO_LINE = re.compile(
    r"^[\W_]{0,9}(?:(?:STRICTLY |UNDER |POD )*EMBARG(?:OED|O|EM)\b|[Ee]mbargo ?:"
    r"|(?:Under e|E)mbargo(?:ed)? (?:until|do) "
    r"|(?:HOLD FOR RELEASE|NOT FOR (?:RELEASE|PUBLICATION) (?:UNTIL|BEFORE))\b)(?=.{0,80}\d).{0,160}$",
    re.MULTILINE,
)
_WIRE_LINES = re.compile(
    r"""^[\ \t]*+(?:
        (?:BC|AM|PM)-[\w'-].{0,90}                                                  # BC-US--Fire, 2nd Ld
      | \A[A-ZČŘŠŽÚ][^\W\d]{1,20}(?:-\w{1,20}){2,8}                                  # ČR-doprava-most-OPRAVA
      | [A-Z]{2,}(?:-[A-Z]+)*/[A-Z-]*(?:\ \([A-Z\d,\ ]+\))                          # BRITAIN-FIRE/ (UPDATE 2)
      | [A-Z]{2,7}(?:-[A-Z]{2,4})?[-\ ][\d-]{6,10}\ \d{4}(?:GMT|[ECMP][SD]?T)       # AP-WF-01-05-27 1412GMT
      | [(\[^]?(?:(?i:eds|editors|attn|attention\ editors|note\ to\ (?:editors|eds))\ ?[:–—-]
          | (?i:pozn(?:\.|ámka)\ pro\ (?:editory|redakc[ei]))\b | EDITOR['’]S\ NOTE\b
        ).{0,400}(?:\n[^\sA-Z].{0,100}|(?<=[a-z,])\n\S.{0,100}[.)\]])*+
      | \((?:Adds|Updates|Recasts|Corrects|Refiles|Changes|Fixes)\ [^()]{3,300}\)
      | (?:ENDS?|/ends|-ends-|\(ends?\)|-30-|\(MORE\)|MORE\ TO\ (?:COME|FOLLOW)|FOR\ IMMEDIATE\ RELEASE:?)
    )[\ \t]*+$""",
    re.MULTILINE | re.VERBOSE,
)


def find_envelope_spans(text: str) -> list[Span]:
    """Return the sorted, disjoint spans of `text` that are no part of its story."""
    line_starts = find_line_starts(text)
    spans = [
        m.span() for pattern in (_WIRE_LINES, EMBARGO_LINE) for m in match_lines(pattern, text, line_starts)
    ]
    if any(match_lines(_ATTRIBUTION, text, line_starts)) or next(
        _find_header_blocks(text, line_starts), None
    ):
        spans += find_email_spans(text, is_forward=is_forwarded(text))
    return _merge_spans(spans)


def find_email_spans(text: str, *, is_forward: bool) -> list[Span]:
    """Return the sorted, disjoint spans of the header blocks, signatures and quoted replies of an e-mail.

    The earlier message is part of the story if `is_forward`, and a short cover note above it is not.
    """
    markers = _merge_spans(
        [
            *_find_header_blocks(text, find_line_starts(text)),
            *(m.span() for p in (_SEPARATOR, _ATTRIBUTION) for m in p.finditer(text)),
        ]
    )
    spans, start = list(markers), 0
    for marker_start, marker_end in [*markers, (len(text), len(text))]:
        signature_start = _find_signature_start(text, start, marker_start)
        spans.append((signature_start, marker_start))
        message_length = len(text[start:signature_start].strip())
        if message_length and not is_forward:
            # Unquoted lines between and below quoted ones are the sender's own answers.
            if text[marker_end:].lstrip().startswith(">") or marker_start == len(text):
                spans += [match.span() for match in _QUOTED_BLOCK.finditer(text, start)]
            else:
                spans.append((marker_start, len(text)))
            break
        if message_length <= _MAX_COVER_NOTE_CHARACTERS and marker_start < len(text):
            spans.append((start, marker_start))
        start = marker_end
    return _merge_spans(spans)


def is_forwarded(text: str) -> bool:
    return any(match_lines(_FORWARD_SIGN, text, find_line_starts(text)))


def find_subject(text: str) -> str | None:
    """Return the subject in the first header block of `text`."""
    for start, end in _find_header_blocks(text, find_line_starts(text)):
        if subject := _SUBJECT_LINE.search(text, start, end):
            return strip_subject_prefix(subject[1]) or None
    return None


def strip_subject_prefix(subject: str) -> str:
    """Return `subject` without "Re:", "Fwd:" and the like."""
    return _SUBJECT_PREFIX.sub("", subject, count=1).strip()


def _find_header_blocks(text: str, line_starts: Sequence[int]) -> Iterator[Span]:
    for match in match_lines(_HEADER_BLOCK, text, line_starts):
        has_sender, has_subject = _SENDER_LINE.search(match[0]), _SUBJECT_LINE.search(match[0])
        if (has_sender and has_subject) or ((has_sender or has_subject) and "@" in match[0]):
            yield match.span()


def _find_signature_start(text: str, start: int, end: int) -> int:
    """Return the offset of the signature of the message `text[start:end]`, or `end` if it has none."""
    for match in _SIGNATURE_START.finditer(text, max(start, end - 3_000), end):
        disclaimer = _DISCLAIMER.search(text, match.end(), end)
        lines = text[match.end() : disclaimer.start() if disclaimer else end].split("\n")
        # A press release often follows the greeting of a cover note.
        is_last = match[0] == "-- " or all(len(line) <= _MAX_SIGNATURE_LINE_CHARACTERS for line in lines)
        is_prose = _count_prose_words("\n".join(lines)) >= _MIN_PROSE_WORDS
        if is_last and (match[0] == "-- " or not is_prose) and text[start : match.start()].strip():
            return match.start()
    return end


def _count_prose_words(text: str) -> int:
    """Return the number of lower-case words in the paragraphs of `text` that contain a sentence's end."""
    paragraphs = (paragraph for paragraph in text.split("\n\n") if _SENTENCE_END.search(paragraph))
    return sum(word.islower() for paragraph in paragraphs for word in paragraph.split())


def _merge_spans(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        if merged and start <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged
