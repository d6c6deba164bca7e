"""Time and memory for settling all verdicts of a crawl, on one host and on many small ones.

The pages are Wikispeedia's, repeated under new URLs, in chapters of 30 that link as a manual's do.

  ms_<pages>   for each page of one host with so many
  mb_<pages>   what settling adds to the greatest size that the process has had
  ms_small     for each page of 1,000 hosts with three pages
"""

import resource
import time
from dataclasses import replace

from common import parser, read_jsonl, verdict

from topicrawl.config.settings import Settings
from topicrawl.engine.assembly import assemble_judging
from topicrawl.focus.topic import Topic
from topicrawl.net.messages import Response
from topicrawl.pages.classifier.model import built_in_model
from topicrawl.pipeline.read import read
from topicrawl.pipeline.responses import ReadOptions
from topicrawl.store.reasons import Reason
from topicrawl.store.tables import scratch_tables
from topicrawl.store.urls import key_for

TOPIC, CHAPTER = "birds", 30


def settled(pages, hosts, size):
    """Returns the milliseconds for each page, and the megabytes."""
    with scratch_tables() as tables:
        for number in range(hosts * size):
            host, url = 1 + number // size, f"http://site{number // size}.test/{number:06}"
            record = tables.urls.new(key_for(url), url, is_listing=False, depth=1, parent=None)
            record.host, record.reason = host, Reason.OFF_TOPIC
            tables.urls.save([record])
            tables.pages.add(record, *pages[number % len(pages)])
            hub = record.id - number % CHAPTER
            near = range(hub + 1, hub + CHAPTER) if hub == record.id else [record.id - 1, record.id + 1, hub]
            tables.urls.set_links(record.id, [1, *near])
        settling = assemble_judging(None, tables, Settings(topics=[TOPIC])).settling
        before, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter()
        settling.complete()
        seconds = time.perf_counter() - started
    return 1000 * seconds / hosts / size, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def main():
    args = parser(__doc__, "wikispeedia.jsonl.xz").parse_args()
    topic, pages = Topic([TOPIC]), []
    for row in read_jsonl(args.data / "wikispeedia.jsonl.xz")[::10]:
        response = Response(
            "http://a.test/", 200, [("content-type", "text/html")], row["html"].encode(), "", b"", b"", 0, 0
        )
        page = read(built_in_model(), response, ReadOptions("topicrawl"), is_listing=False)
        pages.append(
            (replace(page.content, text="", markdown="", pieces=b""), topic.judge(page.features), page.features.vector)
        )
    figures = {"ms_small": settled(pages, 1000, 3)[0]}
    for size in 10_000, 100_000:
        figures[f"ms_{size}"], figures[f"mb_{size}"] = settled(pages, 1, size)
    verdict(figures, args.want)


if __name__ == "__main__":
    main()
