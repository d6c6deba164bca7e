"""Reads a file of any of the formats. anydoc reads all but EPUB."""

import re
import zipfile
import zlib

import anydoc
from lxml import etree

from topicrawl.pages.formats import (
    COMPOUND_MARK,
    OFFICE_TYPES,
    ZIP_MARK,
    TooLargeError,
    UnreadableError,
    UnsupportedError,
)
from topicrawl.pages.office.epub import read_epub
from topicrawl.pages.office.package import Properties, member_of, open_package, properties_in, xml_of
from topicrawl.pages.office.raised_text import with_marks
from topicrawl.pages.office.sheets import read_sheets
from topicrawl.pages.office.writing import HtmlWriter
from topicrawl.pages.plain import Plain, Sheet, bare_text

_DAMAGE = (zipfile.BadZipFile, zlib.error, etree.Error, ValueError, KeyError, StopIteration, RuntimeError, EOFError)
_PROPERTIES = ("docProps/core.xml", "meta.xml")
_SPREADSHEETS = ("xlsx", "ods")
_OPENING = re.compile(
    r"(?:<section[^<>]*>|\s)*+(?P<block><(?P<tag>p|h\d)\b[^<>]*>(?P<inner>.{0,2000}?)</(?P=tag)>)", re.S
)
_HEADING_TAG = re.compile(r"(?<=<h)[1-5]\b|(?<=</h)[1-5]\b")
_LONGEST_TITLE = 120
_LOCKED = "an office file that needs a password"


def plain_office(content: bytes) -> Plain:
    """Raises UnreadableError."""
    try:
        return _read(content)
    except anydoc.EncryptedError:
        raise UnreadableError(_LOCKED) from None
    except anydoc.ResourceLimitError as error:
        raise TooLargeError(f"it is beyond a limit for office files ({error.limit})") from None
    except anydoc.UnsupportedError:
        raise UnsupportedError("an archive, or an office file of a kind that is not read") from None
    except (anydoc.ConvertError, *_DAMAGE):
        raise UnreadableError("a damaged office file or archive") from None


def _read(content: bytes) -> Plain:
    if content.startswith(COMPOUND_MARK) and "EncryptedPackage".encode("utf-16-le") in content:
        raise UnreadableError(_LOCKED)
    package = open_package(content) if content.startswith(ZIP_MARK) else None
    format = anydoc.format_from_bytes(content)
    sheets: list[Sheet] = []
    note = None
    if package and format == "epub":
        html, properties = read_epub(package)
    else:
        document = anydoc.to_document((package and with_marks(package)) or content, format)
        properties = _properties_of(package) if package else Properties()
        if format in _SPREADSHEETS:
            html, sheets, note = read_sheets(document)
        else:
            html = HtmlWriter(document).whole()
    title, html = _titled(html, properties.title, is_spreadsheet=format in _SPREADSHEETS)
    media_type = OFFICE_TYPES["xls" if format == "xlsx" and not package else str(format)]
    return Plain(html, media_type, title, properties.author, properties.date, note, sheets)


def _properties_of(package: zipfile.ZipFile) -> Properties:
    names = [name for name in _PROPERTIES if name in package.namelist()]
    return properties_in(xml_of(member_of(package, names[0]))) if names else Properties()


def _titled(html: str, stated: str, *, is_spreadsheet: bool) -> tuple[str, str]:
    """The title, and the rest. The title is the Markdown's one heading of the first level, so others move down."""
    title = stated
    if opening := _OPENING.match(html):
        text = bare_text(opening["inner"])
        is_sheet_name = is_spreadsheet and opening["tag"] != "p"
        is_like_one = len(text) <= _LONGEST_TITLE and not text.endswith((".", "।", ":", ",")) and not is_sheet_name
        title = stated or (text if is_like_one else "")
        is_first_of_several = not stated and opening["tag"] == "h1" and html.count("<h1") > 1
        if text == title and html[opening.end() :] and not is_first_of_several:
            html = html[: opening.start("block")] + html[opening.end() :]
    return title, _HEADING_TAG.sub(lambda level: str(int(level[0]) + 1), html) if "<h1" in html else html
