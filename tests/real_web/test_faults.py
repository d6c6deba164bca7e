"""What real sites do to crawlers. Cases of politeness, traps and kills are among the engine's tests."""

import codecs
import gzip
import itertools
import ssl
import time
import zlib

import pytest
import trustme
from pdfs import pdf
from running import archived, detail, kept, reason
from web import HANG_UP, Reply, html, in_turn, prose, redirect

import topicrawl

HINDI = "बरसात के मौसम में मच्छरों से फैलने वाली बीमारियाँ बढ़ जाती हैं, इसलिए सावधानी रखें।"
CHINESE = "今天北京的天气非常好，很多人都去公园散步，孩子们在草地上放风筝，老人们在树下下棋聊天。"
OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def serve_all(site, crawl, out, cases, **options):
    """Returns each case's reason and detail, and its text if it was kept."""
    site.update({f"/{name}": reply for name, reply in cases.items()})
    site["/"] = html("front", [f"/{name}" for name in cases])
    crawl(site.url, **options)
    texts = {page.url: page.text for page in topicrawl.open(out).pages()}
    assert topicrawl.open(out).check() == []
    return {name: texts.get(url := f"{site.origin}/{name}") or detail(out, url) for name in cases}


def test_encodings(site, crawl, out):
    def gbk(meta, n):
        return Reply(f"<meta {meta}><p>{CHINESE}{n}".encode("gbk"), type="text/html")

    cases = {
        "bom": Reply(codecs.BOM_UTF8 + f"<p>{HINDI}".encode(), type="text/html; charset=windows-1252"),
        "order": gbk('content="text/html; charset=gb2312" http-equiv="Content-Type"', 1),
        "hyphen": gbk('content="text/html; charset=gbk" httpequiv="Content-Type"', 2),
        "latin1": Reply("<p>It costs 5 € at the “old” café.".encode("cp1252"), type='text/html; charset="latin1"'),
        "utf16": Reply(f"<p>{HINDI}3".encode("utf-16"), type="text/html"),
        "unknown": Reply(f"<p>{HINDI}4".encode(), type="text/html; charset=utf8mb4"),
    }
    texts = [HINDI, f"{CHINESE}1", f"{CHINESE}2", "It costs 5 € at the “old” café.", f"{HINDI}3", f"{HINDI}4"]
    assert list(serve_all(site, crawl, out, cases).values()) == texts


def test_pages_that_are_odd_but_can_be_read(site, crawl, out):
    def raw(name, head):
        return head + b"\r\n" + html(name).encode()

    def packed(name, pack, coding):
        return Reply(pack(html(name).encode()), headers={"Content-Encoding": coding})

    table = f"<table><tr><td>a<td colspan={'9' * 16} rowspan={'9' * 16}>b<td>c</table>"
    cases = {
        "script": f"<script>{'x<y;' * 2_750_000}</script>" + html("script", ["/after"]),
        "colspan": html("colspan").replace("</main>", f"{table}</main>"),
        "deep": "<div>" * 50_000 + html("deep"),
        "nulls": html("nulls").replace("<title>", "\0\0<title>"),
        "untyped": Reply(html("untyped"), type=None),
        "as_bytes": Reply("<html>" + html("as_bytes"), type="application/octet-stream"),
        "as_text": Reply("<!DOCTYPE html>" + html("as_text"), type="text/plain"),
        "policy": Reply(html("policy"), headers={"Content-Security-Policy": "a" * 12_000}),
        "cookies": raw("cookies", OK + b"".join(b'Set-Cookie: c%d="\xff {;\r\n' % n for n in range(200))),
        "old": raw("old", b"HTTP/1.0 200\nContent-type: TEXT/HTML\n"),
        "hints": raw("hints", b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + OK),
        "folded": raw("folded", OK + b"X-Long: a\r\n b\r\n"),
        "deflate": packed("deflate", lambda body: zlib.compress(body, wbits=-15), "deflate"),
        "twice": packed("twice", lambda body: gzip.compress(gzip.compress(body)), "gzip, gzip"),
        "trailing": packed("trailing", lambda body: gzip.compress(body) + b"\n\n", "gzip"),
        "unpacked": packed("unpacked", bytes, "gzip"),
        "mislabelled": packed("mislabelled", bytes, "UTF-8"),
    }
    site["/after"] = html("after")
    found = serve_all(site, crawl, out, cases)
    assert [(name, text[:80]) for name, text in found.items() if not text.startswith(prose(name))] == []
    assert "/after" in kept(out)


