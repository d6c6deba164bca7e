import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicrawl.urls.parsing import key_of, parse_typed, resolve
from topicrawl.urls.patterns import Patterns
from topicrawl.urls.scope import Scope

HREFS = st.lists(st.sampled_from([*"/.?&=#%;:@ aé\\", "..", "%2e", "%7E", "//", "utm_x=", "http:"])).map("".join)


@given(HREFS)
def test_resolving_gives_a_plain_http_url_that_stays_as_it_is(href):
    if url := resolve(href, "https://example.org/a/b"):
        assert url.startswith(("http://", "https://"))
        assert "#" not in url
        assert resolve(url) == url


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("HTTP://Example.ORG:80/a/../b#c", "http://example.org/b", True),
        ("http://example.org/%7euser?utm_source=x&a=1", "http://example.org/~user?a=1", True),
        ("http://example.org/a;jsessionid=12", "http://example.org/a", True),
        ("http://उदाहरण.भारत/", "http://xn--p1b6ci4b4b3a.xn--h2brj9c/", True),
        ("http://example.org/a%2Fb", "http://example.org/a/b", False),
        ("http://example.org/?sid=1", "http://example.org/?sid=2", False),
        ("http://example.org/A", "http://example.org/a", False),
    ],
)
def test_keys(one, other, same):
    assert (key_of(resolve(one)) == key_of(resolve(other))) == same


def test_the_scheme_may_be_left_out():
    assert parse_typed("example.org/a") == "https://example.org/a"
    assert parse_typed("localhost:8000") == "http://localhost:8000/"


@pytest.mark.parametrize(
    ("scope", "start", "inside", "outside"),
    [
        ("site", "https://www.example.co.in/", "http://news.example.co.in/", "https://other.co.in/"),
        ("site", "https://a.github.io/", "https://a.github.io/b", "https://b.github.io/"),
        ("host", "https://www.example.org/", "http://www.example.org/b", "https://example.org/"),
        ("path", "https://example.org/docs", "https://example.org/docs/a", "https://example.org/docs-old/"),
        ("path", "https://example.org/docs/a.html", "https://example.org/docs/b", "https://example.org/b"),
    ],
)
def test_scopes(scope, start, inside, outside):
    assert Scope(scope, [start]).holds(inside)
    assert not Scope(scope, [start]).holds(outside)


def test_patterns():
    patterns = Patterns(["/मौसम/", "?page=*0$", r"re:/\d{4}/"])
    assert all(patterns.match(resolve(path, "http://a.org/")) for path in ("/मौसम/1", "/?page=10", "/2026/a"))
    assert not any(patterns.match(resolve(path, "http://a.org/")) for path in ("/?page=101", "/xpage=0", "/26/a"))
