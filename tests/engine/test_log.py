"""The log in a crawl's folder."""

import asyncio
import logging

import pytest
from running import run_process, wait_until
from web import Reply, html

import topicrawl


def log_of(out):
    return (out / "crawl.log").read_text(encoding="utf-8")


def test_it_tells_of_each_run_and_what_was_given_up_and_leaves_the_application_alone(
    site, crawl, out, quick_retries, caplog
):
    site.star(1)["/0"] = Reply(status=500)
    crawl(site.url)
    lines = [line.split(" ", 2)[2] for line in log_of(out).splitlines()]
    assert lines == [
        f"INFO topicrawl {topicrawl.__version__}: a crawl begins",
        f"WARNING Gave up {site.origin}/0: HTTP 500 Internal Server Error, in 4 attempts",
        "INFO The run has ended: it ran out of links to follow",
    ]
    assert [record.levelname for record in caplog.records if record.name != "topicrawl.runs"] == ["WARNING"]


def test_a_readers_traceback_is_whole(site, crawl, out, monkeypatch):
    def broken_stage(*_):
        raise KeyError("oops\x1b[2J")

    monkeypatch.setattr("topicrawl.pipeline.read.signatures_of", broken_stage)
    with pytest.raises(topicrawl.CrawlError):
        crawl(site.star(0).url)
    assert f"Could not read {site.url}\nTraceback" in log_of(out)
    assert "in broken_stage" in log_of(out)


def test_the_indexers_errors_are_in_it(site, crawl, out, monkeypatch):
    def last_page(_):
        wait_until(lambda: "Traceback" in log_of(out))
        return html("last")

    monkeypatch.setattr("topicrawl.search.background.EVERY_SECONDS", 0.5)
    (out / "index.lock").mkdir(parents=True)
    site.star(1)["/0"] = last_page
    assert crawl(site.url).kept == 2
    assert "The indexer says: The search index could not be brought up to date" in log_of(out)


def test_no_secret_is_in_it_even_if_an_error_quotes_one(site, crawl, out, caplog):
    def careless(request):
        raise ValueError(f"{request.headers} hunter22")

    caplog.set_level(logging.DEBUG, "topicrawl")
    with pytest.raises(ValueError, match="t0ken"):
        crawl(site.url, auth="ana:hunter22", headers="X-Key: Bearer t0ken", fetcher=careless)
    assert "in careless" in log_of(out)
    assert [secret for secret in ("hunter22", "t0ken", "YW5hOmh1bnRlcjIy") if secret in log_of(out)] == []


def test_it_is_bounded(site, crawl, out, monkeypatch, caplog):
    monkeypatch.setattr("topicrawl.engine.log.MAX_BYTES", 500)
    caplog.set_level(logging.DEBUG, "topicrawl")
    crawl(site.star(40).url)
    assert {path.name: path.stat().st_size <= 500 for path in out.glob("crawl.log*")} == {
        "crawl.log": True,
        "crawl.log.1": True,
    }


def test_crawls_side_by_side_have_a_log_each(new_site, tmp_path):
    async def both():
        await asyncio.gather(
            *(topicrawl.crawl_async(new_site().star(3).url, out=tmp_path / name, delay=0.05) for name in "ab")
        )

    asyncio.run(both())
    assert [log_of(tmp_path / name).count("begins") for name in "ab"] == [1, 1]


def test_verbose_shows_every_request(site, out):
    done = run_process("crawl", site.star(1).url, "--out", out, "--delay", 0, "--verbose")
    assert f"DEBUG {site.origin}/0: HTTP 200 OK" in done.stderr
    assert f"DEBUG {site.origin}/0: HTTP 200 OK" in log_of(out)
