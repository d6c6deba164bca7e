"""The Python API."""

import asyncio
import math
import pickle
import subprocess
import sys

import pytest
from running import kept

import topicrawl


def test_crawl_works_inside_a_running_loop(site, crawl):
    async def notebook_cell():
        return crawl(site.star(2).url)

    assert asyncio.run(notebook_cell()).kept == 3


def test_async_crawls_run_side_by_side(new_site, tmp_path):
    async def both():
        jobs = [topicrawl.crawl_async(new_site().star(n).url, out=tmp_path / str(n), delay=0) for n in (1, 2)]
        return [status.kept for status in await asyncio.gather(*jobs)]

    assert asyncio.run(both()) == [2, 3]


def test_cancelling_stops_cleanly(site, crawl, out):
    async def cancel():
        loop, begun = asyncio.get_running_loop(), asyncio.Event()
        job = topicrawl.crawl_async(
            site.star(50).url, out=out, on_progress=lambda _: loop.call_soon_threadsafe(begun.set)
        )
        task = asyncio.create_task(job)
        await begun.wait()
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel())
    assert topicrawl.open(out).status().ending == "interrupted"
    assert crawl().kept == 51


@pytest.mark.slow
def test_a_script_needs_no_main_guard(site, out, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(f"import topicrawl\nprint(topicrawl.crawl({site.star(2).url!r}, out={str(out)!r}, delay=0).kept)")
    done = subprocess.run([sys.executable, "-W", "error", script], capture_output=True, text=True, check=True)
    assert done.stdout == "3\n"
    assert done.stderr == ""


def test_a_failing_callback_stops_the_crawl_and_loses_nothing(site, crawl, out):
    with pytest.raises(ZeroDivisionError):
        crawl(site.star(3).url, on_progress=lambda _: 1 / 0)
    crawl()
    assert len(kept(out)) == 4


def test_a_misspelt_option_is_named(site, crawl):
    with pytest.raises(TypeError, match="max_page'"):
        crawl(site.url, max_page=3)


def test_an_import_refuses_the_options_of_fetching(tmp_path):
    with pytest.raises(TypeError, match="max_pages'"):
        topicrawl.import_pages(tmp_path, out=tmp_path / "crawl", max_pages=3)


def test_a_time_limit_can_be_lifted_and_a_refresh_leaves_none_behind(site, crawl, out):
    assert crawl(site.star(2).url, max_time=1e-9).ending == "max_time"
    assert crawl(max_time=math.inf).ending == "exhausted"
    assert topicrawl.refresh(out, max_time=1e-9).ending == "max_time"
    assert crawl().ending == "exhausted"


def test_an_export_goes_by_the_suffix(corpus, tmp_path):
    corpus.export(tmp_path / "pages.csv")
    assert (tmp_path / "pages.csv").read_text(encoding="utf-8-sig").startswith("id,url,")
    with pytest.raises(topicrawl.InputError, match="cannot be written as"):
        corpus.export(tmp_path / "pages.xlsx")


def test_an_error_can_come_back_from_another_process():
    assert "[parquet]" in str(pickle.loads(pickle.dumps(topicrawl.MissingExtraError("This", "parquet"))))