def test_the_final_response_decides_the_type(site, crawl, out):
    site["/b"] = Reply(pdf([(11, "Behind a redirect.")]), type="application/pdf")
    cases = {"a.html": redirect("/b"), "c.html": Reply(pdf([(11, "Said to be HTML.")])), "d.pdf": html("d")}
    cases["e.html"] = Reply(b"PK\x03\x04" + bytes(5000), type="application/octet-stream")
    assert serve_all(site, crawl, out, cases)["e.html"] == "unsupported: application/octet-stream"
    types = {page.url.removeprefix(site.origin): page.media_type for page in topicrawl.open(out).pages()}
    assert types == {"/": "text/html", "/b": "application/pdf", "/c.html": "application/pdf", "/d.pdf": "text/html"}


@pytest.mark.slow
def test_past_a_limit_a_url_gets_its_reason_in_one_request(site, crawl, out):
    def drip(_):
        yield OK + b"\r\n"
        while True:
            time.sleep(0.05)
            yield b"<p>a"

    cases = {
        "bomb": Reply(gzip.compress(b"<p>a" * 30_000_000), headers={"Content-Encoding": "gzip"}),
        "endless": lambda _: itertools.chain([OK + b"\r\n"], itertools.repeat(b"<p>a" * 50_000)),
        "announced": OK + b"Content-Length: 99999999999\r\n\r\n" + b"<p>a" * 1000,
        "radio": lambda _: itertools.chain([OK.replace(b"text/html", b"audio/mpeg") + b"\r\n"], itertools.repeat(b"a")),
        "drip": drip,
        "tags": "<i>" * 1_100_000,
        "attributes": f"<p {' '.join(f'a{n}=b' for n in range(6000))}>",
        "header": OK + b"X-Big: " + b"a" * 70_000 + b"\r\n\r\n",
        "headers": OK + b"X: y\r\n" * 600 + b"\r\n",
        "zstd": Reply(b"\x28\xb5\x2f\xfd\0\0", headers={"Content-Encoding": "zstd"}),
    }
    assert serve_all(site, crawl, out, cases, timeout=8) == {
        **dict.fromkeys(["bomb", "endless", "announced"], "too_large: it is larger than 20 MiB"),
        "radio": "unsupported: audio/mpeg",
        "drip": "error: it was still coming when --timeout was up",
        "tags": "too_large: it has more than 1,000,000 tags",
        "attributes": "too_large: one of its tags has 5,000 attributes or more",
        "header": "too_large: one of its headers is larger than 64 KiB",
        "headers": "too_large: it has more than 500 headers",
        "zstd": "error: the compressed body breaks off before its end",
    }
    assert len(site.paths) == 1 + len(cases)
    assert {hit.headers["Accept-Encoding"] for hit in site.log} == {"gzip, deflate"}
    records = gzip.decompress(next(out.glob("archive/*")).read_bytes())
    assert records.count(b"WARC-Truncated: length") == 2
    assert records.count(b"WARC-Truncated: time") == 1


@pytest.mark.slow
def test_links_beyond_their_limits(site, crawl, out):
    site["/"] = html("front", ["/" + "a" * 100_000, *(f"http://elsewhere.invalid/{n}" for n in range(50_010))])
    status = crawl(site.url)
    assert detail(out, site.url) == "kept: only its first 50,000 links were taken"
    assert status.reasons["trap"] == 1
    assert status.reasons["out_of_scope"] == 49_999
    assert site.paths == ["/"]


