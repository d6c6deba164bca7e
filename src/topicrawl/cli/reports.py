"""A status and an explanation, in words."""

from typing import TYPE_CHECKING

from topicrawl.cli.terminal import command_line, counted, duration
from topicrawl.store.reasons import BEHIND_WALL, Ending, Reason

if TYPE_CHECKING:
    from topicrawl import Explanation, Refreshed, Status

_MAX_LISTED = 5
_MAX_SHARDS_LISTED = 16
_COMPLETE = (Ending.RUNNING, Ending.EXHAUSTED, Ending.IMPORTED, Ending.REFRESHED, Ending.RESTORED)


def describe_status(status: "Status") -> str:
    folder = status.folder
    state = "The crawl is running." if status.ending == Ending.RUNNING else f"The crawl ended: {status.ending.meaning}."
    verb = "Read" if status.ending == Ending.IMPORTED else "Fetched"
    lines = [
        state,
        f"Topic: {status.topic}",
        f"{verb} {counted(status.fetched, 'page')} in {duration(status.seconds)} and kept {status.kept:,} "
        f"(harvest {status.harvest_rate:.0%}).",
        *(f"{count:>9,}  on {topic}" for topic, count in status.kept_by_topic.items()),
        "",
        *(f"{count:>9,}  {reason:<16}{reason.meaning}" for reason, count in status.reasons.items()),
        "",
        *(f"Paused: {host}: {problem}" for host, problem in list(status.paused_hosts.items())[:_MAX_LISTED]),
    ]
    if any(status.fetched_by_shard):
        lines.append(_of_shards(status.fetched_by_shard))
    if status.dropped:
        lines.append("Dropped on a guess:")
        for group in status.dropped[:_MAX_LISTED]:
            lines.append(f"{group.count:>9,}  {group.cause:<16}on {group.site}, such as {group.examples[0].url}")
        lines.append("")
    if status.advice:
        lines.append(f"Nothing was kept. {status.advice}")
    if status.likely_more is not None and status.kept:
        lines.append(_outlook(status.likely_more, status.fetched))
    if status.hint:
        lines.append(status.hint)
    if status.kept:
        lines.append(f"To search them:   {command_line('search', folder, 'QUERY')}, or {command_line('serve', folder)}")
        lines.append(f"To get the pages: {command_line('export', folder, '--to', 'pages.jsonl')}")
    if status.records:
        lines.append(f"To see records:   {command_line('records', folder, '--lists')}")
    if status.dropped:
        lines.append(f"To check guesses: {command_line('dropped', folder)}")
    if Reason.ERROR in status.reasons and status.ending not in (Ending.RUNNING, Ending.IMPORTED):
        lines.append(f"To retry errors:  {command_line('resume', folder, '--retry-failed')}")
    if status.ending == Ending.MAX_PAGES:
        lines.append(f"To go further:    {command_line('resume', folder, '--max-pages', 2 * status.fetched)}")
    elif status.ending == Ending.DRIED_UP:
        lines.append(f"To go on anyway:  {command_line('resume', folder, '--min-harvest', 0)}")
    elif status.ending in (Ending.INTERRUPTED, Ending.KILLED) and not status.start_urls:
        lines.append("To go on, run the same import again.")
    elif status.ending not in _COMPLETE or (status.ending == Ending.RESTORED and Reason.WAITING in status.reasons):
        lines.append(f"To go on:         {command_line('resume', folder)}")
    return "\n".join(lines).rstrip()


def _of_shards(fetched: tuple[int, ...]) -> str:
    if len(fetched) <= _MAX_SHARDS_LISTED:
        shares = ", ".join(f"{count:,}" for count in fetched)
    else:
        shares = f"from {min(fetched):,} to {max(fetched):,}"
    idle = "" if all(fetched) else " A site is never split, so shards help only with many sites."
    return f"Pages by shard: {shares}.{idle}"


def _outlook(likely_more: int, fetched: int) -> str:
    if not likely_more:
        return "The topic seems exhausted here: no waiting link is likely to be on it."
    return f"Another {counted(fetched, 'page')} would likely bring about {likely_more:,} more on the topic."


