"""One module per file format, each with `parse_documents(content) -> list[Document]`.

`content` is UTF-8 for a text format. A module imports only the library of its own format.
"""
