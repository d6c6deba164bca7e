"""Kills, Ctrl-C, and a folder that must not be changed."""

import json
import random
import signal
import sys
import time
from collections import Counter

import pytest
from running import archived, kept, query, run, start, wait_until
from web import Reply, html, prose, redirect

import topicrawl
from topicrawl.focus.link_model import first_weights


def tangle(sites, size):
    """Pages on and off the topic that link at random across hosts, with copies and redirects among them."""
    chance = random.Random(1)
    urls = [(site, f"/{n}") for n in range(size) for site in sites]
    for n, (site, path) in enumerate(urls):
        targets = [*chance.sample(urls, 3), urls[(n + 1) % len(urls)]]
        links = [other.origin + there for other, there in targets] + [f"/copy{path}", f"/go{path}"] * (n % 5 == 0)
        text = prose(n, "cricket" if n % 3 == 2 else "health")
        site[path] = site[f"/copy{path}"] = Reply(html(n, links, text=text), seconds=chance.random() / 20)
        site[f"/go{path}"] = redirect(path)
    return [f"{site.origin}/0" for site in sites]


def kill_repeatedly(sites, out, arguments, seed):
    """Kill the same command at random moments until it gets to its end. No page that was once there may go."""
    chance, kills, before = random.Random(seed), 0, set()

    def requests():
        return sum(len(site.log) for site in sites)

    while True:
        wanted = requests() + chance.randrange(25)
        with start("crawl", *arguments, "--out", out, "--delay", 0.01, "--topic", "diseases") as process:
            wait_until(lambda: process.poll() is not None or requests() >= wanted)  # noqa: B023
            time.sleep(chance.random() * 0.7)
            process.kill()
            errors = process.communicate()[1]
        assert "Traceback" not in errors
        if process.returncode == 0:
            return kills
        kills += 1
        if before or run("status", out).returncode == 0:
            now = {page.content_hash for page in topicrawl.open(out).pages(include_off_topic=True)}
            assert before <= now
            before = now


def assert_sound(out):
    assert query(out, "PRAGMA integrity_check") == [("ok",)]
    assert topicrawl.open(out).status().reasons == dict(
        query(out, "SELECT reason, count(*) FROM urls WHERE reason != 'no_sitemap' GROUP BY reason")
    )
    pages = [url for (url,) in query(out, "SELECT url FROM urls WHERE reason IN ('kept', 'off_topic', 'duplicate')")]
    records = Counter(url for url, _ in archived(out))
    assert {records[url] for url in pages} == {1}


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_a_crawl_that_is_killed_again_and_again_ends_like_an_unbroken_one(new_site, crawl, out, tmp_path, seed):
    sites = [new_site() for _ in range(3)]
    starts = tangle(sites, 60)
    assert kill_repeatedly(sites, out, starts, seed) >= 3
    unbroken = tmp_path / "unbroken"
    crawl(starts, out=unbroken, topic="diseases")
    assert_sound(out)
    # Whether an alias was fetched or skipped depends on the order. What it is an alias of does not.
    fate = "coalesce((SELECT url FROM urls WHERE id = own.target), reason)"
    fates = f"SELECT url, {fate}, depth FROM urls AS own ORDER BY url"
    for sql in fates, "SELECT text, relevance FROM pages ORDER BY text":
        assert query(out, sql) == query(unbroken, sql)
    assert len(kept(out)) == 120
    assert json.loads(query(out, "SELECT value FROM state WHERE name = 'link_weights'")[0][0]) != first_weights()


@pytest.mark.slow
def test_the_budget_stays_exact_over_kills(new_site, out):
    sites = [new_site() for _ in range(3)]
    starts = tangle(sites, 200)
    assert kill_repeatedly(sites, out, [*starts, "--max-pages", 150, "--exclude", "/go/"], seed=3) >= 3
    assert sum(len(set(site.paths)) for site in sites) == topicrawl.open(out).status().fetched == 150
    assert_sound(out)


def test_a_torn_end_of_the_archive_is_cut_off(site, crawl, out):
    crawl(site.star(5).url, max_pages=3)
    with next(out.glob("archive/*")).open("ab") as file:
        file.write(b"\x1f\x8b\x08 half a record")
    crawl(max_pages=10)
    assert_sound(out)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.slow
def test_ctrl_c_stops_cleanly_and_says_how_to_go_on(site, out):
    with start("crawl", site.star(40).url, "--out", out, "--delay", 0.1) as process:
        wait_until(lambda: len(site.paths) > 3)
        process.send_signal(signal.SIGINT)
        errors = process.communicate()[1]
    assert process.returncode == 130
    assert f"topicrawl resume {out}" in errors
    assert "Traceback" not in errors
    assert topicrawl.open(out).status().ending == "interrupted"
    assert run("resume", out, "--delay", 0).returncode == 0
    assert len(kept(out)) == 41


@pytest.mark.slow
def test_a_running_crawl_can_be_read_but_not_joined(site, out):
    with start("crawl", site.star(500).url, "--out", out, "--delay", 0.2) as process:
        try:
            wait_until(lambda: site.paths and kept(out))
            second, ending = run("resume", out), topicrawl.open(out).status().ending
        finally:
            process.kill()
    assert second.returncode == 3
    assert ending == "running"
    assert "A crawl is running" in second.stderr
    assert topicrawl.open(out).status().ending == "killed"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_different_topic_changes_nothing(site, crawl, out):
    crawl(site.star(5).url, topic="health", max_pages=2)
    before = contents(out), len(site.log)
    with pytest.raises(topicrawl.InputError, match='different topic: "health"'):
        crawl(site.url, topic="cricket", max_pages=10)
    assert (contents(out), len(site.log)) == before


def test_a_newer_format_is_refused_and_left_alone(site, crawl, out):
    crawl(site.star(0).url)
    query(out, "PRAGMA user_version = 999")
    before = contents(out)
    for use in crawl, lambda: topicrawl.open(out):
        with pytest.raises(topicrawl.FolderError, match=r"format 999.*Upgrade"):
            use()
    assert contents(out) == before


def test_a_folder_can_be_moved(site, crawl, out, tmp_path):
    crawl(site.star(5).url, max_pages=2)
    moved = out.rename(tmp_path / "मौसम #1? 100%")
    assert crawl(out=moved, max_pages=10).kept == 6
    assert_sound(moved)
