"""Mends the likely slips of a query, by the words that the index has."""

from topicrawl.search.matching import Matching
from topicrawl.search.queries import Asked, parse
from topicrawl.search.snippets import highlights_in
from topicrawl.search.terms import term_of
from topicrawl.search.view import View
from topicrawl.text.glossary import is_english_word, is_whole_word

_MAX_MENDED, _MAX_TRIED = 4, 3


def corrected(view: View, asked: Asked, matching: Matching) -> str | None:
    """Only of what is no word in any language that we know, and was not asked for exactly."""
    exact = {word for part in matching.sought if part.is_required for word in part.words}
    slips = [
        word for word in matching.missing_words if not (word in exact or is_english_word(word) or is_whole_word(word))
    ]
    return mended(view, asked.text, slips)


def mended(view: View, typed: str, missing: list[str]) -> str | None:
    text = typed
    for word in missing[:_MAX_MENDED]:
        options = view.vocabulary.corrections(word)[:_MAX_TRIED]
        # The vocabulary keeps the words of removed pages for a while.
        if better := next((option for option in options if view.count(Matching(view, parse(option)).matches())), None):
            for start, end in reversed(highlights_in(text, {term_of(word)}, None)):
                text = text[:start] + better + text[end:]
    return None if text == typed else text
