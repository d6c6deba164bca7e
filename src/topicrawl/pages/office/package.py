"""The ZIP file that most of the formats are: its limits, its XML, and what it says of itself."""

import zipfile
from io import BytesIO
from typing import Any, NamedTuple

from lxml import etree

from topicrawl.pages.blocks import tidy
from topicrawl.pages.formats import TooLargeError
from topicrawl.pages.media_types import MIB
from topicrawl.pages.metadata.properties import day_of, real_author, real_title

# A spreadsheet's XML is some 30 times its file, and its text a tenth of that.
_MAX_EXPANDED_BYTES, _MAX_MEMBERS = 200 * MIB, 20_000


class Properties(NamedTuple):
    title: str = ""
    author: str | None = None
    date: str | None = None


def open_package(content: bytes) -> zipfile.ZipFile:
    """Python gives no more of a member than its stated size, so those sizes can be gone by."""
    package = zipfile.ZipFile(BytesIO(content))
    members = package.infolist()
    if len(members) > _MAX_MEMBERS:
        raise TooLargeError(f"it has more than {_MAX_MEMBERS:,} parts")
    if sum(member.file_size for member in members) > _MAX_EXPANDED_BYTES:
        raise TooLargeError(f"it expands to more than {_MAX_EXPANDED_BYTES // MIB} MiB")
    return package


def member_of(package: zipfile.ZipFile, name: str) -> bytes:
    """With a size to read, one that has understated its own is not inflated beyond that."""
    with package.open(name) as member:
        return member.read(package.getinfo(name).file_size + 1)


def xml_of(data: bytes) -> Any:
    root = etree.fromstring(data, etree.XMLParser(recover=True, resolve_entities=False, no_network=True))
    if root is None:
        raise ValueError("no XML")
    return root


def properties_in(root: Any) -> Properties:
    """All the formats use Dublin Core's names."""

    def first(*names: str) -> str:
        return next((tidy(node.text) for name in names for node in root.iter(f"{{*}}{name}") if node.text), "")

    date = day_of(first("created", "creation-date", "date"))
    return Properties(real_title(first("title")), real_author(first("initial-creator", "creator")), date)
