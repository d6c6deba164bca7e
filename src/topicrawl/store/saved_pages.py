"""A file in a folder of saved pages, as the response that it once was."""

import mimetypes
import os
import re
import warnings
from collections.abc import Collection
from pathlib import Path
from urllib.parse import quote, unquote

from topicrawl.errors import InputWarning
from topicrawl.net.messages import Response, made_response
from topicrawl.pages.formats import HTML, OFFICE, TEXT
from topicrawl.pages.media_types import MAX_FILE_BYTES, SNIFFED_BYTES, XML, kind_of, opens_as_html
from topicrawl.urls.addresses import is_address
from topicrawl.urls.parsing import resolve
from topicrawl.urls.scope import is_public_name

_ANY = "application/octet-stream"
# What a text is taken for if it does not say so itself.
_BY_SUFFIX = dict.fromkeys([".html", ".htm", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ".jsp"], HTML)
_BY_SUFFIX |= {".txt": TEXT, ".md": TEXT, "": ""}
_SAVED_FROM = re.compile(rb"<!-- (?:saved from url=\(\d+\)|Mirrored from )(\S+)")  # By browsers, and by HTTrack.


def saved_page(path: Path, home: Path, base_url: str | None, custom_types: Collection[str]) -> Response | None:
    name, mark, query = path.name.partition("?")  # As wget saves a URL with a query.
    try:
        with path.open("rb") as file:
            if not (kind := _type_of(name, start := file.read(SNIFFED_BYTES), custom_types)):
                return None
            body, saved_at = start + file.read(MAX_FILE_BYTES), path.stat().st_mtime
    except OSError as error:
        warnings.warn(InputWarning(f"Cannot read {path}: {error.strerror}. It is left out."), stacklevel=1)
        return None
    steps = [quote(os.fsencode(step)) for step in (*path.parent.relative_to(home).parts, name)]
    top = home.resolve().name
    if base_url:
        url = f"{base_url.rstrip('/')}/{'/'.join(steps)}"
    elif stated := _SAVED_FROM.search(body[:1000]):
        url, mark, query = re.sub("^(?!http)", "https://", stated[1].decode(errors="replace")), "", ""
    elif origin := _origin_named(top):
        url = "/".join([origin, *steps])
    elif len(steps) > 1 and (origin := _origin_named(unquote(steps[0]))):
        url = "/".join([origin, *steps[1:]])
    else:
        url = f"http://{re.sub('[^a-z0-9]+', '-', top.lower()).strip('-')[:50] or 'files'}.invalid/{'/'.join(steps)}"
    whole = resolve(url + mark + quote(os.fsencode(query), "=&%+"))
    return made_response(whole, 200, [("content-type", kind)], body, "", max(0.0, saved_at)) if whole else None


def _origin_named(folder: str) -> str | None:
    """wget names a folder after each host, with any port."""
    name, _, port = folder.partition(":")
    if is_address(name) or name == "localhost" or (port.isdigit() and is_public_name(name)):
        return f"http://{folder}"
    return f"https://{folder}" if is_public_name(folder) else None


def _type_of(name: str, start: bytes, custom_types: Collection[str]) -> str | None:
    """A style sheet or a script may hold tags too, so under such a name it must open as a page does."""
    if (guessed := mimetypes.guess_type(name)[0]) in custom_types:
        return guessed
    hint = _BY_SUFFIX.get(Path(name).suffix.lower())
    kind = kind_of(_ANY if hint is None else hint, start)
    is_code = kind == HTML and hint is None and guessed and not opens_as_html(start)
    return None if is_code or kind == XML else _ANY if kind == OFFICE else kind
