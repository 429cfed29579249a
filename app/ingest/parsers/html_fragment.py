"""Text with HTML tags in it, as a content management system exports it. All of it is the article."""

from app.ingest.parsers.document import Document
from app.ingest.parsers.markup import convert_html_to_text


def parse_documents(content: bytes) -> list[Document]:
    return [Document(convert_html_to_text(content.decode()))]
