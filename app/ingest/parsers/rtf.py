"""An RTF document's main text, as it shows with all tracked changes accepted.

striprtf, the usual library, keeps hidden and deleted text and merges a superscript with its number.
"""

import codecs
import re
from dataclasses import dataclass, field, replace

from app.ingest.parsers.document import (
    Document,
    build_damaged_error,
    format_list_item,
    format_table_row,
    join_paragraphs,
)
from app.ingest.parsers.runs import RunFormat, replace_tabs

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|(?P<text>(?:\\'[\da-fA-F]{2}|[^\\{}\r\n])++)"
    rb"|\\(?P<symbol>.)|(?P<brace>[{}])|[\r\n]++|\\",
    re.DOTALL,
)
_HEX_ESCAPE = re.compile(rb"\\'([\da-fA-F]{2})")
# Word writes a character of a symbol font as this field, with an empty result.
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL (\d{1,5}) .{0,20}?\\f "([^"]+)"')
_UNREAD_DESTINATIONS = re.compile(
    r"colortbl|stylesheet|info|pict|objdata|(?:head|foot)er[lrf]?|footnote|annotation|shprslt|nonshppict"
    r"|list(?:override)?table|revtbl|sp|xe|tc|nonesttables"
)
_READ_OPTIONAL_DESTINATIONS = frozenset({"shpinst", "ud", "fldinst"})
_CHARACTERS = {
    "tab": "\t", "line": "\n", "emdash": "—", "endash": "–", "emspace": " ", "enspace": " ", "bullet": "•",
    "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "~": "\xa0", "_": "-", "\\": "\\",
    "{": "{", "}": "}",
}  # fmt: skip
_CODE_PAGES = {
    128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256, 186: 1257,
    204: 1251, 222: 874, 238: 1250, 2: 28591,
}  # fmt: skip
_MIN_RAISED_HALF_POINTS = 4


@dataclass(slots=True)
class _GroupState:
    run_format: RunFormat = field(default_factory=RunFormat)
    destination: str = "body"
    font_id: int = 0
    fallback_length: int = 1
    """How many bytes follow a Unicode character for readers without Unicode."""
    is_deleted: bool = False


def parse_documents(content: bytes) -> list[Document]:
    return [Document(replace_tabs(_RtfParser().parse_text(content)))]


