"""Seeded property tests: damaged input never crashes a parser of ours, and the frontier loses nothing."""

import asyncio
import gzip
import random
import re
import warnings
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pdfs import pdf
from shop import book_page, listing
from web import html, redirect

import topicrawl
from topicrawl.config.run_config import make_run_config
from topicrawl.net.cookies import SetCookie, SiteCookies
from topicrawl.net.messages import Response
from topicrawl.net.robots import RobotsRules, robots_text
from topicrawl.pages.classifier.model import built_in_model
from topicrawl.pages.site_reading import Body, as_site_reads
from topicrawl.pipeline.parsed import ParsedListing, ParsedPage
from topicrawl.pipeline.read import read
from topicrawl.pipeline.responses import ReadOptions
from topicrawl.store.foreign_warcs import warc_responses
from topicrawl.store.warc import exchange_records, response_in
from topicrawl.urls.parsing import resolve

URL = "https://a.invalid/x"
_SPLICES = b"""<|>|</|"|'|&|&#xD800;|&#0;|\xff|\0|\xe0\xa4\xbf|=|;|:|,|[|]|{|}|1e999|-1|99999999999999999999|<!--
|]]>|<svg>|<table>|<base href="http://[">|%00|<pre>|\\|\\ud800|<a href=//%>|null|\n|\r\n\r\n|\t""".split(b"|")


def damaged(*samples):
    """A sample with pieces cut out, repeated and put in."""

    def damage(sample, seed):
        chance, data = random.Random(seed), bytearray(sample)
        for _ in range(chance.randint(1, 8)):
            start = chance.randrange(len(data) + 1)
            piece = data[start : start + chance.choice([0, 1, 3, 30])]
            data[start : start + len(piece)] = chance.choice([b"", piece * 3, *chance.choices(_SPLICES, k=4)])
        return bytes(data)

    encoded = [own.encode() if isinstance(own, str) else own for own in samples]
    return st.builds(damage, st.sampled_from(encoded), st.integers(0, 2**32))


def response(body, **headers):
    head = "".join(f"\r\n{name}: {value}" for name, value in headers.items())
    return Response(
        URL, 200, list(headers.items()), body, "", f"HTTP/1.1 200 OK{head}".encode(), b"GET / HTTP/1.1", 0, 0
    )


_DECLARED = """<html lang=hi><meta charset=utf-8><meta http-equiv=refresh content="9;url=/a">
    <link rel=canonical href=/c><script type="application/ld+json">{"@type": "Product", "name": "x",
    "author": {"name": "A B"}, "offers": {"price": 5}, "datePublished": "2024-01-02"}</script><h1>मौसम</h1>
    <font face="Kruti Dev 010">Hkkjr esa</font><time datetime=2024-01-02>"""
_SITEMAP = (
    f"<?xml version='1.0'?><urlset><url><loc>{URL}</loc></url><url><loc><![CDATA[{URL}?a&b]]></loc></url></urlset>"
)
_BODIES = [
    _DECLARED + html(1, ["/a"]),
    book_page(1),
    listing(range(4)),
    _SITEMAP,
    "Title\n=====\n\n- a\n- b\n\n    x\n    y",
]
_BODIES += [
    gzip.compress(_SITEMAP.encode(), mtime=0),
    pdf([(20, "Title"), (11, "Some text.")], info="/Title(a)", link=URL),
]


@settings(max_examples=600)
@given(damaged(*_BODIES), st.sampled_from(["text/html", "text/plain", "", "text/html; charset=utf-16"]), st.booleans())
def test_any_body_gives_a_reading_that_can_be_stored(body, content_type, is_listing):
    reading = read(
        built_in_model(), response(body, **{"content-type": content_type}), ReadOptions("topicrawl"), is_listing
    )
    if isinstance(reading, ParsedPage | ParsedListing):
        assert [link.url for link in reading.links if resolve(link.url) != link.url] == []
    if isinstance(reading, ParsedPage):
        own = reading.content
        said = [own.title, own.text, own.markdown, own.author, own.rights.license, *(a.text for a in own.annotations)]
        "".join(filter(None, [*said, *reading.unusable_links, *(link.anchor for link in reading.links)])).encode()
        assert as_site_reads(Body(own.text, own.markdown, own.pieces, own.outline), {1}) == (own.text, own.markdown)


