"""The formats that a page can come in."""

import re

HTML, PDF, TEXT = "text/html", "application/pdf", "text/plain"
OFFICE = "application/x-office"
"""Any of `OFFICE_TYPES`. The start of a file does not tell which."""
OFFICE_TYPES = {
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "odt": "application/vnd.oasis.opendocument.text",
    "odp": "application/vnd.oasis.opendocument.presentation",
    "ods": "application/vnd.oasis.opendocument.spreadsheet",
    "epub": "application/epub+zip",
    "doc": "application/msword",
    "ppt": "application/vnd.ms-powerpoint",
    "xls": "application/vnd.ms-excel",
    "rtf": "application/rtf",
}
INSTALL_TESSERACT = (
    "Install Tesseract with the scan's language, as with `apt install tesseract-ocr tesseract-ocr-hin` or "
    "`brew install tesseract-lang`."
)
ZIP_MARK = b"PK\x03\x04"
COMPOUND_MARK = b"\xd0\xcf\x11\xe0"
# A ZIP file names its first member at this place.
_FIRST_MEMBER = re.compile(
    rb"mimetype|\[Content_Types]|(?:_rels|docProps|customXml|word|xl|ppt|META-INF|OEBPS|EPUB)/(?!MANIFEST)"
)
_FIRST_MEMBER_AT = 30


class UnreadableError(Exception):
    """Its message says why."""


class ScanError(UnreadableError):
    pass


class TooLargeError(UnreadableError):
    pass


class UnsupportedError(UnreadableError):
    pass


def is_pdf(content: bytes) -> bool:
    """Readers put up with a little junk before the mark, as a script's stray output."""
    at = content.find(b"%PDF-", 0, 1024)
    return at == 0 or (at > 0 and content[at - 1] in b"\r\n\xbf\0" and b" obj" in content[at:2048])


def is_office(content: bytes) -> bool:
    """By its start, so that other ZIP files need not be downloaded."""
    if content.startswith(ZIP_MARK):
        return bool(_FIRST_MEMBER.match(content, _FIRST_MEMBER_AT))
    return content.startswith((COMPOUND_MARK, b"{\\rtf"))
