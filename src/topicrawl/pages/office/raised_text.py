"""Marks a file's superscripts and subscripts in its text, since its reader would make 103 of a thousand."""

import zipfile
from io import BytesIO
from typing import Any

from lxml import etree

from topicrawl.pages.office.package import member_of, xml_of

_MARKS = {"sup": ("\U0010fff0", "\U0010fff1"), "sub": ("\U0010fff2", "\U0010fff3")}  # Private characters.
AS_TAGS = str.maketrans({marks[n]: f"<{'/' * n}{tag}>" for tag, marks in _MARKS.items() for n in (0, 1)})
_TEXT_PARTS = ("word/document", "word/footnotes", "word/endnotes", "ppt/slides/slide", "content.xml")
_SIGNS = (b'script"', b' baseline="', b"text-position=")


def with_marks(package: zipfile.ZipFile) -> bytes | None:
    """The whole file anew. None if there is nothing to mark."""
    marked = {}
    for name in (name for name in package.namelist() if name.startswith(_TEXT_PARTS)):
        data = member_of(package, name)
        if any(sign in data for sign in _SIGNS):
            root = xml_of(data)
            if _mark_runs(root) + _mark_spans(root):
                marked[name] = etree.tostring(root)
    if not marked:
        return None
    with zipfile.ZipFile(buffer := BytesIO(), "w") as copy:
        for name in dict.fromkeys(package.namelist()):
            copy.writestr(name, marked.get(name) or member_of(package, name))
    return buffer.getvalue()


def _mark_runs(root: Any) -> int:
    """Of Word and PowerPoint."""
    count = 0
    for look in root.iter("{*}rPr"):
        stated = look.find("{*}vertAlign")
        tag = _tag_of(look.get("baseline", "") if stated is None else _attribute(stated, "val"))
        for text in look.getparent().iterfind("{*}t") if tag else ():
            text.text = (text.text or "").join(_MARKS[tag])
            count += 1
    return count


def _mark_spans(root: Any) -> int:
    """Of OpenDocument."""
    tags = {
        _attribute(look.getparent(), "name"): _tag_of(_attribute(look, "text-position"))
        for look in root.iter("{*}text-properties")
    }
    spans = [span for span in root.iter("{*}span") if span.text and tags.get(_attribute(span, "style-name"))]
    for span in spans:
        span.text = span.text.join(_MARKS[tags[_attribute(span, "style-name")]])
    return len(spans)


def _attribute(node: Any, name: str) -> str:
    return next((str(value) for key, value in node.attrib.items() if key.endswith(f"}}{name}")), "")


def _tag_of(position: str) -> str:
    """It is a word, or a height above the line."""
    if position.startswith(("sub", "-")):
        return "sub"
    return "sup" if position.startswith(("super", *"123456789")) else ""
