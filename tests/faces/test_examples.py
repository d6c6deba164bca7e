"""The commands in the manual run, each page's in their order."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from running import ROOT
from samples import with_teaser
from shop import listing, open_shop
from surface import commands
from web import Site, html, prose

import topicrawl

# These never end, or need a server of somebody else's, so only their arguments are checked.
ONLY_PARSED = re.compile(r"topicrawl serve|wikipedia\.org|--cluster")


def examples_on(page):
    return re.findall(r"^    ((?:cat \S+ \| )?topicrawl .*)", page.read_text(encoding="utf-8"), re.MULTILINE)


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if examples_on(page)]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """The site that stands for example.org, and a folder with all that the examples take to be there."""
    home, site = tmp_path_factory.mktemp("examples"), open_shop(Site("127.0.0.1"), pages=0)
    names = ["dengue", "net", "spam", "ads", "a"]
    site.update({f"/{name}": with_teaser(n) for n, name in enumerate(names)})
    site["/books"] = site["/books?sort=new"] = listing(range(6))
    site["/"] = listing(range(6)).replace("<footer>", "<footer>" + "".join(f'<a href="/{n}">{n}</a>' for n in names))
    topicrawl.crawl(
        site.url, out=home / "monsoon", topic="monsoon diseases", delay=0, exclude="/book/", min_relevance=0
    )
    for copy in "other", "more":
        shutil.copytree(home / "monsoon" / ("archive" if copy == "more" else ""), home / copy)
    for name in "old", "crawl":
        shutil.copy(home / "more/00001.warc.gz", home / f"{name}.warc.gz")
    (home / "saved").mkdir()
    topicrawl.open(home / "monsoon").sample_blocks(home / "sample.txt", urls=[f"{site.origin}/{n}" for n in names[:3]])
    teaser = r"(?m)^main( .*(wicket|umpire|bowler|batsman|innings))"
    files = {
        "corrected.txt": re.sub(teaser, r"ad\1", (home / "sample.txt").read_text(encoding="utf-8")),
        "page.html": html(1),
        "saved/1.html": listing(range(6)),
        "urls.txt": f"{site.origin}/dengue\n",
        "labelled.csv": "".join(f"https://a.test/{own}/{n},{own}\n" for n in range(30) for own in ("flu", "goa")),
        "fetches.csv": f"{site.origin}/a,1\n{site.origin}/b,2\n",
        "health.txt": prose(1),
        "swasthya.txt": "बुखार का इलाज डॉक्टर से कराएँ। मरीज़ को अस्पताल में रखें।\n" * 3,
        "hindi.syns": "बुखार,ज्वर\n",
    }
    for name, text in files.items():
        (home / name).write_text(text, encoding="utf-8")
    yield site, home
    site.close()


def parse(line):
    words = shlex.split(line, comments=True)
    path, command = next((path, own) for path, own in commands() if line.startswith(f"{path} "))
    command.make_context(path, words[len(path.split()) :])


@pytest.mark.skipif(os.name == "nt", reason="the examples are written for a POSIX shell")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_run(page, world, tmp_path):
    site, home = world
    shutil.copytree(home, tmp_path, dirs_exist_ok=True)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for line in examples_on(page):
        if ONLY_PARSED.search(line):
            parse(line)
            continue
        line = line.replace("https://example.org", site.origin).replace("ads.example.org", site.host)
        assert set(re.findall(r"https?://[^/\s]+", line)) <= {site.origin}
        done = subprocess.run(
            line, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300
        )
        assert (line, done.returncode) == (line, 0), done.stderr
        if "blocks sample" in line:  # The manual has its reader edit this file.
            shutil.copy(home / "corrected.txt", tmp_path / "labels.txt")
