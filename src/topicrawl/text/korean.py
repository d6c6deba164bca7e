"""Korean nouns and the particles that are written on to them: 백업을, 백업에서는 and 백업합니다 are all 백업."""

# Some particles have one form after a consonant and another after a vowel.
_AFTER_CONSONANT = "이 은 을 과 으로 으로서 으로써 이나 이란 이라 이라고 이라는 이며 이다 이고".split()
_AFTER_VOWEL = "가 는 를 와 로 로서 로써 나 란 라고 라는".split()
_AFTER_ANY = "의 에 에서 에게 한테 께서 부터 까지 보다 처럼 마다 조차 도 만 들 적 적인 입니다".split()
# "To do" and "to become" make a verb of a noun.
_VERB_ENDINGS = """하다 한다 하는 하고 하기 하면 하며 하여 하지 하려면 하거나 하세요 하십시오
    합니다 했다 했습니다 해야 해서 한 할 함
    되다 된다 되는 되고 되면 되며 되어 되지 됩니다 되었다 되었습니다 된 될""".split()
_ENDINGS = sorted([*_AFTER_CONSONANT, *_AFTER_VOWEL, *_AFTER_ANY, *_VERB_ENDINGS], key=len, reverse=True)
# No noun of two syllables ends in these, whereas 온도, 회의 and 결과 only seem to end in a particle.
_SURE = frozenset(["은", "는", "을", "를", "에", *(ending for ending in _ENDINGS if len(ending) > 1)])
_FIRST_SYLLABLE, _LAST_SYLLABLE, _FINALS, _FINAL_L = 0xAC00, 0xD7A3, 28, 8


def without_particles(word: str) -> str:
    """A noun that itself ends like a particle loses that too, in all of its forms, so that they still meet."""
    while ending := _last_particle(word):
        word = word.removesuffix(ending)
    return word


def unstemmed_forms(noun: str) -> list[str]:
    """A noun of one syllable with those particles that `without_particles` does not dare to take from it."""
    if len(noun) != 1 or not _FIRST_SYLLABLE <= ord(noun) <= _LAST_SYLLABLE:
        return []
    particles = [*_AFTER_CONSONANT, *_AFTER_VOWEL, *_AFTER_ANY]
    return [noun + particle for particle in particles if particle not in _SURE and _agrees(noun, particle)]


def _last_particle(word: str) -> str | None:
    for ending in filter(word.endswith, _ENDINGS):
        noun = word.removesuffix(ending)
        if len(noun) >= (1 if ending in _SURE else 2) and _agrees(noun, ending):
            return ending
    return None


def _agrees(noun: str, ending: str) -> bool:
    final = (ord(noun[-1]) - _FIRST_SYLLABLE) % _FINALS
    if ending in _AFTER_VOWEL:
        return not final or (final == _FINAL_L and ending.startswith("로"))
    return bool(final) or ending not in _AFTER_CONSONANT
