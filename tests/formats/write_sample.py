"""Writes a sample of every kind of file that users keep, in today's formats.

Run it once for each new format version: PYTHONPATH=tests .venv/bin/python tests/formats/write_sample.py
"""

import json
import shutil
import tempfile
from pathlib import Path

from running import rows_of

import topicrawl
from topicrawl.demo.server import serve_sample_web
from topicrawl.pages.classifier.model import BlockModel, built_in_model
from topicrawl.store.schema import FORMAT_VERSION


def results_list(corpus):
    return next(found.number for found in corpus.record_lists() if "/search?" in found.url)


def write_crawl(folder):
    """Returns the two URLs that the test asks about."""
    with serve_sample_web() as origins:
        starts = [f"{origin}/" for origin in origins.values()]
        topicrawl.crawl(starts, out=folder, topic="health: diseases, symptoms and treatment", delay=0, max_pages=42)
    dengue, removed = (f"{origins['health']}/articles/{name}" for name in ("dengue-fever", "vaccines"))
    topicrawl.mark(folder, on_topic=dengue)
    topicrawl.remove(folder, pages=removed)
    topicrawl.annotate(folder, dengue, "reviewed", "2026-01-31")
    with topicrawl.open(folder) as corpus:
        topicrawl.name_column(folder, results_list(corpus), "words", "length")
        corpus.history.click(corpus.search("dengue", client="sample").search_id, dengue)
    shutil.rmtree(folder / "index")
    return {"dengue": dengue, "removed": removed}


def write_models(home):
    rules = topicrawl.UrlRules()
    for n in range(60):
        rules.observe(f"https://example.org/?id={n // 5}&sid={n}", n // 5)
    rules.save(home / "rules.json")
    urls = [f"https://example.org/{folder}/{n}" for folder in ("sehat", "yatra") for n in range(10)]
    topicrawl.UrlClassifier().fit(urls, ["health"] * 10 + ["travel"] * 10).save(home / "genres.npz")
    own = built_in_model()  # Coarse weights keep the file small.
    BlockModel({name: (8 * w).round() / 8 for name, w in own.weights.items()}, own.names, own.stems).save(
        home / "blocks.npz"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        expected = write_crawl(home / "crawl")
        write_models(home)
        with topicrawl.open(home / "crawl") as corpus:
            corpus.wrapper(results_list(corpus)).save(home / "wrapper.json")
            corpus.sample_blocks(home / "labels.txt", urls=expected["dengue"])
            expected["pages"] = rows_of(corpus.export, include_off_topic=True)
            expected["records"] = rows_of(corpus.export_records, include_off_topic=True)
            expected["reasons"] = corpus.status().reasons
        (home / "expected.json").write_text(json.dumps(expected), encoding="utf-8")
        shutil.make_archive(str(Path(__file__).with_name(f"format-{FORMAT_VERSION}")), "zip", home)
