"""Responses that browsers read, and what a browser would send back."""

import gzip
import zlib

import brotli
import pytest
from running import detail, kept
from web import Reply, html, redirect

import topicrawl
from topicrawl.net.messages import content_type
from topicrawl.net.robots import RobotsRules
from topicrawl.pages.compression import zstd

PAGE = html("odd").encode()
LENGTH = f"Content-Length: {len(PAGE)}"
CHUNKED = b"%x\r\n%s\r\n0\r\n\r\n" % (len(PAGE), PAGE)


def raw(body, *lines, type="text/html"):
    return (
        "\r\n".join(["HTTP/1.1 200 OK", f"Content-Type: {type}", "Connection: close", *lines, "", ""]).encode("latin-1")
        + body
    )


READ = {
    "bytes after the body": raw(PAGE + b"\n<!-- cached -->", LENGTH),
    "the length twice": raw(PAGE, LENGTH, LENGTH),
    "the length as a list": raw(PAGE, f"{LENGTH}, {len(PAGE)}"),
    "chunks and a length": raw(CHUNKED, "Transfer-Encoding: chunked", "Content-Length: 5"),
    "faulty header lines": raw(PAGE, LENGTH, "X-Frame-Options : DENY", "Warning from PHP", "Bad Name: 1"),
    "early hints": b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + raw(PAGE, LENGTH, LENGTH),
    "a byte at a time": lambda _: (bytes([byte]) for byte in raw(PAGE, LENGTH, LENGTH)),
    "types as a list": raw(PAGE, type="text/plain, text/html, */*"),
    "a small window": raw(zlib.compress(PAGE, wbits=12), "Content-Encoding: deflate"),
    "stacked in two headers": raw(
        gzip.compress(zlib.compress(PAGE)), "Content-Encoding: deflate", "Content-Encoding: gzip"
    ),
    "no checksum": raw(gzip.compress(PAGE)[:-8], "Content-Encoding: gzip"),
    "brotli": raw(brotli.compress(PAGE), "Content-Encoding: br"),
    "zstd": raw(zstd.compress(PAGE), "Content-Encoding: zstd"),
}


@pytest.mark.parametrize("name", READ)
def test_what_a_browser_reads_is_read_at_the_first_try(site, crawl, out, name):
    site["/"] = READ[name]
    crawl(site.url)
    assert [page.text for page in topicrawl.open(out).pages()] == [topicrawl.extract(PAGE).text]
    assert site.paths == ["/"]


@pytest.mark.parametrize(
    ("coding", "compress"), [("gzip", gzip.compress), ("br", brotli.compress), ("zstd", zstd.compress)]
)
def test_a_compressed_body_that_breaks_off_is_not_kept(site, crawl, out, coding, compress):
    site.star(1)["/0"] = raw(compress(PAGE)[:-30], f"Content-Encoding: {coding}")
    crawl(site.url)
    assert detail(out, f"{site.origin}/0") == "error: the compressed body breaks off before its end"


def test_what_no_browser_reads_is_named_and_costs_the_host_nothing(site, crawl, out):
    site.star(6).update({f"/{n}": raw(PAGE, LENGTH, "Content-Length: 7") for n in range(4)})
    assert crawl(site.url, delay=0.01).paused_hosts == {}
    assert detail(out, f"{site.origin}/0") == "error: the answer was not valid HTTP (Duplicate Content-Length)"
    assert kept(out) == ["/", "/4", "/5"]
    assert len(site.paths) == 7


def test_a_charset_outlasts_a_repeated_type():
    assert content_type('text/html; charset="a,b", text/html') == 'text/html; charset="a,b"'
    assert content_type("text/html; charset=gbk, text/plain") == "text/plain"


def test_cookies_go_back_byte_for_byte_also_in_the_next_run(site, crawl):
    cookies = [
        'token="ajax:1"',
        'list="a\\054b"; Version=1',
        "town=caf\xe9",
        "city=\xe0\xa4\xa6",
        "id=root",
        "id=app; Path=/app",
    ]
    site["/"] = raw(html("front", ["/app/1", "/app/2"]).encode(), *(f"Set-Cookie: {cookie}" for cookie in cookies))
    crawl(site.url, max_pages=2)
    crawl(site.url, max_pages=3)
    assert len(site.paths) == 3
    for hit in site.log[-2:]:
        first, *rest = hit.headers["Cookie"].split("; ")
        assert first == "id=app"
        assert sorted(rest) == sorted(cookie.partition(";")[0] for cookie in cookies[:-1])


def test_urls_are_asked_for_as_a_browser_spells_them(site, crawl):
    page = html("front", ["/дом?q=дом&r=é".replace("é", "&eacute;"), "/empty?", "/moved"])
    site["/"] = Reply(page.encode("cp1251"), type="text/html; charset=windows-1251")
    site["/moved"] = redirect("/caf\xe9")
    crawl(site.url)
    assert sorted(site.paths) == ["/", "/%D0%B4%D0%BE%D0%BC?q=%E4%EE%EC&r=%26%23233%3B", "/caf%E9", "/empty?", "/moved"]


@pytest.mark.parametrize("line", ["Content-Signal: ai-train=no", "Noindex: /x", "Request-rate: 1/5", "# a\x0bAllow: /"])
def test_a_line_that_is_not_known_does_not_end_a_group(line):
    rules = RobotsRules(f"User-agent: topicrawl\n{line}\nUser-agent: other\nDisallow: /private\n", "topicrawl")
    assert not rules.allow("http://a.test/private")
    assert rules.allow("http://a.test/public")
