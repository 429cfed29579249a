"""The HTTP API and the page's files. Thin: it parses, calls and presents."""
