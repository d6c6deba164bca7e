"""The user's own filter, scorer, judge, readers and fetcher, in real crawls."""

import asyncio
import threading

import pytest
from running import detail, kept, reason, run, run_process
from web import Reply, fetch_with_urllib, html, prose, redirect

import topicrawl


def test_a_filter_keeps_links_and_redirects_out_and_explain_says_why(site, crawl, out):
    site.star(2).update({"/0": redirect("/shop/b"), "/1": html(1, [("/shop/a", "Buy now"), "/2"]), "/2": html(2)})
    seen = {}

    def no_shop(link):
        seen[link.url] = link
        return "we do not buy" if "/shop/" in link.url else None

    crawl(site.url, url_filter=no_shop)
    assert sorted(site.paths) == ["/", "/0", "/1", "/2"]
    assert detail(out, f"{site.origin}/shop/b") == "excluded: your filter: we do not buy"
    assert "we do not buy" in run("explain", out, f"{site.origin}/shop/a").stdout
    assert seen[f"{site.origin}/shop/a"] == topicrawl.Candidate(
        f"{site.origin}/shop/a", "Buy now", 2, seen[f"{site.origin}/shop/a"].label, 1, 1.0, 1.0
    )


def test_a_filter_that_has_changed_is_applied_to_all_links(site, crawl, out):
    crawl(site.star(2).url, url_filter=lambda link: "not yet" if link.url.endswith("0") else None, max_pages=1)
    crawl(url_filter=lambda link: "not now" if link.url.endswith("1") else None, max_pages=9)
    assert kept(out) == ["/", "/0"]


def test_a_refresh_leaves_alone_what_the_filter_now_refuses(site, crawl, out):
    crawl(site.star(2).url)
    site.log.clear()
    topicrawl.refresh(out, url_filter=lambda link: "no" if link.url.endswith("0") else None)
    assert sorted(site.paths) == ["/", "/1"]
    assert len(kept(out)) == 3


def test_a_scorer_decides_the_order_within_the_budget_and_robots_txt(site, crawl):
    site.star(9).robots("User-agent: *\nDisallow: /7")
    crawl(site.url, link_scorer=lambda links: [1e9 * int(link.url[-1]) for link in links], max_pages=4, delay=0.01)
    assert site.paths == ["/", "/8", "/6", "/5"]


@pytest.mark.parametrize("kind", ["plain", "async", "a lambda that gives a coroutine"])
def test_a_judge_decides_what_is_kept(site, crawl, out, kind):
    site.star(2)["/1"] = html("match", about="cricket")
    seen = []

    def plain(page):
        seen.append(page)
        return 0.9 if "wicket" in page.text else 0.1

    async def waiting(page):
        await asyncio.sleep(0.01)
        return plain(page)

    status = crawl(site.url, judge={"plain": plain, "async": waiting}.get(kind, lambda page: waiting(page)))
    assert kept(out) == ["/1"]
    assert "your judge" in status.topic
    assert topicrawl.PageText(f"{site.origin}/1", "Page match", prose("match", "cricket"), "en") in seen
    assert topicrawl.open(out).explain(f"{site.origin}/0").relevance == 0.1
    assert topicrawl.rejudge(out, min_relevance=0.05).kept == 3


def test_a_judge_steers_the_crawl(site, crawl):
    for about in "cricket", "health":
        site.update({f"/{about}/{n}": html((about, n), about=about) for n in range(40)})
    site["/"] = html("front", [f"/{about}/{n}" for n in range(40) for about in ("health", "cricket")])
    assert crawl(site.url, judge=lambda page: "wicket" in page.text, max_pages=40, delay=0.001).kept > 30


def test_a_slow_judge_holds_up_no_other_host_and_breaks_no_gap(new_site, crawl):
    slow, quick, quick_is_done = new_site().star(20), new_site().star(12), threading.Event()

    def judge(page):
        if page.url.startswith(slow.origin) and page.url != slow.url:
            assert quick_is_done.wait(60)
        elif page.url == f"{quick.origin}/11":
            asked_meanwhile.append(len(slow.paths))
            quick_is_done.set()
        return 1

    asked_meanwhile = []
    assert crawl([slow.url, quick.url], judge=judge, delay=0.05, link_scorer=lambda links: [0] * len(links)).kept == 34
    assert asked_meanwhile[0] <= 9  # Its front page, and eight that wait for their verdicts.
    assert min(slow.gaps + quick.gaps) >= 0.05