class _RtfParser:
    def __init__(self) -> None:
        self._state = _GroupState()
        self._font_names: dict[int, str] = {}
        self._code_pages: dict[int, int] = {}
        self._default_code_page, self._default_font_id = 1252, 0
        self._skipped_byte_count = 0
        self._is_list_item = self._is_in_table = False
        self._parts: list[str] = []
        self._field_parts: list[str] = []
        self._cells: list[str] = []
        self._paragraphs: list[str] = []

    def parse_text(self, content: bytes) -> str:
        outer_states: list[_GroupState] = []
        offset, is_optional = content.index(b"{"), False
        while token := _TOKEN.match(content, offset):
            offset = token.end()
            word = (token["word"] or token["symbol"] or b"").decode("latin-1")
            if token["brace"] == b"{":
                outer_states.append(self._state)
                self._state = replace(self._state)
            elif token["brace"]:
                self._state, self._skipped_byte_count = outer_states.pop(), 0
                if self._field_parts and self._state.destination == "body":
                    self._end_field_instruction()
                if not outer_states:
                    self._end_paragraph()
                    text = join_paragraphs([*self._paragraphs, *self._cells])
                    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            elif word == "bin":
                offset += max(int(token["number"] or 0), 0)
            elif self._state.destination == "unread":
                continue
            elif token["text"]:
                self._add_bytes(_HEX_ESCAPE.sub(lambda match: bytes([int(match[1], 16)]), token["text"]))
            elif (is_optional and word not in _READ_OPTIONAL_DESTINATIONS) or _UNREAD_DESTINATIONS.fullmatch(
                word
            ):
                self._state.destination = "unread"
            else:
                self._apply_control_word(word, int(token["number"]) if token["number"] else None)
            is_optional = word == "*" or (is_optional and token[0].isspace())
        raise build_damaged_error(".rtf")

    def _add_bytes(self, content: bytes) -> None:
        content, self._skipped_byte_count = content[self._skipped_byte_count :], 0
        font_id = self._state.font_id
        code_page = self._code_pages.get(font_id, self._default_code_page)
        text = content.decode(_get_codec_name(code_page), "replace")
        if self._state.destination == "fonttbl":
            self._font_names[font_id] = self._font_names.get(font_id, "") + text.strip("; ")
        else:
            self._add_text(text)

    def _add_text(self, text: str) -> None:
        state = self._state
        if state.destination == "fldinst":
            self._field_parts.append(text)
        elif state.destination == "body" and not state.is_deleted:
            self._parts.append(
                state.run_format._replace(font=self._font_names.get(state.font_id, "")).format_text(text)
            )

    def _end_field_instruction(self) -> None:
        symbol = _SYMBOL_FIELD.match("".join(self._field_parts))
        self._field_parts = []
        if symbol and not self._state.is_deleted:
            self._parts.append(
                self._state.run_format._replace(font=symbol[2]).format_text(chr(int(symbol[1])))
            )

    def _end_paragraph(self) -> None:
        text = "".join(self._parts)
        self._paragraphs.append(format_list_item(text) if self._is_list_item else text)
        self._parts, self._is_list_item = [], False

    def _apply_control_word(self, word: str, number: int | None) -> None:
        state = self._state
        match word:
            case "u" if number is not None:
                self._add_text(chr(number % 0x10000))
                self._skipped_byte_count = state.fallback_length
            case "uc":
                state.fallback_length = max(number or 0, 0)
            case "pard" | "intbl":
                self._is_in_table = word == "intbl"
            case "par" if self._is_in_table:
                self._add_text("\n")
            case "par" | "sect" | "page" | "\n" | "\r" if not state.is_deleted:
                self._end_paragraph()
            case "cell" | "nestcell":
                self._cells.append("".join(self._parts))
                self._parts = []
            case "row" | "nestrow":
                self._paragraphs += format_table_row(self._cells)
                self._cells, self._is_in_table = [], False
            case "fldinst":
                state.destination = word
            case "fonttbl" | "listtext" | "pntext":
                state.destination = word if word == "fonttbl" else "unread"
                self._is_list_item = word != "fonttbl"
            case _ if word in _CHARACTERS:
                self._add_text(_CHARACTERS[word])
            case _:
                self._apply_character_format(word, number)

    def _apply_character_format(self, word: str, number: int | None) -> None:
        state, is_on = self._state, number != 0
        match word:
            case "ansicpg":
                self._default_code_page = number or 1252
            case "deff":
                state.font_id = self._default_font_id = number or 0
            case "f":
                state.font_id = number or 0
            case "fcharset" if number in _CODE_PAGES:
                self._code_pages[state.font_id] = _CODE_PAGES[number or 0]
            case "plain":
                state.run_format, state.font_id, state.is_deleted = RunFormat(), self._default_font_id, False
            case "deleted":
                state.is_deleted = is_on
            case "v":
                state.run_format = state.run_format._replace(is_hidden=is_on)
            case "strike" | "striked":
                state.run_format = state.run_format._replace(is_struck=is_on)
            case "super" | "up" if word == "super" or number is None or number >= _MIN_RAISED_HALF_POINTS:
                state.run_format = state.run_format._replace(alignment="superscript" if is_on else None)
            case "dn" if number is None or number >= _MIN_RAISED_HALF_POINTS:
                state.run_format = state.run_format._replace(alignment="subscript")
            case "sub" | "nosupersub" | "up" | "dn":
                state.run_format = state.run_format._replace(
                    alignment="subscript" if word == "sub" and is_on else None
                )


def _get_codec_name(code_page: int) -> str:
    try:
        return codecs.lookup(f"cp{code_page}").name
    except LookupError:
        return "latin-1"