@pytest.mark.parametrize(
    "broken",
    [
        OK + b"Content-Length: 1000\r\n\r\n" + b"a" * 600,
        OK + b"Transfer-Encoding: chunked\r\n\r\n2\r\nab\r\n",
        b"ICY\n",
    ],
)
@pytest.mark.usefixtures("quick_retries")
def test_a_broken_response_is_tried_again_and_never_kept(site, crawl, out, broken):
    found = serve_all(site, crawl, out, {"once": in_turn(broken, html(1)), "always": broken})
    assert found["once"] == prose(1)
    assert found["always"][:6] == "error:"
    assert site.paths.count("/always") == 4


def test_links(site, crawl, out):
    bad = [
        "http://[bad/",
        f"http://{'a' * 70}.invalid/",
        "http://उदाहरण.invalid:8080/",
        "http://faß.invalid/",
        "http://",
    ]
    slugs = ["/मौसम", "/%E0%A4%AE%E0%A5%8C%E0%A4%B8%E0%A4%AE", "/%e0%a4%ae%e0%a5%8c%e0%a4%b8%e0%a4%ae"]
    links = ["p", *bad, "/Ab", "/ab", "/?pageId=1", *slugs, " /a b\n", "\\back"]
    site["/x/y"] = html("y", links, head='<base target="_top"><base href="../docs/"><base href="/no/">')
    site["/start"] = redirect("/x/y")
    crawl(f"{site.origin}/start")
    assert sorted(site.paths[2:]) == sorted(["/docs/p", "/Ab", "/ab", "/?pageId=1", slugs[1], "/a%20b", "/back"])
    assert (
        reason(out, "http://xn--p1b6ci4b4b3a.invalid:8080/")
        == reason(out, "http://xn--fa-hia.invalid/")
        == "out_of_scope"
    )


def test_a_session_id_in_the_path_costs_no_fetch(site, crawl):
    numbers = itertools.count()
    site.otherwise = lambda hit: html(hit.path[:2], [f"/{n};jsessionid={next(numbers):08X}.node1" for n in "abc"])
    site.robots("")
    assert crawl(site.url).kept == 4
    assert len(site.paths) == 4


def test_redirects(site, crawl, out):
    site.update({path: html(path) for path in ("/a%26b", "/%E0%A4%95%20x", "/1", "/2", "/3", "/4")})
    site.otherwise = lambda hit: redirect(f"/n{int(hit.path[2:]) + 1}")
    site.robots("")
    hidden = '<noscript><meta http-equiv="refresh" content="0;url={}"></noscript>'
    cases = {
        "a&b": redirect("/a%26b"),
        "raw": "HTTP/1.1 301 Moved\r\nLocation: /क x#top\r\n\r\n".encode(),
        "n0": redirect("/n1"),
        "nowhere": Reply(status=302),
        "stub": "<meta content='0;URL=/1' http-equiv=REFRESH>",
        "header": Reply("", headers={"Refresh": "0; url=/2"}),
        "article": html("article", head=hidden.format("/3")),
        "empty": hidden.format("/4"),
    }
    found = serve_all(site, crawl, out, cases)
    assert kept(out) == ["/", "/%E0%A4%95%20x", "/1", "/2", "/3", "/4", "/a%26b", "/article"]
    assert found["nowhere"] == "error: HTTP 302 Found"
    assert detail(out, f"{site.origin}/n10") == "error: more than 10 redirects in a row"


