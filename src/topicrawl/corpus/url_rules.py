"""URL rules from a crawl folder, or from WARC files and logs."""

import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path

from topicrawl.corpus.logs import log_rows
from topicrawl.corpus.warc_clusters import WarcClusters
from topicrawl.errors import InputError
from topicrawl.frontier.url_dedup import sites_in
from topicrawl.store.foreign_warcs import is_archive
from topicrawl.store.observations import ObservationTable
from topicrawl.store.tables import scratch_tables
from topicrawl.urls.rules.learner import UrlRules, rules_for
from topicrawl.urls.rules.wording import describe


def rules_of_crawl(db: sqlite3.Connection) -> UrlRules:
    table = ObservationTable(db)
    sites = sites_in(table)
    for site in table.sites_with_rules():
        for change, family in sites.of(site).families.items():
            family.saved = table.saved(sites.home_of(site), describe(change))
        for rule in sites.of(site).fixed_pages:
            rule.saved = table.saved(sites.home_of(site), describe(rule))
    return rules_for(sites)


def rules_of_files(paths: Sequence[Path], warn: Callable[[str], object]) -> UrlRules:
    """Every page teaches. A rule's fetches saved are those that it would have saved, in the files' order."""
    rules, known = UrlRules(), set()
    with scratch_tables() as scratch:
        warcs = WarcClusters(scratch)
        for path in paths:
            for url, cluster, is_weak in warcs.rows(path) if is_archive(path) else log_rows(path, warn):
                if hash(url) not in known:  # A page that was fetched again may have changed since.
                    known.add(hash(url))
                    rules.duplicate_of(url)
                    rules.observe(url, cluster, is_weak=is_weak)
    if not known:
        raise InputError(f"There is no page in {paths[0]}. Give WARC files with responses, or logs of URL and hash.")
    return rules
