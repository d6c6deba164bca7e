"""Crawls in shards, as processes on this machine."""

import os
import re
import signal
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
from app import serving
from running import archived, children_of, query, run, start, wait_until
from web import Reply, html, prose, redirect

import topicrawl
from topicrawl.shards.turns import Turns
from topicrawl.urls.scope import shard_of


@pytest.fixture
def web(new_site):
    """Makes sites that alternate between two shards, each of which links to every page of the next."""

    def make(count, pages):
        sites = []
        while len(sites) < count:
            if shard_of((site := new_site()).url, 2) == len(sites) % 2:
                sites.append(site.star(pages))
        for site, following in pairwise([*sites, sites[0]]):
            site["/"] = html(site.host, [following.origin + path for path in following])
        return sites

    return make


def asked(sites):
    return Counter(site.origin + path for site in sites for path in site.paths)


def texts(out):
    with topicrawl.open(out) as corpus:
        return {page.url: page.text for page in corpus.pages()}


def shard_processes(parent):
    return [pid for pid in children_of(parent) if b"shards.process" in Path(f"/proc/{pid}/cmdline").read_bytes()]


@pytest.mark.slow
def test_to_a_user_it_is_one_folder(web, crawl, out, tmp_path):
    sites = first, second, third = web(3, 4)
    first["/0"] = redirect(f"{second.origin}/moved")
    second["/moved"] = html("moved", text=f"{prose('moved')} Wombats.")
    second["/1"] = first["/1"]
    second.robots(f"Sitemap: {third.origin}/map.xml")
    third["/map.xml"] = Reply(f"<urlset><url><loc>{second.origin}/hidden</loc></url></urlset>", type="text/xml")
    second["/hidden"] = html("hidden")
    options = {"scope": "web", "topic": "fever and diseases"}
    whole = crawl(first.url, out=tmp_path / "whole", **options)
    once = asked(sites)
    status = crawl(first.url, shards=2, **options)
    assert asked(sites) == once + once
    assert status.ending == "exhausted"
    assert status.reasons == whole.reasons
    assert status.fetched == whole.fetched
    assert texts(out) == texts(tmp_path / "whole")
    assert [query(out / "shards" / name, "SELECT count(DISTINCT host) FROM pages") for name in "01"] == [[(2,)], [(1,)]]

    assert run("check", out).returncode == 0
    assert f"{second.origin}/moved" in run("search", out, "wombat").stdout
    explained = run("explain", out, f"{third.origin}/2").stdout
    assert second.url in explained
    assert (out / re.search(r"Archived +(\S+)", explained)[1]).is_file()
    assert status.fetched_by_shard == (10, 7)
    assert "Pages by shard: 10, 7.\n" in run("status", out).stdout
    with serving(out) as app:
        assert "Wombats" in app.get("/", q="wombat").text
    with topicrawl.open(out) as corpus:
        assert corpus.extract(f"{second.origin}/moved").title == "Page moved"
    assert "topicrawl merge" in run("reread", out).stderr
    assert "has 2 shards" in run("crawl", "--out", out, "--shards", 3).stderr

    first["/2"], second["/3"] = html("changed", [f"{second.origin}/new"]), Reply(status=410)
    second["/new"] = html("new")
    found = topicrawl.refresh(out)
    assert [found.added, found.changed, found.removed] == [1, 1, 1]
    topicrawl.mark(out, off_topic=f"{second.origin}/2")
    assert f"{second.origin}/2" not in texts(out)
    crawl()
    assert f"{second.origin}/2" not in texts(out)
    assert query(out / "shards/1", "SELECT count(*) FROM corrections") == [(1,)]

    assert run("merge", out, "--out", merged := tmp_path / "merged").returncode == 0
    before = texts(out)
    out.rename(tmp_path / "gone")
    assert run("check", merged).returncode == 0
    assert topicrawl.reread(merged).kept == len(before)
    assert topicrawl.refresh(merged).changed == 0
    assert texts(merged).keys() == before.keys()