@pytest.mark.parametrize(
    ("robots", "paths"),
    [
        (Reply(codecs.BOM_UTF8 + b"User-agent: *\nDisallow: /0"), ["/", "/x/list/n=2/"]),
        (Reply(b"# caf\xe9\nUser-agent: *\nDisallow: /0"), ["/", "/x/list/n=2/"]),
        ("User-agent: *\nDisallow: /\nAllow: /$\nAllow: /*/list/n=*/$", ["/", "/x/list/n=2/"]),
        ("User-agent: bot\nDisallow: /\n\nUser-agent: *\nDisallow: /x\nCrawl-delay: soon", ["/", "/0"]),
        ("User-agent: *\nCrawl-delay: 1e999\nCrawl-delay: -1\nCrawl-delay: nan\nDisallow: /x", ["/", "/0"]),
        (in_turn(HANG_UP, Reply(status=429), Reply(seconds=3), "User-agent: *\nDisallow: /x"), ["/", "/0"]),
        (Reply(status=404), ["/", "/0", "/x/list/n=2/"]),
    ],
)
@pytest.mark.usefixtures("quick_retries")
def test_robots_txt(site, crawl, robots, paths):
    site.update({"/robots.txt": robots, "/": html("front", ["/0", "/x/list/n=2/"])})
    crawl(site.url, user_agent="topicbot", timeout=2)
    assert sorted(site.paths) == paths


def test_an_extreme_crawl_delay_parks_the_host_and_says_so(new_site, crawl):
    slow, other = new_site().star(2), new_site().star(2)
    slow.robots("User-agent: *\nCrawl-delay: 600")
    status = crawl([slow.url, other.url])
    assert status.ending == "hosts_paused"
    assert status.kept == 3
    assert slow.paths == []
    assert "Crawl-delay is 600" in status.paused_hosts[slow.host]


def test_sitemaps_in_layers(site, crawl, out):
    def urlset(path):
        return f'\n\n<?xml version="1.0"?><urlset><url><loc>{site.origin}{path}</loc></url></urlset>'.encode()

    maps = {"/file.gz": gzip.compress(urlset("/0")), "/sent.gz": gzip.compress(urlset("/1"))}
    maps["/both.gz"] = gzip.compress(gzip.compress(urlset("/2")))
    site.star(3).update({"/": html("front")})
    site.update(
        {path: Reply(own, headers={} if "file" in path else {"Content-Encoding": "gzip"}) for path, own in maps.items()}
    )
    entries = "".join(f"<sitemap><loc>{site.origin}{path}</loc></sitemap>" for path in ["/index.xml", *maps])
    site["/index.xml"] = Reply(f"<sitemapindex>{entries}</sitemapindex>", type="text/xml")
    site.robots(f"Sitemap: {site.origin}/index.xml")
    crawl(site.url)
    assert kept(out) == ["/", "/0", "/1", "/2"]
    assert site.paths.count("/index.xml") == 1


def test_a_missing_intermediate_certificate_is_named(new_site, crawl, tmp_path):
    root, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    leaf = root.create_child_ca().issue_cert("127.0.0.1")
    (tmp_path / "leaf.pem").write_bytes(leaf.private_key_pem.bytes() + leaf.cert_chain_pems[0].bytes())
    (tmp_path / "root.pem").write_bytes(root.cert_pem.bytes())
    context.load_cert_chain(tmp_path / "leaf.pem")
    site = new_site(context).star(1)
    with pytest.raises(topicrawl.CrawlError, match="leaves out an intermediate certificate"):
        crawl(site.url, ca_file=tmp_path / "root.pem")
    assert site.log == []


def test_the_archive_keeps_headers_as_they_came(site, crawl, out):
    site["/"] = OK + b"X-Place: caf\xe9 \xff\r\nTransfer-Encoding: chunked\r\n\r\n5\r\n<p>Hi\r\n0\r\n\r\n"
    crawl(site.url)
    assert b"X-Place: caf\xe9 \xff\r\n" in gzip.decompress(next(out.glob("archive/*")).read_bytes())
    assert dict(archived(out))[site.url] == b"<p>Hi"


@pytest.mark.slow
def test_a_slow_host_with_the_best_links_starves_no_other(new_site, crawl):
    slow, other = new_site(), new_site().star(10)
    slow["/"] = html("slow", [(f"/fever-{n}", "fever treatment") for n in range(1000)])
    slow.robots("User-agent: *\nCrawl-delay: 1")
    crawl([slow.url, other.url], topic="fever treatment", max_pages=16)
    assert len(other.paths) == 11
