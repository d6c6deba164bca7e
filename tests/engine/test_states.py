"""The life of a URL: its table of states, and any sequence of runs, kills and changes to a site."""

import ast
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from running import ROOT
from simulation import World
from web import HANG_UP, Reply, html, redirect

import topicrawl
from topicrawl import Reason
from topicrawl.frontier.states import MAY_BECOME, REOPENED_BY, Trigger, UrlStates, reopened_by
from topicrawl.store.reasons import JUDGED, UNDECIDED
from topicrawl.store.tables import scratch_tables

SOURCE = ROOT / "src/topicrawl"


def files_with(word, is_found):
    texts = {path.relative_to(SOURCE).as_posix(): path.read_text(encoding="utf-8") for path in SOURCE.rglob("*.py")}
    return {name for name, text in texts.items() if word in text and any(map(is_found, ast.walk(ast.parse(text))))}


def test_one_module_sets_reasons():
    def sets_reason(node):
        return isinstance(node, ast.Attribute) and node.attr == "reason" and isinstance(node.ctx, ast.Store)

    assert files_with("reason", sets_reason) == {"frontier/states.py"}


def test_only_the_store_speaks_sql():
    found = files_with(
        "execute", lambda node: isinstance(node, ast.Attribute) and re.fullmatch("execute(many|script)?", node.attr)
    )
    assert {path.partition("/")[0] for path in found} == {"store"}


def test_every_url_has_a_way_back_and_only_the_user_undoes_a_removal():
    assert REOPENED_BY.keys() == MAY_BECOME.keys() == set(Reason)
    assert {reason for reason, triggers in REOPENED_BY.items() if not triggers} == {"fetching", "invalid", "elsewhere"}
    assert REOPENED_BY[Reason.REMOVED] == {Trigger.UNDO}
    assert reopened_by([Trigger.LINK]) == UNDECIDED


@pytest.mark.parametrize("stored", sorted(JUDGED))
def test_a_stored_page_cannot_go_back_into_the_frontier(stored):
    with scratch_tables() as tables:
        record = tables.urls.new(1, "http://a.test/", is_listing=False, depth=0, parent=None)
        states = UrlStates(tables.urls)
        states.move(record, Reason.FETCHING)
        states.move(record, stored)
        for reason in *UNDECIDED, Reason.FETCHING, Reason.SKIPPED:
            with pytest.raises(AssertionError, match="cannot go from"):
                states.move(record, reason)


PAGES = 6
NOINDEX = '<meta name="robots" content="noindex">'
FAULTS = {
    "gone": Reply(status=404),
    "broken": Reply(status=500),
    "forbidden": Reply(status=403),
    "silent": HANG_UP,
    "blank": "",
    "noindex": html("shy", head=NOINDEX),
    "notice": html("notice", text="We are mending the site, and will be back in an hour or so."),
    "moved": redirect("/", 301),
    "away": redirect("/notice"),
    "picture": Reply(b"\x89PNG\r\n\x1a\n\0\0", type="image/png"),
}
kills = st.none() | st.sampled_from([0.005, 1.015, 2.1, 3.035, 4.4, 7.07])


class Runs(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp())
        self.world = World(self.home / "crawl")
        self.site = self.world.site()
        self.heal()
        self.removed = set()
        self.mirror = {}
        self.cursor = 0

    def heal(self):
        self.site.star(PAGES).robots("")
        self.site["/notice"] = FAULTS["notice"]
        self.site.instead = None

    @initialize(budget=st.integers(1, PAGES + 1), kill=kills)
    def begin(self, budget, kill):
        status = self.world.crawl(self.site.url, max_pages=budget, patience=20, kill_after=kill)
        assert status.fetched <= budget
        assert len(set(self.site.paths)) <= budget

    @rule(page=st.integers(0, PAGES - 1), fault=st.sampled_from(sorted(FAULTS)))
    def break_a_page(self, page, fault):
        self.site[f"/{page}"] = FAULTS[fault]

    @rule(page=st.integers(0, PAGES - 1), like=st.integers(0, PAGES + 2))
    def rewrite_or_copy_a_page(self, page, like):
        self.site[f"/{page}"] = html(f"a.test/{like}")

    @rule(path=st.sampled_from(["/", "/0", "/1"]))
    def forbid(self, path):
        self.site.robots(f"User-agent: *\nDisallow: {path}")

    @rule()
    def mend(self):
        self.heal()

    @rule(kill=kills, retry_failed=st.booleans(), exclude=st.sampled_from(["", "/2"]))
    def resume(self, kill, retry_failed, exclude):
        before = set(self.world.kept().values())
        self.world.crawl(max_pages=50, retry_failed=retry_failed, exclude=exclude, kill_after=kill)
        assert before <= set(self.world.kept().values())

    @rule(kill=kills, budget=st.none() | st.integers(1, 4))
    def refresh(self, kill, budget):
        self.world.refresh(max_pages=budget, kill_after=kill)

    @rule(fault=st.sampled_from(sorted(FAULTS.keys() - {"moved"})))
    def refresh_once_in_an_outage(self, fault):
        self.heal()
        self.world.refresh()
        self.world.refresh()  # The first may only have finished one that was killed.
        before = self.world.kept()
        self.site.instead = FAULTS[fault]
        self.world.refresh()
        self.site.instead = None
        assert len(before) < 2 or self.world.kept() == before

    @precondition(lambda self: len(self.world.kept()) > 3)
    @rule()
    def remove_a_page(self):
        self.removed.add(url := max(self.world.kept()))
        topicrawl.remove(self.world.out, pages=url)

    @invariant()
    def the_folder_is_sound(self):
        assert topicrawl.open(self.world.out).check() == []

    @invariant()
    def the_gap_has_held(self):
        assert min(self.site.gaps, default=1) >= 1

    @invariant()
    def the_log_of_changes_rebuilds_the_corpus(self):
        for change in topicrawl.open(self.world.out).changes(since=self.cursor):
            self.cursor = change.cursor
            self.mirror.pop(change.url, None)
            if change.page:
                self.mirror[change.url] = change.page.text
        kept = self.world.kept()
        assert self.mirror == kept
        assert not self.removed & kept.keys()

    def teardown(self):
        """Whatever has happened, all pages are back once the site is."""
        try:
            if self.world.out.exists():
                self.heal()
                self.world.crawl(max_pages=50, exclude="")
                self.world.refresh()
                self.world.refresh()
                self.world.crawl()
                assert self.world.kept().keys() | self.removed >= {
                    self.site.url,
                    *(f"{self.site.url}{n}" for n in range(PAGES)),
                }
        finally:
            shutil.rmtree(self.home)


@pytest.mark.parametrize("examples", [5, pytest.param(40, marks=pytest.mark.slow)])
def test_any_sequence_of_runs(examples):
    run_state_machine_as_test(Runs, settings=settings(max_examples=examples, stateful_step_count=10))
