"""Stage 4: an n-gram model of each order, on all text together.

Reads   text/sources/
Writes  lm/<order>/
"""

from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.recipe.stage import Stage
from harkje.research.experiments import Experiments
from harkje.settings import check


def run(stage: Stage) -> None:
    text = Corpus.read(sorted(stage.input("text/sources").glob("*.txt")))
    for order in check(Experiments, stage.extra, "extra").orders:
        estimate(text, order).save(stage.output / str(order))
