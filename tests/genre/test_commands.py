"""`topicrawl urls`, and the files that it reads."""

import json
import subprocess

import pytest
from running import run, start

from topicrawl import InputError
from topicrawl.genres.files import read_labelled
from topicrawl.genres.wordnet import FOLDER

ROWS = [("https://a.in/fever,flu", "health"), ("b.in/मंदिर", "tour ism"), ("http://c.in/?a=1;b", "health")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{0}\t{1}\n"),
        ("url,label\r\n", '"{0}",{1}\r\n'),
        ("", "{0},{1}\r"),
        ("sep=;\nGenre;Link\n;\n", '{1};"{0}";\n'),
        ("# mine\n", "{0}   {1}\n\n"),
        ("id|address|seen|class\n", "{2}|{0}|{3}|{1}\n"),
    ],
)
def test_files_as_people_save_them(tmp_path, encoding, header, row):
    text = header + "".join(row.format(*own, n, n % 2) for n, own in enumerate(ROWS))
    (tmp_path / "f").write_bytes(text.encode(encoding))
    found = read_labelled([tmp_path / "f"])
    assert list(zip(found.urls, found.labels, strict=True)) == ROWS
    assert found.problems == []


def test_an_ambiguous_label_column_is_not_guessed(tmp_path):
    (tmp_path / "f").write_text("a.in,x,p\nb.in,x,q\nc.in,y,q\n")
    with pytest.raises(InputError, match="which column"):
        read_labelled([tmp_path / "f"])


@pytest.fixture
def labels(tmp_path):
    lines = [
        f"https://a.in/{'fever' if n % 5 == 0 else 'cricket'}-{n},{'health' if n % 5 == 0 else 'other'}"
        for n in range(100)
    ]
    (tmp_path / "labels.csv").write_text("\n".join(["no url,other", *lines, "https://a.in/x,"]))
    return tmp_path / "labels.csv"


def test_train_reports_bad_lines_and_predict_answers_before_its_input_ends(labels, tmp_path):
    trained = run("urls", "train", labels, "--to", tmp_path / "m.npz")
    assert "line 1: 'no url' is not a URL" in trained.stderr
    assert "line 102: 'https://a.in/x' has no label" in trained.stderr
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with start("urls", "predict", "--model", tmp_path / "m.npz", "--explain", **pipes) as process:
        print("nonsense\nhttps://b.in/fever", file=process.stdin, flush=True)
        url, label, _, why = process.stdout.readline().split("\t")
        assert url == "https://b.in/fever"
        assert label == "health"
        assert why.split()[0] == "fever"
        assert process.communicate()[1] == "Line 1: 'nonsense' is not a URL\n"
    assert run("urls", "train", labels, "--to", labels).returncode == 2


def test_evaluate_shows_that_accuracy_flatters_the_majority(labels, tmp_path):
    (tmp_path / "health.txt").write_text("fever")
    found = json.loads(run("urls", "evaluate", labels, "--words", tmp_path / "health.txt", "--json").stdout)
    table = {(row["method"], row["features"]): (row["accuracy"], row["f1"]["health"]) for row in found["table"]}
    assert table["majority", "-"] == (0.8, 0)
    assert table["list", "words"] == table["bayes", "5-grams"] == table["hybrid", "mixed"] == (1, 1)
    curve = [point["accuracy"] for point in found["curve"] if point["method"] == "incremental"]
    assert curve[0] < curve[-1] < 1


@pytest.mark.skipif(not FOLDER.exists(), reason="needs Debian's wordnet-base")
def test_english_nouns_are_widened_by_wordnet(tmp_path):
    (tmp_path / "en").write_text("Doctors quickly treated the infected children, and they went to hospitals.")
    assert set(run("urls", "words", "--english", tmp_path / "en", "--no-widen").stdout.split()) == {
        "doctor",
        "child",
        "hospital",
    }
    assert "physician" in run("urls", "words", "--english", tmp_path / "en").stdout
    assert (
        "apt install wordnet-base" in run("urls", "words", "--english", tmp_path / "en", "--wordnet", tmp_path).stderr
    )


@pytest.mark.parametrize(
    "synonyms",
    [
        "बीमारी, रोग\n",
        "7\tबीमारी,रोग\tशरीर की खराब दशा\tnoun\n",
        "ID :: 7\nCAT :: NOUN\nCONCEPT :: दशा, हाल\nSYNSET-HINDI :: बीमारी, रोग\n",
    ],
)
def test_hindi_nouns_are_widened_and_romanised(tmp_path, synonyms):
    (tmp_path / "hi").write_text("बीमारी से बचने के लिए अस्पताल में जल्दी जाएँ।", encoding="utf-8")
    (tmp_path / "syn").write_text(synonyms, encoding="utf-8")
    run("urls", "words", "--hindi", tmp_path / "hi", "--synonyms", tmp_path / "syn", "--to", tmp_path / "health.txt")
    assert (tmp_path / "health.txt").read_text(encoding="utf-8").split()[::2] == ["aspatal", "bimari", "rog"]
    assert "\thealth\t" in run("urls", "predict", "--words", tmp_path / "health.txt", input="a.in/beemari").stdout
