"""Public conformance suites."""

import ast
import re

import pytest
import webencodings
from running import shared

from topicrawl.net.listings import read_listing
from topicrawl.net.robots import RobotsRules, product_token, robots_text
from topicrawl.pages.decoding import declared_encoding, decode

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
    entries = read_listing(shared(f"conformance/sitemaps/{name}").read_bytes(), may_be_text=True)
    assert entries
    assert all(entry.href.startswith("http") and entry.is_listing == ("index" in name) for entry in entries)
