"""Which of a page's links lead to other pages of the corpus."""

import sqlite3
from collections.abc import Collection

from topicrawl.store.reasons import JUDGED, Reason
from topicrawl.store.urls import UrlTable, key_for
from topicrawl.urls.parsing import resolve


def stored_among(db: sqlite3.Connection, links: Collection[str], *, only_kept: bool) -> dict[str, str]:
    """For each link that leads to a stored page, that page's URL."""
    urls, wanted = UrlTable(db), {Reason.KEPT} if only_kept else JUDGED - {Reason.REMOVED}
    keys = {link: key_for(url) for link in links if (url := resolve(link))}
    ends = {key: urls.end_of(record) for key, record in urls.with_keys([*{*keys.values()}]).items()}
    return {link: ends[key].url for link, key in keys.items() if key in ends and ends[key].reason in wanted}
