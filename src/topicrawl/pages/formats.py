"""The formats that a page can come in."""

HTML, PDF, TEXT = "text/html", "application/pdf", "text/plain"


class UnreadableError(Exception):
    """Its message says why."""


class ScanError(UnreadableError):
    pass


def is_pdf(content: bytes) -> bool:
    """Readers put up with a little junk before the mark, as a script's stray output."""
    at = content.find(b"%PDF-", 0, 1024)
    return at == 0 or (at > 0 and content[at - 1] in b"\r\n\xbf\0" and b" obj" in content[at:2048])
