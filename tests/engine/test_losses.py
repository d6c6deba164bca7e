"""No guess loses a distinct page, and what a guess has dropped can be seen and taken back."""

import json
import os
import random
import shutil
from collections import Counter
from pathlib import Path

import lossy_sites
import pytest
from running import kept, query, run
from web import html, prose

import topicrawl

CHALLENGE = "<title>Security check</title><p>Please verify that you are not a robot to continue to the site."


@pytest.mark.parametrize("kind", lossy_sites.VARIED)
def test_each_distinct_page_of_a_generated_site_is_kept_once(world, kind):
    kind(made := lossy_sites.Site(random.Random(kind.__name__)))
    site = world.site()
    site.update(made.with_front_page().pages)
    world.crawl(site.url, delay=0)
    assert Counter(made.truth[url.removeprefix(site.origin)] for url in world.kept()) == Counter(
        set(made.truth.values())
    )


@pytest.mark.parametrize("form", ["/v2/{}", "/v1/{}?lang=de"])
def test_likely_copies_in_another_edition_go_last_and_are_fetched_if_budget_remains(world, form):
    site = world.site()
    for n in range(80):
        site[f"/v1/{n}"] = site[form.format(n)] = html(n, [form.format(n), f"/v1/{n + 1}"] if n < 79 else [])
    site[form.format(60)] = html("rewritten")
    status = world.crawl(f"{site.origin}/v1/0", max_pages=130)
    assert {f"/v1/{n}" for n in range(80)} <= set(site.paths)
    assert "skipped" not in status.reasons
    assert world.crawl(max_pages=500).kept == 81


def near_copies(site):
    text = prose(1, length=300)
    site.update({"/a": html(1, text=text), "/same": html(1, text=text), "/edited": html(1, text=f"{text} Indeed.")})
    site["/"] = html(0, ["/a", "/same", "/edited"])
    return site


@pytest.mark.parametrize(("dedup", "count"), [("near", 2), ("exact", 3), ("none", 4)])
def test_a_flag_chooses_which_duplicates_go(site, out, dedup, count):
    run("crawl", near_copies(site).url, "--out", out, "--delay", 0, "--dedup", dedup, check=True)
    assert len(kept(out)) == count
    assert topicrawl.reread(out).kept == count
    assert topicrawl.reread(out, dedup="exact").kept == 3


def test_a_copy_is_found_among_many_pages_that_share_their_boilerplate(world):
    site, about = world.site(), prose("about", length=400)
    site.update({f"/{n}": html(n, text=about) for n in range(60)} | {"/again": html(59, text=f"{about} Indeed.")})
    site["/"] = html("front", list(site))
    assert world.crawl(site.url, focus="none").reasons == {"kept": 61, "duplicate": 1}


def test_a_part_of_two_pages_displaces_neither(world):
    site, about = world.site(), prose("about", length=300)
    site.update({f"/long/{n}": html(1, text=f"{about}<p>It costs {n} rupees.") for n in (20, 30)})
    site["/a"] = html(1, text=about)
    site["/"] = html("front", list(site))
    world.crawl(site.url, focus="none")
    assert kept(world.out) == ["/", "/long/20", "/long/30"]


def test_a_page_whose_duplicate_changes_in_an_import_comes_back(tmp_path, out):
    (saved := tmp_path / "saved").mkdir()
    for name in "a", "copy", "further":
        (saved / f"{name}.html").write_text(html(1))
    assert topicrawl.import_pages(saved, out=out).kept == 1
    (saved / "a.html").write_text(html(2))
    os.utime(saved / "a.html", (2e9, 2e9))
    assert topicrawl.import_pages(saved, out=out).reasons == {"kept": 2, "duplicate": 1}
    assert {page.text for page in topicrawl.open(out).pages()} == {prose(1), prose(2)}


def test_a_duplicate_comes_back_when_its_page_gets_another_title(world):
    site = near_copies(world.site())
    world.crawl(site.url, dedup="exact")
    site["/a"] = site["/a"].replace("Page 1", "Another title")
    world.refresh()
    assert "/same" in kept(world.out)


