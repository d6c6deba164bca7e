"""The commands in the manual run, each page's in their order."""

import re
import shlex
import shutil

import pytest
from running import ROOT, run
from samples import with_teaser
from shop import listing, open_shop
from surface import commands
from web import Site, html, prose

import topicrawl

# These never end, start shards, or need a server of somebody else's, so only their arguments are checked.
ONLY_PARSED = re.compile(r"topicrawl serve|wikipedia\.org|--cluster|--shards|topicrawl merge|--models|topicrawl mcp")


def examples_on(page):
    return re.findall(r"^    ((?:cat \S+ \| )?topicrawl .*)", page.read_text(encoding="utf-8"), re.MULTILINE)


PAGES = [
    pytest.param(page, marks=[pytest.mark.slow] if "blocks adapt" in str(examples_on(page)) else [])
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if examples_on(page)
]


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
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
        "my_code.py": "def judge(page):\n    return 'fever' in page.text\n",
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


def run_line(line, folder):
    """As a shell would, for the little that the manual asks of one: a glob, `cat FILE |` and `> FILE`."""
    source, _, line = line.rpartition(" | ")
    words, text = shlex.split(line, comments=True)[1:], ""
    if source:
        text = (folder / source.removeprefix("cat ")).read_text(encoding="utf-8")
    words, target = (words[:-2], folder / words[-1]) if ">" in words else (words, None)
    words = [str(found) for word in words for found in (sorted(folder.glob(word)) if "/*." in word else [word])]
    done = run(*words, input=text, cwd=folder)
    if target:
        target.write_text(done.stdout, encoding="utf-8")
    return done, target or (folder / words[words.index("--to") + 1] if "--to" in words else None)


# What a command must show or say, by its first words. A command that is added to the manual needs a line here.
SAYS = {
    "annotate": "price|has no attributes",
    "blocks adapt": "Wrote model.npz",
    "blocks sample": "3 pages",
    "check": "is sound",
    "columns": "author|writer|No column",
    "crawl": r"Fetched \d+ pages",
    "demo": "Dengue fever: symptoms and treatment",
    "dropped": "To take a group back|Nothing was dropped",
    "explain": "Reason +kept",
    "export": r"Exported \d+ (page|chunk|change)",
    "extract": r"\w+ \w+|^$",
    "history": "The history is on",
    "hubs": "Authorities|There are none yet",
    "import": r"Read \d+ pages",
    "index": "The index has",
    "mark": "least certain|No page is in doubt|The crawl keeps",
    "passages": "## |Nothing was found",
    "records": r"\d+ records?|Records",
    "refresh": r"Checked \d+ known URLs",
    "rejudge": "Judged the pages anew",
    "remove": "The crawl keeps 0 pages",
    "report": "Wrote",
    "reread": "Read the pages anew",
    "restore": "The crawl keeps",
    "resume": r"Fetched \d+ pages",
    "rules": r"rules?|http://",
    "search": r"\d+ hits?|Nothing was found|close in meaning",
    "status": r"\d+ +kept",
    "topic": "Verdict",
    "urls evaluate": "hybrid",
    "urls predict": r"/dengue\t",
    "urls train": "genres.npz",
    "urls words": "Wrote",
}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_do_what_the_manual_says(page, examples, tmp_path, monkeypatch):
    site, home = examples
    shutil.copytree(home, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr("topicrawl.frontier.politeness.Host.gap", 0.0)  # The examples leave the gap at a second.
    for line in examples_on(page):
        if ONLY_PARSED.search(line):
            parse(line)
            continue
        line = line.replace("https://example.org", site.origin).replace("ads.example.org", site.host)
        assert set(re.findall(r"https?://[^/\s]+", line)) <= {site.origin}
        done, written = run_line(line, tmp_path)
        assert done.returncode == 0, f"{line}\n{done.stderr}"
        command = next(name for name in SAYS if f"topicrawl {name} " in line)
        assert re.search(SAYS[command], done.stdout + done.stderr), line
        if written and "--changes" not in line:
            assert any(written.iterdir()) if written.is_dir() else written.stat().st_size, line
        if "blocks sample" in line:  # The manual has its reader edit this file.
            shutil.copy(home / "corrected.txt", tmp_path / "labels.txt")
