"""`topicrawl records`, and what it writes."""

import csv
import datetime
import json
import os
import signal

import openpyxl
import pytest
from pyarrow.parquet import read_table
from running import run, run_process, start, wait_until
from shop import book, listing, open_shop, page
from web import Reply

import topicrawl

HOSTILE = '=HYPERLINK("x") \x1b[31m'


@pytest.fixture
def records():
    return topicrawl.extract_records(listing(range(6)).replace(book(1)["title"], HOSTILE), "https://shop.example/")


def test_csv_and_xlsx_have_typed_values_and_no_formulas(records, tmp_path):
    for name in "t.csv", "t.xlsx":
        assert topicrawl.export_records(records, tmp_path / name) == 6
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        row = list(csv.DictReader(file))[1]
    assert row["title"][:3] == "'=H"
    assert row["price"] == "₹1,037"
    assert row["price_value"] == "1037"
    assert row["old_price"] == ""
    header, _, second, *_ = openpyxl.load_workbook(tmp_path / "t.xlsx").active.iter_rows()
    cells = {name.value: cell for name, cell in zip(header, second, strict=True)}
    assert cells["title"].data_type == "s"
    assert cells["title"].value[:2] == "=H"
    assert cells["price_value"].value == 1037
    assert cells["date_value"].value.date() == datetime.date(2011, 3, 2)
    assert cells["source_url"].value == records[0].url


def test_parquet_and_json_lines_agree(records, tmp_path):
    for name in "t.parquet", "t.jsonl":
        topicrawl.export_records(records, tmp_path / name)
    lines = list(map(json.loads, (tmp_path / "t.jsonl").read_text(encoding="utf-8").splitlines()))
    rows = read_table(tmp_path / "t.parquet").to_pylist()
    assert [row | {"date_value": str(row["date_value"])} for row in rows] == lines
    assert lines[0]["old_price_value"] == 1500
    assert lines[0]["price_currency"] == "INR"
    assert lines[1]["old_price"] is None


def test_a_url_gives_a_table_that_fits_the_terminal_and_a_wrapper(site, tmp_path):
    wrapper, narrow = tmp_path / "w.json", os.environ | {"COLUMNS": "80"}
    done = run_process(
        "records", f"{open_shop(site).origin}/list/0", "--delay", 0, "--explain", "--save-wrapper", wrapper, env=narrow
    )
    assert done.stdout.split()[:2] == ["title", "author"]
    assert book(17)["price"] in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert "18 records from 3 pages.\nStopped: the last page" in done.stderr
    assert 'prefix or suffix: its values start with "by"' in done.stderr

    done = run("records", "-", "--wrapper", wrapper, "--format", "jsonl", input=listing([40]))
    assert json.loads(done.stdout)["title"] == book(40)["title"]
    other = page("".join(f'<p><a href="/{n}">Another kind of list, item {n}</a> 1{n} KB' for n in range(9)))
    done = run("records", "-", "--wrapper", wrapper, input=other)
    assert done.returncode == 1
    assert done.stdout == ""
    assert "does not fit" in done.stderr


def test_lists_are_shown_and_picked_and_their_absence_is_said(tmp_path):
    (path := tmp_path / "p.html").write_text(listing(range(6)), encoding="utf-8")
    assert [line.split()[:3] for line in run("records", path, "--lists").stdout.splitlines()[2:4]] == [
        ["1", "6", "main"],
        ["2", "36", "other"],
    ]
    assert "All about the river" in run("records", path, "--list", 2).stdout
    done = run("records", "-", "--to", tmp_path / "t.csv", input=page("<p>Nothing.</p>"))
    assert done.returncode == 0
    assert "no list of records" in done.stderr
    assert not (tmp_path / "t.csv").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [(["--format", "xlsx"], "--to"), (["--to", "t.xls"], "xlsx"), (["--max-pages", 0], "1 or more")],
)
def test_bad_arguments_cost_no_fetch(site, tmp_path, words, message):
    done = run("records", site.origin, *words, cwd=tmp_path)
    assert done.returncode == 2
    assert message in done.stderr
    assert site.log == []


def test_an_interrupted_run_writes_what_it_has(site, tmp_path):
    open_shop(site)["/list/2"] = Reply(listing(range(12, 18)), seconds=30)
    process = start("records", f"{site.origin}/list/0", "--delay", 0, "--to", tmp_path / "t.jsonl")
    wait_until(lambda: "/list/2" in site.paths)
    process.send_signal(signal.SIGINT)
    assert "Stopped: it was interrupted" in process.communicate()[1]
    assert process.returncode == 130
    assert len((tmp_path / "t.jsonl").read_text(encoding="utf-8").splitlines()) == 12
