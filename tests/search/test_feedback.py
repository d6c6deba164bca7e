"""Sessions, clicks and marks, and what they change."""

import re
import shlex
import sqlite3
from contextlib import closing

import pytest
from library import paths
from running import run
from shop import listing

import topicrawl
from topicrawl.search.feedback.rewording import is_rewording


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


def search_twice_and_click(corpus, first, second):
    corpus.search(first, client="a")
    hits = corpus.search(second, client="a")
    assert corpus.history.click(hits.search_id, hits[0].url)
    return hits[0].url


def test_a_true_rewording_becomes_a_tag_which_does_not_show_while_the_history_is_off(corpus):
    url = search_twice_and_click(corpus, "dengeu", "dengue")
    assert sorted(corpus.history.tags(url)) == ["dengeu", "dengue"]
    corpus.history.switch(on=False)
    assert corpus.history.tags(url) == []


@pytest.mark.parametrize("first", ["malaria", "xqzzyv", "rainfall"])
def test_a_click_says_nothing_of_an_unrelated_search_before_it(corpus, first):
    before = corpus.search(first)
    url = search_twice_and_click(corpus, first, "wombat")
    assert corpus.history.tags(url) == ["wombat"]
    assert corpus.search(first) == before


@pytest.mark.parametrize(
    ("earlier", "later", "is_same"),
    [
        ("doctors", "physician", True),
        ("dengue", "dengue symptoms", True),
        ("bukhar", "बुखार", True),
        ("C++", "C", False),
        ("hepatitis A", "hepatitis B", False),
        ("malaria", "blood pressure", False),
        ("malaria symptoms", "dengue symptoms", False),
    ],
)
def test_what_is_a_rewording(earlier, later, is_same):
    assert is_rewording(earlier, later) == is_same


def test_feedback_adds_an_answer_but_takes_no_result_away(corpus, library):
    before = corpus.search("rainfall", 50)
    corpus.history.vote("rainfall", f"{library.news}/de/1", is_right=True)
    corpus.history.vote("rainfall", before[0].url, is_right=False)
    assert set(paths(corpus.search("rainfall", 50))) == {*paths(before), "/de/1"}
    assert corpus.search("rainfall", 50, use_history=False) == before


def test_clicks_do_not_reorder_a_search_while_it_is_paged(corpus):
    before = paths(corpus.search("fever doctor", 15))
    pages = []
    for offset in 0, 5, 10:
        pages.append(hits := corpus.search("fever doctor", 5, offset=offset, client="a"))
        corpus.history.click(hits.search_id, hits[-1].url)
        click(corpus, "fever doctor", corpus.search("fever doctor")[-1].url, 2)
    assert [path for hits in pages for path in paths(hits)] == before
    assert paths(corpus.search("fever doctor", 15)) != before


def test_a_vote_on_a_record_is_for_that_record_alone(site, crawl, out):
    site["/"] = re.sub(
        r"/book/\d+", "/order", listing(range(15))
    )  # With no links of their own, they have the page's URL.
    crawl(site.url, max_depth=0)
    with topicrawl.open(out) as corpus:
        before = corpus.search(query := "premchand price>1", 50)
        records = [hit for hit in before if hit.is_record]
        assert [hit.url for hit in records[:2]] == [site.url] * 2
        corpus.history.vote(query, records[-1].key, is_right=True)
        after = corpus.search(query, 50)
        assert after[0].key == records[-1].key != before[0].key
        assert after.total == before.total < 15


@pytest.mark.parametrize(("voted", "other"), [("C", "C++"), ("db_dump -jobs", "db_dump -clean")])
def test_a_vote_is_not_for_a_query_that_differs_in_its_signs_or_options(handbook, out, voted, other):
    with topicrawl.open(out) as corpus:
        before = corpus.search(other)
        corpus.history.vote(voted, f"{handbook}/de", is_right=True)
        assert paths(corpus.search(other)) == paths(before)
        assert paths(corpus.search(voted))[0] == "/de"


def test_a_record_with_a_link_of_its_own_is_known_by_that(corpus):
    (hit,) = corpus.search("price>1600")
    corpus.history.vote("book price>1600", hit.url, is_right=True)
    assert corpus.history.votes("book") == {hit.url: True} == {hit.key: True}


def test_votes_are_listed_with_the_command_that_takes_them_back(corpus, out):
    before = corpus.search("dengue")
    run("search", out, "dengue", "--wrong", before[0].url, check=True)
    listed, undoing = run("history", out, "--votes").stdout.splitlines()
    assert listed == f"Wrong for dengue: {before[0].url}"
    run(*shlex.split(undoing.partition("topicrawl ")[2]), check=True)
    assert corpus.history.all_votes() == []
    assert corpus.search("dengue") == before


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
