import numpy as np
import pytest

from harkje.decoder.decoder import Decoder
from harkje.lexicon.lexicon import Lexicon
from harkje.lexicon.units import Units
from harkje.lm.estimate import estimate

# Model-written.
SENTENCES = """
it-fy hûs-fy is-fy grut-fy
wy-fy hawwe-fy it-fy hûs-fy sjoen-fy
de-fy ried-fy is-fy tsjin-fy
wy-fy tsjinje-fy de-fy ried-fy
het-nl huis-nl is-nl groot-nl
wij-nl hebben-nl het-nl huis-nl gezien-nl
de-nl raad-nl is-nl tegen-nl
de-nl vergadering-nl is-nl geschorst-nl
de-nl raad-nl is-nl voor-nl
"""


@pytest.fixture(scope="session")
def train_lm(tmp_path_factory):
    def train(text, order=3):
        path = tmp_path_factory.mktemp("lm") / "text.txt"
        path.write_text(text.strip() + "\n", encoding="utf-8")
        return estimate([path], order)

    return train


@pytest.fixture(scope="session")
def units():
    return Units.of("abcdefghijklmnopqrstuvwxyzû", "letters")


@pytest.fixture(scope="session")
def decoder(units, train_lm):
    lm, languages = train_lm(SENTENCES), ("fy", "nl")
    return Decoder(units, Lexicon.spelled(lm.words, units, languages), lm, languages)


@pytest.fixture(scope="session")
def say(units):
    """Synthetic posteriors: a frame for each symbol and a blank after it. Spaces are boundaries.

    `doubt` maps a position to a second symbol and how much less its log-probability is.
    """

    def posteriors(symbols, doubt=None, noise=0.0, margin=12.0, seed=0, units=units):
        ids = [units.boundary if symbol == " " else units.ids[symbol] for symbol in symbols]
        logits = np.random.default_rng(seed).normal(0, noise, (2 * len(ids), len(units.symbols)))
        logits[np.arange(0, len(logits), 2), ids] += margin
        logits[1::2, units.blank] += margin
        for position, (symbol, gap) in (doubt or {}).items():
            logits[2 * position, units.ids[symbol]] += margin - gap
        return (logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)).astype(np.float32)

    return posteriors
