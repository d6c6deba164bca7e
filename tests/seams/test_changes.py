"""Sinks, streams and cursors: no change to the kept pages is ever missed."""

import asyncio
import json
import random
import re
import shutil
import sqlite3
import time
from contextlib import closing

import pytest
from running import run, start, wait_until
from web import Reply, html

import topicrawl


class Mirror(dict):
    """A store that is kept in step."""

    def __call__(self, changes):
        for change in changes:
            self.pop(change.id, None)
            if change.page:
                self[change.id] = change.page.text


def texts(out):
    return {page.id: page.text for page in topicrawl.open(out).pages()}


def test_a_sink_is_kept_in_step_through_refreshes_and_corrections(site, crawl, out):
    mirror = Mirror()
    crawl(site.star(6).url, sink=mirror)
    assert mirror == texts(out)
    site.update({"/0": html("new"), "/1": Reply(status=404)})
    topicrawl.remove(out, pages=f"{site.origin}/2")
    topicrawl.refresh(out, sink=mirror)
    assert mirror == texts(out)
    assert len(mirror) == 5


def test_a_sink_gets_each_change_once_if_nothing_goes_wrong(site, crawl):
    got = []
    crawl(site.star(4).url, sink=got.extend, max_pages=2)
    crawl(sink=got.extend, max_pages=9)
    assert sorted(change.url for change in got) == sorted(site.origin + path for path in site)
    assert {change.kind for change in got} == {"added"}


def test_a_plain_sink_may_use_the_callers_database_connection(site, crawl):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE pages (url)")
        crawl(
            site.star(2).url,
            sink=lambda changes: db.executemany("INSERT INTO pages VALUES (?)", [[change.url] for change in changes]),
        )
        assert db.execute("SELECT count(*) FROM pages").fetchone() == (3,)


@pytest.mark.parametrize("is_crawl_async", [False, True])
def test_an_async_sink(site, out, is_crawl_async):
    mirror = Mirror()

    async def sink(changes):
        await asyncio.sleep(0.01)
        mirror(changes)

    options = {"urls": site.star(2).url, "out": out, "delay": 0, "sink": sink}
    asyncio.run(topicrawl.crawl_async(**options)) if is_crawl_async else topicrawl.crawl(**options)
    assert mirror == texts(out)


def test_a_batch_that_a_sink_has_failed_on_comes_again(site, crawl, out):
    with pytest.raises(ZeroDivisionError):
        crawl(site.star(3).url, sink=lambda _: 1 / 0)
    crawl(sink=(mirror := Mirror()))
    assert len(mirror) == 4


def test_a_run_that_is_refused_gives_its_sink_nothing(site, crawl):
    crawl(site.star(1).url, topic="health")
    with pytest.raises(topicrawl.InputError, match="different topic"):
        crawl(topic="cricket", sink=lambda _: pytest.fail("it was given changes"))


def test_a_sink_gets_all_again_from_a_crawl_that_was_put_back_to_an_older_copy(site, crawl, out, tmp_path):
    crawl(site.star(5).url, sink=Mirror(), max_pages=2)
    shutil.copy(out / "crawl.db", tmp_path / "old.db")
    crawl(sink=Mirror(), max_pages=9)
    shutil.copy(tmp_path / "old.db", out / "crawl.db")
    crawl(sink=(mirror := Mirror()), max_pages=9)
    assert len(mirror) == 6


SINK = """
import time

def write(changes):
    time.sleep(0.2)
    with open("got.txt", "a") as file:
        file.write("".join(f"{change.url}\\n" for change in changes))
"""


@pytest.mark.slow
def test_a_sink_misses_nothing_across_kills(site, out, tmp_path):
    (tmp_path / "mine.py").write_text(SINK)
    words = ["crawl", site.star(60).url, "--out", out, "--delay", 0.03, "--sink", "mine:write"]
    chance = random.Random(1)
    for requests in 15, 30, 45:
        with start(*words, cwd=tmp_path) as process:
            wait_until(lambda requests=requests: len(set(site.paths)) > requests)
            time.sleep(chance.random() / 5)
            process.kill()
    with start(*words, cwd=tmp_path) as process:
        process.communicate()
    assert set((tmp_path / "got.txt").read_text().split()) == {site.origin + path for path in site}


