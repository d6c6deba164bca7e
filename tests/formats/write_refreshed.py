"""Wrote `format-1-refreshed.zip`, with the first release: folders in mid-crawl, and ones that its refresh has emptied.

PYTHONPATH=tests RELEASE/bin/python tests/formats/write_refreshed.py
"""

import shutil
import tempfile
from pathlib import Path

from refreshed_site import fill
from web import Reply, Site, html, redirect

import topicrawl
from topicrawl.store.schema import FORMAT_VERSION

if __name__ == "__main__":
    assert FORMAT_VERSION == 1
    site = Site("127.0.0.1")
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        for name in "redirected", "forbidden", "halfway":
            budget = 4 if name == "halfway" else 100
            topicrawl.crawl(fill(site).url, out=home / name, delay=0.01, max_pages=budget, render="never")
            if name == "redirected":
                site.update(dict.fromkeys(site, redirect("/maintenance")), **{"/maintenance": html("maintenance")})
                del site["/robots.txt"]
            elif name == "forbidden":
                site.robots("User-agent: *\nDisallow: /")
            else:
                site.update({"/0": html("changed"), "/1": Reply(status=404)})
            topicrawl.refresh(home / name)
            shutil.rmtree(home / name / "index")
        shutil.make_archive(str(Path(__file__).with_name("format-1-refreshed")), "zip", home)
