"""A judge that knows the site: settling, topics as people type them, finding, and another topic for a crawl."""

import asyncio
import shutil

import numpy as np
import pytest
import simulation
from manual import CHAPTERS, QUIET, paths_of, publish_manual
from running import kept, query, run
from web import Reply, html

import topicrawl
from topicrawl.focus.subsites import subsites
from topicrawl.focus.terms import split_exclusions

BACKUPS = "backup and recovery"


@pytest.fixture
def manual(world):
    return publish_manual(world.site())


def verdicts(out):
    with topicrawl.open(out) as corpus:
        return {page.url: (page.relevance, page.on_topic) for page in corpus.pages(include_off_topic=True)}


def test_a_chapter_is_kept_whole_and_explain_says_why(site, crawl, out):
    publish_manual(site)
    crawl(site.url, topic=BACKUPS)
    assert kept(out) == paths_of("backup")
    assert "5 of the 5 other pages of its chapter are on topic" in run("explain", out, site.origin + QUIET).stdout
    assert "none of the 5 other pages of its chapter" in run("explain", out, f"{site.origin}/p23").stdout


@pytest.mark.parametrize(("topic", "least", "most"), [("databases", 40, 50), ("baking bread", 0, 0)])
def test_a_topic_may_fit_all_of_a_site_or_none(manual, world, topic, least, most):
    assert least <= world.crawl(manual.url, topic=topic).kept <= most


@pytest.mark.parametrize("way", ["breadth first", "in three runs", "killed"])
def test_the_verdicts_do_not_depend_on_the_order(manual, world, out, way):
    world.crawl(manual.url, topic=BACKUPS)
    first = verdicts(out)
    shutil.rmtree(out)
    if way == "in three runs":
        world.crawl(manual.url, topic=BACKUPS, max_pages=5)
        world.crawl(max_pages=23)
    elif way == "killed":
        assert world.crawl(manual.url, topic=BACKUPS, kill_after=20).ending == "killed"
    world.crawl(manual.url, topic=BACKUPS, focus="none" if way == "breadth first" else None, max_pages=100)
    assert verdicts(out) == first


@pytest.mark.parametrize("first", ["/p15", "/p15?print=1"])
def test_the_same_copy_of_a_page_stands_whichever_was_settled_first(manual, world, out, first):
    manual["/p15?print=1"] = manual["/p15"]
    other = "/p15" if "?" in first else "/p15?print=1"
    world.crawl([manual.url, manual.origin + first], topic=BACKUPS, exclude=r"re:p15$" if "?" in first else None)
    world.crawl(manual.origin + other)
    assert world.reason(f"{manual.origin}/p15?print=1") == "duplicate"


def test_a_large_site_is_settled_in_parts(manual, world, out, monkeypatch):
    monkeypatch.setattr("topicrawl.engine.settling._PAGES_AT_ONCE", 20)
    monkeypatch.setattr("topicrawl.engine.settling._BEST_PAGES", 3)
    world.crawl(manual.url, topic=BACKUPS)
    assert set(paths_of("backup")) - {QUIET} <= set(kept(out)) <= set(paths_of("backup"))
    assert query(out, "SELECT pages, changes FROM settlements") == [(50, 0)]


