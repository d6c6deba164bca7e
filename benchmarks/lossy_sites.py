"""Generated sites on which a crawler's guesses go wrong, each of one kind and varied by a seed.

A site gives its pages by path, and the `truth` of each: pages with the same truth are one page, and None is junk.
"""

import datetime
import json
import random
from dataclasses import dataclass, field
from pathlib import Path

WRITTEN = json.loads(Path(__file__).with_name("walls.json").read_text(encoding="utf-8"))
"""Walls, soft 404s and short real pages that are like them: model-written, and not trained on."""
ENGLISH = """river market window garden doctor school winter village engine letter bridge forest teacher kitchen harbour
council station museum farmer valley library railway island weather factory painter hospital mountain festival orchard
builds carries opens follows watches repairs visits crosses supplies measures describes protects joins leaves finds
old quiet bright narrow busy early distant local small public wooden northern careful common recent""".split()
HINDI = """नदी बाज़ार खिड़की बगीचा डॉक्टर विद्यालय सर्दी गाँव इंजन पत्र पुल जंगल शिक्षक रसोई बंदरगाह परिषद स्टेशन संग्रहालय
किसान घाटी पुस्तकालय रेल द्वीप मौसम कारखाना चित्रकार अस्पताल पहाड़ त्योहार पुराना शांत संकरा व्यस्त स्थानीय छोटा""".split()


@dataclass
class Site:
    chance: random.Random
    pages: dict[str, str] = field(default_factory=dict)
    truth: dict[str, object] = field(default_factory=dict)
    unlisted: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.words = self.chance.choice([ENGLISH, ENGLISH, HINDI])

    def prose(self, sentences: int) -> str:
        return " ".join(f"{self.name(self.chance.randint(8, 14))}." for _ in range(sentences))

    def name(self, words: int = 3) -> str:
        return " ".join(self.chance.choices(self.words, k=words)).capitalize()

    def add(self, path: str, title: str, body: str, truth: object = "", links: tuple[str, ...] = ()) -> None:
        """With no `truth`, it is a page of its own."""
        menu = "".join(f'<li><a href="{link}">{link}</a>' for link in ("/", *links))
        main = f"<main><article><h1>{title}</h1>{body}</article></main>"
        self.pages[path] = f"<!doctype html><title>{title}</title>{main}<nav><ul>{menu}</ul></nav>"
        self.truth[path] = path if truth == "" else truth

    def with_front_page(self) -> "Site":
        self.add("/", "Home", f"<p>{self.prose(8)}</p>", links=tuple(p for p in self.pages if p not in self.unlisted))
        return self


def products(site: Site) -> None:
    """They share a description. Some shops give all variants one title."""
    about, name, has_titles = site.prose(site.chance.randint(5, 40)), site.name(), site.chance.random() < 0.6
    row = site.chance.choice(["<tr><th>{}</th><td>{}</td></tr>", "<p>{}: {}</p>", "<li>{}: {}</li>"])
    for n in range(site.chance.randint(15, 60)):
        facts = {"Part number": f"HB-{100 + n}", "Price": f"${site.chance.randint(3, 9)}.50"}
        rows = "".join(row.format(*fact) for fact in facts.items())
        rows = {"<tr": "<table>{}</table>", "<li": "<ul>{}</ul>"}.get(row[:3], "{}").format(rows)
        site.add(f"/product/{n}", f"{name} M{n}" if has_titles else name, f"<p>{about}</p>{rows}")


def bulletins(site: Site) -> None:
    advice, has_titles = site.prose(site.chance.randint(4, 30)), site.chance.random() < 0.6
    for day in range(1, 31):
        cases, beds = site.chance.randint(10, 900), site.chance.randint(10, 900)
        text = f"On {day} June the office counts {cases} new cases, and {beds} patients are in hospital. {advice}"
        site.add(f"/bulletin/2026-06-{day:02}", f"Bulletin {day if has_titles else ''}", f"<p>{text}</p>")


def api_entries(site: Site) -> None:
    notes = site.prose(site.chance.randint(5, 20))
    for kind in "int8 int16 int32 uint8 float double text bytes flag date".split():
        body = f"<pre>def read_{kind}(self) -> {kind}</pre><p>Reads one {kind} from the stream.</p><p>{notes}</p>"
        site.add(f"/api/{kind}", f"Reader.read_{kind}", body)


