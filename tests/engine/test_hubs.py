"""The distiller, what the link model learns, and the report."""

import re

import numpy as np
import pytest
from running import run
from web import html

import topicrawl
from topicrawl.focus.distiller import Graph, distil, endorsements
from topicrawl.focus.link_features import LinkFeatures
from topicrawl.focus.link_model import SIGNALS, fit_weights, signals_of


def graph(links, sites, relevance):
    sources, targets = np.array(links).T
    return Graph(np.arange(len(sites)), np.array(relevance, float), np.array(sites), sources, targets)


def test_one_sites_own_links_do_not_swamp_those_between_sites():
    clique = [(a, b) for a in range(40) for b in range(40) if a != b]
    hubs, authorities = distil(graph([*clique, (40, 43), (41, 43), (42, 43)], [0] * 40 + [1, 2, 3, 4], [1] * 44))
    assert authorities.argmax() == 43
    assert hubs.argmax() == 40


def test_on_one_site_a_hub_links_to_the_topic_and_its_other_links_are_raised():
    """Page 5 is popular but off the topic, and 98 and 99 have not been fetched."""
    links = [(0, 2), (0, 3), (0, 4), (0, 98), (1, 5), (1, 99), (2, 5), (3, 5), (4, 5)]
    own = graph(links, [0] * 6, [0.1, 0.1, 0.9, 0.9, 0.9, 0.2])
    hubs, authorities = distil(own)
    assert hubs.argmax() == 0
    assert authorities[5] == 0
    assert list(endorsements(own, hubs, 9)) == [98]


def test_a_signal_that_misleads_fades_but_does_not_turn():
    rows = [signals_of("http://a.test/a", LinkFeatures(margin=margin)) for margin in (0.3, -0.3)] * 200
    assert fit_weights(rows, [0, 1] * 200)[0] == 0
    assert fit_weights(rows, [1, 0] * 200)[0] > SIGNALS["name"].weight


def test_the_words_around_a_link_count(site, crawl):
    texts = ["The bowler took a wicket in the last innings of the match"] * 20 + [
        "The fever and infection need a doctor"
    ]
    site.star(21)["/"] = "".join(f'<p>{text} <a href="/{n}">here</a>.</p>' for n, text in enumerate(texts))
    crawl(site.url, topic="diseases", max_pages=2)
    assert site.paths == ["/", "/20"]


@pytest.mark.slow
def test_index_pages_are_valued_for_what_they_lead_to(site, crawl):
    """Lists are as far off the topic as the other pages, but only they link to it."""
    front = [f"/p?k={kind}&n={n}" for n in range(100) for kind in ("qqz", "vvx")]
    for n, path in enumerate(front):
        found = [(f"/p?n={n}{letter}", "Fever") for letter in "abcd"] * ("vvx" in path)
        site.update({path: html(path, found, "cricket")} | {link: html(link) for link, _ in found})
    site["/"] = html(0, front, "cricket")
    crawl(site.url, topic="diseases", max_pages=220)
    late = [path for path in site.paths[100:] if "k=" in path]
    assert sum("vvx" in path for path in late) > 0.8 * len(late)


def test_hubs_and_the_report(site, crawl, out, tmp_path):
    site.star(12)["/0"] = html("&lt;script&gt;", [f"/{n}" for n in range(12)])
    crawl(site.url, topic="diseases")
    crawl(f"{site.origin}/0", topic="diseases", out=tmp_path / "other")
    best = topicrawl.open(out).hubs(2)
    hubs, authorities = best.hubs, best.authorities
    assert {hub.url for hub in hubs} == {site.url, f"{site.origin}/0"}
    assert authorities[0].depth == 1
    assert site.url in run("hubs", out).stdout
    assert run("report", out, "--compare", tmp_path / "other").returncode == 0
    page = (out / "report.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 3
    assert "Page &lt;script&gt;" in page
    assert re.findall("<script| src=|<link", page) == []
