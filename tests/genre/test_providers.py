"""Search providers: a real MediaWiki, and a SearXNG that follows its documentation."""

import asyncio
import json
import os
import shutil
import socket
import subprocess
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from running import run, wait_until
from web import Reply, in_turn, prose

from topicrawl import CrawlError, ProviderError
from topicrawl.config.secrets import Secrets
from topicrawl.config.settings import Settings
from topicrawl.engine.providers import connect

MEDIAWIKI = Path("/usr/share/mediawiki")
PAGES = {f"{name} fever": f"{name} diseases. {prose(name)}" for name in "Yellow Scarlet Dengue Typhoid Hay".split()}
PAGES |= {f"{name} cricket": prose(name, "cricket") for name in "Test County Club Beach Indoor Street".split()}
PAGES |= {
    "Category:Diseases": "[[Category:Health]]",
    "Category:Cricket": "Bat and ball.",
    "Match": "[[Category:Cricket]]",
}


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    if not MEDIAWIKI.exists() or not shutil.which("php"):
        pytest.skip("needs Debian's mediawiki, php-cli and php-sqlite3")
    home = tmp_path_factory.mktemp("wiki")
    with socket.create_server(("127.0.0.77", 0)) as free:  # No other test has this address, or could take the port.
        address = free.getsockname()
    origin, settings = "http://{}:{}".format(*address), home / "LocalSettings.php"
    quiet = {"env": os.environ | {"MW_CONFIG_FILE": str(settings)}, "cwd": home, "stdout": subprocess.DEVNULL}
    options = ["--dbtype=sqlite", f"--dbpath={home}", f"--confpath={home}", f"--server={origin}", "--scriptpath=/"]
    install = ["php", MEDIAWIKI / "maintenance/install.php", *options, "--pass=only-for-this-test", "Wiki", "Admin"]
    subprocess.run(install, check=True, **quiet)
    settings.write_text(
        f"{settings.read_text()}\n$wgScriptPath = ''; $wgPingback = false; $wgCacheDirectory = '{home}';\n"
    )
    for title, text in PAGES.items():
        (home / f"{title}.txt").write_text(text)
    for script, *words in ["importTextFiles.php", *home.glob("*.txt")], ["runJobs.php"]:
        subprocess.run(["php", MEDIAWIKI / "maintenance" / script, *words], check=True, **quiet)

    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(address) == 0

    with subprocess.Popen(["php", "-S", origin[7:], "-t", MEDIAWIKI], stderr=subprocess.DEVNULL, **quiet) as server:
        wait_until(is_up)
        yield origin
        server.terminate()


def searxng(pages):
    def answer(hit):
        asked = parse_qs(urlsplit(hit.path).query)
        assert asked["format"] == ["json"]
        found = pages(asked["q"][0], int(asked["pageno"][0]))
        return Reply(
            json.dumps({"results": [{"url": url, "title": "A page"} for url in found]}), type="application/json"
        )

    return answer


@pytest.fixture
def engine(site):
    """A site that gives its `reply` to whatever is asked of /search."""
    site.get = lambda path, missing: site.reply if path.startswith("/search?") else missing
    return site


def search(engine, query="a&b=c", most=3):
    async def ask():
        async with connect(None, engine.url, Settings(delay=0), Secrets()) as (_, provider):
            return [hit.url for hit in await provider.search(query, most)]

    return asyncio.run(ask())


@pytest.mark.slow
def test_discovery_and_word_lists_through_a_wiki(wiki, engine, crawl):
    """One test, since the wiki takes some seconds to set up."""
    assert crawl(topic="diseases", discover=True, wiki=wiki, max_pages=5, sitemaps=False).kept == 5
    asking = ["urls", "words", "--delay", 0, "--category"]
    assert run(*asking, "Health", "--wiki", wiki, "--against", "Cricket").stdout.split() == ["fever"]
    assert (
        "feve"
        in run(*asking, "Health", "--wiki", f"{wiki}/api.php", "--against", "Cricket", "--features", "4-grams").stdout
    )
    assert "no category 'Helth'" in run(*asking, "Helth", "--wiki", wiki).stderr
    folder = {"Health": "sehat", "Diseases": "sehat"}
    engine.reply = searxng(
        lambda query, _: [f"https://a.test/{folder.get(query, 'misc')}/{len(query)}{n}" for n in range(5)]
    )
    assert run(*asking, "Health", "--wiki", wiki, "--searxng", engine.url).stdout.split() == ["sehat"]


def test_searxng_is_paged_and_its_limit_respected(engine):
    pages = searxng(lambda query, page: [f"https://a.test/{query}/{page}", "javascript:x", "https://a.test/"])
    replies = in_turn(lambda _: Reply(status=429, headers={"Retry-After": 1}), pages)
    engine.reply = lambda hit: replies(hit)(hit)
    assert search(engine) == ["https://a.test/a&b=c/1", "https://a.test/", "https://a.test/a&b=c/2"]
    assert engine.gaps[0] >= 1


@pytest.mark.parametrize(
    ("reply", "message"),
    [(Reply(status=403), "search.formats"), ("<html>", "does not answer as SearXNG"), (Reply(status=500), "500")],
)
@pytest.mark.usefixtures("quick_retries")
def test_a_provider_that_fails_says_how(engine, reply, message):
    engine.reply = reply
    with pytest.raises(ProviderError, match=message):
        search(engine)


def test_a_site_that_is_no_wiki(site):
    done = run("urls", "words", "--category", "Health", "--wiki", site.star(1).url)
    assert done.returncode == 1
    assert "does not answer as MediaWiki" in done.stderr


def test_discovery_through_searxng_does_not_open_the_private_network(engine, new_site, crawl):
    found = new_site().star(2)
    engine.reply = searxng(lambda query, _: [found.url] * (query == "fever"))
    with pytest.raises(CrawlError, match="--allow-private"):
        crawl(topic="diseases: fever", discover=True, searxng=engine.url)
    assert found.log == []
    engine.log.clear()
    assert crawl(allow_private=True).kept == 3
    assert engine.log == []


def test_searxng_gets_a_language_and_its_own_login_but_not_the_start_pages(new_site, crawl):
    engine, site = new_site(), new_site().star(0)
    engine.otherwise = Reply(json.dumps({"results": [{"url": site.url}]}), type="application/json")
    provider = engine.url.replace("//", "//ana:pw@")
    crawl(site.url, topic="fever", language="en", discover=True, searxng=provider, headers="X-Key: k")
    assert engine.log[0].headers["Authorization"] == "Basic YW5hOnB3"
    assert engine.log[0].headers["Accept-Language"] == "en"
    assert "X-Key" not in engine.log[0].headers
    assert "Authorization" not in site.log[-1].headers


@pytest.mark.parametrize(
    ("provider", "reply", "cause"),
    [
        ("searxng", Reply(status=429), "limiter"),
        ("searxng", Reply(status=401), "wants a login"),
        ("searxng", Reply('{"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]}'), "bing: CAPTCHA"),
        ("wiki", Reply(status=403), "--user-agent"),
        ("wiki", Reply(status=429), "--user-agent"),
    ],
)
def test_the_true_cause_of_a_providers_failure_is_named(site, crawl, quick_retries, provider, reply, cause):
    site.otherwise = reply
    with pytest.raises(ProviderError, match=cause):
        crawl(topic="fever", discover=True, headers="From: me@example.org", **{provider: site.url})
    assert site.log[0].headers["User-Agent"].endswith("(me@example.org)") == (provider == "wiki")
