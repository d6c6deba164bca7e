"""URL rules in a crawl."""

import itertools
import json
import random
import re
import signal

import pytest
from running import kept, run, run_process, start, wait_until
from web import html, prose, redirect

import topicrawl


def pairs(site, count, page, other="/p?id={n}&view=b"):
    """A front page that links to each page and then to its other URL."""
    paths = {
        form.format(n=n): page(n, is_other) for n in range(count) for is_other, form in enumerate(["/p?id={n}", other])
    }
    site.update(paths | {"/": html("front", paths)})
    return sorted(paths)


def test_a_session_id_under_any_name_is_learnt(site, crawl, out):
    fresh = itertools.count(1000)

    def reply(hit):
        n = int(re.search(r"id=(\d+)", hit.path)[1])
        return html(n, [f"/p?id={(n + step) % 60}&zq=s{next(fresh)}" for step in (1, 2, 3, 7, 59)])

    site.otherwise = lambda hit: reply(hit) if "id=" in hit.path else ""
    status = crawl(f"{site.origin}/p?id=0&zq=s")
    assert status.ending == "exhausted"
    assert status.kept == 60
    assert status.fetched < 130 < status.reasons["skipped"]
    corpus = topicrawl.open(out)
    [rule] = corpus.url_rules().rules()
    assert rule.description == "ignore the parameter zq"
    assert rule.precision == 1
    assert rule.saved == status.reasons["skipped"]
    page = max(corpus.pages(), key=lambda page: len(page.aliases))
    stories = [corpus.explain(url) for url in page.aliases]
    assert {(story.target, story.detail) for story in stories if story.reason == "skipped"} == {
        (page.url, rule.description)
    }


def test_rules_can_be_switched_off_which_takes_back_their_skips(site, crawl):
    paths = pairs(site, 60, lambda n, _: html(n))
    assert crawl(site.url).reasons["skipped"] > 15
    assert "skipped" not in crawl(url_rules=False).reasons
    assert sorted(site.paths) == ["/", *paths]


def test_a_refuted_rule_gives_back_what_it_skipped(site, crawl, out):
    pairs(site, 90, lambda n, is_other: html((n, bool(is_other) and n >= 50)))
    site["/"], site["/later"] = (html(0, list(site)[part]) for part in (slice(100), slice(100, 180)))
    assert crawl(site.url).reasons["skipped"]
    assert crawl(f"{site.origin}/later").kept == 1 + 90 + 40
    assert topicrawl.open(out).url_rules().rules()[0].precision < 1


@pytest.mark.slow
def test_what_was_learnt_survives_a_kill(site, crawl, out):
    pairs(site, 150, lambda n, _: html(n))
    process = start("crawl", site.url, "--out", out, "--delay", 0.02, "--workers", 1)
    # Fetching runs ahead of reading on a busy machine, so a count of fetches does not say that a rule was learnt.
    wait_until(lambda: site.paths and "skipped" in topicrawl.open(out).status().reasons)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    before = topicrawl.open(out).status().reasons["skipped"]
    status = crawl()
    assert status.kept == 151
    assert status.reasons["skipped"] > before + 30


def devanagari(seed):
    chance = random.Random(seed)
    return " ".join("ा".join(chance.choices("कगतनपमरलवस", k=3)) for _ in range(200))


def anchors(n):
    return [(f"/none/{n}/{item}", f"Item {n}-{item}") for item in range(4)]


@pytest.mark.parametrize(
    "page",
    [
        lambda n, is_other: html(n, text=f"{prose(n, length=400)} It costs ₹{500 + is_other}."),
        lambda n, is_other: html(n, text=f"{prose(n, length=400)} Updated on {3 + is_other} May."),
        lambda n, _: html(n, text="Loading"),
        lambda n, _: html(
            n, text=f"Please log in to read on. Only members can see story {n}, so sign in or subscribe. " * 2
        ),
        lambda n, _: html(n, text="Sorry, the page you asked for could not be found."),
        lambda n, is_other: (
            html(n) + "<nav>{}</nav>".format("".join(f'<a href="{u}">{t}</a> ' for u, t in anchors((n, is_other))))
        ),
    ],
    ids=["price", "date", "thin", "wall", "not found", "other links"],
)
def test_pages_that_only_look_alike_teach_nothing(site, crawl, page):
    paths = pairs(site, 40, page)
    crawl(site.url, exclude="/none/")
    assert sorted(site.paths) == ["/", *paths]


