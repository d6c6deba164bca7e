"""How plain text shows the marks that change its meaning: 2^31, H₂O, x_i, a note's number [1], and ~~struck text~~."""

import re

from topicrawl.pages.layout import LINE_BREAK, LOWERED, RAISED, STRUCK, Span

MEANINGFUL_MARKS = frozenset([RAISED, LOWERED, STRUCK])
# The endings of ordinals, signs of trade marks and notes, and what has its own brackets, read the same on the line.
_READS_THE_SAME = re.compile(r"st|nd|rd|th|e|er|re|[èe]me|nde?|TM|SM|[\W_]+|\[.*\]|[ºª]", re.DOTALL)
_ONE_TERM = re.compile(r"[-+−]?\w+(?:\.\d+)?|\(.*\)", re.DOTALL)
_LOWERED_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_MAX_SCRIPT = 40  # Characters. Longer text is only set small.


def with_notation(parts: list[str], spans: list[Span], is_code: bool) -> list[str]:
    """The parts, with signs added around those that are raised, lowered or struck."""
    written = parts.copy()
    to_notes = {place for span in spans if span.href and "#" in span.href for place in (span.first, span.end)}
    for span in spans:
        if span.mark not in MEANINGFUL_MARKS:
            continue
        inner = "".join(written[span.first : span.end])
        if core := inner.replace(LINE_BREAK, " ").strip():
            is_note = span.first in to_notes and span.end in to_notes
            start = inner.index(core[0])
            noted = _noted(span.mark, inner[start : start + len(core)], is_note, is_code, span.first == 0)
            written[span.first : span.end] = [""] * (span.end - span.first)
            written[span.first] = inner[:start] + noted + inner[start + len(core) :]
    return written


def _noted(mark: str, text: str, is_note: bool, is_code: bool, opens_block: bool) -> str:
    if mark == STRUCK:
        return f"~~{text}~~"
    if len(text) > _MAX_SCRIPT:
        return text if opens_block else f" {text}"
    if mark == LOWERED:
        if text.isascii() and text.isdecimal() and not is_code:
            return text.translate(_LOWERED_DIGITS)
        return _after_sign("_", text)
    if text in ("+", "-", "−"):  # The charge of an ion.
        return f"^{text}"
    if _READS_THE_SAME.fullmatch(text):
        return text
    return f"[{text}]" if is_note else _after_sign("^", text)


def _after_sign(sign: str, text: str) -> str:
    return f"{sign}{text}" if _ONE_TERM.fullmatch(text) else f"{sign}({text})"