def test_retried_pages_wait_for_a_slow_judge_as_others_do(site, crawl):
    at_once = []

    async def judge(_page):
        at_once.append(1 + sum(at_once[-1:]))
        await asyncio.sleep(0.2)
        at_once.append(at_once[-1] - 1)
        return 1

    pages = dict(site.star(40))
    site.update(dict.fromkeys(pages.keys() - {"/"}, Reply(status=403)))
    crawl(site.url, judge=judge)
    site.update(pages)
    assert crawl(judge=judge, retry_failed=True, delay=0.001).kept == 41
    assert max(at_once) <= 8


def test_a_refresh_asks_the_judge_once_about_a_new_text_and_never_about_an_outage(site, crawl, out):
    asked = []
    crawl(site.star(5).url, judge=lambda _: 1)
    site.update({f"/{n}": html("notice") for n in range(4)}, **{"/4": html("new")})
    assert topicrawl.refresh(out, judge=lambda page: asked.append(page.url) or 1).outages
    assert asked == [f"{site.origin}/4"]


def test_a_judge_that_is_cancelled_stops_the_crawl(site, crawl):
    async def judge(_page):
        raise asyncio.CancelledError

    with pytest.raises(asyncio.CancelledError):
        crawl(site.star(1).url, judge=judge)


def test_an_async_judge_runs_on_the_callers_own_loop(site, out):
    async def main():
        loops = set()

        async def judge(_page):
            loops.add(asyncio.get_running_loop())
            return 1

        await topicrawl.crawl_async(site.star(1).url, out=out, delay=0, judge=judge)
        return loops == {asyncio.get_running_loop()}

    assert asyncio.run(main())


def test_reread_applies_another_judge_and_marks_are_refused(site, crawl, out):
    crawl(site.star(2).url, judge=lambda _: 1)
    with pytest.raises(topicrawl.InputError, match="marks cannot teach it"):
        topicrawl.mark(out, off_topic=site.url)
    with pytest.raises(topicrawl.InputError, match="has used --judge"):
        topicrawl.reread(out)
    topicrawl.reread(out, judge=lambda page: page.url.endswith("0"))
    assert kept(out) == ["/0"]


def notes_to_html(body, _url):
    title, _, text = body.decode().partition("|")
    return None if not text else f'<h1>{title}</h1><p>{text}</p><p><a href="/linked">More</a></p>'


def test_a_reader_makes_pages_of_another_type(site, crawl, out):
    site.star(2).update({"/0": Reply(f"Wombats|{prose(0)}", type="application/x-notes"), "/linked": html("linked")})
    site["/1"] = Reply("no text", type="application/x-notes; charset=utf-8")
    crawl(site.url, readers={"application/x-notes": notes_to_html})
    page = topicrawl.open(out).page(f"{site.origin}/0")
    assert page.title == "Wombats"
    assert page.media_type == "application/x-notes"
    assert page.markdown.startswith(f"# Wombats\n\n{prose(0)}")
    assert kept(out) == ["/", "/0", "/linked"]
    assert detail(out, f"{site.origin}/1") == "unsupported: your reader of application/x-notes could not read it"


def test_what_a_reader_has_made_is_archived_and_not_made_again(site, crawl, out):
    calls = []
    readers = {"application/x-notes": lambda body, url: calls.append(url) or notes_to_html(body, url)}
    site["/"] = Reply(f"Wombats|{prose(0)}", type="application/x-notes")
    crawl(site.url, readers=readers)
    before = topicrawl.open(out).page(site.url)
    topicrawl.refresh(out, readers=readers)
    topicrawl.reread(out)
    assert topicrawl.open(out).page(site.url) == before
    assert topicrawl.open(out).extract(site.url).title == "Wombats"
    assert calls == [site.url]


