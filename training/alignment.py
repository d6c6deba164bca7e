"""Finds which blocks of a page make up a gold text."""

from collections import defaultdict

from common import tokens

_LONG = 6  # Words. A shorter block, such as "Home", may be in the text by chance.
_NEAR = 25  # Blocks.


def body_shares(texts, gold_text):
    """For each block's text, the share of it that is in the gold text. Each gold word is accounted for once."""
    gold, blocks = tokens(gold_text), list(map(tokens, texts))
    owners, shares = [None] * len(gold), [0.0] * len(blocks)
    places = defaultdict(list)
    for place in range(len(gold) - 2):
        places[tuple(gold[place : place + 3])].append(place)
    for number in sorted(range(len(blocks)), key=lambda number: -len(blocks[number])):
        words = blocks[number]
        if len(words) >= _LONG and len(found := _runs_of(words, gold, places, owners)) >= 0.3 * len(words):
            shares[number] = len(found) / len(words)
            for place in found if shares[number] > 0.5 else ():
                owners[place] = number
    _match_short_blocks(blocks, gold, owners, shares)
    return shares


def _runs_of(words, gold, places, owners):
    """The free gold places of the block's words, in runs of three or more, taking the longest at each step."""
    found, at = set(), 0
    while at < len(words) - 2:
        best = range(0)
        for start in [p for p in places.get(tuple(words[at : at + 3]), ()) if owners[p] is None][:50]:
            end = start
            while end < len(gold) and at + end - start < len(words) and gold[end] == words[at + end - start]:
                if owners[end] is not None or end in found:
                    break
                end += 1
            best = max(best, range(start, end), key=len)
        if len(best) >= 3:
            found.update(best)
        at += len(best) if len(best) >= 3 else 1
    return found


def _match_short_blocks(blocks, gold, owners, shares):
    """Of the short blocks that say a stretch of free gold, it goes to the one nearest to its neighbour's block."""
    short = defaultdict(list)
    for number, words in enumerate(blocks):
        if 0 < len(words) < _LONG:
            short[tuple(words)].append(number)
    last = next((owner for owner in owners if owner is not None), None)
    for place in range(len(gold)):
        for length in range(_LONG - 1, 0, -1) if owners[place] is None else ():
            if set(owners[place : place + length]) != {None} or place + length > len(gold):
                continue
            free = [number for number in short.get(tuple(gold[place : place + length]), ()) if not shares[number]]
            number = min(free, key=lambda number: abs(number - 1 - (last or 0)), default=None)
            if number is not None and (length > 2 or last is None or abs(number - last) <= _NEAR):
                shares[number], owners[place : place + length] = 1.0, [number] * length
                break
        last = last if owners[place] is None else owners[place]
