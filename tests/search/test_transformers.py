"""The answers extra, with the default models from Hugging Face."""

import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest
from handbook import page
from huggingface_hub import snapshot_download
from library import paths
from running import run, run_process, wait_until

import topicrawl
from topicrawl.search.transformers.choice import VARIABLE, Choice
from topicrawl.search.transformers.running import Transformer, load

pytestmark = pytest.mark.slow
QUESTION = "how do I concatenate directory names"  # It has none of its answer's words.


def test_the_graph_gives_what_the_published_one_does():
    text = "To stop a statement that is running, send its process a signal. " * 5
    built, published = load(Choice().embedder), load("Xenova/all-MiniLM-L6-v2")
    assert built.vector(text) @ published.vector(text) > 0.98
    assert built.vector(text) @ published.vector("A recipe for lentil soup.") < 0.3


def test_the_reranker_gives_what_pytorch_does():
    library = pytest.importorskip("sentence_transformers")
    pairs = [("how many people live in Berlin", text) for text in ("Berlin has 3.5 million people.", "Soup is hot.")]
    theirs = library.CrossEncoder(Choice().reranker).predict(pairs, activation_fn=lambda logits: logits)
    assert np.allclose([load(Choice().reranker).log_odds(*pair) for pair in pairs], theirs, atol=0.5)


def test_the_models_find_an_answer_that_words_miss_until_they_are_switched_off(handbook, out):
    def answer():
        with topicrawl.open(out) as corpus:
            return [hit.section_url for hit in corpus.search(QUESTION, 1)], corpus.embedded()

    without = answer()
    assert "all their passages are embedded" in run("index", out, "--models", check=True).stderr
    assert answer()[0] != without[0]
    assert answer() == ([f"{handbook}/paths#os.path.join"], 1)
    with topicrawl.open(out) as corpus:
        assert paths(corpus.search("typhoid"))[0] == "/hi"
        assert corpus.search("max_connections")[0].section_url.endswith("#max-connections")
        assert corpus.search("xqzzyv") == []
        assert paths(corpus.search("\ud800 \0 cancelling " * 3000))[0] == "/settings"
    run("index", out, "--no-models", check=True)
    assert answer() == without


def test_search_works_while_passages_are_embedded_in_the_background(handbook, out, monkeypatch):
    may_go_on, vector = threading.Event(), Transformer.vector

    def held_up(model, text):
        assert threading.current_thread() is threading.main_thread() or may_go_on.wait(60)
        return vector(model, text)

    monkeypatch.setattr(Transformer, "vector", held_up)
    monkeypatch.setenv(VARIABLE, "on")
    with topicrawl.open(out) as corpus:
        assert paths(corpus.search("how to kill a running query"))[0] == "/settings"
        assert corpus.embedded() == 0
        may_go_on.set()
        wait_until(lambda: corpus.embedded() == 1)


def test_only_what_has_changed_is_embedded_again(site, crawl, out):
    site.update({"/": page("Wombats", "<p>They dig burrows.<a href=a>a</a>"), "/a": page("Emus", "<p>They run fast.")})
    crawl(site.url)
    with topicrawl.open(out) as corpus:
        corpus.index(models=True)
        site["/a"] = page("Emus", "<p>They cannot fly, though they have wings.")
        topicrawl.refresh(out)
        told = []
        corpus.index(on_progress=lambda *done: told.append(done))
    assert told[-2:] == [(1, 2), (2, 2)]


def test_a_process_ends_cleanly_in_the_middle_of_embedding(library, out, monkeypatch):
    monkeypatch.setenv(VARIABLE, "on")
    code = "import sys, topicrawl; corpus = topicrawl.open(sys.argv[1]); print(corpus.search('fever').total > 0)"
    done = subprocess.run([sys.executable, "-c", code, out], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "True\n")


def test_a_model_from_a_folder_and_one_that_is_gone(handbook, out, tmp_path):
    load(Choice().embedder)
    files = ["config.json", "tokenizer.json", "model.safetensors"]
    shutil.copytree(
        snapshot_download(Choice().embedder, allow_patterns=files, local_files_only=True), tmp_path / "mine"
    )
    run("index", out, "--embedder", "mine", cwd=tmp_path, check=True)
    (tmp_path / "mine/model.safetensors").write_text("damaged")
    done = run_process("search", out, "max_connections")
    assert "#max-connections" in done.stdout
    assert "Cannot load the model" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--embedder", Choice().reranker], "Give it as --reranker"),
        (["--reranker", Choice().embedder], "give a cross-encoder"),
        (["--embedder", "./no/such/folder"], "Cannot load the model ./no/such/folder"),
        (["--embedder", "a", "--no-models"], "Leave out one or the other"),
    ],
)
def test_a_wrong_model_is_refused_and_not_stored(handbook, out, flags, message):
    done = run("index", out, *flags)
    assert done.returncode == 2
    assert message in done.stderr
    assert topicrawl.open(out).embedded() is None


def test_without_the_extra_it_says_what_to_install(handbook, out):
    code = "import sys; sys.modules['onnxruntime'] = None; from topicrawl.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "index", out, "--models"], capture_output=True, text=True)
    assert done.returncode == 1
    assert 'pip install ".[answers]"' in done.stderr
