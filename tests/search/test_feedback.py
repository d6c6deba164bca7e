"""Sessions, clicks and marks, and what they change."""

import sqlite3
from contextlib import closing

import pytest
from library import paths
from running import run

import topicrawl


def click(corpus, query, url, times):
    for n in range(times):
        assert corpus.history.click(corpus.search(query, client=f"{query} {url} {n}").search_id, url)


def test_clicks_raise_a_page_for_that_question_only(corpus):
    before, other = corpus.search("fever doctor"), corpus.search("vaccine")
    click(corpus, "fever doctor", before[6].url, 6)
    assert corpus.search("doctors fever")[0].url == before[6].url
    assert corpus.search("vaccine") == other


def test_a_click_far_down_says_more_than_one_at_the_top(corpus):
    before = corpus.search("fever doctor")
    search_id = corpus.search("fever doctor", client="a").search_id
    for hit in before[0], before[8]:
        corpus.history.click(search_id, hit.url)
    after = {hit.url: hit.score for hit in corpus.search("fever doctor")}
    assert after[before[8].url] - before[8].score > after[before[0].url] - before[0].score > 0


def test_a_click_counts_once_and_only_on_what_was_shown(corpus, library):
    hits = corpus.search("dengue", client="a")
    assert not corpus.history.click(hits.search_id, f"{library.news}/en/rain")
    assert not corpus.history.click("made up", hits[1].url)
    corpus.history.click(hits.search_id, hits[1].url)
    once = corpus.search("dengue")
    corpus.history.click(hits.search_id, hits[1].url)
    assert corpus.search("dengue") == once != hits


def test_marks_move_a_page_to_either_end(corpus):
    before = corpus.search("fever", 50)
    corpus.history.vote("fever", before[0].url, is_right=False)
    corpus.history.vote("fever", before[-1].url, is_right=True)
    after = corpus.search("fever", 50)
    assert after[0].url == before[-1].url
    assert after[-1].url == before[0].url
    for hit in before[0], before[-1]:
        corpus.history.vote("fever", hit.url, is_right=None)
    assert corpus.search("fever", 50) == before


def test_a_query_that_was_put_another_way_becomes_a_tag_that_finds_the_page(corpus):
    assert corpus.search("xqzzyv", client="a") == []
    hits = corpus.search("dengue", client="a")
    corpus.history.click(hits.search_id, hits[0].url)
    assert sorted(corpus.history.tags(hits[0].url)) == ["dengue", "xqzzyv"]
    assert paths(corpus.search("xqzzyv")) == ["/en/dengue"]


def test_sessions_are_parted_by_client_and_by_a_long_pause(corpus, out):
    for client, query in ("a", "dengue"), ("b", "rain"), ("a", "dengue fever"):
        corpus.search(query, client=client)
    with closing(sqlite3.connect(out / "feedback.db")) as db, db:
        db.execute("UPDATE searches SET at = at - 3600")
    corpus.search("malaria", client="a")
    corpus.search("not logged")
    sessions = [[(own.query, own.is_reformulation) for own in session] for session in corpus.history.sessions()]
    assert sessions == [[("malaria", False)], [("rain", False)], [("dengue", False), ("dengue fever", True)]]


def test_the_history_can_be_switched_off_and_erased_to_the_byte(corpus, library, out):
    before = corpus.search("dengue")
    assert run("search", out, "dengue", "--right", before[1].url).stdout.startswith(" 1. Malaria")
    corpus.search("my secret illness", client="a")
    assert "my secret illness" in run("history", out).stdout
    run("history", out, "--off", check=True)
    assert corpus.search("dengue", client="a").search_id is None
    assert corpus.search("dengue") == before
    with pytest.raises(topicrawl.InputError, match="history, which is off"):
        corpus.history.vote("dengue", before[0].url, is_right=True)
    run("history", out, "--on", "--erase", check=True)
    assert corpus.search("dengue") == before
    assert corpus.history.sessions() == []
    assert [path for path in out.rglob("*") if path.is_file() and b"secret illness" in path.read_bytes()] == []


def test_what_users_filter_by_becomes_a_facet_and_a_suggested_attribute(corpus, library, out):
    def facets():
        return [facet.name for facet in corpus.search("fever", facets=True).facets]

    def suggested():
        return [own.name for own in corpus.suggest_attributes(f"{library.news}/en/malaria")]

    assert "isbn" not in facets()
    assert "chills" not in suggested()
    for n in range(5):
        corpus.search("isbn:81 chills:yes", client=str(n))
    assert "isbn" in facets()
    assert suggested()[0] == "chills"


def test_an_attribute_is_suggested_by_a_pages_content(corpus, library, out):
    book = f"{library.shop}/book/3"
    topicrawl.annotate(out, book, "binding", "")
    assert ("binding", "Paperback") in [(own.name, own.text) for own in corpus.suggest_attributes(book)]
    assert corpus.suggest_attributes(f"{library.news}/de/1") == []
