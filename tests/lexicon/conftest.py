import random

import pytest

from harkje.lexicon.g2p import G2P

# A made-up spelling: `c` depends on the next letter, `oe` is one phone, `x` is two, and a final `d` loses its voice.
ONSETS = {"b": "b", "d": "d", "k": "k", "l": "l", "r": "r", "s": "s", "z": "z", "x": "k s", "c": None}
VOWELS = {"a": "ɑ", "aa": "aː", "e": "ɛ", "ee": "eː", "oe": "u"}
CODAS = {"": "", "t": "t", "d": "t", "n": "n"}


@pytest.fixture(scope="session")
def toy_lexicon():
    chance = random.Random(0)
    lexicon = {}
    while len(lexicon) < 230:
        word, phones = "", []
        for _ in range(2):
            onset, vowel = chance.choice(list(ONSETS)), chance.choice(list(VOWELS))
            word += onset + vowel
            phones += [ONSETS[onset] or ("s" if vowel[0] == "e" else "k"), VOWELS[vowel]]
        coda = chance.choice(list(CODAS))
        lexicon[word + coda] = [tuple(" ".join([*phones, CODAS[coda]]).split())]
    return lexicon


@pytest.fixture(scope="session")
def g2p(toy_lexicon):
    """Trained on all but the last 30 words."""
    return G2P.train(dict(list(toy_lexicon.items())[:-30]))


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.fixture
def council_text(write):
    """Model-written. It has `energie` and `plan` in several compounds, but never `energieplan`."""
    lefts = ["energie", "wijk", "woon", "auto", "beleids", "ambtenaar"]
    rights = ["strategie", "plan", "agenda", "overleg", "ûndersteuning"]
    unseen = {"energieplan", "autooverleg", "ambtenaarûndersteuning"}
    compounds = [left + right for left in lefts for right in rights if left + right not in unseen]
    chance = random.Random(0)
    filler = "de het een van voor naar met wij zij gaan doen zien nu dan ook niet wel hier geven dat die is was als"
    lines = [f"wij willen de {word} zien" for word in [*compounds, *lefts[:4], *rights, "beleid", "ambtenaar"]]
    lines += [" ".join(chance.choices(filler.split(), k=10)) for _ in range(200)]
    lines += ["de gemeente gaat naar de vergadering en de BZK ook", "de mee ente verg"] * 20
    lines += ["kan de wijk agenda en plan zien", "de gemeenteraad is de raad"]
    return write("text.txt", "".join(f"{line}.\n" for line in lines))
