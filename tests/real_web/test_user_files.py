"""Settings, seed lists and CSV files, as people really save and open them."""

import csv
import subprocess

import pytest
from running import COMMAND, kept, run
from web import Reply, html

import topicrawl
from topicrawl.config.run_config import make_run_config


def test_a_crawl_from_a_settings_file_whose_secrets_are_read_again(site, tmp_path):
    pages = dict(site.star(4))
    site.clear()
    site.otherwise = lambda hit: pages.get(hit.path, "") if hit.headers.get("X-Key") == "k" else Reply(status=401)
    (tmp_path / "seeds.txt").write_text(site.host)
    lines = ['out = "here"', 'seeds = "seeds.txt"', 'topic = "बीमारी diseases"', "max-pages = 9", "delay = 0"]
    lines += ["multilingual = 'off'", "[headers]", 'X-Key = "k"']
    (tmp_path / "crawl.toml").write_text("\r\n".join(lines), encoding="utf-16")
    run("crawl", "--config", tmp_path / "crawl.toml", "--max-pages", 2, check=True)
    assert len(kept(tmp_path / "here")) == 2
    run("resume", tmp_path / "here", "--max-pages", 9, check=True)
    assert len(kept(tmp_path / "here")) == 5


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("max_page = 5", "line 2: there is no setting max_page. Did you mean max_pages?"),
        ('max_pages = "5"', "line 2: max_pages must be a number"),
        ("max_pages = 0", "line 2: --max-pages must be a whole number"),
        ('sitemaps = "no"', "line 2: sitemaps must be true or false"),
        ('scope = "all"', "line 2: --scope must be one of"),
        ("topic = “fever”", "line 2, column 9.*straight quotes"),
        ("[limits]\ndelay = 1", "line 2: there is no setting limits"),
    ],
)
def test_a_mistake_in_the_settings_is_named_with_its_line(tmp_path, line, message):
    (tmp_path / "a.toml").write_text(f"# mine\n{line}\n", encoding="utf-8")
    with pytest.raises(topicrawl.InputError, match=message):
        make_run_config({"config": tmp_path / "a.toml"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_seed_list_gives_its_good_lines_and_names_the_bad_ones(tmp_path, encoding):
    lines = [
        "URL,Note",
        '"https://a.invalid/x,y",first',
        "",
        "b.invalid,second",
        "ftp://c.invalid,third",
        "# a comment",
    ]
    lines += ["http://[bad,fourth", " https://d.invalid/मौसम ,", "localhost:8000/a,fifth"]
    (tmp_path / "seeds.csv").write_text("\r\n".join(lines), encoding=encoding, newline="")
    with pytest.warns(topicrawl.InputWarning, match=r"left out:\n  line 5: 'ftp.*\n  line 7: 'http[^\n]*$"):
        urls = make_run_config({"seeds": tmp_path / "seeds.csv"}).given["urls"]
    hindi = "https://d.invalid/%E0%A4%AE%E0%A5%8C%E0%A4%B8%E0%A4%AE"
    assert urls == ["https://a.invalid/x,y", "https://b.invalid/", hindi, "http://localhost:8000/a"]


@pytest.mark.parametrize(
    "text",
    [
        "found on,url\n{other},{a}\n{other},{b}",
        "My sources\n\nSource URL;Name; URL \n{other};c.invalid;{a}\n;;{b}",
        "site\tlink\nc.invalid\t{a}\nd.invalid\t{b}",
        "```csv\nname,url\nA,{a}\nB,{b}\n```",
        "| Name | URL |\n|---|---|\n| A | {a} |\n| B | {b} |",
        "{a} {b}",
        "{a}, {b}",
        "{a},{b}",
        'urls,note\n"{a} {b}",both',
        "Example.com,{a}\nOther.com,{b}",
    ],
)
def test_a_seed_list_gives_its_url_column_or_else_every_url(tmp_path, text):
    urls = {"a": "https://a.invalid/1", "b": "https://b.invalid/2?q=3"}
    (tmp_path / "seeds.csv").write_text(text.format(other="https://list.invalid/", **urls))
    assert make_run_config({"seeds": tmp_path / "seeds.csv"}).given["urls"] == list(urls.values())


def test_a_csv_file_is_fit_for_a_spreadsheet_even_through_a_redirection(site, crawl, out, tmp_path):
    site["/"] = html("front", ["/long"], text="=HYPERLINK(1) मौसम बदल रहा है")
    site["/long"] = html("long", text="मौसम 😀 बदल रहा है। " * 3000)
    crawl(site.url)
    with (tmp_path / "a.csv").open("wb") as file:
        done = subprocess.run(
            [*COMMAND, "export", out, "--format", "csv"], stdout=file, stderr=subprocess.PIPE, text=True
        )
    assert "Warning: In 1 of the rows a text was cut" in done.stderr
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        assert file.read(1) == "\ufeff"
        first, long = csv.DictReader(file)
    assert first["text"] == "'=HYPERLINK(1) मौसम बदल रहा है"
    assert 32_700 < len(long["text"].encode("utf-16-le")) / 2 <= 32_767