def test_a_new_reader_reopens_what_could_not_be_read_also_under_a_vague_type(site, crawl, out):
    site["/"] = html("front", ["/table.csv"])
    site["/table.csv"] = Reply(b"\0Prices|" + prose(1).encode(), type="application/octet-stream")
    crawl(site.url)
    assert reason(out, f"{site.origin}/table.csv") == "unsupported"
    crawl(readers={"text/csv": lambda body, url: notes_to_html(body[1:], url)})
    assert reason(out, f"{site.origin}/table.csv") == "kept"


def test_an_import_uses_readers_and_a_judge(tmp_path, out):
    (saved := tmp_path / "saved").mkdir()
    for about in "health", "cricket":
        (saved / f"{about}.csv").write_text(f"{about}|{prose(1, about)}")
    topicrawl.import_pages(
        saved, out=out, readers={"text/csv": notes_to_html}, judge=lambda page: page.title == "cricket"
    )
    assert kept(out) == ["/cricket.csv"]


def test_a_fetcher_makes_every_request_under_our_politeness(new_site, crawl, out):
    site, other, asked = new_site().star(5), new_site().star(0), []
    site.robots("User-agent: *\nDisallow: /1")
    site.update({"/0": redirect("/moved", **{"Set-Cookie": "a=b"}), "/moved": html("moved"), "/2": redirect(other.url)})
    crawl(
        site.url, fetcher=lambda request: asked.append(request) or fetch_with_urllib(request), delay=0.05, max_pages=4
    )
    assert [hit.path for hit in site.log] == ["/robots.txt", "/", "/0", "/moved", "/2", "/3"]
    assert [request.url for request in asked] == [site.origin + hit.path for hit in site.all_hits]
    assert site.log[3].headers["Cookie"] == "a=b"
    assert min(site.gaps) >= 0.05
    assert other.log == []
    assert topicrawl.reread(out).kept == 3


def test_a_fetchers_connection_errors_are_tried_again(site, crawl, quick_retries):
    errors = [ConnectionResetError(), TimeoutError()]

    def flaky(request):
        if errors and request.url == site.url:
            raise errors.pop()
        return fetch_with_urllib(request)

    assert crawl(site.star(1).url, fetcher=flaky).kept == 2


class OwnError(OSError):
    """Of a kind that the crawl's own handlers would take for a fault of the folder."""


WORKING = {
    "url_filter": lambda link: None,
    "link_scorer": lambda links: [0] * len(links),
    "judge": lambda page: 1,
    "fetcher": fetch_with_urllib,
    "sink": lambda changes: None,
    "readers": notes_to_html,
}


def as_option(name, function):
    return {name: {"application/x-notes": function} if name == "readers" else function}


def chain(site):
    site.update({f"/{n}": html(n, [f"/{n + 1}", "/notes"]) for n in range(6)})
    site["/notes"] = Reply(f"Notes|{prose('notes')}", type="application/x-notes")
    return f"{site.origin}/0"


@pytest.mark.parametrize("name", WORKING)
def test_an_exception_stops_the_crawl_as_it_is_and_loses_nothing(site, crawl, out, name):
    calls = []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) > 2 or name in ("sink", "readers"):
            raise OwnError("mine")
        return WORKING[name](*arguments)

    with pytest.raises(OwnError, match="mine") as raised:
        crawl(chain(site), delay=0.2, **as_option(name, failing))
    assert raised.traceback[-1].name == "failing"
    assert topicrawl.open(out).status().ending == "interrupted"
    assert crawl(**as_option(name, WORKING[name])).kept == (7 if name == "readers" else 6)
    assert topicrawl.open(out).check() == []


@pytest.mark.parametrize("name", WORKING)
def test_going_on_without_a_plug_in_is_refused_with_the_remedy(site, crawl, out, name):
    crawl(chain(site), max_pages=1, **as_option(name, WORKING[name]))
    flag = "--" + name.replace("_", "-").removesuffix("s")
    for command in "resume", "refresh":
        done = run(command, out)
        assert done.returncode == 2
        assert f'{flag} "" to do without' in done.stderr
    assert site.paths == ["/0"]
    assert f"give {flag} (" in run("status", out).stdout
    run("resume", out, "--max-pages", 2, flag, "", check=True)
    assert crawl(max_pages=9).kept == 6


