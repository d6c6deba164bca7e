"""Taxonomies, nodes, marks, thresholds and several topics."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from running import kept, reason, run, start, wait_until
from web import html, prose

import topicrawl
from topicrawl.focus.features import page_features
from topicrawl.focus.outline import built_in_outline
from topicrawl.focus.taxonomy import built_in_taxonomy
from topicrawl.focus.topic import Topic

HINDI = "बरसात में मच्छर बढ़ते हैं और लोगों को बुखार होता है इसलिए समय पर डॉक्टर से इलाज कराना चाहिए नहीं तो बीमारी फैलती है"
GERMAN = "Die {0} ist auch in diesem Jahr nicht billig, und wir werden über die {0} sprechen, weil {0} zählt."


def add(site, about, count, anchor="more", prefix=None):
    """Pages that the front page links to."""
    paths = [f"/{prefix or about}{n}" for n in range(count)]
    site.update({path: html(path, about=about) for path in paths})
    site["/"] = site.get("/", html("front", about="cricket")) + "".join(f'<a href="{p}">{anchor}</a> ' for p in paths)
    return sorted(paths)


def test_the_built_in_taxonomy():
    nodes = built_in_outline()
    assert len(nodes) >= 150
    assert max(node.path.count("/") for node in nodes) == 2
    assert all(node.description for node in nodes)


def test_a_nodes_probability_is_the_sum_of_its_childrens():
    taxonomy = built_in_taxonomy()
    closeness = taxonomy.leaf_vectors @ page_features("", prose(1), "en").vector
    chances = dict(zip((node.path for node in taxonomy.nodes), taxonomy.probabilities(closeness), strict=True))
    for parent in {path.rpartition("/")[0] for path in chances}:
        children = [chance for path, chance in chances.items() if path.rpartition("/")[0] == parent]
        assert np.isclose(sum(children), chances.get(parent, 1), atol=1e-5)
    assert taxonomy.best(closeness).startswith("Health/")


def test_a_node_is_a_topic_and_hard_focus_goes_by_the_best_node(site, crawl, out):
    health = add(site, "health", 2)
    add(site, "cricket", 1)
    site.update({"/cricket0": html(0, ["/a"], "cricket"), "/health0": html(1, ["/b"]), "/a": html(2), "/b": html(3)})
    crawl(site.url, node="health", focus="hard")
    assert kept(out) == ["/b", *health]
    assert reason(out, f"{site.origin}/a") == "unfocused"
    assert topicrawl.open(out).explain(site.url).node == "Sports/Cricket"
    with pytest.raises(topicrawl.InputError, match="Did you mean Health"):
        crawl(node="helth")


@pytest.mark.parametrize("kind", ["text", "folders"])
def test_a_taxonomy_of_ones_own(site, crawl, out, tmp_path, kind):
    own = tmp_path / "own"
    if kind == "text":
        own.write_text("Mine\r\n\t- Ills: disease, fever, doctor\r\n\t- Play: cricket, bowler\r\n", encoding="utf-16")
    else:
        for name, about in ("Ills", "health"), ("Play", "cricket"):
            (own / "Mine" / name).mkdir(parents=True)
            (own / "Mine" / name / "1.txt").write_text(prose(name, about))
    health = add(site, "health", 2)
    add(site, "travel", 2)
    crawl(site.url, node="Ills", taxonomy=own, max_pages=2)
    crawl(max_pages=9)
    assert kept(out) == health
    assert {(page.node, page.topic) for page in topicrawl.open(out).pages()} == {("Mine/Ills", "Mine/Ills")}
    shown = run("topic", "--taxonomy", own, "--topic", "infections").stdout
    assert "Mine/Ills" in shown
    assert "Play" not in shown
    assert ("1.txt" in shown) == (kind == "folders")


def test_the_topic_command_judges_files_and_urls(site, tmp_path):
    (tmp_path / "page.txt").write_text(prose(0, "cricket"))
    add(site, "health", 2)
    shown = run("topic", f"{site.origin}/health0", tmp_path / "page.txt", "--example", f"{site.origin}/health1").stdout
    nodes, url, file = shown.split("\n\n")
    assert "Health/Diseases" in nodes
    assert "kept" in url
    assert "off topic" in file
    assert sorted(site.paths) == ["/health0", "/health1"]


def test_the_threshold_changes_with_no_fetching(site, crawl, out):
    health = add(site, "health", 3)
    crawl(site.url, topic="diseases")
    site.log.clear()
    assert topicrawl.rejudge(out, min_relevance=0).kept == 4
    assert run("rejudge", out, "--min-relevance", 2).returncode == 2
    assert crawl(min_relevance=0.4).kept == 3
    assert kept(out) == health
    assert site.paths == []


def test_a_mark_retrains_the_topic_and_can_be_taken_back(site, crawl, out):
    health, travel = add(site, "health", 3), add(site, "travel", 3)
    crawl(site.url, topic=["diseases", "tourism"])
    assert kept(out) == health + travel
    done = run("mark", out, "--off-topic", site.origin + travel[0])
    assert kept(out) == health
    assert site.origin + travel[1] in done.stdout
    assert topicrawl.reread(out).kept == 3
    assert topicrawl.mark(out, unmark=site.origin + travel[0]).kept == 6
    with pytest.raises(topicrawl.InputError, match="has not met"):
        topicrawl.mark(out, on_topic=f"{site.origin}/nowhere")
    with closing(sqlite3.connect(out / "feedback.db")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(topicrawl.FolderError, match="Upgrade"):
        crawl()


@pytest.mark.slow
def test_a_running_crawl_takes_marks_in(site, out):
    add(site, "health", 300)
    with start("crawl", site.url, "--topic", "diseases", "--out", out, "--delay", 0.2) as process:
        wait_until(lambda: len(site.paths) > 4)
        assert topicrawl.mark(out, on_topic=site.url).ending == "running"
        wait_until(lambda: reason(out, site.url) == "kept")
        process.kill()
        process.communicate()


@pytest.mark.parametrize("is_split", [False, True])
def test_topics_share_the_budget_though_one_has_better_links(new_site, crawl, is_split):
    first = new_site()
    second = new_site() if is_split else first
    add(first, "health", 60, "Diseases, infections and their treatment")
    add(second, "travel", 60, "A resort")
    status = crawl([first.url, second.url], topic=["diseases", "tourism"], max_pages=42)
    assert min(status.kept_by_topic.values()) >= 15


def test_a_dry_crawl_stops_if_asked(site, crawl):
    add(site, "cricket", 150)
    status = crawl(site.url, topic="diseases", min_harvest=0.05)
    assert status.ending == "dried_up"
    assert status.kept == 0
    assert status.fetched < 120
    assert crawl(min_harvest=0).ending == "exhausted"


def test_an_english_topic_finds_hindi_pages_with_no_extra(site, crawl, out):
    add(site, "health", 1)
    site["/"] += '<a href="/a">एक</a> <a href="/b">दो</a>'
    site["/a"] = html("a", text=HINDI)
    site["/b"] = html("b", text="कल के क्रिकेट मैच में हमारी टीम ने अच्छा खेल दिखाया और गेंदबाज ने पाँच विकेट लिए।")
    assert crawl(site.url, topic="health", language="hi").hint is None
    assert kept(out) == ["/a"]


@pytest.mark.slow
def test_the_multilingual_extra_carries_a_topic_across_languages(site, crawl, out):
    pytest.importorskip("sentence_transformers", reason='needs pip install ".[multilingual]" and its model')
    ill = "Bei hohem Fieber und Husten sollte der Patient zum Arzt gehen, weil die Infektion gefährlich sein kann."
    site.update({"/": html(0, ["/a"], text=GERMAN.format("Eisenbahn")), "/a": html(1, text=ill)})
    crawl(site.url, topic="болезни и их лечение", multilingual="on")
    assert kept(out) == ["/a"]


def test_explain_gives_the_parts_of_a_score_and_the_grounds_of_a_verdict(site, crawl, out):
    add(site, "health", 2, "Fever and infections")
    crawl(site.url, topic="fever", max_pages=2)
    waiting = json.loads(run("explain", out, f"{site.origin}/health1", "--json").stdout)
    assert waiting["rank"] == 1
    assert waiting["signals"]["name"] > 0
    assert sum(waiting["signals"].values()) == pytest.approx(waiting["score"], abs=0.1)
    assert "it has the words fever" in run("explain", out, f"{site.origin}/health0").stdout


@pytest.mark.parametrize("name", ["health", "स्वास्थ्य"])
def test_the_name_of_a_branch_covers_its_leaves(name):
    page = page_features("Malaria", "A mosquito carries the parasite, which causes fever and infects millions.", "en")
    assert Topic([name]).judge(page).relevance > 0.7 > 0.1 > Topic(["tourism"]).judge(page).relevance
