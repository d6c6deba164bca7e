"""The time that each screen of the app takes on a large crawl, in milliseconds, as `search_speed.py --keep` makes one.

first    the first request, while the server may begin a summary in the background
usual    the median of five, once that is done
counted  the seconds until the screen no longer says that it is counting
"""

import argparse
import re
import signal
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

SCREENS = """/ /?q=water+supply /page?url=http://s7.test/7&q=water /records /crawl /settings /map /map?prefix=http://s7.test/
    /strictness?to=0.7 /dropped /changes?since=0 /export /teach /teach/columns /teach/lessons /history""".split()


def timed(host: str, path: str) -> tuple[float, str]:
    start, connection = time.perf_counter(), HTTPConnection(host)
    connection.request("GET", path)
    text = (response := connection.getresponse()).read().decode()
    connection.close()
    assert response.status == 200, path
    return 1000 * (time.perf_counter() - start), text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("crawl", type=Path)
    command = [sys.executable, "-m", "topicrawl", "serve", parser.parse_args().crawl, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            host = next(found[1] for line in server.stderr if (found := re.search(r" at http://(\S+)/ ", line)))
            timed(host, "/static/app.css")
            for path in SCREENS:
                start, (first, text) = time.perf_counter(), timed(host, path)
                while "Counting…" in text:
                    time.sleep(0.5)
                    text = timed(host, path)[1]
                counted, usual = time.perf_counter() - start, median(timed(host, path)[0] for _ in range(5))
                print(f"{path:42} first {first:6.0f}  usual {usual:6.0f}  counted {counted:4.1f}", flush=True)
        finally:
            server.send_signal(signal.SIGTERM)


if __name__ == "__main__":
    main()
