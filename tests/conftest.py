import os
import shutil
from types import SimpleNamespace

import pytest
from fakes import ReadersInThisProcess
from handbook import build as build_handbook
from hypothesis import settings
from library import build
from simulation import World
from web import Site

import topicrawl

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")
os.environ.pop("TOPICRAWL_SEARCH_MODELS", None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"No test may be skipped in CI: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def _quick_readers(request, monkeypatch):
    """A reader process takes a second to start. Only the slow tests, and those that are about readers, have them."""
    if not any(request.node.get_closest_marker(name) for name in ("slow", "real_readers")):
        monkeypatch.setattr("topicrawl.executor.local.ReaderPool", ReadersInThisProcess)


@pytest.fixture
def quick_retries(monkeypatch):
    """For a test on real sockets that is not about how long the pauses are."""
    monkeypatch.setattr("topicrawl.frontier.politeness._FIRST_RETRY_SECONDS", 0.01)
    monkeypatch.setattr("topicrawl.frontier.politeness._MIN_BACKOFF", 0.01)


@pytest.fixture
def new_site():
    """Each site has a port of its own, which makes it a host and a site of its own."""
    sites = []

    def make(tls=None):
        sites.append(Site("127.0.0.1", tls))
        return sites[-1]

    yield make
    for site in sites:
        site.close()


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "crawl"


@pytest.fixture
def world(out):
    """A simulated network, whose crawls go into `out`."""
    return World(out)


@pytest.fixture
def crawl(out):
    """A crawl into `out`, with no gap unless one is asked for, and as in the default install."""
    usual = {"out": out, "delay": 0, "workers": 1}
    return lambda urls=(), **options: topicrawl.crawl(urls, **usual | options)


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library") / "crawl"
    news, shop, trap = build(folder)
    yield SimpleNamespace(folder=folder, news=news, shop=shop, trap=trap)
    trap.close()


@pytest.fixture
def library(original, out):
    """The crawl of `library.py`, copied to `out`."""
    shutil.copytree(original.folder, out)
    return original


@pytest.fixture(scope="session")
def original_handbook(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handbook") / "crawl"
    return SimpleNamespace(folder=folder, origin=build_handbook(folder))


@pytest.fixture
def handbook(original_handbook, out):
    """The origin of the crawl of `handbook.py`, which is copied to `out`."""
    shutil.copytree(original_handbook.folder, out)
    return original_handbook.origin


@pytest.fixture
def corpus(library, out):
    with topicrawl.open(out) as opened:
        yield opened
