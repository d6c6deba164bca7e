"""Signing in and out, on all addresses and behind a proxy with TLS. Every connection is over loopback."""

import re
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme
from app import App, chromium, serving
from playwright.sync_api import expect

TOKEN = "a-token-for-the-tests"


def cookie_of(answer):
    return {"Cookie": answer.headers["Set-Cookie"].partition(";")[0]}


def test_signing_out_ends_that_session_on_the_server_and_no_other(library, out):
    with serving(out, "--token", TOKEN) as app:
        first, second = (cookie_of(app.submit("/sign-in", token=TOKEN)) for _ in range(2))
        assert app.get("/history", first).headers["Cache-Control"] == "no-store"
        app.submit("/sign-out", first)
        assert app.get("/history", first).status == 401
        assert app.get("/history", second).status == 200


def test_on_all_addresses_a_token_is_made_and_needed(library, out):
    with serving(out, "--host", "0.0.0.0") as served:
        app = App(served.origin.replace("127.0.0.1", "127.0.0.2"), served.said)
        assert "Dengue" in app.get("/", q="dengue").text
        assert app.get("/api/export").status == served.get("/api/export").status == 401
        token = re.search(r"token (\w+)\.", app.said)[1]
        assert app.get("/api/export", cookie_of(app.submit("/sign-in", token=token))).status == 200


@contextmanager
def tls_proxy(app):
    """It passes on Host, as the manual asks. Gives its origin."""

    class Forwarding(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
            headers = dict(self.headers) | {"X-Forwarded-For": "192.0.2.1", "X-Forwarded-Proto": "https"}
            answer = app.ask(self.command, self.path, body, headers)
            self.send_response_only(answer.status)
            for name, value in answer.headers.items():
                if name.lower() != "transfer-encoding":
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.body)

        do_GET = do_POST = forward

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarding) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.handle_error = lambda *_: None  # A browser drops connections that it has opened just in case.
        server.daemon_threads = True
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield f"https://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
            thread.join()


@pytest.mark.slow
def test_behind_a_tls_proxy_the_cookie_is_secure_and_back_shows_nothing_after_signing_out(library, out):
    with serving(out, "--token", TOKEN) as app, tls_proxy(app) as origin, chromium() as browser:
        page = browser.new_page(ignore_https_errors=True)
        page.goto(f"{origin}/history")
        page.get_by_label("Token").fill(TOKEN)
        page.get_by_role("button", name="Sign in").click()
        expect(page.locator("h1")).to_have_text("History", timeout=60_000)
        assert [cookie["secure"] for cookie in page.context.cookies()] == [True]
        page.goto(f"{origin}/?q=my+private+worry")
        page.goto(f"{origin}/history")
        expect(page.locator("main")).to_contain_text("my private worry")
        with page.expect_navigation():
            page.get_by_role("button", name="Sign out").click()
        page.go_back()
        expect(page.locator("h1")).to_have_text("Sign in", timeout=60_000)
        assert "private worry" not in page.content()
