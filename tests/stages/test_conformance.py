"""Public conformance suites."""

import ast
import re

import pytest
import webencodings
from running import shared

from topicrawl.net.robots import RobotsRules, product_token, robots_text
from topicrawl.pages.decoding import declared_encoding, decode
from topicrawl.pages.sitemaps import read_listing

STRINGS = r'((?:\s*"(?:[^"\\]|\\.)*")+)'


def unquoted(strings):
    """Adjacent text-format strings, whose escapes are of bytes."""
    return ast.literal_eval(f"({strings})").encode("latin-1")


def robots_cases():
    for path in sorted(shared("conformance/robots-spec").glob("*.textproto")):
        for group in path.read_text(encoding="latin-1").split("robotstxt:")[1:]:
            text = robots_text(unquoted(re.match(STRINGS, group)[1]))
            for case in group.split("testurl:")[1:]:
                if "GOOGLE_SPECIFIC" not in case:
                    url = unquoted(re.match(STRINGS, case)[1]).decode()
                    agent = unquoted(re.search(f"useragent:{STRINGS}", case)[1]).decode()
                    yield path.stem, text, url, agent, "DISALLOWED" not in case


def test_robots_txt():
    cases = list(robots_cases())
    assert len(cases) > 100
    wrong = [
        (name, url, agent)
        for name, text, url, agent, allowed in cases
        if RobotsRules(text, product_token(agent)).allow(url) != allowed
    ]
    # The suite compares URLs as they are spelt, where RFC 9309 2.2.2 first brings their escapes to one form.
    assert [url.removeprefix("http://foo.bar/foo/bar/") for _, url, _ in wrong] == ["ツ", "ツ", "baz"]


def test_declared_encodings():
    files = sorted(shared("conformance/html-encoding").glob("*.dat"))
    cases = [case.split(b"\n#encoding\n") for path in files for case in path.read_bytes().split(b"#data\n")[1:]]
    assert len(cases) == 82
    for page, label in cases:
        if page.startswith(b"\xef\xbb\xbf"):
            assert decode(page + "é".encode()).endswith("é")
        else:
            assert (declared_encoding(page) or "windows-1252") == webencodings.lookup(label.decode()).name, page


@pytest.mark.parametrize(
    "name",
    ["atom.xml", "sitemap-with-bom.txt", "sitemap.badns.xml", "sitemap.index.xml", "sitemap.txt.gz", "xmlSitemap.gz"],
)
def test_sitemaps_as_sites_serve_them(name):
    entries = read_listing(shared(f"conformance/sitemaps/{name}").read_bytes(), may_be_text=True).entries
    assert entries
    assert all(entry.href.startswith("http") and entry.is_listing == ("index" in name) for entry in entries)


def test_sitemaps_with_extensions_give_their_pages_only():
    for path in shared("conformance/sitemaps/extension").iterdir():
        assert len(read_listing(content := path.read_bytes(), may_be_text=True).entries) == content.count(b"<loc>") > 0


@pytest.mark.parametrize(
    ("name", "agent", "allowed", "forbidden"),
    [
        ("crawl-delay-group-merging", "yourbot", "/a", "/private/ /login/"),
        ("directive-typos-robots", "bot1", "/useragent/", "/dissalow/"),
        ("directive-typos-robots", "bot2", "/dissalow/", "/useragent/"),
        ("format-errors-robots", "bot1", "/no-colon-useragent/", "/whitespace-before-colon/ /no-colon/"),
        ("format-errors-robots", "bot2", "/no-colon/", "/no-colon-useragent/"),
        ("malformed-path", "a", "/wiki/", "/wiki/Wikipedia_talk:Mediation_Committee/"),
        ("merge-rules", "wget", "/foo/bar /ckh/bar", "/tmp/bar"),
        ("precedence-of-rules", "testy", "/foo/bar", "/foo /foo/baz"),
        ("precedence-of-rules", "wget", "/foo /index.html", "/other"),
        ("rfc9309-example-rule-group-merging", "examplebot", "/other", "/foo /bar /baz"),
        ("robots-with-utf16be-bom", "a", "/", "/profile /a/output/print"),
        ("robots-with-utf16le-bom", "a", "/", "/profile"),
        ("robots-with-utf8-bom", "a", "/", "/profile"),
    ],
)
def test_robots_txt_as_sites_serve_it(name, agent, allowed, forbidden):
    rules = RobotsRules(robots_text(shared(f"conformance/robots-samples/{name}.txt").read_bytes()), agent)
    assert [
        path for path in f"{allowed} {forbidden}".split() if rules.allow(f"http://a.invalid{path}")
    ] == allowed.split()


def feed(first_description, head=""):
    items = [
        f"<item><description>{text}</description><link>http://a.test/{n}?a=1&b=2</link></item>"
        for n, text in enumerate([first_description, "b", "c"])
    ]
    return f'<?xml version="1.0"?>{head}<rss><channel>{"".join(items)}</channel></rss>'.encode()


@pytest.mark.parametrize(
    "content",
    [
        feed("a\x0bb"),
        feed("a &#11; b"),
        feed("<![CDATA[An excerpt <!-- that was cut]]>"),
        feed("a &nbsp; b", '<!DOCTYPE rss [<!ENTITY nbsp "&#160;">]>'),
        feed("1 < 2"),
        feed("<media:unbound/>"),
        feed("a <br> b"),
        feed("<!-- <item><link>http://a.test/old</link></item> -->", "<!-- a > b -->"),
    ],
    ids=["control", "its reference", "comment in CDATA", "DTD", "bare <", "prefix", "open tag", "comments"],
)
def test_a_fault_in_one_item_of_a_feed_costs_no_link(content):
    found = [entry.href for entry in read_listing(content, may_be_text=False).entries]
    assert found == [f"http://a.test/{n}?a=1&b=2" for n in range(3)]


def test_the_entities_of_a_feed_are_neither_expanded_nor_fetched(tmp_path):
    (tmp_path / "secret").write_text("s3cret")
    head = f'<!DOCTYPE rss [<!ENTITY a SYSTEM "{(tmp_path / "secret").as_uri()}"><!ENTITY b "bomb">]>'
    content = f"{head}<rss><item><title>&a;&b;</title><link>http://a.test/</link></item></rss>"
    assert read_listing(content.encode(), may_be_text=False).entries[0].title == "&a;&b;"
