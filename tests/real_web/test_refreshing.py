"""Bringing a crawl up to date. `engine/test_outages.py` has the variations of an outage."""

import json

import pytest
from library import paths
from running import kept, reason, run, start, wait_until
from shop import listing, open_shop
from web import Reply, html, redirect

import topicrawl


def tagged(body, tag):
    return lambda hit: (
        Reply(status=304) if hit.headers.get("If-None-Match") == tag else Reply(body, headers={"ETag": tag})
    )


def changes(out):
    return sorted((paths([change])[0], change.kind) for change in topicrawl.open(out).changes())


def test_a_crawl_that_was_never_refreshed_has_no_changes(site, crawl, out):
    crawl(site.star(0).url)
    with pytest.raises(topicrawl.InputError, match="has not been refreshed"):
        changes(out)


def test_a_refresh_sends_validators_and_starts_with_the_hubs(site, crawl, out):
    date = "Mon, 01 Jan 2024 00:00:00 GMT"
    site.star(2).update({"/0": tagged(html(0), '"a"'), "/1": Reply(html(1), headers={"Last-Modified": date})})
    crawl(site.url)
    site.log.clear()
    assert topicrawl.refresh(out, delay=0.05).checked == 3  # With no gap, requests may overtake each other.
    asked = {hit.path: hit.headers for hit in site.log}
    assert asked["/0"]["If-None-Match"] == '"a"'
    assert asked["/1"]["If-Modified-Since"] == date
    assert site.paths[0] == "/"
    assert changes(out) == []


def test_changed_and_new_pages_reach_search_and_exports(site, crawl, out):
    crawl(site.star(3).url)
    site["/"] = site["/"].replace("</ul>", '<li><a href="/new">new</a></ul>')
    site.update({"/new": html("new", ["/newer"]), "/newer": html("newer")})
    site.update({"/1": html(1, text="Wombats have moved in."), "/2": Reply(status=410)})
    assert "2 new, 1 changed and 1 gone" in run("refresh", out, check=True).stderr
    rows = {
        row["url"].removeprefix(site.origin): row
        for row in map(json.loads, run("export", out, "--changes").stdout.splitlines())
    }
    assert {path: row["change"] for path, row in rows.items()} == {
        "/1": "changed",
        "/2": "removed",
        "/new": "added",
        "/newer": "added",
    }
    assert rows["/1"]["text"] == "Wombats have moved in."
    assert rows["/2"]["text"] is None
    with topicrawl.open(out) as corpus:
        assert paths(corpus.search("wombat")) == ["/1"]
        assert corpus.search("*").total == 5
        assert corpus.check() == []
    before = changes(out)
    topicrawl.reread(out)
    assert changes(out) == before


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (Reply(status=410), "gone"),
        ("<title>Page not found</title><p>Sorry.", "gone"),
        (redirect("/1", 301), "redirect"),
        (html(0, head='<meta name="robots" content="noindex">'), "noindex"),
        (Reply(status=304, headers={"X-Robots-Tag": "noindex"}), "noindex"),
        (redirect("/1", 302), "kept"),
        (Reply(status=500), "kept"),
        (Reply(status=403), "kept"),
        (Reply("{}", type="application/json"), "kept"),
    ],
    ids=["410", "soft 404", "301", "noindex", "noindex on a 304", "302", "500", "403", "JSON"],
)
def test_a_page_goes_only_if_its_site_says_so_and_then_can_come_back(site, crawl, out, quick_retries, reply, expected):
    site.star(3)["/0"] = page = tagged(html(0), '"a"')
    crawl(site.url)
    site["/0"] = reply
    topicrawl.refresh(out)
    assert reason(out, f"{site.origin}/0") == expected
    site["/0"] = page
    topicrawl.refresh(out)
    assert reason(out, f"{site.origin}/0") == "kept"


def test_a_page_that_robots_txt_forbids_goes_unasked_and_can_come_back(site, crawl, out):
    site.star(3)["/0"] = tagged(html(0), '"a"')
    crawl(site.url)
    site.robots("User-agent: *\nDisallow: /0")
    topicrawl.refresh(out)
    assert changes(out) == [("/0", "removed")]
    assert site.paths.count("/0") == 1
    site.robots("")
    topicrawl.refresh(out)
    assert changes(out) == [("/0", "added")]


def test_the_command_tells_of_an_outage_and_fails_until_it_is_accepted(site, crawl, out):
    crawl(site.star(5).url)
    site.update({f"/{n}": Reply(status=404) for n in range(5)})
    done = run("refresh", out)
    assert done.returncode == 1
    assert f"Outage: {site.host}: 5 of 6 pages were not found." in done.stderr
    assert "add --accept-outage" in done.stderr
    assert "the next refresh that finds the same will accept it" in run("refresh", out).stderr
    assert len(kept(out)) == 6
    assert "The latest refresh met an outage" in run("status", out).stdout
    assert "Accepted, as three refreshes in a row have found it" in run("refresh", out, check=True).stderr
    assert kept(out) == ["/"]
    site["/"] = Reply(status=404)
    assert run("refresh", out).returncode == 1
    assert run("refresh", out, "--accept-outage").returncode == 0
    assert kept(out) == []


