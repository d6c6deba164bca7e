"""Outages, full disks, locks, killed readers and damage."""

import os
import resource
import shutil
import signal
import subprocess

import pytest
from running import COMMAND, children_of, kept, query, run, run_process, start, wait_until
from web import HANG_UP, Reply, html, in_turn

import topicrawl


@pytest.mark.slow
def test_an_outage_costs_no_url_and_the_crawl_goes_on_by_itself(new_site, out):
    sites = [new_site().star(25) for _ in range(2)]
    with start("crawl", *(own.url for own in sites), "--out", out, "--delay", 0.05) as process:
        wait_until(lambda: all(len(own.paths) > 5 for own in sites))
        for own in sites:
            own.close()
        wait_until(lambda: len(topicrawl.open(out).status().paused_hosts) == 2)
        for own in sites:
            own.open()
        process.communicate()
    assert topicrawl.open(out).status().reasons == {"kept": 52}


@pytest.mark.slow
def test_a_longer_outage_ends_in_a_stop_that_can_be_resumed(site, crawl, out):
    site.star(20)["/5"] = lambda _: site.close() or HANG_UP
    status = crawl(site.url, delay=0.01, patience=5)
    assert status.ending == "hosts_paused"
    assert "error" not in status.reasons
    assert "could not connect" in status.paused_hosts[site.host]
    site.star(20).open()
    assert crawl().reasons == {"kept": 21}


def test_failed_urls_are_retried_when_asked_at_no_cost_to_the_budget(site, crawl, out):
    site.star(2)["/0"] = in_turn(Reply(status=403), html(0))
    crawl(site.url, max_pages=3)
    assert "--retry-failed" in run("resume", out).stderr
    assert len(kept(out)) == 2
    run("resume", out, "--retry-failed", check=True)
    assert len(kept(out)) == 3


@pytest.mark.parametrize("size", [60_000, 400_000, 900_000])
@pytest.mark.slow
def test_a_disk_that_fills_up_stops_the_crawl_with_nothing_lost(site, crawl, out, size):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    done = run_process("crawl", site.star(150).url, "--out", out, "--delay", 0, preexec_fn=limit)
    assert done.returncode == 1
    assert "free space" in done.stderr
    assert "Traceback" not in done.stderr
    assert crawl(site.url).reasons == {"kept": 151}
    assert topicrawl.open(out).check() == []


@pytest.mark.slow
def test_killed_readers_cost_no_page(site, out):
    with start("crawl", site.star(40).url, "--out", out, "--delay", 0.05, "--workers", 1) as process:
        for count in 3, 15, 30:
            wait_until(lambda count=count: len(site.paths) > count)
            os.kill(children_of(process)[0], signal.SIGKILL)
        process.communicate()
    assert topicrawl.open(out).status().reasons == {"kept": 41}


@pytest.mark.slow
def test_a_read_only_folder_can_be_read_and_says_why_it_cannot_be_crawled(library, out):
    def as_user(*words):
        without_privilege = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
        return subprocess.run([*without_privilege, *COMMAND, *map(str, words)], capture_output=True, encoding="utf-8")

    subprocess.run(["chmod", "-R", "a-w", out], check=True)
    try:
        assert [as_user(*words).returncode for words in (["status", out], ["export", out], ["check", out])] == [0] * 3
        assert "/en/dengue" in as_user("search", out, "dengue").stdout
        for command in "resume", "refresh":
            done = as_user(command, out)
            assert done.returncode == 1
            assert "permissions" in done.stderr
            assert "Traceback" not in done.stderr
    finally:
        subprocess.run(["chmod", "-R", "u+w", out], check=True)


def overwrite(path, at):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(b"\xff" * 300)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda out: overwrite(out / "archive/00001.warc.gz", 5000), "00001.warc.gz is damaged or cut short at byte"),
        (lambda out: os.truncate(out / "archive/00001.warc.gz", 9000), "00001.warc.gz is damaged or cut short"),
        (lambda out: shutil.rmtree(out / "archive"), "00001.warc.gz is missing"),
        (lambda out: overwrite(out / "crawl.db", 4096 * 9), "crawl.db is damaged"),
        (lambda out: query(out, "DELETE FROM pages WHERE title = 'Dengue'"), "1 URLs are kept or judged but have no"),
        (lambda out: query(out, "UPDATE pages SET text = 'x' WHERE title = 'Dengue'"), "does not match its hash"),
        (lambda out: (out / "feedback.db").write_bytes(b"x" * 999), "feedback.db is damaged"),
    ],
)
def test_check_finds_damage(library, out, damage, message):
    assert topicrawl.open(out).check() == []
    damage(out)
    done = run("check", out)
    assert done.returncode == 1, done.stdout
    assert message in done.stdout


def test_an_archive_that_was_moved_away_can_be_put_back(site, crawl, out, tmp_path):
    crawl(site.star(3).url, max_pages=2)
    moved = (out / "archive/00001.warc.gz").rename(tmp_path / "moved")
    with pytest.warns(topicrawl.InputWarning, match="is missing"):
        crawl(max_pages=9)
    assert "is missing" in topicrawl.open(out).check()[0]
    moved.rename(out / "archive/00001.warc.gz")
    assert topicrawl.open(out).check() == []
    assert topicrawl.reread(out).kept == 4
