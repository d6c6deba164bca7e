"""Content that a page carries as data for its scripts, and shows nowhere in its HTML."""

import json
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser


def preloaded_html(tree: LexborHTMLParser) -> str:
    """The posts of a Discourse topic, which that common forum software sends to browsers only as JSON."""
    node = tree.css_first("[data-preloaded]")
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        for name, value in json.loads(node.attrs["data-preloaded"] or "").items() if node else ():
            if name.startswith("topic_"):
                posts = json.loads(value).get("post_stream", {}).get("posts", ())
                if html := "".join(
                    f'<div class="post"><div class="cooked">{post["cooked"]}</div></div>' for post in posts
                ):
                    return f"<main>{html}</main>"
    return ""
