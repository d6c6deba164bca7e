"""The order of requests: by tier, and within a tier by score."""

from enum import IntEnum
from typing import NamedTuple


class Tier(IntEnum):
    """Higher goes first. The numbers are stored, and have gaps so that a tier can be put between two."""

    LIKELY_COPY = 5
    """A link that a URL rule takes for a duplicate, though it could be another version, language or folder."""
    SPARE_LISTING = 10
    """A sitemap or feed of a host that has had its share of them."""
    FILE = 20
    """A link that looks like a picture, an archive or another file that cannot be read."""
    LINK = 30
    LATE_RECRAWL = 40
    """A known URL that is unlikely to have changed."""
    NEW_FILE = 50
    NEW_LINK = 60
    """It came into the frontier in a refresh."""
    EARLY_RECRAWL = 70
    HUB_RECRAWL = 80
    LISTING_RECRAWL = 90
    LISTING = 100
    START = 110
    EXAMPLE = 120
    """Before start pages, since pages are judged by them."""
    URGENT = 130
    """It has its place in the budget, or needs none: a retry, a redirect's target, or one of a killed run."""
    IMMEDIATE = 140
    """Others are waiting for it, so it goes however many pages are in flight: robots.txt, or a page's script."""


class Priority(NamedTuple):
    tier: int
    score: float = 0.0
