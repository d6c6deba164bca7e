"""Makes each listing one <pre> that holds its code alone, however a highlighter has marked it up."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from topicrawl.pages.markup.editing import ancestors, children, classes, element, remove

_LINE = re.compile(r"(?:^|[\s_-])line(?:\s|$)")
_LISTING = re.compile(r"code|highlight|syntax|listing|fragment|editor|terminal", re.IGNORECASE)
_REACH = 6  # Levels from a line up to the element that says that it is code.
# Highlighters name line numbers alike, or keep them from being selected or read aloud.
_GUTTER = (
    ":is([class*=lineno i], [class*=linenum i], [class*=line-n], [class*=line_n], [class*=gutter], .ln, .lnt, .lnr,"
    " .LineNr, [style*=user-select], [aria-hidden=true])"
)
_NUMBERS = re.compile(r"[\s\d]*\d[.:|]?\s*")
_LANGUAGE = re.compile(r"(?:language-|lang-|highlight-(?:source-)?|brush: ?|sourceCode |\bsrc-|\bsh_)([\w+#]+)")
_NO_LANGUAGES = frozenset(["default", "none", "plain", "plaintext", "text", "auto", "wrapper", "container", "block"])


def tidy_listings(tree: LexborHTMLParser) -> None:
    _join_line_elements(tree)
    listings = tree.css("pre")
    if listings:
        for listing in listings:
            if language := _language_of(listing):
                listing.attrs["data-language"] = language
        _remove_gutter_cells(tree)
        _remove_numbers(tree.css(f"pre {_GUTTER}"))


def _join_line_elements(tree: LexborHTMLParser) -> None:
    """For code that has an element for each line, and no line breaks or no <pre>."""
    holders = {
        line.parent.mem_id: line.parent
        for line in tree.css("div[class*=line], pre span[class*=line]")
        if line.parent is not None and _LINE.search(classes(line))
    }
    for holder in reversed(holders.values()):
        around = [holder, *ancestors(holder, _REACH)]
        lines = [line for line in children(holder) if _LINE.search(classes(line))]
        if any(node.tag == "pre" for node in around):
            if "\n" not in holder.text() and holder.css_first("br") is None:
                for line in lines[1:]:
                    line.insert_before("\n")
        elif any(_LISTING.search(classes(node)) for node in around if node.tag not in ("body", "html")):
            _make_listing(holder, lines)


def _make_listing(holder: LexborNode, lines: list[LexborNode]) -> None:
    if holder.css_first("p, pre, table") is not None:
        return
    listing = element(holder, "pre")
    for line in lines:
        for part in line.iter(include_text=True):
            listing.insert_child(part)
        if not line.text().endswith("\n"):
            listing.insert_child("\n")
    # Whatever else is among the lines is a tool tip or a button.
    for child in list(holder.iter(include_text=True)):
        remove(child)
    holder.insert_child(listing)


def _remove_gutter_cells(tree: LexborHTMLParser) -> None:
    """A table of one row, with the numbers in one cell and the code in the next."""
    for cell in tree.css("tr:only-child > td:first-child:nth-last-child(2)"):
        row = cell.parent
        if row is None or children(row)[1].css_first("pre") is None:
            continue
        numbers = cell.text(separator=" ").split()
        if _count_up(numbers) and (len(numbers) > 1 or cell.css_first(f"pre, {_GUTTER}") is not None):
            remove(cell)


def _count_up(numbers: list[str]) -> bool:
    if not numbers or not all(number.isdecimal() and len(number) < 8 for number in numbers):
        return False
    return list(map(int, numbers)) == list(range(int(numbers[0]), int(numbers[0]) + len(numbers)))


def _remove_numbers(candidates: list[LexborNode]) -> None:
    for node in candidates:
        if len(text := node.text()) < 10_000 and _NUMBERS.fullmatch(text):
            remove(node)


def _language_of(listing: LexborNode) -> str | None:
    inner = [node for node in children(listing)[:2] if node.tag == "code"]
    for node in [*inner, listing, *ancestors(listing, _REACH)]:
        attributes = node.attributes
        named = _LANGUAGE.search(attributes.get("class") or "") if node.tag not in ("body", "html") else None
        language = attributes.get("data-lang") or attributes.get("data-language") or (named and named[1])
        if language and language.lower() not in _NO_LANGUAGES:
            return language
    return None
