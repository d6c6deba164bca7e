"""Training, co-training and the model's file."""

import io
import pickle

import numpy as np
import pytest
from alignment import body_shares
from hypothesis import given
from hypothesis import strategies as st
from samples import STORY, article, with_teaser

import topicrawl
from topicrawl.pages.classifier.model import built_in_model
from topicrawl.pages.document import Document
from topicrawl.pages.training import cotraining
from topicrawl.pages.training.lessons import Lesson
from topicrawl.pages.training.training import Schedule, train
from topicrawl.text.scanning import scan
from topicrawl.text.words import words


def lesson(seed):
    document = Document(with_teaser(seed))
    labels = [
        ["ad" if "qzx" in str(b.box.attributes) else "main" if len(b.text) > 99 else "other"]
        for b in document.layout.blocks
    ]
    return Lesson.of(document.views, labels, site=str(seed))


@pytest.mark.slow
def test_each_view_learns_from_nothing_what_it_alone_can_see():
    model = train([lesson(seed) for seed in range(8)], Schedule(pages=400, rate=0.01, least_sites=1))
    unseen = lesson("unseen")
    for view in None, *cotraining.VIEWS:
        assert list(model.believe(unseen.views, view).body > 0.5) == list(unseen.body > 0.5)


def test_the_views_are_apart():
    def beliefs(html, view):
        return built_in_model().believe(Document(html).views, view).body

    restyled, reworded = article().replace("article-body", "sidebar"), article().replace("Farmers", "Cookies")
    for html, blind, seeing in (restyled, "lexical", "stylistic"), (reworded, "stylistic", "lexical"):
        assert np.array_equal(beliefs(html, blind), beliefs(article(), blind))
        assert not np.array_equal(beliefs(html, seeing), beliefs(article(), seeing))


def test_dense_and_sparse_matrices_give_the_same_beliefs(monkeypatch):
    dense = built_in_model().believe(Document(article()).views).labels
    monkeypatch.setattr("topicrawl.pages.classifier.arrays.MAX_DENSE_CELLS", 0)
    monkeypatch.setattr("topicrawl.pages.classifier.views._MAX_DENSE_BLOCKS", 0)
    assert np.allclose(built_in_model().believe(Document(article()).views).labels, dense, atol=1e-4)


def test_the_surest_blocks_are_taken_in_the_ratios_of_the_true_labels():
    chances = np.array([[1 - n / 1000, n / 1000] for n in range(80)] + [[0.1, 0.9]] * 20)
    picks = cotraining.surest(chances, np.array([0.6, 0.4]))
    assert list((picks == 0).nonzero()[0]) == list(range(30))
    assert (picks == 1).sum() == 20


def test_each_round_draws_a_new_pool_and_the_start_is_not_changed():
    pools, before = [], built_in_model().to_bytes()

    def draw():
        pools.append([lesson(len(pools)).views])
        return pools[-1]

    model = cotraining.cotrain(built_in_model(), [lesson("a")], draw, Schedule(8, 0.001, 1))
    assert len(pools) == cotraining.ROUNDS
    assert built_in_model().to_bytes() == before != model.to_bytes()


def altered(**changes):
    arrays = dict(np.load(io.BytesIO(built_in_model().to_bytes()))) | changes
    np.savez(file := io.BytesIO(), **{name: array for name, array in arrays.items() if array is not None})
    return file.getvalue()


def test_a_saved_model_reads_the_same(tmp_path):
    built_in_model().save(tmp_path / "model")
    page = topicrawl.extract(article(), model=topicrawl.BlockModel.load(tmp_path / "model"))
    assert [block.label for block in page.blocks] == [block.label for block in topicrawl.extract(article()).blocks]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "no block model"),
        (lambda: pickle.dumps({"out": 1}), "no block model"),
        (lambda: built_in_model().to_bytes()[:5000], "damaged"),
        (lambda: altered(out=None), "damaged"),
        (lambda: altered(out=np.array([print], object)), "damaged"),
        (lambda: altered(topicrawl_block_model=2), "format 2.*Upgrade"),
    ],
)
def test_bad_model_files(tmp_path, make, cause):
    (tmp_path / "model").write_bytes(make())
    with pytest.raises(topicrawl.InputError, match=cause):
        topicrawl.BlockModel.load(tmp_path / "model")


@given(st.lists(st.lists(st.sampled_from([*"aZé9 .,-_।Жж", "बी", "स्व"])).map("".join), min_size=1, max_size=5))
def test_scanning_finds_as_many_words_as_the_tokenizer(texts):
    assert list(np.diff(scan(texts).bounds)) == [len(words(text)) for text in texts]


def test_gold_text_is_matched_to_the_blocks_that_it_came_from():
    blocks = ["Rain", *["Menu item"] * 40, STORY[0], "Rain", STORY[1], STORY[1][:60], "Contact"]
    assert body_shares(blocks, f"{STORY[0]}\nRain\n{STORY[1]}") == [0] * 41 + [1, 1, 1, 0, 0]
