"""An EPUB's chapters as one document. They are HTML already, so they are read as any page is."""

import posixpath
import zipfile
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from topicrawl.pages.decoding import decode, is_binary
from topicrawl.pages.document import parse
from topicrawl.pages.formats import TooLargeError, UnreadableError
from topicrawl.pages.limits import excess_in
from topicrawl.pages.media_types import MAX_FILE_BYTES, MIB
from topicrawl.pages.office.package import Properties, member_of, properties_in, xml_of


def read_epub(package: zipfile.ZipFile) -> tuple[str, Properties]:
    contents_path = next(xml_of(member_of(package, "META-INF/container.xml")).iter("{*}rootfile")).get("full-path")
    contents = xml_of(member_of(package, contents_path))
    items = {item.get("id"): item for item in contents.iter("{*}item") if "nav" not in item.get("properties", "")}
    spine = (items[name] for place in contents.iter("{*}itemref") if (name := place.get("idref")) in items)
    members = set(package.namelist())
    paths = [path for item in spine if (path := _path_of(item.get("href", ""), contents_path)) in members]
    numbers = {path: number for number, path in enumerate(dict.fromkeys(paths), 1)}
    if sum(package.getinfo(path).file_size for path in numbers) > MAX_FILE_BYTES:
        raise TooLargeError(f"its chapters are larger than {MAX_FILE_BYTES // MIB} MiB")
    chapters = []
    for path, number in numbers.items():
        if is_binary(data := member_of(package, path)):
            raise UnreadableError("an e-book that is locked by DRM")
        if excess := excess_in(html := decode(data)):
            raise TooLargeError(excess)
        tree = parse(html if html.lstrip().startswith("<?xml") else f"<?xml?>{html}")[0]
        _join_up(tree, path, numbers)
        chapters.append(f'<section id="part{number}">{(tree.body and tree.body.inner_html) or ""}</section>')
    return "".join(chapters), properties_in(contents)


def _path_of(href: str, beside: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(beside), unquote(href)))


def _join_up(tree: LexborHTMLParser, path: str, numbers: dict[str, int]) -> None:
    """Links between chapters become links within the page. The book's own pictures have no address on the web."""
    for node in tree.css("[id]"):
        node.attrs["id"] = f"part{numbers[path]}-{node.attrs['id']}"
    for link in tree.css("a[href]"):
        target, _, place = (link.attrs["href"] or "").partition("#")
        if ":" not in target:
            number = numbers.get(_path_of(target, path) if target else path, numbers[path])
            link.attrs["href"] = f"#part{number}-{place}".removesuffix("-")
    for image in tree.css("img:not([src*='://'])"):
        image.replace_with(image.attrs.get("alt") or "")
