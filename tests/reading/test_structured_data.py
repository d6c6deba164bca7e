import csv
import json

import pyarrow.parquet
import pytest
from samples import site_page
from web import prose

import topicrawl

RECIPE = {"@type": "Recipe", "name": "खीर", "recipeInstructions": [{"@type": "HowToStep", "text": "Boil."}]}


def script(text):
    return f'<script type="application/ld+json">{text}</script>'


def test_it_is_in_every_export_as_the_page_has_it(site, crawl, out, tmp_path):
    site["/"] = site_page(f"<p>{prose(1)}", script(json.dumps([RECIPE, {"@graph": [RECIPE]}])))
    crawl(site.url, max_depth=0)
    wanted = [RECIPE, {"@graph": [RECIPE]}]
    with topicrawl.open(out) as corpus:
        assert corpus.page(site.url).structured_data == wanted
        for suffix in "jsonl", "csv", "parquet":
            corpus.export(tmp_path / f"pages.{suffix}")
    assert json.loads((tmp_path / "pages.jsonl").read_bytes())["structured_data"] == wanted
    with (tmp_path / "pages.csv").open(encoding="utf-8-sig", newline="") as file:
        assert json.loads(next(csv.DictReader(file))["structured_data"]) == wanted
    assert json.loads(pyarrow.parquet.read_table(tmp_path / "pages.parquet")["structured_data"][0].as_py()) == wanted


def test_microdata_has_the_same_shape():
    html = """<div itemscope itemtype="https://schema.org/Product"><b itemprop="name">Gauge</b>
        <p itemprop="offers" itemscope><meta itemprop="price" content="9"></p>
        <i itemprop="color">red</i><i itemprop="color">blue</i></div>"""
    product = {"@type": "Product", "name": "Gauge", "offers": {"price": "9"}, "color": ["red", "blue"]}
    assert topicrawl.extract(html).structured_data == [{"@context": "https://schema.org", **product}]


@pytest.mark.parametrize("text", ['{"a": NaN}', '{"a": "\\ud800"}', '{"a":' * 200 + "1" + "}" * 200, "{broken"])
def test_what_other_programs_could_not_read_is_left_out(text):
    assert topicrawl.extract(script(text) + script(json.dumps(RECIPE))).structured_data == [RECIPE]
