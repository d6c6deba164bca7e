"""Politeness beyond one host, and what a site says besides its robots.txt."""

import json
from itertools import pairwise

import pytest
from web import TDMREP, Reply, html, in_turn, redirect

import topicrawl


def hits_of(sites):
    return sorted((hit for site in sites for hit in site.all_hits), key=lambda hit: hit.at)


@pytest.mark.parametrize(("name", "address"), [("s{}.example.org", None), ("site{}.test", "93.184.216.34")])
def test_hosts_of_one_site_or_one_address_share_a_gap_and_hold_up_no_other(world, name, address):
    sites = [world.site(name.format(n)).star(1) for n in range(30)]
    world.addresses = {site.host: address for site in sites}
    other = world.site("other.test").star(5)
    assert world.crawl([site.url for site in [*sites, other]]).kept == 66
    gaps = [later.at - earlier.ended_at for earlier, later in pairwise(hits_of(sites))]
    assert gaps == pytest.approx([1.0] * 149, abs=0.01)
    assert other.gaps == pytest.approx([1.0] * 6, abs=0.01)


def test_with_no_gap_a_site_gets_eight_requests_at_once(world):
    sites = [world.site(f"s{n}.example.org").star(1) for n in range(40)]
    world.crawl([site.url for site in sites], delay=0)
    hits = hits_of(sites)
    assert max(sum(other.at <= hit.at < other.ended_at for other in hits) for hit in hits) == 8


def test_names_for_one_server_share_its_gap(site, crawl):
    port = site.star(1).host.partition(":")[2]
    crawl([site.url, f"http://localhost:{port}/"], delay=0.1)
    assert len(site.all_hits) == 10
    assert min(later.at - earlier.at for earlier, later in pairwise(site.all_hits)) >= 0.1


@pytest.mark.parametrize("status", [200, 302, 403, 404])
def test_retry_after_counts_on_any_status(world, status):
    site = world.site().star(2)
    headers = {"Retry-After": 50} | ({"Location": "/1"} if status == 302 else {})
    site["/0"] = in_turn(Reply(html(0), status, headers), html(0))
    world.crawl(site.url)
    asked = next(n for n, hit in enumerate(site.log) if hit.path == "/0")
    assert site.gaps[asked] >= 50
    assert (world.reason(f"{site.origin}/0") == "kept") == (status in (200, 403))


def test_tdmrep_json_reserves_pages_unless_they_say_otherwise_and_is_read_again_in_a_refresh(world, out):
    def reserved():
        return sorted(page.url.removeprefix(site.origin) for page in topicrawl.open(out).pages() if page.opt_outs)

    site = world.site()
    site.update({path: html(path) for path in ("/news/a", "/news/free/b", "/c.html", "/c.html?x")})
    site["/news/own"] = html("own", head='<meta name="tdm-reservation" content="0">')
    site["/"] = html("front", list(site))
    rules = {"/news/free/": 0, "/news": 1, "/*.html$": 1}
    site[TDMREP] = Reply(json.dumps([{"location": path, "tdm-reservation": value} for path, value in rules.items()]))
    world.crawl(site.url)
    assert reserved() == ["/c.html", "/news/a"]
    assert len(list(topicrawl.open(out).pages(respect_opt_outs=True))) == 4
    site[TDMREP] = Reply(status=503)
    world.refresh()
    assert reserved() == ["/c.html", "/news/a"]
    site[TDMREP] = redirect("/")
    world.refresh()
    assert reserved() == []
    assert site.paths.count(TDMREP) == 3
