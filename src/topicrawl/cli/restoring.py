"""The commands that show what was dropped on a guess, and take it back."""

from dataclasses import asdict
from typing import Annotated, Literal

from typer import Argument, Option

import topicrawl
from topicrawl.cli import fetch_options, options, plugin_options
from topicrawl.cli.options import Folder
from topicrawl.cli.progress import interruptible
from topicrawl.cli.terminal import command_line, counted, say, show

Site = Annotated[str | None, Option(metavar="HOST", help="The groups of this site.")]
Cause = Annotated[
    Literal["duplicate", "skipped", "trap", "wall", "not_found"] | None, Option(help="The groups with this cause.")
]


def dropped(
    folder: Folder,
    site: Site = None,
    cause: Cause = None,
    limit: Annotated[int, Option("--limit", metavar="N", min=1, help="How many URLs of each group to show.")] = 3,
    as_json: options.AsJson = False,
) -> None:
    """List what was left out on a guess, by site and cause."""
    from topicrawl.corpus.writers import to_json

    groups = topicrawl.open(folder).dropped(site=site, cause=cause, examples=limit)
    if as_json:
        show(to_json({"dropped": list(map(asdict, groups))}))
        return
    lines = []
    for group in groups:
        lines.append(f"{group.site}: {counted(group.count, 'URL')} as {group.cause} ({group.cause.meaning})")
        for example in group.examples:
            why = ", ".join(filter(None, [example.detail, example.target and f"as {example.target}"]))
            lines += [f"  {example.url}", f"    {why}"]
    show("\n".join(lines) or f"Nothing {'like that ' if site or cause else ''}was dropped on a guess.")
    if groups:
        words = "--site", groups[0].site, "--cause", groups[0].cause
        say(f"\nTo take a group back: {command_line('restore', folder, *words)}")
        say(f"To take one URL back: {command_line('restore', folder, 'URL')}")


def restore(
    folder: Folder,
    urls: Annotated[list[str] | None, Argument(metavar="URL", help="URLs to take back.")] = None,
    site: Site = None,
    cause: Cause = None,
    undo: Annotated[bool, Option("--undo", help="Let the guess be made again from now on.")] = False,
    max_pages: Annotated[
        int | None, Option(metavar="N", help="The most URLs to fetch for it.  [default: as many as the crawl's]")
    ] = None,
    delay: fetch_options.Delay = None,
    proxy: fetch_options.Proxy = None,
    headers: fetch_options.Headers = None,
    auth: fetch_options.Auth = None,
    cookies: fetch_options.Cookies = None,
    config: fetch_options.Config = None,
    url_filter: plugin_options.UrlFilter = None,
    link_scorer: plugin_options.LinkScorer = None,
    judge: plugin_options.Judge = None,
    readers: plugin_options.Readers = None,
    fetcher: plugin_options.Fetcher = None,
    sink: plugin_options.Sink = None,
    verbose: options.Verbose = False,
) -> None:
    """Take back what was dropped on a guess, from the archive or by fetching it."""
    given = options.without_verbose(locals())
    before = topicrawl.open(folder).status()
    with interruptible() as on_progress:
        status = topicrawl.restore(given.pop("folder"), given.pop("urls") or (), on_progress=on_progress, **given)
    if undo:
        say(f"That holds for the pages to come. To apply it to the pages so far: {command_line('reread', folder)}")
        return
    say(f"The crawl keeps {counted(status.kept, 'page')}; before, it kept {before.kept:,}.")
    for reason, count in status.reasons.items():
        if reason != topicrawl.Reason.KEPT and (more := count - before.reasons.get(reason, 0)) > 0:
            say(f"{more:>9,}  more are {reason}: {reason.meaning}")
    if status.reasons.keys() & {topicrawl.Reason.WAITING, topicrawl.Reason.FETCHING}:
        say(f"To fetch what is waiting: {command_line('resume', folder)}")