def describe_refresh(found: "Refreshed", status: "Status") -> str:
    from topicrawl.corpus.changes import outage_advice
    from topicrawl.corpus.status import NEW_JUDGE

    lines = [
        f"Checked {counted(found.checked, 'known URL')}. Kept pages: {status.kept:,}, with {found.added:,} new, "
        f"{found.changed:,} changed and {found.removed:,} gone."
    ]
    if found.failed:
        first = f" The first: {found.problem}" if found.problem else ""
        lines.append(f"No usable answer for {counted(found.failed, 'URL')}, left unchanged.{first}")
    lines += [f"Outage: {outage}." for outage in found.outages[:_MAX_LISTED]]
    if found.outages:
        lines.append(f"Those pages stay as they were. {outage_advice(found)}")
    lines += [f"Accepted, as three refreshes in a row have found it: {one}." for one in found.confirmed[:_MAX_LISTED]]
    if found.confirmed:
        lines.append("Those pages come back with a later refresh, if their site does.")
    if BEHIND_WALL in (found.problem or "") and status.hint:
        lines.append(status.hint)
    if found.left:
        lines.append(f"Not reached: {counted(found.left, 'URL')}, which the next refresh will put further ahead.")
    lines += [f"Paused: {host}: {problem}" for host, problem in list(status.paused_hosts.items())[:_MAX_LISTED]]
    if NEW_JUDGE in (status.hint or ""):
        lines.append(NEW_JUDGE)
    if found.ending == Ending.INTERRUPTED:
        lines.append("The refresh was stopped. Run it again to go on.")
    if found.added or found.changed or found.removed:
        lines.append(
            f"To get the changes: {command_line('export', status.folder, '--changes', '--to', 'changes.jsonl')}"
        )
    return "\n".join(lines)


def describe_explanation(found: "Explanation") -> str:
    from topicrawl.focus.link_model import SIGNALS

    rank = f", number {found.rank:,} on its host" if found.rank else ""
    is_redirect = found.reason == Reason.REDIRECT
    linked = f"{counted(found.parents, 'page')}, {found.on_topic_parents:,} on topic" if found.parents else None
    facts = {
        "Reason": f"{found.reason}: {found.reason.meaning}" + (f" ({found.detail})" if found.detail else ""),
        "Redirects to" if is_redirect else "Duplicate of": found.target,
        "Title": found.title,
        "Relevance": None
        if found.relevance is None
        else f"{found.relevance:.2f} ({found.min_relevance:.2f} or more is kept)",
        "Because": found.grounds,
        "Best node": found.node,
        "Fetched": found.fetched_at and f"{found.fetched_at}, HTTP {found.status}",
        "Archived": found.archived_at and _archive_place(*found.archived_at),
        "Depth": str(found.depth),
        "Reached by": _column(found.path),
        "Anchor text": found.anchor,
        "Linked from": linked,
        "Link score": None if found.score is None else f"{found.score:.2f}{rank} (higher is fetched sooner)",
        "Made up of": _column(tuple(f"{part:+.2f}  {SIGNALS[name].meaning}" for name, part in found.signals.items())),
        "Also at": _column(found.aliases[:_MAX_LISTED]) + (" ..." if len(found.aliases) > _MAX_LISTED else ""),
    }
    return "\n".join([found.url, *(f"  {name:<14}{value}" for name, value in facts.items() if value)])


def _archive_place(file: str, offset: int) -> str:
    return f"{file if '/' in file else f'archive/{file}'} at byte {offset}"


def _column(urls: tuple[str, ...]) -> str:
    return f"\n{'':16}".join(urls)


def describe_timings(seconds: dict[str, float], pages: int) -> str:
    if not (total := sum(seconds.values())):
        return "\nNo stage has been timed yet. The crawl's next run will be."
    rows = [*sorted(seconds.items(), key=lambda row: -row[1]), ("in all", total)]
    lines = (
        f"{spent:11.1f}  {1000 * spent / max(1, pages):9.2f}  {spent / total:5.0%}  {stage}" for stage, spent in rows
    )
    return "\n".join(["", "CPU seconds  ms a page  Share  Stage", *lines])
