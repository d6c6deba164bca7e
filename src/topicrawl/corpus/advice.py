"""What most likely went wrong with a crawl that kept nothing, and hints on others."""

import sqlite3

from topicrawl.config.plugins import describe_plugins
from topicrawl.config.settings import Settings
from topicrawl.net.browser import has_extra
from topicrawl.pages.formats import INSTALL_TESSERACT
from topicrawl.pages.script_signs import ScriptSign
from topicrawl.pages.stand_ins import Kind
from topicrawl.store.guesses import GuessTable
from topicrawl.store.reasons import READ, Ending, Guess, Reason
from topicrawl.store.renderings import RenderingTable
from topicrawl.store.reports import Reports
from topicrawl.store.state import RefreshState
from topicrawl.store.urls import Role, UrlRecord, UrlTable
from topicrawl.urls.parsing import host_of

_FEW_PAGES = 5
_FAIR_SHARE, _LARGE_SHARE = 0.1, 0.5
_REMEDY_FOR_WALLS = (
    "topicrawl does not get around walls. Ask the site's owner for access, try later with a longer --delay, or give "
    "the --cookies of a browser in which you have logged in or consented."
)
_REMEDY_FOR_START = {
    Reason.ROBOTS: "The site does not want this crawled: start elsewhere, or ask its owner.",
    Reason.PRIVATE_ADDRESS: "If you trust it, add --allow-private.",
    Reason.UNSUPPORTED: "Start from a page, a PDF, a sitemap or a feed.",
}
_REMEDY_FOR_LINKS = {
    Reason.OUT_OF_SCOPE: "Widen --scope, or add start URLs.",
    Reason.EXCLUDED: "Loosen the patterns: the pages that lead to the wanted ones must pass them too.",
    Reason.TOO_DEEP: "Raise --max-depth.",
    Reason.HOST_LIMIT: "Raise --max-pages-per-host.",
    Reason.UNFOCUSED: "Use the default --focus, which goes through off-topic pages.",
    Reason.PRIVATE_ADDRESS: "If you trust them, add --allow-private.",
    Reason.ROBOTS: "The site does not want them crawled.",
    Reason.NOFOLLOW: "The site does not want them crawled.",
    Reason.UNSUPPORTED: "Only HTML, PDF, office files and plain text are read, unless you give a --reader.",
    Reason.ERROR: "`topicrawl explain` tells what went wrong with each.",
}


def advise(
    db: sqlite3.Connection, settings: Settings, ending: Ending, reasons: dict[Reason, int], paused: dict[str, str]
) -> str:
    read = sum(reasons.get(reason, 0) for reason in READ - {Reason.LISTING})
    if not settings.start_urls and not read:
        return "No file has been read to its end. Run the import again, or crawl from a URL."
    if ending == Ending.NO_START:
        return _about_start(UrlTable(db).given(), paused)
    if ending == Ending.HOSTS_PAUSED and paused:
        return "{}: {}. Continue the crawl later.".format(*next(iter(paused.items())))
    if 2 * reasons.get(Reason.REMOVED, 0) > read - reasons.get(Reason.DUPLICATE, 0):
        return "You have removed most of the pages. `topicrawl remove` lists them, and with --undo brings them back."
    if 2 * reasons.get(Reason.NOINDEX, 0) > read:
        return "The pages ask not to be indexed (noindex), and topicrawl respects that."
    if 2 * reasons.get(Reason.WALL, 0) > read:
        return "The site shows a wall in the place of its pages."
    if 2 * reasons.get(Reason.SHELL, 0) > read:
        return "The site builds its pages with JavaScript."
    if 2 * reasons.get(Reason.SCAN, 0) > read:
        return "The PDFs are scans, and no text was read in them."
    if 2 * reasons.get(Reason.EMPTY, 0) > read:
        return "The pages have no text in their HTML. If the site builds them with JavaScript, try --render always."
    if 2 * reasons.get(Reason.OTHER_LANGUAGE, 0) > read:
        commonest = Reports(db).commonest_language()
        return f"Most pages were in {commonest}. Start from a page in {' or '.join(settings.languages)}."
    if read < _FEW_PAGES and reasons.get(Reason.WAITING, 0) + reasons.get(Reason.FETCHING, 0):
        return "The crawl ended before it had seen much. Continue it, with higher limits if it reached one."
    blocker = max(_REMEDY_FOR_LINKS, key=lambda reason: reasons.get(reason, 0))
    if read < _FEW_PAGES and blocker in reasons:
        return f"Few pages could be reached. Most links were: {blocker.meaning}. {_REMEDY_FOR_LINKS[blocker]}"
    return _about_topic(db, settings, ending)


