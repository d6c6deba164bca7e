"""Gaps, pauses, retries and the budget, on the simulated network, where times are exact."""

from email.utils import formatdate
from itertools import pairwise

import pytest
from web import HANG_UP, Reply, html, in_turn, redirect


def test_the_default_gap_is_a_second_and_no_more(world):
    site = world.site().star(5)
    world.crawl(site.url)
    assert site.gaps == pytest.approx([1.0] * 6, abs=0.01)


def test_hosts_do_not_wait_for_each_other(world):
    sites = [world.site(f"{n}.test").star(9) for n in range(10)]
    assert world.crawl([site.url for site in sites]).seconds == pytest.approx(12.1, abs=0.2)


def test_crawl_delay_wins_also_in_the_next_run(world):
    site = world.site().star(3)
    site.robots("User-agent: *\nCrawl-delay: 30")
    world.crawl(site.url, max_pages=2)
    world.crawl(max_pages=4)
    assert len(site.gaps) == 4
    assert min(site.gaps) >= 30


def test_the_robots_txt_of_one_scheme_does_not_lift_the_delay_of_the_other(world):
    secure, plain = world.site(scheme="https").star(3), world.site().star(0)
    secure.robots("User-agent: *\nCrawl-delay: 5")
    secure["/"] = html("front", ["http://a.test/plain", "/0", "/1", "/2"])
    world.crawl(secure.url, delay=0.1)
    hits = sorted(secure.log + plain.log, key=lambda hit: hit.at)
    assert [hit.path for hit in plain.log] == ["/robots.txt", "/plain"]
    assert min(later.at - earlier.ended_at for earlier, later in pairwise(hits)) >= 5


def test_a_crawl_delay_that_is_lifted_holds_no_longer(world):
    site = world.site().star(3)
    site.robots("User-agent: *\nCrawl-delay: 30")
    world.crawl(site.url)
    site.robots("")
    site.log.clear()
    world.refresh()
    assert max(site.gaps[1:]) < 1.1


@pytest.mark.parametrize("moment", [0.005, 1.015, 1.5, 2.025, 3.3])
def test_the_gap_and_the_budget_hold_across_a_kill(world, moment):
    site = world.site().star(9)
    assert world.crawl(site.url, max_pages=5, kill_after=moment).ending == "killed"
    assert world.crawl().kept == 5
    assert len(set(site.paths)) == 5
    assert min(site.gaps) >= 1


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_pauses_the_whole_host(world, status, as_date):
    def refuse(hit):
        site["/0"] = html("0")
        return Reply(status=status, headers={"Retry-After": formatdate(hit.at + 61, usegmt=True) if as_date else 60})

    site = world.site().star(3)
    site["/0"] = refuse
    assert world.crawl(site.url).kept == 4
    assert 60 <= site.gaps[[hit.path for hit in site.log].index("/0")] < 62


def test_a_retry_after_binds_the_next_run_though_a_kill_follows_at_once(world):
    site = world.site().star(3)
    site["/"] = Reply(status=429, headers={"Retry-After": 100})
    world.crawl(site.url, kill_after=2.04)
    site.star(3)
    assert world.crawl().kept == 4
    assert site.gaps[1] >= 100


def test_a_paused_host_holds_up_no_other(world):
    paused, well = world.site("paused.test"), world.site("well.test").star(5)
    paused["/"] = Reply(status=503, headers={"Retry-After": 3600})
    status = world.crawl([paused.url, well.url])
    assert status.kept == 6
    assert status.ending == "hosts_paused"
    assert status.seconds < 10


@pytest.mark.parametrize("fault", [Reply(status=500), Reply(status=408), HANG_UP], ids=["500", "408", "hang-up"])
def test_retries_back_off_and_end(world, fault):
    site = world.site().star(1)
    site["/0"] = fault
    world.crawl(site.url, delay=0)
    assert [hit.path for hit in site.log] == ["/robots.txt", "/", "/0", "/0", "/0", "/robots.txt", "/0"]
    assert site.gaps[2:5] == pytest.approx([0.5, 1, 2], abs=0.01)
    assert world.reason(f"{site.origin}/0") == "error"


@pytest.mark.parametrize("status", [400, 403, 404, 501])
def test_a_refusal_is_not_tried_again(world, status):
    site = world.site().star(1)
    site["/0"] = Reply(status=status)
    world.crawl(site.url)
    assert site.paths == ["/", "/0"]


def test_a_struggling_host_is_given_longer_gaps_which_shrink_again(world):
    site = world.site().star(20)
    site["/0"] = in_turn(Reply(status=503), html("0"))
    world.crawl(site.url, delay=0.01)
    assert min(site.gaps[3:5]) >= 0.1
    assert site.gaps[-1] < 0.02


def test_a_host_that_turns_slow_is_given_longer_gaps(world):
    site = world.site().star(4)
    site.update({f"/{n}": Reply(html(n), seconds=2) for n in range(3)})
    world.crawl(site.url, delay=0.01)
    assert site.gaps[-1] >= 1.5


def test_an_outage_shorter_than_our_patience_costs_no_url(world):
    site = world.site().star(10)
    pages, back_at = dict(site), world.now + 150
    site.clear()
    site.otherwise = lambda hit: HANG_UP if len(site.log) > 4 and hit.at < back_at else pages.get(hit.path, "")
    assert world.crawl(site.url).reasons == {"kept": 11}


def test_pages_that_were_lost_while_only_robots_txt_worked_are_fetched_again(world):
    site = world.site().star(6)
    site.update({f"/{n}": in_turn(*[Reply(status=502)] * 4, html(n)) for n in range(3)})
    assert world.crawl(site.url).reasons == {"kept": 7}


def test_retries_and_redirects_cost_no_further_page(world):
    site = world.site().star(5)
    site.update({"/0": redirect("/moved"), "/moved": html("moved"), "/1": in_turn(Reply(status=503), html(1))})
    status = world.crawl(site.url, max_pages=3)
    assert site.paths == ["/", "/0", "/moved", "/1", "/1"]
    assert status.fetched == 3


def test_a_time_limit_ends_the_run_on_time(world):
    status = world.crawl(world.site().star(100).url, max_time=20)
    assert status.ending == "max_time"
    assert status.seconds == pytest.approx(20, abs=0.2)


def test_urls_come_back_when_a_robots_txt_allows_them_a_day_later(world):
    site = world.site().star(6)
    site.robots("User-agent: *\nDisallow: /0\nDisallow: /1")
    world.crawl(site.url, max_pages=2)
    site.robots("User-agent: *\nDisallow: /1")
    world.now += 90_000
    assert world.crawl(max_pages=10).reasons == {"kept": 6, "robots": 1}


def test_a_page_about_a_script_is_no_script(world):
    site = world.site()
    links = [
        ("/wiki/Beach", "Beach"),
        ("/wiki/Cricket", "Cricket"),
        ("/nodejs.png", "Node.js"),
        ("/wiki/Node.js", "Node.js"),
    ]
    site["/"] = html("front", links)
    world.crawl(site.url, topic="JavaScript runtime Node.js")
    assert site.paths[1] == "/wiki/Node.js"
    assert site.paths[-1] == "/nodejs.png"
