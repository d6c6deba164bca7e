"""Draws TeX as MathML. Only its elements and a few of their attributes pass, and all else is escaped."""

from html import unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

_MAX_CHARACTERS = 5000
_ELEMENTS = frozenset(
    """math mi mn mo ms mtext mspace mrow mfrac msqrt mroot mstyle mpadded mphantom menclose msub msup msubsup munder
    mover munderover mtable mtr mtd""".split()
)
_ATTRIBUTES = frozenset(
    "display displaystyle mathvariant stretchy fence form accent largeop linethickness columnalign width".split()
)


def drawn(tex: str, *, is_block: bool) -> Markup:
    """What cannot be read is shown as it is written."""
    try:
        if len(tex) <= _MAX_CHARACTERS:
            return _markup(convert_to_element(tex, display="block" if is_block else "inline"))
    except Exception:  # noqa: BLE001 - its errors have no closer base class.
        pass
    return Markup("<code>{}</code>").format(tex)


def _markup(element: Element) -> Markup:
    tag = element.tag if element.tag in _ELEMENTS else "mrow"
    attributes = (Markup(' {}="{}"').format(*pair) for pair in element.attrib.items() if pair[0] in _ATTRIBUTES)
    inner = Markup().join([unescape(element.text or ""), *map(_markup, element)])
    return Markup("<{0}{1}>{2}</{0}>").format(tag, Markup().join(attributes), inner)