@pytest.fixture
def guessed(site, crawl):
    """A crawl with a group for each cause."""
    near_copies(site)
    site.update({f"/p?id={n}{more}": html(f"p{n}") for n in range(40) for more in ("", "&view=b")})
    site.update({"/wall": CHALLENGE + "<a href=/a>Back</a>", "/x/x/x/x/x/x": html("deep", ["/beyond"])})
    site["/lost"] = "<title>Page not found</title><p>Sorry, the page you asked for does not exist."
    site["/"] = html(0, list(site))
    site["/beyond"] = html("beyond")
    crawl(site.url)
    site.log.clear()
    return site


def test_what_was_dropped_is_listed_by_site_and_cause(guessed, out):
    groups = {group.cause: group for group in topicrawl.open(out).dropped(examples=1)}
    assert groups.keys() == set(topicrawl.Guess)
    assert groups["duplicate"].examples == (
        topicrawl.DroppedUrl(f"{guessed.origin}/edited", "about 99% of the text is the same", f"{guessed.origin}/a"),
    )
    assert groups["skipped"].count == topicrawl.open(out).status().reasons["skipped"]
    assert f"wall            on {guessed.host}, such as {guessed.origin}/wall" in run("status", out).stdout
    assert len(json.loads(run("status", out, "--json").stdout)["dropped"]) == 5
    assert "ignore the parameter view" in run("dropped", out, "--site", guessed.host, "--cause", "skipped").stdout
    assert json.loads(run("dropped", out, "--site", "other.test", "--json").stdout) == {"dropped": []}


@pytest.mark.parametrize("path", ["/edited", "/same", "/wall", "/lost"])
def test_a_fetched_url_comes_back_from_the_archive_and_stays(guessed, out, path):
    run("restore", out, guessed.origin + path, check=True)
    assert path in kept(out)
    assert guessed.paths == []
    topicrawl.reread(out)
    assert {path, "/a"} <= set(kept(out))
    assert topicrawl.open(out).check() == []
    run("restore", out, guessed.origin + path, "--undo", check=True)
    topicrawl.reread(out)
    assert path not in kept(out)


def test_a_group_that_was_never_fetched_is_fetched_beyond_the_budget(guessed, crawl, out):
    before = crawl(max_pages=1)
    guessed["/p?id=39&view=b"] = html("an exception")
    status = topicrawl.restore(out, site=guessed.host, cause="skipped", max_pages=100)
    assert len(guessed.paths) == before.reasons["skipped"]
    assert "skipped" not in status.reasons
    assert status.reasons["trap"] == 1
    assert status.ending == "restored"


def test_after_a_reread_with_no_dedup_the_crawl_fetches_what_it_had_skipped(guessed, crawl, out):
    topicrawl.reread(out, dedup="none")
    assert "skipped" not in crawl().reasons


def test_the_links_of_a_restored_page_wait_for_the_crawl(guessed, crawl, out):
    assert "resume" in run("restore", out, "--cause", "trap", check=True).stderr
    assert guessed.paths == ["/x/x/x/x/x/x"]
    crawl()
    assert "/beyond" in kept(out)


@pytest.mark.parametrize(
    ("words", "message"),
    [([], "Say what to restore"), (["--site", "other.test"], "No such group"), (["http://other.test/"], "has not met")],
)
def test_a_restoration_of_nothing_is_refused(library, out, words, message):
    done = run("restore", out, *words)
    assert done.returncode == 2
    assert message in done.stderr


def test_a_released_folder_lists_its_guesses(tmp_path, out):
    shutil.unpack_archive(Path(__file__).parents[1] / "formats/format-1.zip", tmp_path)
    query(out, "UPDATE urls SET reason = 'trap' WHERE id = (SELECT min(id) FROM urls WHERE reason = 'waiting')")
    [(url,)] = query(out, "SELECT url FROM urls WHERE reason = 'trap'")
    [group] = topicrawl.open(out).dropped(cause="trap")
    assert group.site == url.split("/")[2]
    assert group.examples[0].url == url
