"""What each seam asks of its stage, held against the built-in ones and against the adapter of the user's own."""

import asyncio
import copy
import math

import pytest
from pdfs import pdf
from web import Reply, fetch_with_urllib, html, prose, redirect

from topicrawl.config.settings import Settings
from topicrawl.focus.languages import Languages
from topicrawl.focus.link_features import Parent, Yield
from topicrawl.focus.topic import Topic
from topicrawl.frontier.filters import Filters
from topicrawl.frontier.scoring import choose_scorer
from topicrawl.frontier.traps import Traps
from topicrawl.net.custom_fetcher import CustomFetcher
from topicrawl.net.fetcher import HttpFetcher
from topicrawl.net.messages import ErrorKind, HttpRequest, Response
from topicrawl.net.options import FetchOptions
from topicrawl.net.resolver import guard_name
from topicrawl.pages.classifier.model import built_in_model
from topicrawl.pipeline.judges import CustomJudge, TopicJudge
from topicrawl.pipeline.parsed import Outlink
from topicrawl.pipeline.read import read
from topicrawl.pipeline.readers import convert
from topicrawl.pipeline.responses import ReadOptions
from topicrawl.plugins.calls import Plugin
from topicrawl.store.reasons import UNDECIDED, Reason
from topicrawl.store.tables import scratch_tables
from topicrawl.store.urls import Role, Standing, UrlRecord
from topicrawl.urls.addresses import AddressGuard
from topicrawl.urls.scope import Scope


def link(url, depth=1, **more):
    return UrlRecord(hash(url), hash(url), url, False, depth, None, standing=Standing.ENDORSED, **more)


def response(body, media_type="text/html"):
    body = body.encode() if isinstance(body, str) else body
    return Response("http://a.test/page", 200, [("content-type", media_type)], body, "", b"", b"", 0.0, 0.0)


REFUSED_LINKS = {
    "ScopeFilter": link("http://b.test/in"),
    "IncludeFilter": link("http://a.test/other"),
    "ExcludeFilter": link("http://a.test/in/ads"),
    "TrapFilter": link("http://a.test/in/in/in/in/in"),
    "PathFilter": link("http://a.test/in", depth=9),
    "CustomFilter": link("http://a.test/in/mine"),
}


@pytest.mark.parametrize("name", REFUSED_LINKS)
def test_a_filter_gives_a_reason_that_can_be_reopened_and_changes_nothing(name):
    with scratch_tables() as tables:
        traps = Traps(tables.urls, tables.seen, tables.streaks, 0, is_on=True)
        plugin = Plugin("url_filter", lambda candidate: "mine" if "mine" in candidate.url else None)
        settings = Settings(include=["/in"], exclude=["ads"], max_depth=3)
        filters = Filters(
            settings,
            Scope("site", ["http://a.test/"]),
            traps,
            tables.removals,
            tables.restorations,
            plugin,
            lambda: True,
        )
        by_name = {type(url_filter).__name__: url_filter for url_filter in filters.all}
        refused = copy.deepcopy(REFUSED_LINKS[name])
        assert by_name.keys() == REFUSED_LINKS.keys()
        assert by_name[name].reject(link("http://a.test/in")) is None
        assert by_name[name].reject(refused).reason in UNDECIDED - {Reason.WAITING}
        assert filters.reject(refused) == by_name[name].reject(refused)
        assert refused == REFUSED_LINKS[name]
        refused.role = Role.START
        assert filters.reject(refused) is None


@pytest.mark.parametrize("focus", ["none", "soft", "learned", "custom"])
def test_a_scorer_gives_each_link_a_number_whatever_its_company(focus):
    plugin = Plugin("link_scorer", lambda links: (candidate.best_relevance for candidate in links))
    settings = Settings(topics=["diseases"], focus=focus)
    scorer = choose_scorer(settings, Topic(["diseases"]), Languages([]), plugin if focus == "custom" else None)
    good, bad = link("http://a.test/fever", depth=1), link("http://a.test/wicket", depth=2)
    for record, anchor, relevance in (good, "Fever and infection", 0.9), (bad, "Cricket scores", 0.1):
        scorer.add_sightings([(record, Outlink.to(record.url, anchor))], Parent(relevance))
    together = scorer.score([good, bad], lambda _: Yield())
    assert all(map(math.isfinite, together))
    assert together[0] > together[1]
    assert scorer.score([bad], lambda _: Yield()) == pytest.approx(together[1:])
    assert scorer.score([], lambda _: Yield()) == []
    scorer.learn(good, 1.0)
    assert scorer.score([good, bad], lambda _: Yield()) == pytest.approx(together)  # Until it is refitted.


