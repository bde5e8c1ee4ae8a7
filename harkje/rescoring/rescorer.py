"""The second pass: a neural language model and Whisper's decoder help to choose the words where the first is unsure.

Whisper also proposes texts. Like the first pass's, they are scored by the CTC posteriors, the lexicon and the n-gram
model, and the winner is then crossed with its rivals, since each usually has other words right.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

from harkje.acoustic.settings import Precision
from harkje.decoder.decoder import Decoder
from harkje.decoder.nbest import Hypothesis
from harkje.files import read_json
from harkje.rescoring.contest import Contest, Sound, Trust, Weights, words_of
from harkje.rescoring.language_model import LanguageModel, load_language_model
from harkje.rescoring.passages import passages
from harkje.rescoring.proposals import Proposal, Words, change, crossings
from harkje.rescoring.settings import RescoreSettings
from harkje.rescoring.whisper import Hearing, WhisperJudge
from harkje.settings import Settings, check
from harkje.transcript import Word

TUNING = "rescorer.json"
ROUNDS = 3  # of crossing
FIRST_ENTRANTS = 3  # from the first pass, before any crossing
ENTRANTS = 8  # in each round, from the first pass's words; and as many from Whisper's
HOPE = 1.0  # a crossing that falls further short than this is not worth Whisper's time


class Tuning(Settings):
    settings: RescoreSettings
    alone: Weights = Weights()  # for a passage that Whisper is not asked about
    judged: Weights = Weights(whisper=1.5, lm=-0.4, spelling=-0.2, word=1.0, acoustic=-0.2, departure=-2.0)
    trust: Trust = Trust()

    def weights_for(self, contest: Contest) -> Weights:
        return self.judged if contest.proposal else self.alone

    def words(self, contests: Iterable[Contest]) -> list[Word]:
        return [word for contest in contests for word in contest.words(self.weights_for(contest), self.trust)]


@dataclass(frozen=True)
class Rescorer:
    """It keeps no state, so threads can share it."""

    decoder: Decoder
    tuning: Tuning
    model: LanguageModel | None
    judge: WhisperJudge | None

    @classmethod
    def load(cls, folder: Path, decoder: Decoder, precision: Precision = "auto", own_lm: bool = True) -> "Rescorer":
        """Without `own_lm` the decoder has a language model of the user's, which ours must not outvote."""
        return cls(
            decoder,
            check(Tuning, read_json(folder / TUNING), folder / TUNING),
            load_language_model(folder / "lm") if own_lm and (folder / "lm").is_dir() else None,
            WhisperJudge(folder / "whisper", precision) if (folder / "whisper").is_dir() else None,
        )

    def contests(self, sentences: Sequence[Sound]) -> list[list[Contest]]:
        """The passages of each sentence, decided. Whisper is fastest when it gets a window's sentences at once."""
        groups = [self._first_pass(sentence) for sentence in sentences]
        contests = [contest for group in groups for contest in group]
        if doubtful := [contest for contest in contests if self._is_for_whisper(contest)]:
            self._judge(doubtful)
        for contest in contests:
            if not contest.entrants:
                self._enter(contest, contest.first_pass, [0.0] * len(contest.first_pass))
        return groups

    def _first_pass(self, sound: Sound) -> list[Contest]:
        found = self._listed(sound)
        parts = passages(found[0].words) if self.judge else []
        if len(parts) < 2:
            return [Contest(sound, parts[0][0] if parts else "", found)]
        middles = ((before[-1].end + after[0].start) / 2 for (_, before), (_, after) in pairwise(parts))
        cuts = [0, *(round((middle - sound.start) / sound.frame_shift) for middle in middles), len(sound.log_probs)]
        pieces = (sound.part(first, last) for first, last in pairwise(cuts))
        return [Contest(piece, code, self._listed(piece)) for piece, (code, _) in zip(pieces, parts, strict=True)]

    def _listed(self, sound: Sound) -> list[Hypothesis]:
        found = self.decoder.nbest(sound.log_probs, sound.frame_shift, sound.start, self.tuning.settings.hypotheses)
        return [each for each in found if _keeps_terms(each, found[0])]

    def _whisper_language(self, contest: Contest) -> str:
        return self.tuning.settings.whisper_languages.get(contest.language, contest.language)

    def _is_for_whisper(self, contest: Contest) -> bool:
        is_unsure = any(word.confidence < self.tuning.settings.sure for word in contest.first_pass[0].words)
        return is_unsure and self.judge is not None and self.judge.knows(self._whisper_language(contest))

    def _judge(self, contests: Sequence[Contest]) -> None:
        assert self.judge
        frames = [contest.sound.frames for contest in contests if contest.sound.frames is not None]
        hearings = self.judge.listen(frames, list(map(self._whisper_language, contests)))
        expected = [words_of(contest.first_pass[0]) for contest in contests]
        proposed, rivals = self.judge.propose(hearings, list(map(" ".join, expected))), []
        for contest, texts, words in zip(contests, proposed, expected, strict=True):
            proposals = [Proposal(text, contest.language, words) for text in texts]
            contest.proposal = proposals[0]
            contest.aligned = {words_of(each): each for each in reversed(contest.first_pass)}
            contest.note_gains(contest.first_pass[0], contest.first_pass, self.tuning.judged)
            rivals.append(list(dict.fromkeys(proposal.words for proposal in proposals)))
        work = list(zip(contests, rivals, strict=True))
        self._round(contests, hearings, [c.first_pass[:FIRST_ENTRANTS] + self._aligned(c, own) for c, own in work])
        for _ in range(ROUNDS):
            self._round(contests, hearings, [self._crossed(contest, own) for contest, own in work])

    def _crossed(self, contest: Contest, proposed: Sequence[Words]) -> list[Hypothesis]:
        """The winner's most promising crossings. A change that was hopeless in another text is not aligned again."""
        weights, winner = self.tuning.judged, contest.winner(self.tuning.judged)
        promise, base = partial(contest.promise, weights=weights), words_of(winner)
        needed = contest.promise_needed(weights) - HOPE
        least_gain = needed - promise(winner)
        entrants = []
        for rivals in (proposed, map(words_of, contest.first_pass)):
            texts = list(dict.fromkeys(text for rival in rivals for text in crossings(base, rival)))[: 3 * ENTRANTS]
            hopeful = [text for text in texts if contest.gains.get(change(base, text), math.inf) > least_gain]
            aligned = self._aligned(contest, hopeful)
            contest.note_gains(winner, aligned, weights)
            entrants += sorted(aligned, key=promise, reverse=True)[:ENTRANTS]
        return [each for each in entrants if promise(each) > needed]

    def _aligned(self, contest: Contest, texts: Iterable[Words]) -> list[Hypothesis]:
        """Those of the texts that have not competed yet, with the decoder's scores."""
        sound, entered, found = contest.sound, set(map(words_of, contest.entrants)), []
        for text in texts:
            if text not in contest.aligned:
                contest.aligned[text] = self.decoder.align(sound.log_probs, text, sound.frame_shift, sound.start)
            if (each := contest.aligned[text]) and words_of(each) not in entered:
                found.append(each)
        return [each for each in found if _keeps_terms(each, contest.first_pass[0])]

    def _round(self, contests: Sequence[Contest], hearings: Sequence[Hearing], new: list[list[Hypothesis]]) -> None:
        assert self.judge
        new = [list({words_of(each): each for each in reversed(own)}.values()) for own in new]
        texts = [
            [contest.proposal.dressed(words_of(each)) for each in own if contest.proposal]
            for contest, own in zip(contests, new, strict=True)
        ]
        for contest, own, scores in zip(contests, new, self.judge.score(hearings, texts), strict=True):
            self._enter(contest, own, scores)

    def _enter(self, contest: Contest, new: Sequence[Hypothesis], whisper: Sequence[float]) -> None:
        neural = self.model.scores([each.words for each in new]).tolist() if self.model and new else [None] * len(new)
        for entry in zip(new, whisper, neural, strict=True):
            contest.enter(*entry)


def _keeps_terms(each: Hypothesis, best: Hypothesis) -> bool:
    """Neither model knows the user's terms, so they may not vote out one that the first pass has found."""
    return each.terms >= best.terms - 1e-3
