import random

from topicrawl.pages.fingerprints import fingerprint


def of(words, title="Title"):
    return fingerprint(title, " ".join(words), words)


def test_light_edits_are_found_through_the_buckets_and_half_shared_pages_are_not_duplicates():
    chance = random.Random(1)
    for _ in range(50):
        words, other = ([f"w{chance.randrange(5000)}" for _ in range(400)] for _ in range(2))
        edited = [word if chance.random() > 0.02 else "changed" for word in words]
        assert set(of(words).buckets()) & set(of(edited).buckets())
        assert of(words).resemblance(of(edited))
        assert not of(words).resemblance(of(words[:200] + other[:200]))