def press_releases(site: Site) -> None:
    about, has_titles = site.prose(site.chance.randint(20, 60)), site.chance.random() < 0.5
    for n in range(12):
        body = f"<p>{site.prose(site.chance.randint(1, 4))}</p><h2>About us</h2><p>{about}</p>"
        site.add(f"/press/{n}", site.name() if has_titles else "Press release", body)


def daily_archive(site: Site) -> None:
    """Each day links only to the one before."""
    stations, largest = site.chance.sample(site.words, site.chance.randint(2, 12)), site.chance.choice([30, 2000])
    form = site.chance.choice(["/day/{:%Y-%m-%d}", "/{:%Y/%m/%d}/", "/readings?date={:%Y%m%d}"])
    days = [datetime.date(2026, 6, 1) - datetime.timedelta(n) for n in range(site.chance.randint(120, 200))]
    for day, before in zip(days, [*days[1:], days[0]], strict=True):
        rows = "".join(f"<tr><td>{name}</td><td>{site.chance.randint(0, largest)}</td></tr>" for name in stations)
        table = f"<table><tr><th>Station</th><th>Rain</th></tr>{rows}</table>"
        site.add(form.format(day), f"Rainfall on {day}", table, links=(form.format(before),))
    site.unlisted = {form.format(day) for day in days[1:]}


def editions(site: Site) -> None:
    """Two versions or languages, of which a few pages differ: in all their text, a paragraph or a figure."""
    forms = site.chance.choice(
        [("/v1/{}", "/v2/{}"), ("/{}", "/{}?lang=de"), ("/en/{}", "/fr/{}"), ("/docs/{}", "/archive/docs/{}")]
    )
    for n in range(100):
        title, parts = site.name(), [site.prose(4), site.prose(4), f"{site.prose(3)} The limit is 20 rows."]
        slug, changed = "-".join(site.chance.choices(ENGLISH, k=4)), list(parts)
        if site.chance.random() < 0.05:
            edits = [site.prose(9)], [site.prose(4), *parts[1:]], [*parts[:2], parts[2].replace("20", "50")]
            changed = site.chance.choice(edits)
        for form, text in zip(forms, (parts, changed), strict=True):
            site.add(form.format(slug), title, "".join(f"<p>{part}</p>" for part in text), (n, *text))


def copies(site: Site) -> None:
    """Each page is at three URLs, with a clock, a counter or a session id that differs."""
    noise = site.chance.choice(
        [
            "Page generated at {clock} in 0.0{number} s.",
            "This page has been viewed {number} times.",
            "Session: {token}",
            "Diese Seite wurde {number} Mal aufgerufen.",
        ]
    )
    for n in range(15):
        title, text = site.name(), site.prose(site.chance.choice([2, 12]))
        for path in f"/story/{n}", f"/story/{n}?ref=menu", f"/read/{900 - n}":
            number, token = site.chance.randint(100, 9999), f"{site.chance.getrandbits(96):x}"
            line = noise.format(clock=f"10:{number % 60:02}:{number % 53:02}", number=number, token=token)
            site.add(path, title, f"<p>{text}</p><p>{line}</p>", n)


def _written(site: Site, row: dict[str, str], path: str) -> None:
    site.pages[path] = row["html"].replace("{id}", f"{site.chance.getrandbits(64):016x}").replace("{path}", path)
    site.truth[path] = path if row["kind"] == "real" else None


def short_pages(site: Site) -> None:
    """On errors, logins and cookies. The front page links to each by its title."""
    rows = [row for row in WRITTEN if row["kind"] == "real"]
    for row in rows:
        _written(site, row, row["path"])
    titles = {row["path"]: row["html"].partition("<title>")[2].partition("</title>")[0] for row in rows}
    links = "".join(f'<li><a href="{path}">{title}</a>' for path, title in titles.items())
    site.unlisted = set(titles)
    site.add("/all", "All pages", f"<p>{site.prose(8)}</p><ul>{links}</ul>")


def walls(site: Site) -> None:
    """Each stands at the URL that it was written for, and at three that say nothing."""
    for number, row in enumerate(row for row in WRITTEN if row["kind"] != "real"):
        for path in row["path"], *(f"/p/{3 * number + n}" for n in range(3)):
            _written(site, row, path)


def lone_walls(site: Site) -> None:
    """Each is met only once."""
    for row in WRITTEN:
        if row["kind"] != "real":
            _written(site, row, row["path"])


VARIED = [products, bulletins, api_entries, press_releases, daily_archive, editions, copies]
FIXED = [short_pages, walls, lone_walls]
