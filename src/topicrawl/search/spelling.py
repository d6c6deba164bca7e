"""Mends the likely slips of a query, by the words that the index has."""

from topicrawl.search.matching import Matching
from topicrawl.search.queries import Asked, parse
from topicrawl.search.snippets import highlights_in
from topicrawl.search.terms import term_of
from topicrawl.search.view import View
from topicrawl.text.glossary import is_english_word, is_whole_word, language_of_words

_MAX_MENDED, _MAX_TRIED = 4, 3


def corrected(view: View, asked: Asked, matching: Matching) -> str | None:
    """Only of what is no word in any language that we know, and was not asked for exactly."""
    exact = {word for part in matching.sought if part.is_required for word in part.words}
    slips = [
        word for word in matching.missing_words if not (word in exact or is_english_word(word) or is_whole_word(word))
    ]
    return mended(view, asked, slips)


def suggested(view: View, asked: Asked, matching: Matching) -> str | None:
    """In a query in another language, a word that the index lacks is no likely slip."""
    is_english = language_of_words(matching.typed) == "en"
    return mended(view, asked, [word for word in matching.missing_words if is_english or not is_whole_word(word)])


def mended(view: View, asked: Asked, missing: list[str]) -> str | None:
    """Filters and exclusions stay as they are."""
    better = {}
    for word in missing[:_MAX_MENDED]:
        options = view.vocabulary.corrections(word)[:_MAX_TRIED]
        # The vocabulary keeps the words of removed pages for a while.
        if found := next((option for option in options if view.count(Matching(view, parse(option)).matches())), None):
            better[word] = found
    text, rest = "", asked.text
    for part in asked.parts:
        before, typed, rest = rest.partition(part.typed)
        for word in () if part.name or part.is_excluded else better:
            for start, end in reversed(highlights_in(typed, {term_of(word)}, None)):
                typed = typed[:start] + better[word] + typed[end:]
        text += before + typed
    return None if text + rest == asked.text else text + rest
