"""Limits hold exactly, by the server's log."""

import pytest
from running import kept, reason
from web import TDMREP, Reply, html, in_turn, redirect

import topicrawl


@pytest.mark.parametrize("budget", [1, 2, 7, 30])
def test_the_page_budget_is_exact(site, crawl, budget):
    status = crawl(site.star(60).url, max_pages=budget)
    assert len(site.paths) == len(set(site.paths)) == status.fetched == budget
    assert status.ending == "max_pages"


def test_a_larger_budget_extends_the_crawl_and_a_smaller_one_fetches_nothing(site, crawl):
    site.star(60)
    for budget, total in (10, 10), (10, 10), (5, 10), (25, 25):
        crawl(site.url, max_pages=budget)
        assert len(site.paths) == len(set(site.paths)) == total


def test_the_budget_is_shared_by_all_hosts(new_site, crawl):
    sites = [new_site().star(20) for _ in range(5)]
    crawl([site.url for site in sites], max_pages=33)
    assert sum(len(site.paths) for site in sites) == 33


def test_retries_hops_and_sitemaps_are_free(site, crawl, out):
    site.robots(f"Sitemap: {site.origin}/map.xml")
    site["/map.xml"] = Reply(f"<urlset><url><loc>{site.origin}/flaky</loc></url></urlset>", type="text/xml")
    site["/"] = html("front", ["/hop"])
    site["/hop"], site["/landing"] = redirect("/landing"), html("landing")
    site["/flaky"] = in_turn(Reply(status=502), html("flaky"))
    assert crawl(site.url, max_pages=3).fetched == 3
    assert kept(out) == ["/", "/flaky", "/landing"]


def test_no_url_is_made_up_but_the_three_usual_ones(site, crawl):
    crawl(site.star(2).url)
    assert sorted(hit.path for hit in site.all_hits) == ["/", TDMREP, "/0", "/1", "/robots.txt", "/sitemap.xml"]


def test_pages_per_host(new_site, crawl, out):
    sites = [new_site().star(20) for _ in range(3)]
    status = crawl([site.url for site in sites], max_pages_per_host=6)
    assert [len(site.paths) for site in sites] == [6, 6, 6]
    assert status.reasons["host_limit"] == 45
    crawl(max_pages_per_host=8)
    assert [len(site.paths) for site in sites] == [8, 8, 8]


def test_depth(site, crawl, out):
    site.update({f"/{n}": html(n, [f"/{n + 1}"]) for n in range(10)})
    crawl(f"{site.origin}/0", max_depth=2)
    assert site.paths == ["/0", "/1", "/2"]
    assert reason(out, f"{site.origin}/3") == "too_deep"
    crawl(max_depth=3)
    assert site.paths == ["/0", "/1", "/2", "/3"]


def test_depth_is_that_of_the_shortest_way_even_if_a_longer_one_is_found_first(site, crawl, out):
    site["/"] = html("front", ["/slow", "/a"])
    site["/slow"] = Reply(html("slow", ["/c"]), seconds=1.0)
    site.update({"/a": html("a", ["/b"]), "/b": html("b", ["/c"]), "/c": html("c", ["/d"]), "/d": html("d", ["/e"])})
    crawl(site.url, max_depth=3)
    assert kept(out) == ["/", "/a", "/b", "/c", "/d", "/slow"]
    assert "/e" not in site.paths


def test_the_time_limit_ends_a_crawl_even_in_mid_request_and_it_can_go_on(site, crawl, out):
    site["/"] = in_turn(Reply(html("late"), seconds=60), html("front"))
    assert crawl(site.url, max_time=1).ending == "max_time"
    assert kept(out) == []
    status = crawl(max_time=60)
    assert status.ending == "exhausted"
    assert status.fetched == 1
    assert status.kept == 1


def test_include_and_exclude(site, crawl, out):
    paths = ["/docs/a", "/docs/old/b", "/blog/c", "/docs/d.print"]
    site.update({path: html(path) for path in paths} | {"/": html("front", paths)})
    crawl(site.url, include="/docs/", exclude=["/old/", "*.print$"])
    assert sorted(site.paths) == ["/", "/docs/a"]
    assert "/old/" in topicrawl.open(out).explain(f"{site.origin}/docs/old/b").detail
    crawl(exclude=[])
    assert kept(out) == ["/", "/docs/a", "/docs/d.print", "/docs/old/b"]


@pytest.mark.parametrize(("scope", "pages"), [("path", 2), ("host", 3), ("site", 3), ("web", 4)])
def test_scope(new_site, crawl, scope, pages):
    home, other = new_site(), new_site().star(0)
    home["/docs/"] = html("docs", ["a", "/blog", other.url])
    home.update({"/docs/a": html("a"), "/blog": html("blog")})
    assert crawl(f"{home.origin}/docs/", scope=scope).kept == pages
    assert bool(other.log) == (scope == "web")


def test_a_growing_path_ends(site, crawl):
    site.update({"/" + "a/" * n: html(n, ["a/"]) for n in range(50)})
    status = crawl(site.url)
    assert status.fetched == 4
    assert status.reasons["trap"] == 1
