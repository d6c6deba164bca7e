"""One schema of options, for Python, TOML, the command and HTTP."""

import inspect
from pathlib import Path

import numpy as np
import pytest

import topicrawl
from topicrawl.cli import crawling
from topicrawl.config.run_config import make_run_config
from topicrawl.config.schema import Options, check_options
from topicrawl.web.routes.crawling import CrawlOrder


def test_every_face_has_the_schemas_options():
    schema = Options.model_fields.keys()
    assert topicrawl.CrawlOptions.__annotations__.keys() | {"urls", "out"} == schema
    assert inspect.signature(crawling.crawl).parameters.keys() - {"verbose"} == schema - {"on_progress", "sites"}
    assert CrawlOrder.model_fields.keys() <= schema


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("allow_private", "false", "allow_private must be true or false, without quotes"),
        ("sitemaps", "no", "sitemaps must be true or false"),
        ("retry_failed", [], "retry_failed must be true or false"),
        ("discover", 2, "discover must be true or false"),
        ("max_pages", "5", "max_pages must be a number"),
        ("max_pages", True, "max_pages must be a number"),
        ("max_pages", 2.5, "--max-pages must be a whole number, 1 or more"),
        ("delay", float("nan"), "--delay must be a number of seconds"),
        ("timeout", 0, "--timeout must be more than 0 seconds"),
        ("min_relevance", 40, "--min-relevance must be a number from 0 to 1"),
        ("scope", ["site"], "--scope must be one of path, host, site, web"),
        ("topic", 5, "topic must be a text"),
        ("proxy", ["a"], "proxy must be a text"),
        ("judge", 0.5, "judge must be a function"),
        ("readers", print, "A reader goes with its media type"),
    ],
)
def test_a_wrong_value_is_refused_before_anything_is_done(site, out, name, value, message):
    with pytest.raises(topicrawl.InputError, match=message):
        topicrawl.crawl(site.url, out=out, **{name: value})
    assert not out.exists()


def test_accepting_an_outage_takes_a_real_flag(library, out):
    with pytest.raises(topicrawl.InputError, match="true or false"):
        topicrawl.refresh(out, accept_outage="false")


def test_the_usual_forms_of_a_value_are_taken():
    given = {"sitemaps": 0, "max_pages": np.int64(5), "delay": np.float32(0.5), "out": Path("a"), "topic": iter("ab")}
    assert check_options(given) == {"sitemaps": False, "max_pages": 5, "delay": 0.5, "out": "a", "topic": ["a", "b"]}


def test_a_file_and_python_give_the_same_run(tmp_path):
    (tmp_path / "a.toml").write_text(
        'urls = "a.test"\ntopic = "fever"\nexclude = "/ads"\nallow-private = false\nmax_depth = 2'
    )
    given = {"urls": "a.test", "topic": "fever", "exclude": "/ads", "allow_private": False, "max_depth": 2}
    from_file = make_run_config({"config": tmp_path / "a.toml"}).given
    assert from_file == make_run_config(given).given | {"config": str(tmp_path / "a.toml")}
