"""Removing pages and sites, naming columns, and annotating pages."""

import pytest
from library import paths
from running import kept, reason, run, start, wait_until
from shop import listing

import topicrawl


def test_a_removed_page_stays_out_until_it_is_brought_back(corpus, library, out):
    url = f"{library.news}/en/dengue"
    run("remove", out, url, check=True)
    topicrawl.reread(out)
    assert reason(out, url) == "removed"
    assert paths(corpus.search("dengue")) == ["/en/malaria"]
    assert "/en/dengue" not in kept(out, include_off_topic=True)
    assert run("remove", out).stdout == f"{url}\n"
    topicrawl.remove(out, pages=url, undo=True)
    assert paths(corpus.search("dengue"))[0] == "/en/dengue"


def test_a_removed_site_takes_its_records_with_it(corpus, library, out):
    topicrawl.remove(out, sites=library.shop)
    assert corpus.search("price>0") == []
    assert list(corpus.records()) == []
    assert corpus.record_lists() == []
    topicrawl.remove(out, sites=library.shop, undo=True)
    assert corpus.search("price>0").total == 18


@pytest.mark.slow
def test_a_running_crawl_leaves_a_removed_site(new_site, out):
    good, bad = new_site().star(12), new_site().star(200)
    with start("crawl", good.url, bad.url, "--out", out, "--delay", 0.2) as process:
        wait_until(lambda: len(bad.paths) > 3)
        topicrawl.remove(out, sites=bad.host)
        process.communicate()
    assert len(bad.paths) < 100
    assert {page.url.startswith(good.url) for page in topicrawl.open(out).pages()} == {True}


def test_questions_follow_the_workload_and_an_answer_corrects_wrapper_records_and_search(corpus, library, out):
    (books,) = [own.number for own in corpus.record_lists() if own.url.startswith(library.shop)]
    for n in range(4):
        corpus.search("author:bond writer:premchand", client=str(n))
    first = corpus.column_questions()[0]
    assert first.list_number == books
    assert first.column.name == "author"
    assert first.options == ("writer",)
    run("columns", out, "--list", books, "--column", "author", "--name", "writer", check=True)
    assert "writer" not in [own.column.name for own in corpus.column_questions()]
    assert next(corpus.records(list_number=books)).fields["writer"] == "Premchand"
    assert corpus.wrapper(books).apply(listing(range(40, 46)))[0].fields["writer"] == "Premchand"
    assert corpus.search("writer:premchand").total == 4
    topicrawl.name_column(out, books, "writer", None)
    assert corpus.search("+writer:*") == []


def test_an_annotation_can_be_filtered_by(corpus, library, out):
    url = f"{library.news}/en/dengue"
    assert "user" in run("annotate", out, url, "Incubation days=6").stdout
    assert paths(corpus.search("incubation_days>5")) == ["/en/dengue"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda out, _: topicrawl.remove(out, sites="example.org"), "has no site example.org"),
        (lambda out, news: topicrawl.remove(out, pages=f"{news}/never"), "never"),
        (lambda out, _: topicrawl.name_column(out, 99, "price", "cost"), "no list 99"),
        (lambda out, news: topicrawl.annotate(out, f"{news}/en/rain", "!", "x"), "is no name"),
    ],
)
def test_a_mistake_is_named(library, out, call, message):
    with pytest.raises(topicrawl.InputError, match=message):
        call(out, library.news)


def test_corrections_hold_after_the_feedback_was_deleted(library, out):
    first, second = (f"{library.news}/en/{name}" for name in ("dengue", "rain"))
    topicrawl.remove(out, pages=first)
    (out / "feedback.db").unlink()
    topicrawl.remove(out, pages=second)
    assert topicrawl.open(out).removed().pages == [first, second]


def test_a_correction_during_a_rereading_is_taken_in(library, out):
    url = f"{library.news}/en/dengue"
    topicrawl.reread(out, on_progress=lambda *_: topicrawl.remove(out, pages=url))
    assert reason(out, url) == "removed"


def test_the_advice_knows_of_removals(site, crawl, out):
    crawl(site.star(2).url)
    assert "--undo" in topicrawl.remove(out, sites=site.host).advice


def test_a_wrapper_is_saved_over_no_file(library, out, tmp_path):
    saving = ["records", out, "--list", 1, "--save-wrapper"]
    assert "is there already" in run(*saving, out / "crawl.db").stderr
    assert [run(*saving, tmp_path / "books.json").returncode for _ in range(2)] == [0, 2]
    assert topicrawl.open(out).check() == []
