"""A page's language."""

from topicrawl.pages.declarations import Declarations
from topicrawl.text.identification import identify_language
from topicrawl.text.languages import code_of


def language_of(declared: Declarations, text: str) -> str | None:
    """The text decides, since templates often declare English whatever they hold."""
    return identify_language(text) or code_of(declared.language)
