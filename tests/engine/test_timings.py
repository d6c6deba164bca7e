import json
import shutil

import pytest
from running import run

import topicrawl
from topicrawl.models import timings
from topicrawl.models.timings import Stage, take_timings, timed


def test_a_stage_does_not_count_the_stages_within_it(monkeypatch):
    take_timings()
    monkeypatch.setattr(timings.time, "thread_time", iter([0.0, 1.0, 5.0, 7.0, 100.0]).__next__)
    with timed(Stage.STORING), timed(Stage.LINKS):
        pass
    assert take_timings() == {Stage.STORING: 3.0, Stage.LINKS: 4.0}


@pytest.mark.real_readers
def test_status_gives_each_stages_time_over_all_runs(site, crawl, out):
    site.star(6)
    crawl(site.url, topic="fever", max_pages=3)
    first = topicrawl.open(out).timings()
    assert first.keys() >= {Stage.BLOCKS, Stage.FIELDS, Stage.JUDGING, Stage.LINKS, Stage.COMMITS, Stage.INDEX}
    crawl(max_pages=10)
    both = json.loads(run("status", out, "--timings", "--json").stdout)["timings"]
    assert both[Stage.BLOCKS] > first[Stage.BLOCKS]
    assert "timings" not in json.loads(run("status", out, "--json").stdout)
    shutil.rmtree(out / "index")
    shown = run("status", out, "--timings").stdout
    assert "100%  in all" in shown
    assert Stage.BLOCKS in shown
    assert Stage.INDEX not in shown
