"""Bringing a crawl up to date."""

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
    return sorted((paths([own])[0], own.kind) for own in topicrawl.open(out).changes())


def test_a_refresh_takes_in_what_has_changed_and_nothing_else(site, crawl, out):
    date = "Mon, 01 Jan 2024 00:00:00 GMT"
    site.star(10).update({"/0": tagged(html(0), '"a"'), "/1": Reply(html(1), headers={"Last-Modified": date})})
    crawl(site.url)
    with pytest.raises(topicrawl.InputError, match="has not been refreshed"):
        changes(out)
    site["/"] = site["/"].replace("</ul>", '<li><a href="/new">new</a></ul>')
    site.update({"/new": html("new", ["/newer"]), "/newer": html("newer"), "/moved": html("moved")})
    site.update({"/2": html(2, text="Wombats have moved in."), "/3": Reply(status=410), "/4": redirect("/moved", 301)})
    site.update({"/5": Reply(status=500), "/6": Reply(status=403), "/7": "<title>Page not found</title><p>Sorry."})
    site["/8"] = html(8, head='<meta name="robots" content="noindex">')
    site.robots("User-agent: *\nDisallow: /9")
    site.log.clear()
    said = run("refresh", out).stderr
    assert "3 new, 1 changed and 5 gone" in said
    assert changes(out) == sorted(
        [
            ("/2", "changed"),
            *((f"/{n}", "removed") for n in "34789"),
            *((own, "added") for own in ("/new", "/newer", "/moved")),
        ]
    )
    asked = {hit.path: hit.headers for hit in site.log}
    assert (asked["/0"]["If-None-Match"], asked["/1"]["If-Modified-Since"], site.paths[0]) == ('"a"', date, "/")
    assert ("/9" in asked, reason(out, f"{site.origin}/3"), reason(out, f"{site.origin}/5")) == (False, "gone", "kept")
    rows = {row["url"][-2:]: row for row in map(json.loads, run("export", out, "--changes").stdout.splitlines())}
    assert (len(rows), rows["/2"]["text"], rows["/3"]["change"], rows["/3"]["text"]) == (
        9,
        "Wombats have moved in.",
        "removed",
        None,
    )
    with topicrawl.open(out) as corpus:
        assert (paths(corpus.search("wombat")), corpus.search("*").total, corpus.check()) == (["/2"], 9, [])
    site.update({"/3": html(3), "/5": html(f"{site.host}/5")})
    assert (topicrawl.refresh(out).ending, changes(out)) == ("refreshed", [("/3", "added")])
    topicrawl.reread(out)
    assert changes(out) == [("/3", "added")]


def test_a_small_budget_goes_to_hubs_new_pages_and_pages_that_change(site, crawl, out):
    site.star(20).update({"/7": lambda hit: html(hit.at), "/3": html(3, [f"/deep/{n}" for n in range(8)])})
    site.update({f"/deep/{n}": html(f"deep {n}") for n in range(9)})
    crawl(site.url)
    topicrawl.refresh(out)
    site["/3"] = html(3, [f"/deep/{n}" for n in range(9)])
    site.log.clear()
    found = topicrawl.refresh(out, max_pages=4, delay=0.3)
    assert (site.paths, found.left) == (["/", "/3", "/7", "/deep/8"], 26)


def test_a_refresh_leaves_the_crawls_own_budget_and_frontier_alone(site, crawl, out):
    crawl(site.star(10).url, max_pages=4)
    site.update({"/": site["/"].replace("</ul>", '<li><a href="/new">new</a></ul>'), "/new": html("new")})
    assert (topicrawl.refresh(out).added, len(kept(out))) == (1, 5)
    assert (crawl().kept, crawl(max_pages=6).kept) == (5, 7)


def test_a_copy_takes_the_place_of_a_page_that_has_gone_or_changed(site, crawl, out):
    site.update({"/a": html("a"), "/a-copy": tagged(html("a"), "a"), "/b": html("b"), "/b-copy": html("b")})
    site["/"] = html("front", list(site))
    crawl(site.url)
    site.update({"/a": Reply(status=404), "/b": html("other")})
    topicrawl.refresh(out)
    assert (kept(out), topicrawl.open(out).check()) == (["/", "/a-copy", "/b", "/b-copy"], [])


def test_new_pages_come_from_sitemaps_and_records_follow_their_lists(site, crawl, out):
    def sitemap(*paths):
        return Reply(
            f"<urlset>{''.join(f'<url><loc>{site.origin}{own}</loc></url>' for own in paths)}</urlset>", type="text/xml"
        )

    open_shop(site, pages=1).update({"/map.xml": sitemap("/list/0"), "/mapped": html("mapped")})
    site.robots(f"Sitemap: {site.origin}/map.xml")
    crawl(f"{site.origin}/list/0", exclude="/book/")
    site.update({"/map.xml": sitemap("/list/0", "/mapped"), "/list/0": listing(range(1, 7)).replace("1,037", "999")})
    topicrawl.refresh(out)
    with topicrawl.open(out) as corpus:
        assert (len(list(corpus.records())), paths(corpus.search("price<1070"))) == (6, ["/book/1"])
    assert "/mapped" in kept(out)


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


def test_a_refresh_that_can_check_nothing_fails_and_says_why(site, crawl, out, tmp_path):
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