def outage_hint(refresh: RefreshState | None) -> str | None:
    if not (refresh and refresh.outages):
        return None
    return f"The latest refresh met an outage, and left its pages as they were. {refresh.outages[0]}."


def wall_hint(db: sqlite3.Connection, reasons: dict[Reason, int], refresh: RefreshState | None) -> str | None:
    """A site's own login page is a wall too, so it takes a bot check or a fair share of the site to be a block."""
    if refresh and refresh.walled:
        found = f"{refresh.walled_host} is blocking us: the latest refresh met a wall at {refresh.walled:,} of the URLs"
        return f"{found}, which keep their text. {_REMEDY_FOR_WALLS} Then refresh again."
    groups = GuessTable(db).groups(guess=Guess.WALL, limit=_FEW_PAGES) if Reason.WALL in reasons else []
    for host, _, count in groups:
        fetched, kind, share_for_pages = Reports(db).walls_of(host)
        is_many = count * share_for_pages >= _FAIR_SHARE * fetched or count >= _LARGE_SHARE * fetched
        if kind == Kind.CHALLENGE or is_many:
            found = f"{host} is blocking us: {count:,} of its {fetched:,} fetched pages gave {kind} instead."
            return f"{found} {_REMEDY_FOR_WALLS} Then resume with --retry-failed."
    return None


def plugin_hint(settings: Settings) -> str | None:
    return f"To go on or refresh, give {describe_plugins(settings.plugins)} again." if settings.plugins else None


def shell_hint(db: sqlite3.Connection, settings: Settings, reasons: dict[Reason, int]) -> str | None:
    if not (count := reasons.get(Reason.SHELL)):
        return None
    found = f"{count:,} page{'s' * (count > 1)} looked like an empty shell for JavaScript."
    if not has_extra():
        return (
            f'{found} To read such pages, install Chromium and the render extra (pip install ".[render]"), and resume.'
        )
    example = Reports(db).an_example(Reason.SHELL)
    if settings.render == "never" or not example[1]:
        return f"{found} To read such pages, resume with --render auto."
    return f"{found} For {example[0]}: {example[1].rstrip('.')}. To try again, resume with --retry-failed."


def scan_hint(db: sqlite3.Connection, reasons: dict[Reason, int]) -> str | None:
    if not (count := reasons.get(Reason.SCAN)):
        return None
    url, detail = Reports(db).an_example(Reason.SCAN)
    found = f"No text was read in {count:,} of the PDFs, which are scans. For {url}: {detail}."
    return f"{found} {INSTALL_TESSERACT} Then run `topicrawl reread`."


def script_hint(db: sqlite3.Connection, settings: Settings) -> str | None:
    if not (found := RenderingTable(db).unrendered()):
        return None
    seen = [
        f"Seen without the browser, on {count:,} of the pages: {ScriptSign(sign).meaning}, as at {url}."
        for sign, count, url in found
    ]
    if not has_extra():
        remedy = 'To get all of those, install Chromium and the render extra (pip install ".[render]"), and refresh.'
    elif settings.render == "never":
        remedy = "To get all of those, refresh with --render auto."
    else:
        remedy = "To get all of those, refresh once Chromium or Chrome is installed."
    return " ".join([*seen, remedy])


def _about_start(given: list[UrlRecord], paused: dict[str, str]) -> str:
    failed = [e for e in given if e.reason not in (*READ, Reason.REDIRECT) and e.role != Role.COUNTER_EXAMPLE]
    if not failed:
        return "The pages given have no text, or only redirect to each other. Give other pages, or a --topic."
    entry = max(failed, key=lambda entry: entry.role)
    reason, host = Reason(entry.reason), host_of(entry.url)
    problem = paused.get(host) if reason in (Reason.WAITING, Reason.FETCHING) else None
    remedy = _REMEDY_FOR_START.get(reason, "Check the URL and the connection, then run the command again.")
    if entry.detail and entry.detail.startswith(("HTTP 401", "HTTP 403")):
        remedy = "The site or the proxy wants a login (see --auth, --cookies and --proxy), or turns crawlers away."
    return f"{entry.url}: {problem or entry.detail or reason.meaning}. {remedy}"


def _about_topic(db: sqlite3.Connection, settings: Settings, ending: Ending) -> str:
    if not (closest := Reports(db).most_relevant()):
        return "The start pages have neither text nor links to follow. Start from other pages."
    url, relevance = closest
    more = "Raise --max-pages, start" if ending == Ending.MAX_PAGES else "Start"
    return (
        f"No page was about the topic; the closest was {url}, with relevance {relevance:.2f} where "
        f"{settings.min_relevance:g} is needed. {more} nearer to the topic, or describe it in the site's own words. "
        "`export --include-off-topic` gives all that was read."
    )
