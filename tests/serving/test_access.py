"""Who may reach the app, and who may change things. Every server here listens on loopback."""

import pytest
from app import serving
from running import run

import topicrawl
from topicrawl.web.access import access_for

TOKEN = "a-token-for-the-tests"
NEW_POWERS = "/settings /map /strictness /dropped /export /api/export /export/file /teach/lessons /api/tables".split()
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def changes(app):
    """Each route that changes something, as JSON and as a form."""
    paths = [path for path, own in app.get("/openapi.json").json["paths"].items() if "post" in own]
    assert len(paths) > 10
    return [own for path in paths if path != "/api/clicks" for own in (path, path.removeprefix("/api"))]


def test_other_hosts_and_origins_are_refused(library, out):
    with serving(out) as app:
        port = app.host.partition(":")[2]
        for host, status in (f"localhost:{port}", 200), (f"[::1]:{port}", 200), (f"rebound.test:{port}", 421):
            assert app.get("/api/search", {"Host": host}, q="a").status == status
        for host in "", "localhost.rebound.test", "rebound.test@localhost", "127.0.0.1.rebound.test":
            assert app.get("/", {"Host": host}).status == 421
        foreign = [{"Origin": own} for own in ("http://other.test", "null", "http://127.0.0.1:1")]
        for headers in *foreign, {"Sec-Fetch-Site": "same-site"}:
            assert {app.submit(path, headers).status for path in changes(app)} == {403}
            assert app.get("/api/history", headers).status == 403
        assert app.submit("/history/erase", {"Origin": app.origin}, confirmed="yes").status == 303
        followed = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
        assert app.get("/", followed, q="planted").status == 200
        assert app.get("/api/history").json["sessions"] == []
        assert app.post("/api/history/erase", {"X-Forwarded-For": "192.0.2.1"}).status == 403
        for back in "//other.test", "/\\other.test", "http://other.test", "/\t/other.test":
            assert app.get("/prefer", back=back).headers["Location"] == "/"


def test_any_address_but_loopback_calls_for_a_token():
    def token(address, allowed=()):
        return access_for((address, 80), address, allowed, None, False, False).token

    assert token("127.0.0.1") is None
    assert token("::1") is None
    assert len({token("0.0.0.0"), token("::"), token("192.0.2.1"), token("127.0.0.1", ["a.test"])} - {None}) == 4


def test_with_a_token_a_visitor_can_only_search_and_read(library, out):
    with serving(out, "--token", TOKEN, "--allow-host", "search.test") as app:
        assert app.get("/", {"Host": "search.test"}, q="dengue").status == 200
        for headers in {}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é"}:
            assert {app.post(path, headers).status for path in changes(app)} == {401}
        for path in "/history", "/api/history", "/crawl", "/api/crawl", "/teach", "/teach/blocks", *NEW_POWERS:
            assert app.get(path).status == 401
            assert app.get(path, BEARER).status == 200
        assert app.get("/api/history", BEARER).json["sessions"] == []
        assert app.submit("/sign-in", token="wrong").status == 403
        cookie = app.submit("/sign-in", token=TOKEN).headers["Set-Cookie"]
        assert TOKEN not in cookie
        assert app.post("/api/history/erase", {"Cookie": cookie.partition(";")[0]}).status == 200


def test_the_owners_searches_do_not_show_in_a_visitors_results(library, out):
    with serving(out, "--token", TOKEN) as app:
        before = app.get("/api/search", q="malaria").json
        app.post("/api/votes", BEARER, query="malaria", url=f"{library.news}/de/1", is_right=True)
        assert app.get("/api/search", BEARER, q="malaria").json["hits"][0]["url"] == f"{library.news}/de/1"
        assert app.get("/api/search", q="malaria").json == before


@pytest.mark.parametrize("flags", [[], ["--log-queries"]])
def test_search_only_changes_nothing_and_logs_only_if_asked(library, out, flags):
    topicrawl.remove(out, pages=f"{library.news}/en/rain")
    with serving(out, "--search-only", "--token", TOKEN, *flags) as app:
        page = app.get("/", q="dengue")
        assert "Dengue" in page.text
        assert "/votes" not in page.text
        assert ("Set-Cookie" in page.headers) == bool(flags)
        assert [app.post(path, BEARER).status for path in ("/api/crawl/start", "/api/removals", "/votes")] == [403] * 3
        assert [app.get(path, BEARER).status for path in ("/crawl", "/api/history", *NEW_POWERS)] == [404] * 11
        assert app.get("/page", url=f"{library.news}/en/rain").status == 404
        assert "wicket" not in app.get("/page", url=f"{library.news}/shy").text.partition("<aside")[0]
        assert app.get("/api/page", url=f"{library.news}/shy").json["text"] == ""
        assert app.get("/api/section", section_url=f"{library.news}/shy").json == {"markdown": ""}
        assert app.get("/api/passages", q="+wicket").json["passages"] == []
        assert app.get("/api/passages", q="wicket umpire dengue", limit=1).json["passages"] != []
    assert len(topicrawl.open(out).history.sessions()) == len(flags)


def test_a_server_that_cannot_start_says_why(library, site, out, tmp_path):
    for words, message in [
        ([out, "--port", site.host.partition(":")[2]], "Give another --host or --port"),
        ([out, "--port", 0, "--token", "short"], "Give a longer one"),
        ([tmp_path / "none", "--port", 0, "--search-only"], "There is no crawl"),
    ]:
        done = run("serve", *words)
        assert message in done.stderr
        assert "Traceback" not in done.stderr
        assert done.returncode > 0