@pytest.mark.slow
def test_a_page_in_one_shard_is_a_hub_for_its_links_in_another(web, crawl, out):
    first, second = web(2, 30)
    first["/"] = html("hub", [f"{second.origin}/{number}" for number in range(30)])
    crawl(first.url, shards=2, scope="web", topic="fever and diseases", max_pages=8)
    waiting = query(out, "SELECT hub, vouched FROM urls WHERE reason = 'waiting' AND is_listing = 0")
    assert len(waiting) == 23
    assert all(hub > 0 and vouched > 0 for hub, vouched in waiting)


@pytest.mark.slow
def test_the_budget_is_exact_and_links_count_once_whoever_is_killed(web, out):
    sites = web(4, 40)
    words = "crawl", sites[0].url, "--out", out, "--shards", 2, "--scope", "web", "--delay", 0.1, "--max-pages", 120
    process = start(*words)
    for count in 15, 40:
        wait_until(lambda count=count: asked(sites).total() > count)
        os.kill(shard_processes(process)[count % 2], signal.SIGKILL)
    wait_until(lambda: asked(sites).total() > 80)
    assert "shards'" in run("status", out).stdout
    shards = shard_processes(process)
    process.kill()
    process.communicate()
    wait_until(lambda: not any(Path(f"/proc/{pid}/fd/0").exists() for pid in shards))
    assert len(texts(out)) > 60
    assert (out / "crawl.log").read_text().count("has died, and is started again") == 2
    status = topicrawl.crawl(out=out)
    assert status.ending == "max_pages"
    assert status.fetched == status.kept == len(asked(sites)) == 120
    assert query(out, "SELECT max(parents) FROM urls") == [(1,)]
    assert min(gap for site in sites for gap in site.gaps) >= 0.1
    assert run("check", out).returncode == 0
    pages = [url for name in "01" for url, _ in archived(out / "shards" / name) if not url.endswith("robots.txt")]
    assert len(pages) == len(set(pages)) == 120
    assert topicrawl.crawl(out=out, max_pages=1000).kept == 164


@pytest.mark.slow
def test_sites_of_two_shards_on_one_server_share_its_gap(new_site, crawl):
    while shard_of((site := new_site()).url, 2) == shard_of(other := site.url.replace("127.0.0.1", "localhost"), 2):
        pass
    site.star(4)
    assert crawl([site.url, other], shards=2, delay=0.15).fetched == 10
    assert min(later.at - earlier.at for earlier, later in pairwise(site.all_hits)) >= 0.15


@pytest.mark.slow
def test_an_owner_that_was_only_frozen_is_fenced_out(web, out):
    (site,) = web(1, 200)
    process = start("crawl", site.url, "--out", out, "--shards", 1, "--delay", 0.05)
    wait_until(lambda: len(site.paths) > 5)
    (shard,) = shard_processes(process)
    os.kill(shard, signal.SIGSTOP)
    (out / "shards/0/owner").write_text("another")
    os.kill(shard, signal.SIGCONT)
    wait_until(lambda: not Path(f"/proc/{shard}").exists())
    count = len(site.paths)
    wait_until(lambda: len(site.paths) > count + 5)
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert process.returncode == 130
    assert topicrawl.open(out).status().ending == "interrupted"
    assert run("merge", out, "--out", out.with_name("merged")).returncode == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"examples": "http://a.test/"}, "must be files"), ({"judge": lambda page: 1}, "by its name")],
)
def test_what_shards_cannot_take_is_refused_before_there_is_a_folder(crawl, out, options, cause):
    with pytest.raises(topicrawl.InputError, match=cause):
        crawl("http://a.test/", shards=2, **options)
    assert not out.exists()


def test_a_server_goes_round_those_that_ask_and_comes_back_from_the_dead():
    turns = Turns(3)
    for shard in 0, 1, 2:
        turns.ask(shard, "server")
    assert turns.given == [{"server": 0}, {}, {}]
    turns.give_back("server", 5)
    assert turns.given[1] == {"server": 5}
    assert turns.recalled[1] == ["server"]
    turns.forget(1, 9)
    assert turns.given[1:] == [{}, {"server": 9}]
