"""Perplexity on council minutes: adaptation, corpus size (as Leeuwis et al. 2003) and pruning, beside IRSTLM's."""

import argparse
import re
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from measure import print_table, run

from harkje.lm.adapt import Adaptation
from harkje.lm.arpa import read_arpa, write_arpa
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.lm.ngram import END, UNKNOWN, NgramModel
from harkje.lm.perplexity import perplexity
from harkje.lm.plsa import Topics
from harkje.lm.prune import prune
from harkje.text.documents import read_sentences
from harkje.text.normalise import normalise

TITLE = re.compile(r"(?:^(?:Motie|Amendement)[^:\n]{0,20}:|[Vv]oorstel van .* inzake)(.+)", re.MULTILINE)
REASONS = re.compile(r"Constaterende|Overwegende|Toelichting|Inleiding|Met dit ")
ABSTRACT_WORDS = 50
QUOTE_WORDS = 8
FIRST_PASS_ERRORS = 0.25
FOLDS = 10


@dataclass(frozen=True)
class Meeting:
    minutes: Corpus
    unquoted: Corpus  # without the sentences that share 8 words in a row with the papers
    sources: dict[str, Corpus]

    @classmethod
    def read(cls, folder: Path) -> "Meeting":
        minutes, papers = spoken(read_sentences(folder / "minutes.txt")), spoken(read_sentences(folder / "papers"))
        unquoted = without_quotes(minutes, papers)
        texts = [path.read_text(encoding="utf-8") for path in sorted((folder / "papers").iterdir())]
        titles = [title[1] for text in texts if (title := TITLE.search(text))]
        openings = [text[start.start() :].split() for text in texts if (start := REASONS.search(text))]
        abstracts = [*titles, *(" ".join(words[:ABSTRACT_WORDS]) for words in openings)]
        return cls(minutes, unquoted, {"papers": papers, "abstracts": spoken(abstracts), "titles": spoken(titles)})


def spoken(sentences: Iterable[str]) -> Corpus:
    return Corpus.of(normalise(sentence, "nl") for sentence in sentences)


def without_quotes(minutes: Corpus, papers: Corpus) -> Corpus:
    quotable = set().union(*map(runs_of_words, papers.sentences()))
    return minutes.select(np.array([not runs_of_words(each) & quotable for each in minutes.sentences()]))


def runs_of_words(sentence: list[str]) -> set[tuple[str, ...]]:
    return {tuple(sentence[start : start + QUOTE_WORDS]) for start in range(len(sentence) - QUOTE_WORDS + 1)}


def main() -> None:
    parts = {"documents": documents, "first-pass": first_pass, "size": corpus_size, "pruning": pruning}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data root")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    earlier = spoken(read_sentences(arguments.data / "council/earlier_minutes"))
    meetings = [Meeting.read(folder) for folder in sorted((arguments.data / "council/meetings").iterdir())]
    for name in arguments.only:
        parts[name](earlier, estimate(earlier, 3), meetings)


def documents(earlier: Corpus, base: NgramModel, meetings: list[Meeting]) -> None:
    """Table 5. Only words that the base model knows are scored."""
    mix, mdi, plsa = Adaptation(), Adaptation("mdi"), Adaptation("plsa", topics=Topics.fit(earlier, 100))
    trials = [(Adaptation(weight=0), "papers")]
    trials += [(how, source) for how in (mix, mdi, plsa) for source in meetings[0].sources]
    mix.apply(base, meetings[0].sources["titles"]), mdi.apply(base, meetings[0].sources["titles"])  # loads the kernels
    rows = []
    for how, source in trials:
        figures = []
        for meeting in meetings:
            started = time.process_time()
            model = how.apply(base, meeting.sources[source])
            seconds = time.process_time() - started
            scores = [perplexity(model, text, base.word_ids).perplexity for text in (meeting.minutes, meeting.unquoted)]
            figures.append([*scores, 100 * perplexity(model, meeting.minutes).unknown_rate, seconds])
        name = "none" if how.weight == 0 else f"{how.method}, {source}"
        rows.append([name, *(f"{mean:.1f}" for mean in np.mean(figures, axis=0))])
    print_table(["adaptation", "perplexity", "without quotes", "unknown %", "CPU seconds"], rows)


def first_pass(earlier: Corpus, base: NgramModel, meetings: list[Meeting]) -> None:
    """Table 4. The meetings have no audio, so random words of the earlier minutes stand in for recognition errors."""
    methods = {
        "mix": Adaptation(weight=0.3),
        "mdi": Adaptation("mdi", rate=0.5, min_count=2),
        "plsa": Adaptation("plsa", rate=0.5, min_count=2, topics=Topics.fit(earlier, 100)),
    }
    random, scores = np.random.default_rng(0), defaultdict(list)
    for meeting in meetings:
        tokens = meeting.minutes.over(base.words).tokens
        wrong = (tokens != END) & ((tokens == UNKNOWN) | (random.random(len(tokens)) < FIRST_PASS_ERRORS))
        tokens[wrong] = random.choice(earlier.tokens[earlier.tokens != END], wrong.sum())
        scores["none"].append(perplexity(base, meeting.minutes).perplexity)
        for name, how in methods.items():
            scores[name].append(how.left_out(base, Corpus(base.words, tokens), meeting.minutes, FOLDS).perplexity)
    print_table(list(scores), [[f"{np.mean(values):.1f}" for values in scores.values()]])


def mean_perplexity(model: NgramModel, meetings: list[Meeting]) -> str:
    return f"{np.mean([perplexity(model, meeting.minutes).perplexity for meeting in meetings]):.1f}"


def corpus_size(earlier: Corpus, base: NgramModel, meetings: list[Meeting]) -> None:
    """Figure 2, with one vocabulary for all sizes."""
    lots = np.random.default_rng(0).random(earlier.sentence_count)
    parts = [earlier.select(lots < 0.5**halvings) for halvings in range(5, -1, -1)]
    sizes = [f"{len(part.tokens) - part.sentence_count:,}" for part in parts]
    print_table(["words", *sizes], [["perplexity", *(mean_perplexity(estimate(part, 3), meetings) for part in parts)]])


def pruning(earlier: Corpus, base: NgramModel, meetings: list[Meeting]) -> None:
    """Each peer's model beside one that is pruned to its size."""
    peers = {
        f"cut-offs {cutoffs}": estimate(earlier, 3, cutoffs=cutoffs) for cutoffs in [(0, 0, 1), (0, 1, 1), (0, 3, 3)]
    }
    if shutil.which("irstlm"):
        with tempfile.TemporaryDirectory() as name:
            whole, pruned = Path(name, "whole.arpa"), Path(name, "pruned.arpa")
            write_arpa(base, whole)
            for threshold in ("1e-6", "1e-5"):
                run("irstlm", "prune-lm", f"--threshold={threshold}", whole, pruned)
                peers[f"IRSTLM `prune-lm`, {threshold}"] = read_arpa(pruned)
    rows = [["none", f"{sum(base.counts):,}", *[mean_perplexity(base, meetings)] * 2]]
    for name, peer in peers.items():
        own = prune(base, size=sum(peer.counts))
        rows.append([name, f"{sum(peer.counts):,}", mean_perplexity(peer, meetings), mean_perplexity(own, meetings)])
    print_table(["peer", "n-grams", "perplexity", "`harkje lm prune`"], rows)


if __name__ == "__main__":
    main()
