"""A small software manual with sections, options and definitions, and two pages on health."""

from web import Site, prose

import topicrawl


def page(title, body, language="en"):
    return f'<html lang="{language}"><title>{title}</title><main><h1>{title}</h1>{body}</main>'


def section(anchor, heading, text):
    return f'<h2 id="{anchor}">{heading}</h2><p>{text}</p>'


def entry(term, text, anchor=""):
    return f"<dl><dt{f' id={anchor}' if anchor else ''}>{term}<dd><p>{text}</dl>"


PAGES = {
    "/dump": page(
        "db_dump",
        "<p>db_dump writes a database into an archive file.</p>"
        + section("options", "Options", "These control the content and the format of the output.")
        + entry("<code>-c</code><br><code>--clean</code>", "Drop all objects before they are made anew.")
        + entry("<code>-j njobs</code><br><code>--jobs=njobs</code>", "Write several tables at the same time.")
        + section("notes", "Notes", "The archive has no statistics, so gather them again after a restore."),
    ),
    "/backups": page(
        "Backups",
        section("large", "Large databases", "A large one is best saved with db_dump -j and restored with --clean.")
        + section("tidy", "Old archives", "Keep the folder clean, and remove archives that are older than a year."),
    ),
    "/settings": page(
        "Settings",
        section("connections", "Connection settings", "They take effect when the server starts.")
        + entry("max_connections (integer)", "How many clients the server lets in at once.", "max-connections")
        + entry("max_workers (integer)", "How many helpers run. It is bound by max_connections.", "max-workers")
        + section("cancel", "Cancelling", "To stop a statement that is running, send its process a signal.")
        + section("travel", "Far away", prose(1, "travel", length=700)),
    ),
    "/paths": page(
        "os.path",
        entry("os.path.join(path, *paths)", "Put the segments together with one separator.", "os.path.join")
        + entry("os.path.split(path)", "The reverse of os.path.join, for the last segment.", "os.path.split")
        + entry("class Flask.json", "The application's provider.", "Flask.json")
        + entry("flask.json", "The module with the helpers.", "flask.json"),
    ),
    "/json": page("JSON", section("operators", "Operators", "<code>a -&gt;&gt; b</code> gives a field as text.")),
    "/arrows": page("Arrows", section("arrow", "The arrow", "<code>a -&gt; b</code> gives a field of a structure.")),
    "/cpp": page("Extensions", "<p>An extension may be written in C++, if it lets no exception escape.</p>"),
    "/c": page("Functions", "<p>A function may be written in C, and is then loaded from a shared library.</p>"),
    "/hi": page("टाइफ़ाइड", "<p>टाइफ़ाइड दूषित पानी और भोजन से फैलता है, और इसमें कई दिनों तक तेज़ बुखार रहता है।</p>", "hi"),
    "/de": page(
        "Zähne", "<p>Wer Zahnschmerzen hat, sollte bald zum Zahnarzt gehen und keine Süßigkeiten essen.</p>", "de"
    ),
}


def build(out):
    site = Site("127.0.0.1")
    site.update(PAGES)
    topicrawl.crawl([site.origin + path for path in PAGES], out=out, delay=0, workers=1)
    site.close()
    return site.origin
