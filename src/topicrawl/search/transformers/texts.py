"""What a transformer reads of a passage."""

from topicrawl.pages.markdown_text import text_of
from topicrawl.search.passages import unnumbered
from topicrawl.search.view import View
from topicrawl.store.index_metadata import PASSAGES_A_PAGE

_MAX_HEADING = 120  # Characters. A long signature would leave no room for the text.


def text_for(view: View, key: int) -> str:
    """Empty if another process has just taken it out."""
    page, passage = view.shown(key // PASSAGES_A_PAGE), view.shown_passage(key)
    if page is None or passage is None:
        return ""
    headings = [*(passage.headings[:1] or [page.title]), *passage.headings[1:][-2:]]
    return f"{' - '.join(unnumbered(heading)[:_MAX_HEADING] for heading in headings)}. {text_of(passage.markdown)}"
