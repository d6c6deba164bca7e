"""Gaps, pauses and retries, by the server's log. Only least times are asserted, which a slow machine cannot break."""

import threading

import pytest
from running import kept, reason, start, wait_until
from web import HANG_UP, Reply, html, in_turn, redirect

import topicrawl


def test_the_gap_holds_on_every_host_and_hop(new_site, crawl):
    sites = [new_site().star(4) for _ in range(3)]
    for site, other in zip(sites, sites[1:] + sites[:1], strict=True):
        site["/0"], site["/1"], site["/end"] = redirect("/2"), redirect(f"{other.origin}/end"), html(site.host + "end")
    crawl([site.url for site in sites], delay=0.2, workers=2)
    for site in sites:
        assert len(site.log) == 7
        assert min(site.gaps) >= 0.2


def test_without_a_gap_several_requests_go_at_once(site, crawl):
    """The control for the tests of the gap: these pages answer only if all three are asked for together."""
    together = threading.Barrier(3, timeout=30)
    site.star(3).update({f"/{n}": lambda hit: together.wait() is None or html(hit.path) for n in range(3)})
    assert crawl(site.url).kept == 4
    assert not together.broken


def test_many_hosts_are_in_flight_at_once(new_site, crawl):
    together = threading.Barrier(20, timeout=30)
    sites = [new_site() for _ in range(20)]
    for site in sites:
        site["/"] = lambda hit: together.wait() is None or html(hit.headers["Host"])
    assert crawl([site.url for site in sites], topic="health", delay=0.1).fetched == 20
    assert not together.broken


def test_crawl_delay_wins(site, crawl):
    site.star(3).robots("User-agent: *\nCrawl-delay: 0.4")
    crawl(site.url, max_pages=2)
    crawl(max_pages=4)
    assert len(site.gaps) == 4
    assert min(site.gaps) >= 0.4


@pytest.mark.slow
def test_the_gap_holds_across_a_kill(site, crawl, out):
    with start("crawl", site.star(3).url, "--out", out, "--delay", 1.5) as process:
        wait_until(lambda: site.paths)
        process.kill()
    crawl(delay=1.5, max_pages=1)
    assert site.paths == ["/", "/"]
    assert min(site.gaps) >= 1.5


def test_retry_after_pauses_the_whole_host(site, crawl):
    site.star(3)["/0"] = in_turn(Reply(status=429, headers={"Retry-After": 1}), html("0"))
    assert crawl(site.url, delay=0.01).kept == 4
    assert site.gaps[[hit.path for hit in site.log].index("/0")] >= 1


def test_a_long_retry_after_ends_the_run_and_binds_the_next(site, crawl):
    site.star(3)["/0"] = Reply(status=429, headers={"Retry-After": 3600})
    status = crawl(site.url, delay=0.01)
    assert status.ending == "hosts_paused"
    assert "3600" in status.paused_hosts[site.host]
    assert crawl().ending == "hosts_paused"
    assert site.paths == ["/", "/0"]


def test_retries_back_off_and_end(site, crawl, out):
    site.star(1)["/0"] = HANG_UP
    crawl(site.url)
    assert site.paths == ["/", "/0", "/0", "/0", "/0"]
    assert all(gap >= least for gap, least in zip(site.gaps[2:5], [0.5, 1, 2], strict=True))
    assert site.log[-2].path == "/robots.txt"
    assert "4 attempts" in topicrawl.open(out).explain(f"{site.origin}/0").detail


def test_a_missing_page_is_not_tried_again(site, crawl, out):
    site["/"] = html("front", ["/gone"])
    crawl(site.url)
    assert site.paths == ["/", "/gone"]
    assert topicrawl.open(out).explain(f"{site.origin}/gone").detail == "HTTP 404 Not Found"


def test_a_struggling_host_is_given_longer_gaps(site, crawl):
    site.star(5)["/0"] = in_turn(Reply(status=503), html("0"))
    crawl(site.url, delay=0.01)
    assert min(site.gaps[3:5]) >= 0.1


def test_the_user_agent_is_honest_and_can_be_set(site, crawl, tmp_path):
    crawl(site.star(0).url)
    crawl(site.url, out=tmp_path / "other", user_agent="mybot/1.0")
    agents = [hit.headers["User-Agent"].split()[0] for hit in site.log]
    assert agents == [f"topicrawl/{topicrawl.__version__}"] * 2 + ["mybot/1.0"] * 2


def test_robots_txt_holds_for_links_and_hops(site, crawl, out):
    site.robots("User-agent: *\nDisallow: /\n\nUser-agent: topicrawl\nDisallow: /private\nDisallow: /*.tmp$")
    site.update({"/": html("front", ["/private/a", "/a.tmp", "/hop"]), "/hop": redirect("/private/b")})
    crawl(site.url)
    assert site.paths == ["/", "/hop"]
    assert {reason(out, site.origin + path) for path in ("/private/a", "/a.tmp", "/private/b")} == {"robots"}


def test_a_hop_to_another_host_obeys_that_hosts_robots_txt(new_site, crawl):
    home, other = new_site().star(1), new_site().star(0)
    home["/0"] = redirect(other.url)
    other.robots("User-agent: *\nDisallow: /")
    crawl(home.url, scope="web")
    assert [hit.path for hit in other.log] == ["/robots.txt"]


def test_robots_txt_may_redirect(site, crawl):
    site.star(2)["/robots.txt"] = redirect("/rules")
    site["/rules"] = Reply("User-agent: *\nDisallow: /1", type="text/plain")
    crawl(site.url)
    assert site.paths == ["/rules", "/", "/0"]


def test_nothing_is_fetched_while_robots_txt_fails_and_nothing_is_lost(site, crawl, quick_retries):
    site.star(2)["/robots.txt"] = Reply(status=500)
    with pytest.raises(topicrawl.CrawlError, match=r"robots\.txt: HTTP 500"):
        crawl(site.url)
    assert site.paths == []
    site["/robots.txt"] = Reply(status=403)
    assert crawl(site.url).kept == 3


def test_robots_tags_and_headers(site, crawl, out):
    site["/"] = html("front", ["/noindex", "/nofollow", "/header", "/for-another"])
    site["/noindex"] = html(1, ["/found"], head='<meta name="ROBOTS" content="NoIndex">')
    site["/nofollow"] = html(2, ["/hidden"], head='<meta name="topicrawl" content="nofollow">')
    site["/header"] = Reply(html(3, ["/hidden"]), headers={"X-Robots-Tag": "none"})
    site["/for-another"] = Reply(html(4), headers={"X-Robots-Tag": "otherbot: noindex"})
    site["/found"] = html(5)
    crawl(site.url)
    assert kept(out) == ["/", "/for-another", "/found", "/nofollow"]
    assert "/hidden" not in site.paths
    assert reason(out, f"{site.origin}/hidden") == "nofollow"
