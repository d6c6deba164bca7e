"""Redirects, cookies, listings and bodies."""

import gzip

import pytest
from running import archived, kept, reason
from web import Reply, html, redirect

import topicrawl


def test_a_page_is_kept_under_the_url_that_it_redirects_to(site, crawl, out):
    site.update({"/": html("front", ["/old", "/stub", "/new"]), "/old": redirect("/new", 301), "/new": html("new")})
    site["/stub"] = '<meta http-equiv="refresh" content="0; url=/new">'
    crawl(site.url)
    assert site.paths.count("/new") == 1
    assert kept(out) == ["/", "/new"]
    assert len(topicrawl.open(out).explain(f"{site.origin}/new").aliases) == 2


def test_a_redirect_does_not_leave_the_scope(new_site, crawl, out):
    home, other = new_site().star(1), new_site().star(0)
    home["/0"] = redirect(other.url)
    crawl(home.url)
    assert other.log == []
    assert reason(out, other.url) == "out_of_scope"


def test_a_start_page_that_moved_takes_the_scope_along(new_site, crawl):
    old, new = new_site(), new_site().star(2)
    old["/"] = redirect(new.url)
    assert crawl(old.url).kept == 3


@pytest.mark.parametrize("target", ["/0", "/1", "file:///etc/hostname", "ftp://127.0.0.1/"])
def test_loops_and_other_schemes_end(site, crawl, target):
    site.star(1).update({"/0": redirect(target), "/1": redirect("/0")})
    status = crawl(site.url)
    assert status.ending == "exhausted"
    assert status.kept == 1
    assert status.reasons["error"] == 1
    assert len(site.paths) <= 12


def test_links_that_are_not_http_have_a_reason(site, crawl, out):
    site["/"] = html("front", ["mailto:desk@example.org", "file:///etc/hostname", "javascript:void(0)", "#top"])
    assert crawl(site.url).reasons == {"kept": 1, "invalid": 2}
    assert reason(out, "mailto:desk@example.org") == "invalid"


def test_a_link_is_fetched_as_written_and_once(site, crawl):
    site["/"] = html("front", ["/a%7eb?utm_source=x", "/a~b", "/a~b#part", "/मौसम"])
    crawl(site.url)
    assert sorted(site.paths) == ["/", "/%E0%A4%AE%E0%A5%8C%E0%A4%B8%E0%A4%AE", "/a%7eb?utm_source=x"]


def test_cookies_stay_with_their_site_outlast_a_run_and_stay_out_of_the_archive(new_site, crawl, out):
    home, other = new_site().star(2), new_site().star(2)
    front = home["/"]
    home["/"] = lambda hit: front if "Cookie" in hit.headers else redirect("/", **{"Set-Cookie": "visit=v4lue"})
    crawl([home.url, other.url], max_pages=2)
    assert crawl(max_pages=10).kept == 6
    assert [hit.headers.get("Cookie") for hit in home.log[2:]] == ["visit=v4lue"] * 3
    assert not any("Cookie" in hit.headers for hit in other.log)
    assert b"Cookie: visit=v4lue" not in gzip.decompress(next(out.glob("archive/*")).read_bytes()).replace(
        b"Set-C", b""
    )


def urlset(site, *paths):
    return f"<urlset>{''.join(f'<url><loc>{site.origin}{path}</loc></url>' for path in paths)}</urlset>"


def test_sitemaps_and_feeds_supply_the_frontier(site, crawl, out, tmp_path):
    site.robots(f"Sitemap: {site.origin}/index.xml")
    site["/index.xml"] = f"<sitemapindex><sitemap><loc>{site.origin}/a.xml.gz</loc></sitemap></sitemapindex>"
    site["/a.xml.gz"] = Reply(gzip.compress(urlset(site, "/mapped").encode()), type="application/gzip")
    site["/"] = html("front", head='<link rel="alternate" type="application/atom+xml" href="/feed">')
    site["/feed"] = Reply('<feed><entry><link href="/fed"/></entry></feed>', type="application/atom+xml")
    site.update({"/mapped": html("mapped"), "/fed": html("fed")})
    crawl(site.url)
    assert kept(out) == ["/", "/fed", "/mapped"]
    assert crawl(site.url, out=tmp_path / "without", sitemaps=False).kept == 1


def test_a_sitemap_that_breaks_off_gives_its_start_and_says_so(site, crawl, out):
    site.star(2)["/map.xml"] = Reply(urlset(site, "/0", "/1")[:-24], type="text/xml")
    crawl(f"{site.origin}/map.xml")
    assert kept(out) == ["/0"]
    assert "it names 1 URLs, and may have lost some" in topicrawl.open(out).explain(f"{site.origin}/map.xml").detail


def test_a_sitemap_can_be_the_start_and_its_pages_are_ranked(site, crawl):
    site["/map.xml"] = Reply(urlset(site, *(f"/cricket-{n}" for n in range(20)), "/fever-treatment"), type="text/xml")
    crawl(f"{site.origin}/map.xml", topic="diseases and their treatment", max_pages=2)
    assert site.paths == ["/map.xml", "/fever-treatment"]


def test_bodies(site, crawl, out):
    russian = html("russian", text="Сегодня в городе тепло и солнечно, а завтра будет дождь.")
    site.star(5).update(
        {
            "/0": Reply(gzip.compress(html("packed").encode()), headers={"Content-Encoding": "gzip"}),
            "/1": Reply(russian.encode("cp1251"), type="text/html; charset=windows-1251"),
            "/2": Reply(b"\x89PNG\r\n\x1a\n\0\0", type="image/png"),
            "/3": Reply(b"\x1f\x8bbroken gzip", headers={"Content-Encoding": "gzip"}),
            "/4": "<div id=app></div><script>start()</script>",
        }
    )
    crawl(site.url, render="never")
    assert [reason(out, f"{site.origin}/{n}") for n in range(5)] == ["kept", "kept", "unsupported", "error", "shell"]
    assert any(page.text.startswith("Сегодня") for page in topicrawl.open(out).pages())
    assert dict(archived(out))[f"{site.origin}/0"] == html("packed").encode()


@pytest.mark.real_readers
def test_a_page_that_hangs_its_reader_costs_that_page_only(site, crawl, out, monkeypatch):
    monkeypatch.setattr("topicrawl.executor.reader_pool.SECONDS_A_PAGE", 1.0)
    site.star(3)["/0"] = "<p>word" * 900_000
    assert crawl(site.url).kept == 3
    assert "took over 1 seconds" in topicrawl.open(out).explain(f"{site.origin}/0").detail
