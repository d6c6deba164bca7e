"""Runs `topicrawl serve`, and talks to it as a program and as a browser would."""

import http.client
import json
import logging
import re
import shutil
import signal
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from urllib.parse import urlencode

import pytest
from playwright.sync_api import sync_playwright
from running import run, start, wait_until

from topicrawl.web.server import server_for

# Nothing but loopback resolves, so the browser can reach nothing else, whatever it would like to update or report.
_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)


class App:
    def __init__(self, origin, said):
        self.origin, self.said, self.host = origin, said, origin.removeprefix("http://")

    def ask(self, method, path, body=None, headers=None):
        with closing(http.client.HTTPConnection(self.host, timeout=120)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def get(self, path, headers=None, **query):
        return self.ask(
            "GET", f"{path}?{urlencode(query, doseq=True, errors='surrogatepass')}".removesuffix("?"), None, headers
        )

    def post(self, path, headers=None, **values):
        return self.ask("POST", path, json.dumps(values), {"Content-Type": "application/json", **(headers or {})})

    def wait_for_job(self, base=""):
        """Returns its error, if it has one."""
        wait_until(lambda: not self.get(f"{base}/api/crawl").json["job"]["is_running"])
        return self.get(f"{base}/api/crawl").json["job"]["error"]

    def submit(self, path, headers=None, **values):
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.ask("POST", path, urlencode(values, doseq=True), kind | (headers or {}))


@contextmanager
def serving(folder, *flags):
    """The command, with its server in a thread of this process. At the end it must have reported no error."""
    handed = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("topicrawl.web.server.run", lambda served, listening: handed.extend([served, listening.dup()]))
        said = run("serve", folder, "--port", 0, *flags, check=True).stderr
    served, listening = handed
    server, errors = server_for(served), BufferingHandler(100)
    logging.getLogger("uvicorn.error").addHandler(errors)
    thread = threading.Thread(target=server.run, args=[[listening]])
    thread.start()
    try:
        yield App(re.search(r" at (http://\S+)/ ", said)[1], said)
    finally:
        server.should_exit = True
        thread.join()
        listening.close()
        logging.getLogger("uvicorn.error").removeHandler(errors)
    assert [errors.format(record) for record in errors.buffer] == []


@contextmanager
def serving_process(folder, *flags):
    """At the end it must stop on Ctrl-C, having reported no error."""
    with start("serve", folder, "--port", 0, *flags) as process:
        try:
            said = ""
            while not (found := re.search(r" at (http://\S+)/ ", said)):
                line = process.stderr.readline()
                assert line, said
                said += line
            app = App(found[1], said)
            app.get("/static/app.js")
            yield app
        finally:
            process.send_signal(signal.SIGINT)
            errors = process.stderr.read()
            print(errors)
    assert (process.returncode, errors) == (0, "")


@contextmanager
def chromium():
    if not (path := shutil.which("chromium")):
        pytest.skip("needs Debian's chromium")
    with sync_playwright() as playwright, closing(playwright.chromium.launch(executable_path=path, args=_FLAGS)) as own:
        yield own
