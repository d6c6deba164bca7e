"""What a page allows: robots directives, its licence, and opt-outs from AI training and text mining."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from topicrawl.urls.parsing import resolve

if TYPE_CHECKING:  # The store needs `Rights`, but not the reader and SciPy behind it.
    from topicrawl.pages.page import Page

TDM_RESERVED = "tdm-reservation"
TDM_ALLOWED = "tdm-allowed"
"""It is stored among a page's opt-outs and never shown: the page overrules its site's tdmrep.json."""
_NOINDEX = frozenset(["noindex", "none"])
_OPT_OUTS = frozenset(["noai", "noimageai", "noarchive"])
_DIRECTIVES_WITH_VALUES = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")
_FOR_ONE_AGENT = re.compile(r"\s*([\w-]+)\s*:(.*)")
_LICENCE_HEADER = re.compile(r"""<([^<>]*)>[^<]*?\brel\s*=\s*"?(?:[\w ]* )?license\b""", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Rights:
    may_keep: bool
    may_follow: bool
    license: str | None
    opt_outs: tuple[str, ...]


def rights_of(page: "Page", headers: Sequence[tuple[str, str]], agent: str) -> Rights:
    """`headers` have lower-case names; `agent` is the crawler's lower-case product token."""
    declared = page.declarations
    values = declared.metas("robots", agent)
    directives = _directives(values, headers, agent)
    opt_outs = directives & _OPT_OUTS
    reservations = declared.metas(TDM_RESERVED) or [value for name, value in headers if name == TDM_RESERVED]
    if "1" in reservations:
        opt_outs.add(TDM_RESERVED)
    elif "0" in reservations:
        opt_outs.add(TDM_ALLOWED)
    licences = [
        *declared.links.get("license", ()),
        *(link.url for link in page.links if "license" in link.rel),
        *(href for name, value in headers if name == "link" for href in _LICENCE_HEADER.findall(value)),
        *(value for value in declared.stated("license") if isinstance(value, str) and "://" in value),
    ]
    return Rights(
        may_keep=not directives & _NOINDEX,
        may_follow=not directives & {"nofollow", "none"},
        license=next(filter(None, (resolve(href, page.base) for href in licences)), None),
        opt_outs=tuple(sorted(opt_outs)),
    )


def says_noindex(headers: Sequence[tuple[str, str]], agent: str) -> bool:
    """For a response that has no page in it, such as a 304."""
    return bool(_directives([], headers, agent) & _NOINDEX)


def _directives(metas: list[str], headers: Sequence[tuple[str, str]], agent: str) -> set[str]:
    values = metas + [part for name, value in headers if name == "x-robots-tag" for part in _meant_for(agent, value)]
    # A directive's value is no directive: "max-image-preview: none" does not mean "none".
    return set(re.split(r"[\s,;]+", re.sub(r":\s*", ":", " ".join(values).lower())))


def _meant_for(agent: str, header: str) -> list[str]:
    """The directives of one X-Robots-Tag header that bind this agent. A named agent holds until the next."""
    found, applies = [], True
    for part in header.lower().split(","):
        if (match := _FOR_ONE_AGENT.match(part)) and match[1] not in _DIRECTIVES_WITH_VALUES:
            applies, part = match[1] == agent, match[2]
        if applies:
            found.append(part)
    return found