def test_an_outage_of_everything_is_an_error(site, crawl, out):
    crawl(site.star(5).url)
    site.update(dict.fromkeys(site, redirect("/maintenance")), **{"/maintenance": html("soon")})
    with pytest.raises(topicrawl.CrawlError, match=r"outage.*6 of 6 pages redirect for now.*--accept-outage"):
        topicrawl.refresh(out)
    assert kept(out) == ["/", "/0", "/1", "/2", "/3", "/4"]


def test_a_small_budget_goes_to_hubs_new_pages_and_pages_that_change(site, crawl, out):
    site.star(20).update({"/7": lambda hit: html(hit.at), "/3": html(3, [f"/deep/{n}" for n in range(8)])})
    site.update({f"/deep/{n}": html(f"deep {n}") for n in range(9)})
    crawl(site.url)
    topicrawl.refresh(out)
    site["/3"] = html(3, [f"/deep/{n}" for n in range(9)])
    site.log.clear()
    found = topicrawl.refresh(out, max_pages=4, delay=0.3)
    assert site.paths == ["/", "/3", "/7", "/deep/8"]
    assert found.left == 26


def test_a_refresh_leaves_the_crawls_own_budget_and_frontier_alone(site, crawl, out):
    crawl(site.star(10).url, max_pages=4)
    site.update({"/": site["/"].replace("</ul>", '<li><a href="/new">new</a></ul>'), "/new": html("new")})
    assert topicrawl.refresh(out).added == 1
    assert crawl().kept == 5
    assert crawl(max_pages=6).kept == 7


def test_a_copy_takes_the_place_of_a_page_that_has_gone_or_changed(site, crawl, out):
    site.update({"/a": html("a"), "/a-copy": tagged(html("a"), "a"), "/b": html("b"), "/b-copy": html("b")})
    site["/"] = html("front", list(site))
    crawl(site.url)
    site.update({"/a": Reply(status=404), "/b": html("other")})
    topicrawl.refresh(out)
    assert kept(out) == ["/", "/a-copy", "/b", "/b-copy"]
    assert topicrawl.open(out).check() == []


def test_new_pages_come_from_sitemaps_and_records_follow_their_lists(site, crawl, out):
    def sitemap(*paths):
        return Reply(
            f"<urlset>{''.join(f'<url><loc>{site.origin}{path}</loc></url>' for path in paths)}</urlset>",
            type="text/xml",
        )

    open_shop(site, pages=1).update({"/map.xml": sitemap("/list/0"), "/mapped": html("mapped")})
    site.robots(f"Sitemap: {site.origin}/map.xml")
    crawl(f"{site.origin}/list/0", exclude="/book/")
    site.update({"/map.xml": sitemap("/list/0", "/mapped"), "/list/0": listing(range(1, 7)).replace("1,037", "999")})
    topicrawl.refresh(out)
    with topicrawl.open(out) as corpus:
        assert len(list(corpus.records())) == 6
        assert paths(corpus.search("price<1070")) == ["/book/1"]
    assert "/mapped" in kept(out)


@pytest.mark.slow
def test_a_killed_refresh_loses_nothing_and_goes_on(site, crawl, out):
    crawl(site.star(30).url)
    site.update({f"/{n}": html(f"new {n}") for n in range(30)})
    site.log.clear()
    with start("refresh", out, "--delay", 0.1) as process:
        wait_until(lambda: site.paths and len(changes(out)) > 10)
        process.kill()
    assert len(kept(out)) == 31
    assert topicrawl.refresh(out, delay=0).changed == 30
    assert len(site.paths) < 50


def test_a_refresh_that_can_check_nothing_fails_and_says_why(site, crawl, out, tmp_path, quick_retries):
    crawl(site.star(1).url)
    topicrawl.import_pages(out / "archive", out=tmp_path / "imported")
    with pytest.raises(topicrawl.CrawlError, match="add --allow-private"):
        topicrawl.refresh(tmp_path / "imported", delay=0)
    assert topicrawl.refresh(tmp_path / "imported", allow_private=True).checked == 2
    site.update(dict.fromkeys(site, Reply(status=401)))
    with pytest.raises(topicrawl.CrawlError, match="HTTP 401"):
        topicrawl.refresh(out)
    site.close()
    with pytest.raises(topicrawl.CrawlError, match="could not connect"):
        topicrawl.refresh(out)
    assert len(kept(out)) == 2
