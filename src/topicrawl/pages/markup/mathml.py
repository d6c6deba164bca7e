"""Writes presentation MathML as TeX, for formulas that do not carry their source."""

import re

from selectolax.lexbor import LexborNode

from topicrawl.pages.markup.editing import children

_MAX_DEPTH = 40
_FORMS = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msup": "{base}^{{{1}}}",
    "msub": "{base}_{{{1}}}",
    "msubsup": "{base}_{{{1}}}^{{{2}}}",
    "munderover": "{base}_{{{1}}}^{{{2}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
}
_ACCENTS = {"¯": "bar", "‾": "bar", "^": "hat", "ˆ": "hat", "~": "tilde", "˜": "tilde", "→": "vec", "˙": "dot"}
# Other signs stay as they are, which MathJax and KaTeX both read.
_SIGNS = {"∑": r"\sum ", "∏": r"\prod ", "∫": r"\int ", "−": "-", "\\": r"\backslash "}
_SIGNS |= {sign: f"\\{sign}" for sign in "{}#%&$_"} | dict.fromkeys("\u2061\u2062\u2063\u2064", "")
_TRANSLATION = str.maketrans(_SIGNS)
_ONE_SYMBOL = re.compile(r".|\d+|\\[a-z]+ ?|\\mathrm\{\w+\}")


def tex_of(node: LexborNode, depth: int = 0) -> str:
    tag, inner = node.tag, children(node)
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not inner or depth > _MAX_DEPTH:
        return _token(node)
    parts = [tex_of(child, depth + 1) for child in inner]
    if tag == "mover" and len(parts) == 2 and parts[1] in _ACCENTS:
        return rf"\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    if tag in _FORMS:
        base = parts[0] if _ONE_SYMBOL.fullmatch(parts[0]) else f"{{{parts[0]}}}"
        return _FORMS[tag].format(*parts, "", "", base=base)
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    if tag == "mfenced":
        opening, closing = node.attrs.get("open", "(") or "", node.attrs.get("close", ")") or ""
        return opening.translate(_TRANSLATION) + ", ".join(parts) + closing.translate(_TRANSLATION)
    return (" & " if tag == "mtr" else "").join(parts)


def _token(node: LexborNode) -> str:
    text = node.text().translate(_TRANSLATION)
    if node.tag == "mtext":
        return rf"\text{{{text}}}"
    if node.tag == "mspace":
        return r"\ "
    word = text.strip()
    if node.tag == "mi" and len(word) > 1 and word.isalpha():
        return rf"\mathrm{{{word}}}"
    return text.lstrip() if word.startswith("\\") else word
