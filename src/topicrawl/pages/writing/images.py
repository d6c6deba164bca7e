"""Finds the address that an image has once it is loaded."""

import re

from topicrawl.pages.layout import Attributes

# Scripts that load images lazily keep the address in an attribute such as data-src, data-lazy-src or data-original.
_LAZY = re.compile(r"data-(?:[a-z]+-)?(?:src|original|lazy|url)")
_CANDIDATE = re.compile(r"([^\s,]\S*?)(?:\s+([\d.]+)[wx]\s*(?:,|$)|,\s|$)")
_TRACKER_SIZES = ("0", "1")


def address_of(image: Attributes) -> str | None:
    """None for an image that shows nothing, or that is all in the page."""
    addresses = [value for name, value in image.items() if _LAZY.fullmatch(name) and value and _is_address(value)]
    if not addresses and image.get("width") in _TRACKER_SIZES and image.get("height") in _TRACKER_SIZES:
        return None
    addresses += [_largest(value) for name, value in image.items() if name.endswith("-srcset") and value]
    addresses += [image.get("src") or "", _largest(image.get("srcset") or "")]
    return next((address.strip() for address in addresses if address.strip() and not address.startswith("data:")), None)


def _is_address(value: str) -> bool:
    return "/" in value or "." in value


def _largest(candidates: str) -> str:
    found = _CANDIDATE.findall(candidates[:5000].strip())
    return str(max(found, key=lambda candidate: (len(candidate[1]), candidate[1]))[0]) if found else ""