@pytest.mark.parametrize(
    ("name", "result", "wanted"),
    [
        ("url_filter", True, "a text that says why not"),
        ("link_scorer", [], "a finite number for each of the 2 links"),
        ("link_scorer", [float("nan")] * 2, "a finite number"),
        ("link_scorer", 1, "a finite number"),
        ("judge", "yes", "a number from 0 to 1"),
        ("judge", 7, "a number from 0 to 1"),
        ("judge", None, "a number from 0 to 1"),
        ("fetcher", b"body", "a status, headers and a body"),
        ("readers", b"<p>", "HTML as a str"),
    ],
)
def test_a_wrong_result_is_named(site, crawl, name, result, wanted):
    with pytest.raises(topicrawl.InputError, match=f"must return {wanted}"):
        crawl(chain(site), **as_option(name, lambda *_: result))


def test_the_remedy_names_every_plug_in(site, crawl):
    crawl(chain(site), max_pages=1, judge=lambda _: 1, sink=list)
    with pytest.raises(topicrawl.InputError, match=r'give --\w+ "" --\w+ "" to do without'):
        crawl()


def test_a_judge_that_comes_late_is_told_how_to_judge_the_earlier_pages(site, crawl):
    crawl(site.star(1).url)
    with pytest.warns(topicrawl.InputWarning, match="run `reread`"):
        crawl(judge=lambda _: 0)


async def never_awaited(_):
    return None


def never_run(changes):
    yield from changes


@pytest.mark.parametrize(
    ("name", "function", "message"),
    [("url_filter", never_awaited, "async"), ("link_scorer", never_awaited, "async"), ("sink", never_run, "`yield`")],
)
def test_a_function_that_would_never_run_is_refused_at_once(site, crawl, out, name, function, message):
    with pytest.raises(topicrawl.InputError, match=message):
        crawl(site.url, **{name: function})
    assert not out.exists()


@pytest.mark.parametrize("error", ["EOFError", "BrokenPipeError"])
def test_the_command_does_not_take_a_plug_ins_exception_for_the_terminals(site, out, tmp_path, error):
    (tmp_path / "broken.py").write_text(f"def sink(changes):\n    raise {error}(32, 'mine')")
    done = run("crawl", site.star(0).url, "--out", out, "--sink", tmp_path / "broken.py:sink")
    assert done.returncode == 1
    assert f"{error}: " in done.stderr


CODE = """
def no_ones(link):
    return "a one" if link.url.endswith("1") else None

def judge(page):
    return 1 / (not page.url.endswith("2"))
"""


@pytest.mark.real_readers
def test_the_command_finds_a_function_beside_it_and_shows_its_traceback(site, out, tmp_path):
    (tmp_path / "mine.py").write_text(CODE)
    words = ["crawl", site.star(3).url, "--out", out, "--delay", 0.1, "--url-filter", "mine:no_ones"]
    done = run_process(*words, "--judge", "mine:judge", cwd=tmp_path)
    assert done.returncode == 1
    assert 'mine.py", line 6, in judge' in done.stderr
    assert done.stderr.rstrip().endswith("ZeroDivisionError: division by zero")
    assert kept(out) == ["/", "/0"]


def test_a_settings_file_names_functions_from_its_own_folder(site, out, tmp_path):
    (tmp_path / "settings_code.py").write_text(CODE)
    (tmp_path / "a.toml").write_text(
        'url-filter = "settings_code:no_ones"\ndelay = 0\n[readers]\n"text/x-a" = "html:escape"'
    )
    run("crawl", site.star(2).url, "--out", out, "--config", tmp_path / "a.toml", check=True)
    assert kept(out) == ["/", "/0"]


@pytest.mark.parametrize(
    ("flag", "name", "message"),
    [
        ("--judge", "judge", "--judge takes a function as module:name"),
        ("--judge", "no_such_module:judge", "There is no module no_such_module"),
        ("--judge", "missing/code.py:judge", "There is no file"),
        ("--sink", "json:nothing", "json has no function nothing"),
        ("--reader", "json:loads", "A reader goes with its media type"),
    ],
)
def test_a_name_that_leads_nowhere_is_told_before_anything_is_fetched(site, out, flag, name, message):
    done = run("crawl", site.url, "--out", out, flag, name)
    assert done.returncode == 2
    assert message in done.stderr
    assert not out.exists()
