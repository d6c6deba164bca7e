"""What a query finds."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from library import HOSTILE, article, paths
from running import run
from web import html, prose

import topicrawl


@pytest.fixture(scope="module")
def search(original):
    with topicrawl.open(original.folder) as corpus:
        yield corpus.search


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("dengue", "/en/dengue /en/malaria"),
        ("MOSQUITO biting", "/en/dengue"),
        ('"dengue fever"', "/en/dengue"),
        ('"fever dengue" site:127.0.0.1', ""),
        ("dengue -chills", "/en/dengue"),
        ('dengue -"dengue fever"', "/en/malaria"),
        ("dengue +chills", "/en/malaria"),
        ("dengue after:2024", "/en/dengue"),
        ("dengue before:2024-07-01", "/en/malaria"),
        ("dengue date:2023-02", "/en/malaria"),
        ("lang:german", "/de/1"),
        ("+cafe", "/en/rain"),
        ("petrichor", "/en/rain"),
        ("Haus", "/de/1"),
        ("公园", "/zh/1"),
        ("+बीमारी", "/hi/rog"),
        ("खतरा", "/hi/rog"),
        ("+bimari +khatra", "/hi/rog"),
        ("+mausam", "/hi/1"),
        ("+mosam", "/hi/1"),
        ("school", "/hi/1"),
        ("price<1070", "/book/0 /book/1"),
        ("price>=₹1,037 price<=1074", "/book/1 /book/2"),
        ("price:1030..1040", "/book/1"),
        ('author="Ruskin Bond" pages<110', "/book/2 /book/7"),
        ("author:varma author:pritam price<1150", "/book/1 /book/3"),
        ("", ""),
    ],
)
def test_a_query_finds_just_its_pages(search, query, found):
    assert sorted(paths(search(query))) == found.split()


@pytest.mark.parametrize(("query", "first"), [("cafe", "/en/rain"), ("बीमारी", "/hi/rog"), ("mausam", "/hi/1")])
def test_a_page_with_the_word_goes_before_those_that_are_only_close_in_meaning(search, query, first):
    assert paths(search(query))[0] == first


def test_what_was_read_as_a_filter_or_an_exclusion_is_told(search):
    hits = search("fever -chills lang:en after:yesterday price<cheap")
    assert hits.filters == ("lang:en",)
    assert hits.exclusions == ("-chills",)
    assert [problem.split()[0] for problem in hits.problems] == ["after:yesterday", "price<cheap"]
    assert hits == search("fever -chills lang:en")


def test_a_correction_leaves_filters_and_exclusions_alone(search):
    assert search("fevr site:fevr.org -fevr").suggestion == "fever site:fevr.org -fevr"


def test_a_number_can_be_excluded(search):
    assert search("fever -2019").exclusions == ("-2019",)


def test_a_slip_beside_a_right_word_is_searched_as_corrected_unless_it_is_quoted(search):
    assert search("malarai fever").is_corrected
    assert search("malarai fever") == search("malaria fever")
    assert search('"malarai" fever') == []


def test_the_page_that_is_about_a_word_comes_first(search):
    assert paths(search("dengue"))[0] == "/en/dengue"
    assert paths(search("malaria fever"))[0] == "/en/malaria"


def test_site_takes_a_host_or_a_folder(search, original):
    assert sorted(paths(search(f"site:{original.news}/hi"))) == ["/hi/1", "/hi/rog"]
    assert sorted(paths(search(f"fever -site:{original.shop}"))) == ["/en/dengue", "/en/malaria"]


def test_a_record_whose_page_was_not_read_is_found_by_its_attributes(search):
    (hit,) = search("price>1600")
    assert paths([hit]) == ["/book/17"]
    assert hit.is_record


def test_highlights_mark_the_forms_that_matched(search):
    for query, marked in ("mosquito", "mosquitoes"), ("bimari", "बीमारियों"), ("खतरा", "ख़तरा"):
        hit = search(query)[0]
        assert [hit.snippet[start:end] for start, end in hit.highlights] == [marked]


def test_slips_are_mended_and_unknown_attributes_named(search):
    assert search("malarai chills").suggestion == "malaria chills"
    assert search("malaria").suggestion is None
    assert search("weight<5").unknown_attributes == ("weight",)


def test_words_that_no_page_has_find_by_meaning(search):
    hits = search("rainfall")
    assert paths(hits)[0] == "/en/rain"
    assert hits.is_by_meaning
    assert search("xqzzyv") == []


def test_each_facet_value_is_a_filter_that_gives_its_count(search):
    facets = search("fever", facets=True).facets
    assert {"author", "price"} <= {facet.name for facet in facets}
    for value in (value for facet in facets for value in facet.values):
        assert search(f"fever {value.filter}").total == value.count, value


_PIECES = ['"', "-", "+", " ", "site:", "price", "<", ">=", ":", "=", "..", "*", "after:", "1e999", "9" * 400, "0"]
_PIECES += ["fever", "मौसम", "्", "\0", "\ud800", "(", "\\", "AND", "2024-02-30", "lang:", "topic:", "公", "date", "-0"]


@given(st.text() | st.lists(st.sampled_from(_PIECES), max_size=8).map("".join))
def test_any_string_is_a_query(search, query):
    hits = search(query, facets=True)
    assert len(hits) == min(10, hits.total)


@pytest.mark.slow
def test_paging_gives_each_hit_once_also_beyond_the_reranked_ones(site, crawl, out):
    crawl(site.star(230).url)
    with topicrawl.open(out) as corpus:
        wrong = [corpus.search("fever doctor", 1, offset=offset)[0].url for offset in (0, 220)]
        for url in wrong:
            corpus.history.vote("fever doctor", url, is_right=False)
        hits = [hit for offset in range(0, 260, 30) for hit in corpus.search("fever doctor", 30, offset=offset)]
    assert len(hits) == len({hit.url for hit in hits}) == 231
    assert [hit.url for hit in hits[-2:]] == wrong
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_a_snippet_comes_from_where_the_words_are_and_authority_settles_a_tie(site, crawl, out):
    site["/long"] = article("Long", "en", "2020-01-01", f"{prose(1, length=3000)} Wombats dig burrows. {prose(2)}")
    site.update({f"/{name}": html(0, text=f"Quokka {name} lives here.") for name in ("k1", "k2")})
    site.update({f"/{n}": html(n, ["/k2"]) for n in range(4)})
    site["/"] = html("front", list(site))
    crawl(site.url)
    with topicrawl.open(out) as corpus:
        assert corpus.search("wombat")[0].snippet.startswith("… Wombats dig burrows.")
        assert paths(corpus.search("quokka")) == ["/k2", "/k1"]


def test_topic_filters_by_the_crawls_topics(site, crawl, out):
    site.update({"/a": html("a"), "/b": html("b", about="cricket"), "/": html(0, ["/a", "/b"], "travel")})
    crawl(site.url, topic=["diseases and medicine", "cricket"])
    with topicrawl.open(out) as corpus:
        assert paths(corpus.search("topic:cricket")) == ["/b"]
        assert paths(corpus.search("topic:medicine")) == ["/a"]
        assert corpus.search("+hotel") == []


def test_the_command(library, out):
    lines = run("search", out, "dengue", "-chills", "--json").stdout.splitlines()
    assert [json.loads(line)["url"] for line in lines] == [f"{library.news}/en/dengue"]
    shown = run("search", out, "wombat", "malarai", "--facets")
    assert HOSTILE[:30] in shown.stdout
    assert "\x1b" not in shown.stdout
    assert "Searching for: wombat malaria" in shown.stderr
    assert "11 to 20 of " in run("search", out, "*", "--page", 2).stderr
