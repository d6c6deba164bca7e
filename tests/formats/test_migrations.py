"""Folders that the first release wrote open, go on and refresh."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock
from refreshed_site import fill
from running import query
from web import Reply

import topicrawl
from topicrawl.store.schema import FORMAT_VERSION, SCHEMA


@pytest.fixture
def released(world, out, tmp_path):
    """Puts one of the folders at `out`, and gives its site on the simulated network."""

    def unpack(name):
        shutil.unpack_archive(Path(__file__).with_name("format-1-refreshed.zip"), tmp_path / "released")
        (tmp_path / "released" / name).rename(out)
        return fill(world.site(query(out, "SELECT name FROM hosts")[0][0]))

    return unpack


def version(out):
    return query(out, "PRAGMA user_version")[0][0]


def kinds(changes):
    return {change.url.rpartition("/")[2]: change.kind for change in changes}


@pytest.mark.parametrize("name", ["redirected", "forbidden"])
def test_a_folder_that_a_refresh_had_emptied_gets_its_pages_back(released, world, name):
    site = released(name)
    assert len(world.kept()) <= 1
    found = world.refresh()
    assert found.added == 7
    assert found.outages == ()
    assert {site.origin + path for path in site if path != "/robots.txt"} == world.kept().keys()


def test_the_frontier_keeps_its_order_and_its_budget(released, world, out):
    site = released("halfway")
    assert world.crawl().ending == "max_pages"
    assert world.crawl(max_pages=100).ending == "exhausted"
    assert site.paths == ["/3", "/4", "/5", "/picture.png"]
    assert topicrawl.open(out).check() == []


def test_the_latest_refreshs_changes_are_still_known(released, out):
    released("halfway")
    with topicrawl.open(out) as corpus:
        assert kinds(corpus.changes()) == {"0": "changed", "1": "removed"}
        assert kinds(corpus.changes(since=0)) == {"": "added", "0": "added", "1": "removed", "2": "added"}


def test_a_refresh_uses_the_stored_validators(released, world):
    site = released("halfway")
    site["/1"] = Reply(status=404)
    assert world.refresh().checked == 4
    assert "If-None-Match" in next(hit.headers for hit in site.log if hit.path == "/2")


def test_it_ends_with_the_tables_and_indexes_of_a_new_folder(released, out):
    released("halfway")
    topicrawl.open(out).close()
    layout = """
        SELECT m.name, c.cid, c.name, c.type, c."notnull" FROM sqlite_schema AS m, pragma_table_info(m.name) AS c
        UNION SELECT m.name, c.seqno, c.name, c.desc, c.key FROM sqlite_schema AS m, pragma_index_xinfo(m.name) AS c
        WHERE m.type = 'index'
    """
    with closing(sqlite3.connect(":memory:")) as db:
        assert query(out, layout) == db.executescript(SCHEMA).execute(layout).fetchall()
    assert version(out) == FORMAT_VERSION


DIES = """
import os, sqlite3, sys
from topicrawl.store.migrations import migrate

db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.execute("PRAGMA cache_size = 1")  # So that half a migration reaches the disk.
db.set_trace_callback(lambda statement: sys.argv[2] in statement and os._exit(9))
migrate(db)
"""


@pytest.mark.parametrize("statement", ["DROP INDEX", "DROP TABLE baseline", "COMMIT"])
def test_a_migration_that_is_killed_leaves_the_folder_whole(released, out, statement):
    released("halfway")
    assert subprocess.run([sys.executable, "-c", DIES, out / "crawl.db", statement]).returncode == 9
    assert version(out) == 1
    with topicrawl.open(out) as corpus:
        assert corpus.check() == []
        assert kinds(corpus.changes()) == {"0": "changed", "1": "removed"}


def test_a_folder_that_is_in_use_by_its_release_is_read_and_left_as_it_is(released, out):
    released("halfway")
    with FileLock(out / "crawl.lock"), topicrawl.open(out) as corpus:
        assert len(list(corpus.pages())) == 3
        assert kinds(corpus.changes()) == {"0": "changed", "1": "removed"}
        assert corpus.search("fever").total == 3
    assert version(out) == 1
