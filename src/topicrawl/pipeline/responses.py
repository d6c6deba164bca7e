"""Settles what can be told of a response without reading its body: redirects, errors, and that nothing has changed."""

from dataclasses import dataclass, field

from topicrawl.net.messages import Response, describe
from topicrawl.pages import media_types
from topicrawl.pages.formats import PDF
from topicrawl.pages.rights import says_noindex
from topicrawl.pages.selectors import SiteSelectors
from topicrawl.pipeline.parsed import ForCustomReader, Parsed, ReadFailure, Redirect, Unchanged
from topicrawl.store.fetches import Validators
from topicrawl.store.reasons import Reason
from topicrawl.urls.parsing import resolve

_GONE = (404, 410, 451)
_PERMANENT = (301, 308)


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """The same for all responses of a run."""

    agent: str
    custom_types: frozenset[str] = frozenset()
    """The media types that the user has readers for."""
    selectors: SiteSelectors = field(default_factory=SiteSelectors)


@dataclass(frozen=True, slots=True)
class Expectation:
    """What is known of a URL before its response is read."""

    is_listing: bool = False
    validators: Validators | None = None
    """Of the version that the crawl holds."""
    may_be_truncated: bool = False
    """Its start is all that there will ever be of it, as in an archive."""


def triage(response: Response, expected: Expectation, options: ReadOptions) -> Parsed | None:
    """None if it takes a reader."""
    if response.status == 304 and says_noindex(response.headers, options.agent):
        return ReadFailure(Reason.NOINDEX, None)
    if expected.validators and _is_unchanged(response, expected.validators):
        return Unchanged()
    if response.location:
        if url := resolve(response.location, response.url):
            return Redirect(url, is_temporary=response.status not in _PERMANENT)
        return ReadFailure(Reason.ERROR, f"redirects to {response.location[:200]}, which is not an http or https URL")
    if not response.is_success or (response.truncated == "time" and not expected.may_be_truncated):
        return ReadFailure(Reason.GONE if response.status in _GONE else Reason.ERROR, describe(response))
    if expected.is_listing and response.truncated != "unspecified":  # The start of a large sitemap is still of use.
        return None
    custom_type = media_types.custom_type_of(response.url, response.media_type, response.body, options.custom_types)
    if response.truncated == "length" and not expected.may_be_truncated:
        kind = media_types.kind_of(response.media_type, response.body)
        return ReadFailure(Reason.TOO_LARGE, media_types.too_large(PDF if custom_type else kind))
    if response.rendered is not None:
        return None
    if custom_type and not response.truncated:
        return ForCustomReader(custom_type)
    if response.truncated == "unspecified" or not media_types.may_be_readable(response.media_type):
        return ReadFailure(Reason.UNSUPPORTED, response.media_type or "binary data")
    return None


def _is_unchanged(response: Response, known: Validators) -> bool:
    if response.status == 304:
        return True
    return (
        known.body_hash is not None and not response.truncated and Validators.of(response).body_hash == known.body_hash
    )