@given(damaged("User-agent: *\nDisallow: /*a$\nAllow: /%41\nCrawl-delay: 2.5\nSitemap: https://a.invalid/s"))
def test_any_robots_txt_gives_rules(content):
    rules = RobotsRules(robots_text(content), "topicrawl")
    assert rules.allow(URL) in (True, False)
    assert 0 <= rules.crawl_delay < float("inf")


@given(damaged("a=b; Path=/; Max-Age=5; Expires=Mon, 01 Jan 2035 00:00:00 GMT", "Mon, 01 Jan 2024 00:00:00 GMT", "12"))
def test_any_header_value(content):
    async def sent_back():
        (cookies := SiteCookies(lambda _: [SetCookie(URL, value)])).receive(URL, [value])
        return cookies.header_for(URL)

    value = " ".join(content.decode("latin-1").split())
    assert not re.search("[\0-\x1f\x7f]", asyncio.run(sent_back()))
    assert (response(b"", **{"retry-after": value}).retry_after() or 0) >= 0


@given(st.binary(max_size=200), st.none() | st.text(max_size=20))
def test_the_archive_gives_back_any_body(body, rendered):
    own = Response(URL, 200, [], body, "", b"HTTP/1.1 200 OK", b"", 0, 0, rendered)
    records = gzip.decompress(exchange_records(own)).split(b"WARC/1.1\r\nWARC-Type")[1:]
    assert response_in(b"WARC/1.1\r\nWARC-Type" + record for record in records) == own


_WARC = gzip.decompress(exchange_records(response(b"<p>a", **{"content-type": "text/html"})) * 2)
_USER_FILES = {
    "config": 'urls = ["a.invalid"]\nmax-pages = 5\ndelay = 0.5\nexclude = "re:a+"\n[headers]\nX-A = "b"',
    "seeds": 'url,note\n"https://a.invalid/",x\nb.invalid,y',
    "cookies": "# Netscape\n.a.invalid\tTRUE\t/\tFALSE\t0\tname\tvalue",
    "taxonomy": "Health: fever\n  Drugs: pills\nSport: cricket",
}


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged") / "file"


@pytest.mark.parametrize("option", _USER_FILES)
@given(data=st.data())
def test_any_file_of_a_users_is_taken_or_refused_in_words(scratch, option, data):
    scratch.write_bytes(data.draw(damaged(_USER_FILES[option])))
    with warnings.catch_warnings(action="ignore", category=topicrawl.InputWarning), suppress(topicrawl.InputError):
        assert make_run_config({"urls": URL, option: scratch}).merge_for_fetching(None)[0].urls[0] == URL


@given(damaged(_WARC))
def test_any_warc_file_gives_responses_that_can_be_archived(scratch, content):
    scratch.write_bytes(content)
    with warnings.catch_warnings(action="ignore", category=topicrawl.InputWarning):
        for own in warc_responses(scratch):
            assert response_in([gzip.decompress(exchange_records(own))]).body == own.body


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_in_any_steps_the_frontier_gives_each_reachable_page_once_at_its_least_depth(site, crawl, out, seed):
    chance = random.Random(seed)
    links = {n: chance.sample(range(60), chance.randint(1 + 2 * (n == 0), 4)) for n in range(60)}
    for n, targets in links.items():
        site[f"/{n}"] = html(
            n, [f"/{chance.choice(['', '', 'old/'])}{own}" for own in targets], chance.choice(["health", "cricket"])
        )
        site[f"/old/{n}"] = redirect(f"/{n}")
    depths, pending = {0: 0}, [0]
    for n in pending:
        pending += (new := [own for own in links[n] if own not in depths])
        depths |= dict.fromkeys(new, depths[n] + 1)
    for budget in *sorted(chance.sample(range(1, 40), 2)), 1000:
        crawl(f"{site.origin}/0", topic="diseases", max_pages=budget, url_rules=False)
    with topicrawl.open(out) as corpus:
        assert {n: corpus.explain(f"{site.origin}/{n}").depth for n in depths} == depths
        assert sorted(path for path in site.paths if "old" not in path) == sorted(f"/{n}" for n in depths)
        assert corpus.check() == []