@pytest.mark.parametrize(
    "page",
    [
        lambda n, is_other: redirect(f"/p?id={n}", 301) if is_other else html(n),
        lambda n, is_other: html(n, text=f"{prose(n)} Made at 10:31:0{is_other}."),
        lambda n, is_other: html(
            n, head=f'<link rel="canonical" href="/p?id={n}">', text=prose(n).replace(". The", ". A", 4 * is_other)
        ),
        lambda n, is_other: html(n, text=devanagari(n) + " और" * is_other),
    ],
    ids=["redirect", "clock", "canonical", "near, in Devanagari"],
)
def test_each_source_of_clusters_teaches(site, crawl, page):
    pairs(site, 60, page)
    status = crawl(site.url)
    assert status.kept == 61
    assert status.reasons["skipped"] > 15


def test_a_canonical_link_counts_only_where_the_content_agrees(site, crawl):
    pairs(site, 30, lambda n, is_other: html((n, is_other), head=f'<link rel="canonical" href="/p?id={n}">'))
    assert crawl(site.url).kept == 61


def test_the_canonical_url_is_the_one_that_is_kept(site, crawl, out):
    page = html(1, head='<link rel="canonical" href="/the-long-name">')
    site.update(
        {"/": html(0, ["/1", "/the-long-name", "/old"]), "/1": page, "/the-long-name": page, "/old": redirect("/1")}
    )
    crawl(site.url)
    assert kept(out) == ["/", "/the-long-name"]
    assert list(topicrawl.open(out).pages())[1].aliases == (f"{site.origin}/1", f"{site.origin}/old")


@pytest.mark.slow
def test_the_command_learns_from_each_source_and_passes_rules_on(site, crawl, out, tmp_path):
    paths = pairs(site, 60, lambda n, _: html(n))
    first = crawl(site.url)
    log, saved = tmp_path / "log.csv", tmp_path / "rules.json"
    log.write_text("".join(f"{site.origin}{path},h{path.partition('&')[0][6:]}\n" for path in paths) + "oops\n")
    for source in out, out / "archive/00001.warc.gz", log, saved:
        done = run("rules", source, "--to", saved)
        assert "Ignore the parameter view" in done.stdout
        assert "precision 100%" in done.stdout
        assert ("left out 1 of 121 lines" in done.stderr) == (source == log)
    done = run("rules", saved, "--normalize", "-", input=f"{site.origin}/p?id=999&view=b\nhttp://a.org/?view=b\n")
    assert done.stdout.split() == [f"{site.origin}/p?id=999", "http://a.org/?view=b"]
    described = run("rules", saved).stdout
    saved.write_text(json.dumps(json.loads(saved.read_text()), sort_keys=True))
    assert run("rules", saved).stdout == described != ""
    assert "is a pipe" in run_process("rules", "/dev/stdin", input="http://a.org/,1\n").stderr
    assert crawl(site.url, out=tmp_path / "second", rules=saved).fetched < first.fetched


def test_the_command_names_bad_input(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("nothing here")
    (warc := tmp_path / "cut.warc").write_bytes(b"WARC/9\r\nbad")
    (wide := tmp_path / "wide.csv").write_text("http://a.org/,200,abc\n")
    for words, cause in [
        ([notes], "has no line with a URL"),
        ([tmp_path / "missing"], "Cannot read"),
        ([warc], "damaged"),
        ([wide], "which column"),
        ([wide, "--to", notes], "is there already"),
    ]:
        done = run("rules", *words)
        assert done.returncode == 2
        assert cause in done.stderr
        assert "Traceback" not in done.stderr


def test_a_mirror_on_another_site_is_learnt_and_remembered(new_site, crawl, out):
    first, mirror = new_site(), new_site()
    for own in first, mirror:
        own.update({f"/{n}": html(n) for n in range(120)})
    first["/"] = html("front", [f"{own.origin}/{n}" for n in range(120) for own in (first, mirror)])
    # Without a limit for each, one host takes the whole budget whenever the other is slow.
    before = crawl([first.url, f"{mirror.origin}/0"], max_pages=90, max_pages_per_host=45).reasons["skipped"]
    status = crawl(max_pages=1000, max_pages_per_host=1000)
    assert status.kept == 121
    assert status.reasons["skipped"] > before + 30
    assert topicrawl.open(out).url_rules().rules()[0].description == "ignore the host or scheme"
