"""What any release has written opens, whole. The samples are never changed; `write_sample.py` adds one."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from running import query, rows_of, run

import topicrawl
from topicrawl.demo.sites import SITES, build_sites
from topicrawl.store.schema import FORMAT_VERSION, SCHEMA


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def expected(request, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(f"format-{request.param}.zip"), tmp_path)
    return json.loads((tmp_path / "expected.json").read_text(encoding="utf-8"))


def assert_has_all(rows, earlier):
    """Fields may have been added."""
    assert [{name: row[name] for name in old} for row, old in zip(rows, earlier, strict=True)] == earlier


def test_a_crawl_folder_has_all_that_it_had(expected, out):
    with topicrawl.open(out) as corpus:
        assert corpus.check() == []
        assert corpus.status().reasons == expected["reasons"]
        assert_has_all(rows_of(corpus.export, include_off_topic=True), expected["pages"])
        assert_has_all(rows_of(corpus.export_records, include_off_topic=True), expected["records"])
        assert corpus.removed().pages == [expected["removed"]]
        assert corpus.history.sessions()[0][0].clicks == (expected["dengue"],)
        assert [hit.url for hit in corpus.search("reviewed:*")] == [expected["dengue"]]


@pytest.mark.parametrize("expected", [1], indirect=True)
@pytest.mark.parametrize("command", ["rejudge", "mark"])
def test_a_released_folder_takes_the_new_judge_only_when_it_is_judged_and_says_so(expected, out, command):
    def relevances():
        return {page.url: page.relevance for page in topicrawl.open(out).pages(include_off_topic=True)}

    before = relevances()
    topicrawl.annotate(out, expected["dengue"], "seen", "yes")
    assert relevances() == before
    words = [command, out, *(["--off-topic", min(before, key=before.get)] if command == "mark" else [])]
    assert "judged by an earlier topicrawl" in run(*words, check=True).stderr
    assert relevances() != before
    assert relevances()[expected["dengue"]] == 1
    assert "earlier topicrawl" not in run(*words, check=True).stderr


@pytest.mark.parametrize("expected", [1], indirect=True)
def test_a_released_history_is_upgraded_when_it_is_first_written_and_keeps_its_clicks(expected, out):
    def version():
        with closing(sqlite3.connect(out / "feedback.db")) as db:
            return db.execute("PRAGMA user_version").fetchone()[0]

    with topicrawl.open(out) as corpus:
        before = corpus.history.sessions(), corpus.history.tags(expected["dengue"])
        assert before[1]
        assert version() == 1
        corpus.search("malaria", client="another")
        assert version() == 2
        assert (corpus.history.sessions()[1:], corpus.history.tags(expected["dengue"])) == before


def test_a_crawl_folder_can_be_worked_on(expected, site, crawl, out):
    """Its own hosts are gone, and their ports may be anybody's now."""
    dengue = topicrawl.open(out).extract(expected["dengue"]).text
    site["/"] = f"<title>Dengue fever: symptoms and treatment</title><main><p>{dengue}</p></main>"
    crawl(site.url, include=site.origin, sitemaps=False, max_pages=43)
    assert "duplicate" in (topicrawl.open(out).explain(url).reason for url in (site.url, expected["dengue"]))
    before = {page.title for page in topicrawl.open(out).pages()}
    topicrawl.reread(out)
    assert {page.title for page in topicrawl.open(out).pages()} >= before
    assert query(out, "SELECT count(*) FROM pages WHERE outline = x''") == [(0,)]


def test_a_change_to_the_tables_needs_a_new_format_version(tmp_path, out):
    shutil.unpack_archive(Path(__file__).with_name(f"format-{FORMAT_VERSION}.zip"), tmp_path)
    columns = """SELECT m.name, c.name, c.type FROM sqlite_schema AS m LEFT JOIN pragma_table_info(m.name) AS c
        ORDER BY m.name, c.cid"""
    with closing(sqlite3.connect(":memory:")) as db:
        assert db.executescript(SCHEMA).execute(columns).fetchall() == query(out, columns)


def test_models_rules_wrappers_and_labels_work(expected, tmp_path, out):
    assert (
        topicrawl.UrlRules.load(tmp_path / "rules.json").normalize("https://example.org/?id=3&sid=x").endswith("?id=3")
    )
    genres = topicrawl.UrlClassifier.load(tmp_path / "genres.npz")
    assert list(genres.predict(["https://example.org/yatra/goa", "https://example.org/sehat/flu"])) == [
        "travel",
        "health",
    ]
    results = build_sites(dict.fromkeys(SITES, "https://example.org"))["directory"]["/search?q=guide"].body
    records = topicrawl.Wrapper.load(tmp_path / "wrapper.json").apply(results)
    lengths = [record["length"] for record in expected["records"] if record.get("length")]
    assert lengths
    assert [record.fields["length"] for record in records] == lengths
    model = topicrawl.BlockModel.load(tmp_path / "blocks.npz")
    assert topicrawl.open(out).evaluate_blocks(tmp_path / "labels.txt", model=model).body_f1 > 0.9
