"""What the parsers share. It imports nothing heavy, so that a sandboxed parser starts quickly."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from app.limits import MAX_ARTICLES, MAX_CHARACTERS
from models.common.errors import InputError, TooLargeError

type WarningFields = dict[str, Any]
"""The fields of a ReadWarning."""

_MAX_DATA_CELL_CHARACTERS = 100


class Document(NamedTuple):
    text: str
    title: str | None = None
    source: str | None = None
    published: str | None = None
    url: str | None = None
    unread_pages: Sequence[int] = ()
    page_starts: Sequence[tuple[int, int]] = ()
    warnings: Sequence[WarningFields] = ()
    record_id: Any = None


def build_warning(code: str, message: str, **params: object) -> WarningFields:
    return {"code": code, "message": message, "params": params}


def build_embargo_warning(notice: str) -> WarningFields:
    return build_warning("embargo", f"This text is under embargo: {notice}", notice=notice)


def build_format_error(format_name: str, advice: str = "Save its text as .docx, PDF or .txt.") -> InputError:
    message = f"perex does not read this format: {format_name}. {advice}"
    return InputError("file_format_unsupported", message, format=format_name)


def build_damaged_error(format_name: str) -> InputError:
    message = f"The {format_name} file is damaged or incomplete. Download or save it again."
    return InputError("file_damaged", message, format=format_name)


def build_encrypted_error() -> InputError:
    return InputError(
        "file_encrypted", "The file is locked with a password. Save an unlocked copy, and use that."
    )


def build_too_complex_error() -> TooLargeError:
    message = "The file needs more memory or time to read than perex allows. Paste its text instead."
    return TooLargeError("file_too_complex", message)


def check_character_count(character_count: int) -> None:
    if character_count > MAX_CHARACTERS:
        message = f"The text is longer than {MAX_CHARACTERS:,} characters. Summarise it in parts."
        raise TooLargeError("file_text_too_long", message, limit=MAX_CHARACTERS)


def collect_documents(documents: Iterable[Document]) -> list[Document]:
    """Return `documents` as a list. Raise TooLargeError at the first that exceeds a limit."""
    collected: list[Document] = []
    for document in documents:
        if len(collected) == MAX_ARTICLES:
            message = f"The file has more than {MAX_ARTICLES:,} articles. Add it in parts."
            raise TooLargeError("too_many_articles", message, limit=MAX_ARTICLES)
        check_character_count(len(document.text))
        collected.append(document)
    return collected


def join_paragraphs(paragraphs: Iterable[str]) -> str:
    return "\n\n".join(filter(None, map(str.strip, paragraphs)))


def format_list_item(text: str) -> str:
    """Return `text` with a bullet unless it is a full sentence, since it would be detected as a heading."""
    text = text.strip()
    return f"• {text}" if text[-1:].isalnum() or text.endswith(("%", ",", ";", ")")) else text


def format_table_row(cells: Iterable[str]) -> list[str]:
    """Return a row of data as one paragraph, and cells of prose, as in a layout table, as one each."""
    texts = [cell.strip() for cell in cells if cell.strip()]
    has_prose = any(
        len(text) > _MAX_DATA_CELL_CHARACTERS or "\n" in text or (text.endswith(".") and text.count(" ") > 2)
        for text in texts
    )
    return texts if has_prose else [" | ".join(texts)]
