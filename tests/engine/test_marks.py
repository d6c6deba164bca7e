"""Marks move pages in their own direction, and steer the crawl."""

import random

import pytest
from manual import paths_of, publish_manual
from running import kept, run

import topicrawl


@pytest.fixture
def manual(world):
    return publish_manual(world.site())


def relevances(out):
    with topicrawl.open(out) as corpus:
        return {page.url: page.relevance for page in corpus.pages(include_off_topic=True)}


def test_a_mark_never_moves_a_page_against_its_own_direction(manual, world, out):
    other = publish_manual(world.site("b.test"))
    other.update({path: page.replace("is there", "was somewhere else") for path, page in other.items()})
    world.crawl([manual.url, other.url], topic="backups and passwords")
    chance, before, moves = random.Random(0), relevances(out), 0
    for url in chance.sample(sorted(before), 14):
        is_on = chance.random() < 0.5
        topicrawl.mark(out, **{"on_topic" if is_on else "off_topic": url})
        after = relevances(out)
        assert all(after[page] >= before[page] if is_on else after[page] <= before[page] for page in before)
        moves += sum(after[page] != before[page] for page in before) > 1
        before = after
    assert moves >= 10


def test_marks_bring_in_their_chapter_in_any_order_and_can_be_taken_back(manual, world, out):
    world.crawl(manual.url, topic="backup and recovery")
    unmarked, urls = relevances(out), [manual.origin + path for path in paths_of("tuning")[1:4]]
    for url in urls:
        topicrawl.mark(out, on_topic=url)
    assert set(kept(out)) - {"/"} == {*paths_of("backup"), *paths_of("tuning")}
    assert "that you marked on topic" in topicrawl.open(out).explain(f"{manual.origin}/p65").grounds
    marked = relevances(out)
    assert topicrawl.rejudge(out, forget_marks=True).marks == 0
    assert relevances(out) == unmarked
    topicrawl.mark(out, on_topic=urls[::-1])
    assert relevances(out) == marked


def test_a_section_is_marked_at_once_and_the_command_says_what_changed(manual, world, out):
    world.crawl(manual.url, topic="firewalls")
    done = run("mark", out, "--section", "--off-topic", manual.origin + paths_of("tunnel")[0], check=True)
    assert topicrawl.open(out).status().marks == len(paths_of("tunnel"))
    assert not set(kept(out)) & set(paths_of("tunnel"))
    assert f"No longer  {manual.origin}/p41" in done.stderr


def test_a_marked_prefix_holds_for_later_pages_and_is_fetched_first(manual, world, out):
    world.crawl(manual.url, topic="backup and recovery", max_pages=2)
    topicrawl.mark(out, on_topic=f"{manual.origin}/p5*", off_topic=f"{manual.origin}/p1*")
    world.crawl(max_pages=9)
    assert kept(out) == paths_of("types")
    with pytest.raises(topicrawl.InputError, match="No URL of the crawl starts with"):
        topicrawl.mark(out, on_topic=f"{manual.origin}/nowhere/*")


def test_a_marked_page_steers_the_crawl(manual, world, out):
    world.crawl(manual.url, topic="baking bread", focus="none", max_pages=8)
    topicrawl.mark(out, on_topic=manual.origin + paths_of("tuning")[0])
    manual.log.clear()
    world.crawl(focus="learned", max_pages=11)
    assert set(manual.paths) < set(paths_of("tuning"))


def test_a_function_teaches_a_crawl(manual, world, out):
    def answer(page):
        asked.append(page.url)
        return None if len(asked) == 1 else page.url.removeprefix(manual.origin) in paths_of("network")

    asked = []
    world.crawl(manual.url, topic="firewalls")
    assert set(kept(out)) > set(paths_of("network"))
    assert topicrawl.teach(out, answer, questions=12).marks == 11
    assert len(set(asked)) == 12
    assert kept(out) == paths_of("network")
    with pytest.raises(topicrawl.InputError, match="True, False or None"):
        topicrawl.teach(out, lambda page: "yes")


def test_a_person_teaches_a_crawl(manual, world, out):
    world.crawl(manual.url, topic="firewalls")
    first = topicrawl.open(out).least_certain(1)[0].url
    done = run("mark", out, "--ask", input="what\nN\ns\nYes\nq\n", check=True)
    assert done.stderr.count("Judged the pages anew") == 2
    assert topicrawl.open(out).status().marks == 2
    assert topicrawl.open(out).explain(first).relevance == 0
