"""Tells what an argument names."""

import os

_FILE_SUFFIXES = (".html", ".htm", ".xhtml", ".txt", ".md", ".pdf", ".xml", ".php", ".gz")


def looks_like_url(text: str) -> bool:
    """Whether an argument that may be either is a URL, as example.org/page is, rather than a file."""
    first = text.partition("/")[0]
    name = first.lower()
    is_host = ("." in name.strip(".") or name.startswith("localhost:")) and not name.endswith(_FILE_SUFFIXES)
    return "://" in text or (is_host and "\\" not in name and not os.path.lexists(first))