def test_folders_that_do_not_link_to_each_other_are_sites_of_their_own():
    urls = ["http://a.test/", *(f"http://a.test/{folder}/{n}" for folder in "abc" for n in range(10))]
    links = [np.array([1, 11, 21]), *(np.array([1 + n // 10 * 10, 1 + n // 10 * 10 + (n + 1) % 10]) for n in range(30))]
    links[21:] = [np.append(own, 0) for own in links[21:]]  # The last folder has the front page in its menu.
    assert [own.tolist() for own in subsites(urls, links)] == [[0, *range(21, 31)], [*range(1, 11)], [*range(11, 21)]]


def test_many_sites_of_three_pages_are_each_judged_rightly(world, out):
    sites = [world.site(f"site{number}.test") for number in range(12)]
    for number, site in enumerate(sites):
        subjects = [["cricket"] * 3, ["health"] * 3, ["travel", "health", "cricket"]][number % 3]
        for path, about in zip(["/", "/a", "/b"], subjects, strict=True):
            site[path] = html(f"{number}{path}", ["/a", "/b"], about)
    world.crawl([site.url for site in sites], topic="diseases")
    assert sorted(world.kept()) == sorted(
        site.origin + path for number, site in enumerate(sites) for path in [[], ["/", "/a", "/b"], ["/a"]][number % 3]
    )


def test_plurals_and_singulars_agree(manual, world, out):
    world.crawl(manual.url, topic="firewall")
    singular = verdicts(out)
    topicrawl.rejudge(out, topic="Firewalls")
    assert verdicts(out) == singular
    assert set(paths_of("network")) <= set(kept(out))


@pytest.mark.parametrize("options", [{"topic": "firewalls but not VPN"}, {"topic": "firewalls", "not_topic": "VPNs"}])
def test_a_topic_leaves_things_out(manual, world, out, options):
    world.crawl(manual.url, **options)
    assert kept(out) == paths_of("network")
    assert "which you left out" in topicrawl.open(out).explain(f"{manual.origin}/p42").grounds


@pytest.mark.parametrize(
    ("typed", "wanted", "unwanted"),
    [
        ("birds, except penguins", "birds", ["penguins"]),
        ("Birds (but NOT penguins)", "Birds", ["penguins"]),
        ("birds except for penguins, but not owls", "birds", ["penguins", "owls"]),
        ("Vögel, aber keine Pinguine", "Vögel", ["Pinguine"]),
        ("exception handling", "exception handling", []),
        ("Python's try except blocks", "Python's try except blocks", []),
        ("except", "except", []),
    ],
)
def test_what_a_description_leaves_out(typed, wanted, unwanted):
    assert split_exclusions(typed) == (wanted, unwanted)


def test_not_topic_needs_a_topic(site, crawl, out):
    with pytest.raises(topicrawl.InputError, match="Add a --topic"):
        crawl(site.url, not_topic="VPN")
    assert not out.exists()


def test_once_a_chapter_proves_right_its_pages_come_next(manual, world, out):
    world.crawl(manual.url, topic=BACKUPS, max_pages=9)
    assert set(kept(out)) - {"/"} == set(paths_of("backup"))
    assert world.crawl(max_pages=20).likely_more == 0
    assert "The topic seems exhausted" in run("status", out).stdout


def test_the_status_tells_what_a_larger_budget_would_bring(world, out):
    site = world.site()
    site["/"] = html("/", [(f"/{number}", "Diseases") for number in range(100)])
    site.update({f"/{number}": html(number) for number in range(100)})
    assert 15 <= world.crawl(site.url, topic="diseases", max_pages=20).likely_more <= 20
    assert "Another 20 pages would likely bring about" in run("status", out).stdout
    assert world.crawl(max_pages=200).likely_more is None


def test_the_budget_is_not_spent_while_a_hub_is_being_read(manual, world, out, monkeypatch):
    read = simulation._InstantReaders._run

    async def read_the_hub_slowly(readers, job):
        await asyncio.sleep(3 if job.response.url.endswith(paths_of("backup")[0]) else 0)
        return await read(readers, job)

    monkeypatch.setattr(simulation._InstantReaders, "_run", read_the_hub_slowly)
    world.crawl(manual.url, topic=BACKUPS, max_pages=11, delay=0)
    assert set(paths_of("backup")) <= set(manual.paths)


def test_hard_focus_gets_from_a_general_page_to_the_topic_and_stays_there(manual, world, out):
    manual["/start"] = html("start", [("/sport", "Cricket"), ("/software", "Software")], "travel")
    manual["/software"] = html("software", [("/", "The database manual")], "travel")
    manual["/sport"] = Reply(html("sport", about="cricket"))
    assert world.crawl(f"{manual.origin}/start", topic=BACKUPS, focus="hard").ending == "exhausted"
    assert kept(out) == paths_of("backup")
    assert len(manual.paths) < 2 * len(CHAPTERS) + 7


def test_a_crawl_takes_another_topic_with_no_fetching_and_then_follows_it(manual, world, out):
    world.crawl(manual.url, topic=BACKUPS, max_pages=9)
    with pytest.raises(topicrawl.InputError, match="topicrawl rejudge"):
        world.crawl(topic="passwords and authentication")
    manual.log.clear()
    done = run("rejudge", out, "--topic", "passwords and authentication", check=True)
    assert f"No longer  {manual.origin}/p11" in done.stderr
    assert not manual.log
    assert world.crawl(max_pages=17).topic == '"passwords and authentication"'
    assert kept(out) == paths_of("login")
    assert topicrawl.open(out).check() == []


def test_another_topic_gives_what_a_crawl_for_it_would_have(manual, world, out):
    world.crawl(manual.url, topic="firewalls", not_topic="VPN")
    direct = verdicts(out)
    shutil.rmtree(out)
    world.crawl(manual.url, topic=[BACKUPS, "data types"])
    topicrawl.rejudge(out, topic="firewalls")
    topicrawl.rejudge(out, not_topic="VPN")
    assert verdicts(out) == direct


def test_a_crawl_with_no_topic_gets_one_from_its_own_pages(manual, world, out):
    assert world.crawl(manual.url).kept == 50
    with pytest.raises(topicrawl.InputError, match="fetches none"):
        topicrawl.rejudge(out, examples=f"{manual.origin}/nowhere")
    assert topicrawl.open(out).status().kept == 50
    topicrawl.rejudge(out, examples=[manual.origin + path for path in paths_of("login")[1:4]])
    assert kept(out) == paths_of("login")
    topicrawl.rejudge(out, topic=BACKUPS)
    assert kept(out) == paths_of("backup")
