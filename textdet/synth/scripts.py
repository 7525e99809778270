"""Made-up words in the writing systems of ICDAR's MLT benchmark."""

import string
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

Rng = np.random.Generator

# Each letter about as often as English uses it.
_LETTERS = "eeeeeeetttttaaaaaooooiiiinnnnsssshhrrrrdddlllccuummwffggyyppbvkjxqz"
_ARABIC_LETTERS = ("BEH", "TEH", "JEEM", "HAH", "SEEN", "SAD", "AIN", "FEH", "KAF", "LAM", "MEEM")


@dataclass(frozen=True)
class Script:
    name: str
    sample: str  # a font that has these characters can write it
    make_word: Callable[[Rng], str]
    max_letter_gap: float = 0  # on signs, as a share of the font's size
    stacked_share: float = 0  # of its signs, which read downwards
    weight: float = 1  # how often it is chosen among the scripts besides Latin


def _pick(characters: Sequence[str], count: int | np.integer, rng: Rng) -> str:
    return "".join(characters[index] for index in rng.integers(len(characters), size=count))


def _between(first: str, last: str) -> list[str]:
    return list(map(chr, range(ord(first), ord(last) + 1)))


def _latin(rng: Rng) -> str:
    if rng.random() < 0.08:
        number = _pick(string.digits, rng.integers(1, 6), rng)
        return _pick(["", "", "", "$"], 1, rng) + number + _pick(["", "", "", "%", ".90"], 1, rng)
    word = _pick(_LETTERS, min(2 + rng.poisson(3.5), 14), rng)
    return word + _pick(",.:!", int(rng.random() < 0.1), rng)


def running_latin(rng: Rng) -> str:
    """Prose has far more short words than signs have."""
    return _pick(_LETTERS, rng.integers(1, 4), rng) if rng.random() < 0.35 else _latin(rng)


def _arabic(rng: Rng) -> str:
    """In the letters' joined forms and from left to right, so that it needs no shaping engine."""
    forms = ["FINAL", *["MEDIAL"] * rng.integers(1, 5), "INITIAL"]
    names = (f"ARABIC LETTER {rng.choice(_ARABIC_LETTERS)} {form} FORM" for form in forms)
    return "".join(map(unicodedata.lookup, names))


def _syllables(consonants: Sequence[str], vowel_signs: Sequence[str]) -> Callable[[Rng], str]:
    """Only the signs that follow their consonant, for the same reason."""
    return lambda rng: "".join(
        _pick(consonants, 1, rng) + _pick(vowel_signs, 1, rng) for _ in range(rng.integers(2, 6))
    )


def _blocks(characters: Sequence[str]) -> Callable[[Rng], str]:
    return lambda rng: _pick(characters, rng.integers(2, 8), rng)


# The commonest 3,755 characters, which every Chinese font has.
_HAN = bytes(b for row in range(176, 215) for cell in range(161, 255) for b in (row, cell))

LATIN = Script("Latin", string.ascii_letters + string.digits + "$%,.:!", _latin, 0.25, 0.02)
SCRIPTS = (
    LATIN,
    Script("Chinese", "啊这们", _blocks(_HAN.decode("gb2312")), 0.6, 0.2, weight=6),
    Script("Japanese", "あんア", _blocks(_between("あ", "ん") + _between("ア", "ロ")), 0.4, 0.2),
    Script("Korean", "가힣", _blocks(_between("가", "힣")), 0.4),
    Script("Arabic", "\ufe91\ufecc\ufee2", _arabic),
    Script("Bangla", "কন", _syllables(_between("ক", "ন"), ["", "", "\u09be", "\u09c0"])),
    Script("Hindi", "कन", _syllables(_between("क", "न"), ["", "", "\u093e", "\u0940"])),
)