def test_a_stream_yields_while_the_crawl_runs_and_leaving_it_stops_the_crawl(site, crawl, out):
    for change in topicrawl.stream(site.star(50).url, out=out, delay=0.1):
        assert change.page.title.startswith("Page")
        assert topicrawl.open(out).status().ending == "running"
        break
    assert topicrawl.open(out).status().ending == "interrupted"
    assert crawl().kept == 51


def test_the_next_stream_begins_with_the_change_at_which_the_last_was_left(site, out):
    first = []
    for change in topicrawl.stream(site.star(9).url, out=out, delay=0):
        first.append(change.url)
        if len(first) == 3:
            break
    rest = [change.url for change in topicrawl.stream(out=out)]
    assert rest[0] == first[-1]
    assert sorted(first[:-1] + rest) == sorted(site.origin + path for path in site)
    assert list(topicrawl.stream(out=out)) == []


def test_leaving_an_async_stream_frees_the_folder_at_once(site, crawl, out):
    async def main():
        async for _ in topicrawl.stream_async(site.star(50).url, out=out, delay=0.1):
            break
        assert topicrawl.open(out).status().ending == "interrupted"
        return [change.url async for change in topicrawl.stream_async(out=out, delay=0)]

    assert len(set(asyncio.run(main()))) == 51


def test_a_stream_that_cannot_start_says_so(site, out):
    with pytest.raises(topicrawl.CrawlError, match="404"):
        list(topicrawl.stream(site.url, out=out, delay=0))


def test_a_cursor_outlasts_any_number_of_refreshes(site, crawl, out):
    crawl(site.star(6).url)
    cursor = topicrawl.open(out).cursor()
    for path, reply in ("/0", html("new")), ("/1", Reply(status=404)), ("/0", html("newer")):
        site[path] = reply
        topicrawl.refresh(out)
    topicrawl.refresh(out)
    found = topicrawl.open(out).changes(since=cursor)
    assert [(change.url[-2:], change.kind) for change in found] == [("/1", "removed"), ("/0", "changed")]
    assert found[0].page is None
    assert found[1].page.title == "Page newer"
    assert topicrawl.open(out).changes(since=found[-1].cursor) == []


def test_changes_can_be_read_in_batches_though_pages_change_in_between(site, crawl, out):
    crawl(site.star(6).url)
    mirror, original = Mirror(), site["/5"]
    mirror(batch := topicrawl.open(out).changes(since=0, limit=2))
    for site["/5"] in html("other"), original:
        topicrawl.refresh(out)
    while batch := topicrawl.open(out).changes(since=batch[-1].cursor, limit=2):
        mirror(batch)
    assert mirror == texts(out)


def test_export_gives_the_cursor_to_go_on_from(site, crawl, out):
    def export(cursor):
        done = run("export", out, "--changes", "--since", cursor, check=True)
        return list(map(json.loads, done.stdout.splitlines())), int(re.search(r"--since (\d+)", done.stderr)[1])

    crawl(site.star(4).url)
    rows, cursor = export(0)
    assert [(row["change"], row["cursor"]) for row in rows] == [("added", cursor)] * 5
    site["/0"] = Reply(status=404)
    topicrawl.refresh(out)
    topicrawl.refresh(out)
    rows, cursor = export(cursor)
    assert [(row["change"], row["url"]) for row in rows] == [("removed", f"{site.origin}/0")]
    assert export(cursor) == ([], cursor)


@pytest.mark.parametrize("cursor", [-1, 99, "3", 1.5])
def test_a_cursor_of_another_crawl_is_refused(site, crawl, out, cursor):
    crawl(site.star(1).url)
    with pytest.raises(
        topicrawl.InputError, match="no cursor of this crawl" if type(cursor) is int else "a whole number"
    ):
        topicrawl.open(out).changes(since=cursor)
