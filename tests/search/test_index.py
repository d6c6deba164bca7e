"""The index looks after itself."""

import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from library import paths
from running import run_process, start, wait_until
from web import html, prose

import topicrawl
from topicrawl.search.analysis import Analysis
from topicrawl.search.background import follow
from topicrawl.search.writing import Writer
from topicrawl.store.folder import Folder
from topicrawl.store.index_metadata import IndexMetadata


def largest(out):
    return max(out.glob("index/*/*.idx"), key=lambda path: path.stat().st_size)


def flip(path):
    content = bytearray(path.read_bytes())
    content[10:40] = bytes(30)
    path.write_bytes(content)


DAMAGE = {
    "deleted": lambda out: shutil.rmtree(out / "index"),
    "a file": lambda out: shutil.rmtree(out / "index") or (out / "index").write_text("x"),
    "a segment lost": lambda out: largest(out).unlink(),
    "a segment cut": lambda out: largest(out).write_bytes(b"x"),
    "bytes changed": lambda out: flip(largest(out)),
    "its list of segments": lambda out: next(out.glob("index/*/meta.json")).write_text("{"),
    "its metadata": lambda out: next(out.glob("index/*/ledger.db")).write_bytes(b"x" * 5000),
    "its pointer": lambda out: (out / "index/current").write_bytes(b"\xff\0"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_is_made_anew(library, out, damage):
    DAMAGE[damage](out)
    with topicrawl.open(out) as corpus:
        assert paths(corpus.search("dengue")) == ["/en/dengue", "/en/malaria"]


def test_an_open_corpus_outlives_its_index(corpus, out):
    before = corpus.search("fever")
    shutil.rmtree(out / "index")
    assert corpus.search("fever") == before


def test_the_index_of_another_crawl_is_not_believed(library, site, crawl, out, tmp_path):
    crawl(site.star(40).url, out=tmp_path / "other")
    shutil.rmtree(out / "index")
    shutil.copytree(tmp_path / "other/index", out / "index")
    with topicrawl.open(out) as corpus:
        assert paths(corpus.search("mosquito")) == ["/en/dengue"]


@pytest.mark.slow
def test_searches_that_all_find_no_index_build_one(library, out):
    shutil.rmtree(out / "index")
    with ThreadPoolExecutor() as pool:
        done = list(pool.map(lambda _: run_process("search", out, "mosquito", "--json"), range(3)))
    assert [(own.returncode, own.stdout.count('/en/dengue", "title"')) for own in done] == [(0, 1)] * 3


@pytest.mark.slow
def test_it_catches_up_during_a_crawl_and_after_a_kill(site, crawl, out):
    with start("crawl", site.star(30).url, "--out", out, "--delay", 0.5) as process:
        try:
            wait_until(lambda: len(site.paths) > 3)
            with topicrawl.open(out) as corpus:
                first = corpus.search("*").total
                wait_until(lambda: corpus.search("*").total > first)
                assert corpus.status().ending == "running"
        finally:
            process.kill()
    with topicrawl.open(out) as corpus:
        assert corpus.search("*").total == corpus.status().kept < 31
        crawl()
        assert corpus.search("*").total == 31


def test_a_long_crawl_indexes_as_it_goes_though_nobody_searches(site, crawl, out, monkeypatch):
    def last_page(_):
        wait_until(lambda: any(out.glob("index/*/*.idx")))
        return html("last")

    monkeypatch.setattr("topicrawl.search.background.EVERY_SECONDS", 1)
    site.star(2)["/1"] = last_page
    assert crawl(site.url, timeout=200).kept == 3
    assert site.paths.count("/1") == 1


def test_the_indexer_checks_the_index_once_and_not_in_every_round(library, out, monkeypatch):
    class AfterThreeRounds(threading.Event):
        rounds = 0

        def wait(self, _seconds):
            self.rounds += 1
            if self.rounds == 3:
                self.set()

    checks = []
    monkeypatch.setattr(IndexMetadata, "are_files_whole", lambda _: checks.append(1) or True)
    follow(Folder(out), AfterThreeRounds())
    assert checks == [1]


def test_it_follows_what_is_kept(site, crawl, out):
    site.update({"/a": html("a"), "/b": html("b", about="cricket"), "/": html(0, ["/a", "/b"])})
    crawl(site.url, topic="diseases")
    with topicrawl.open(out) as corpus:
        assert corpus.search("+wicket") == []
        topicrawl.mark(out, on_topic=f"{site.origin}/b", off_topic=f"{site.origin}/a")
        assert paths(corpus.search("wicket")) == ["/b"]
        assert "/a" not in paths(corpus.search("fever"))
        topicrawl.reread(out)
        assert sorted(paths(corpus.search("*"))) == sorted(paths(corpus.pages()))


def test_a_new_link_to_a_page_is_indexed_without_reading_its_text_again(site, crawl, out, monkeypatch):
    site.update({"/a": html("a", ["/b"]), "/b": html("b", text=f'{prose("b")} See <a href="/a">petrichor</a>.')})
    crawl(f"{site.origin}/a", max_pages=1)
    analysed = []
    monkeypatch.setattr(
        "topicrawl.search.writing.Analysis", lambda number, page: analysed.append(page) or Analysis(number, page)
    )
    crawl(max_pages=2)
    assert paths(analysed) == ["/b"]
    with topicrawl.open(out) as corpus:
        assert "/a" in paths(corpus.search("+petrichor"))
        found = {(hit.url, hit.snippet) for hit in corpus.search("fever")}
        shutil.rmtree(out / "index")
        assert {(hit.url, hit.snippet) for hit in corpus.search("fever")} == found
        assert len(found) == 2


def test_a_text_that_comes_back_after_its_indexer_has_died_is_indexed_again(site, crawl, out, monkeypatch):
    def die(writer, db):
        take_batch(writer, db)
        writer._passages.commit()
        raise KeyboardInterrupt

    site["/"] = first = html(0, text=f"{prose(0)} Wombats.")
    crawl(site.url)
    site["/"], take_batch = html(0, text=f"{prose(0)} Aardvarks."), Writer.take_batch
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(Writer, "take_batch", die)
        topicrawl.refresh(out)
    site["/"] = first
    topicrawl.refresh(out)
    with topicrawl.open(out) as corpus:
        assert corpus.passages("wombats")[0].text.endswith("Wombats.")


def test_a_search_does_not_wait_for_libraries_that_it_has_no_use_for(library, out):
    command = [sys.executable, "-X", "importtime", "-m", "topicrawl", "search", out, "fever"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "tantivy" in imported
    assert not imported & {"scipy", "rich", "markdown_it", "aiohttp", "topicrawl.config.schema"}
