"""Judging all pages again, and reconsidering all URLs, go in steps between requests."""

import pytest
from running import query
from web import html

import topicrawl
from topicrawl.focus.topic import Topic


@pytest.fixture
def slow_topic(world, monkeypatch):
    """Judging a page takes a tenth of a second of the loop's time."""
    judge = Topic.judge

    def slowly(self, page):
        world.now += 0.1
        return judge(self, page)

    return lambda: monkeypatch.setattr(Topic, "judge", slowly)


def judged_by_an_earlier_judge(world):
    """80 pages are stored with no evidence, and with no relevance that a judge would give."""
    site = world.site().star(100, about="cricket")
    world.crawl(site.url, topic="diseases", delay=0, max_pages=80, url_rules=False)
    query(world.out, "UPDATE pages SET relevance = -1")
    query(world.out, "DELETE FROM evidence")
    query(world.out, "DELETE FROM state WHERE name = 'judge'")
    site.log.clear()
    return site


def judged(world):
    return query(world.out, "SELECT count(*) FROM pages WHERE relevance >= 0")[0][0]


def test_fetching_goes_on_while_pages_are_judged_again(world, slow_topic):
    site = judged_by_an_earlier_judge(world)
    slow_topic()
    started = world.now
    world.crawl(max_pages=90)
    assert site.log[0].at - started < 4  # All at once, it would take 8 seconds.
    assert judged(world) == 90


def test_judging_again_outlasts_a_kill(world, slow_topic):
    judged_by_an_earlier_judge(world)
    slow_topic()
    world.crawl(kill_after=3)
    assert 0 < query(world.out, "SELECT count(*) FROM evidence")[0][0] < 80
    world.crawl()
    assert judged(world) == 80


def test_a_time_limit_leaves_no_corpus_half_judged(world, slow_topic):
    judged_by_an_earlier_judge(world)
    slow_topic()
    world.crawl(max_time=1)
    assert judged(world) == 80


@pytest.fixture
def many_links(world, monkeypatch):
    monkeypatch.setattr("topicrawl.frontier.sweeps._URLS_A_STEP", 5)
    site = world.site()
    site["/"] = html("front", [f"/{n}" for n in range(200)])
    site.otherwise = lambda hit: html(hit.path)
    return site


def test_new_settings_hold_at_once_though_the_urls_are_reconsidered_in_steps(world, many_links):
    world.crawl(many_links.url, max_pages=1, link_scorer=lambda links: [link.url.count("9") for link in links])
    status = world.crawl(max_pages=4, delay=0, link_scorer="", exclude="9")
    assert not any("9" in path for path in many_links.paths)
    assert status.reasons["excluded"] == 38


def test_reconsidering_outlasts_a_kill(world, many_links):
    def slow_filter(_link):
        world.now += 0.01

    world.crawl(many_links.url, max_depth=0, delay=0)
    status = world.crawl(max_depth=1, max_pages=2, url_filter=slow_filter, kill_after=1)
    assert 0 < status.reasons["too_deep"] < 200
    assert world.crawl(url_filter="").reasons == {"kept": 2, "waiting": 199}
    assert topicrawl.open(world.out).check() == []