JUDGES = {
    "topic": lambda: TopicJudge(Topic(["diseases"])),
    "no topic": lambda: TopicJudge(Topic([])),
    "custom": lambda: CustomJudge(Plugin("judge", lambda page: "fever" in page.text), Topic([]), 0.4),
}


@pytest.mark.parametrize("name", JUDGES)
def test_a_judge_gives_a_probability_from_the_page_alone(name):
    sources = [html(1), html(2, about="cricket"), "<a href=/a>a</a>"]
    pages = [read(built_in_model(), response(source), ReadOptions("topicrawl"), is_listing=False) for source in sources]

    def relevances(some_pages):
        judge = JUDGES[name]()
        return [asyncio.run(judge.judge("http://a.test/", page)).relevance for page in some_pages]

    found = relevances(pages)
    assert all(0 <= relevance <= 1 for relevance in found)
    assert found[0] > 0.5
    assert (found[1] > 0.5) == (name == "no topic")
    assert relevances(pages[::-1]) == found[::-1]


TEXT = prose("contract", length=30)
BODIES = {
    "text/html": f"<title>Wombats</title><h1>Wombats</h1><p>{TEXT}",
    "text/plain": f"Wombats\n\n{TEXT}",
    "application/pdf": pdf([(24, "Wombats"), *((11, f"{sentence}.") for sentence in TEXT[:-1].split(". "))]),
    "application/x-notes": TEXT,
}


@pytest.mark.parametrize("media_type", BODIES)
def test_a_reader_gives_the_title_and_all_the_text_under_its_own_type(media_type):
    given = response(BODIES[media_type], media_type)
    if media_type == "application/x-notes":
        reader = Plugin("reader", lambda body, _: f"<h1>Wombats</h1><p>{body.decode()}")
        given = asyncio.run(convert(given, media_type, {media_type: reader}))
    content = read(built_in_model(), given, ReadOptions("topicrawl"), is_listing=False).content
    assert content.title == "Wombats"
    assert content.text.split() == TEXT.split()
    assert content.media_type == media_type


@pytest.fixture(params=["built-in", "custom"])
def fetch(request, site):
    async def once(http, guard):
        options = FetchOptions("test/1", timeout=1.0)
        custom = Plugin("fetcher", fetch_with_urllib)
        fetcher = HttpFetcher(options, guard) if request.param == "built-in" else CustomFetcher(custom, options, guard)
        try:
            return await fetcher.fetch(http)
        finally:
            await fetcher.close()

    def run(path, given=(site.url,), **more):
        guard = AddressGuard(map(guard_name, given), {}, allow_all=False)
        return asyncio.run(once(HttpRequest(site.origin + path, **more), guard))

    return run


def test_a_fetcher_makes_one_request_and_follows_nothing(site, fetch):
    site.update({"/moved": redirect("/"), "/busy": Reply(status=503)})
    assert fetch("/moved").location == "/"
    assert fetch("/busy").status == 503
    assert site.paths == ["/moved", "/busy"]


def test_a_fetcher_sends_secrets_and_writes_none_down(site, fetch):
    found = fetch(site.star(0).url[-1], headers={"If-None-Match": "a"}, secrets={"X-Key": "s3cret"})
    assert found.body == site["/"].encode()
    assert {"User-Agent": "test/1", "If-None-Match": "a", "X-Key": "s3cret"}.items() <= site.log[0].headers.items()
    assert b"s3cret" not in found.request_head


def test_a_fetcher_keeps_to_the_limits_on_size_and_time(site, fetch):
    site.update({"/large": "x" * 9000, "/slow": Reply(seconds=3)})
    large = fetch("/large", max_bytes=5000)
    assert len(large.body) == 5000
    assert large.truncated == "length"
    assert fetch("/slow").problem == "timed out"


def test_a_fetcher_asks_nothing_of_an_address_that_the_guard_forbids(site, fetch):
    assert fetch("/", given=()).kind == ErrorKind.FORBIDDEN_ADDRESS
    assert site.log == []
