"""From papers to a decoder that expects their words, and to the terms that it should listen for."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from harkje.adaptation.findings import Edits, Finding, Kind, key_of, pronounced
from harkje.adaptation.mixing import biased
from harkje.adaptation.names import Cases, Names
from harkje.adaptation.papers import Paper, passages_of
from harkje.decoder.decoder import Decoder
from harkje.decoder.terms import MAX_LENGTH, MAX_TERMS, Term
from harkje.errors import HarkjeError
from harkje.files import read_json
from harkje.lexicon.writing import Writer
from harkje.lm.corpus import Corpus
from harkje.lm.ngram import SPECIAL_WORDS, UNKNOWN
from harkje.readable.restorer import Restorer
from harkje.readable.vocabulary import Vocabulary
from harkje.settings import check
from harkje.tags import split_tag, tag
from harkje.text.capitals import is_abbreviation
from harkje.text.folding import fold
from harkje.text.material import Material
from harkje.text.passage import Passage
from harkje.text.tagger import Tagger

NAME_WEIGHT = 0.2  # at 1, the 400 names of unrelated papers cost the open model a point of WER
MAX_FINDINGS = MAX_TERMS // 2  # the commonest; a list must stay short enough to be read back

log = logging.getLogger("harkje")


@dataclass(frozen=True)
class Spoken:
    lines: list[str]  # one for each written sentence: its words as they are said, tagged if there are `languages`
    tagger: Tagger | None
    languages: tuple[str, ...]

    @cached_property
    def text(self) -> Corpus:
        return Corpus.of([line] for line in self.lines)


@dataclass(frozen=True)
class Adapted:
    decoder: Decoder  # with the new words and the new language model, but without `terms`
    terms: list[Term]
    findings: list[Finding]
    words: int  # in the papers
    tagger: Tagger | None
    restorer: Restorer | None  # learnt from the papers, for a model that had none


@dataclass(frozen=True)
class Adapter:
    """All that a model knows of words. `folder` has its tagger and its capitals; a Hugging Face model has neither."""

    decoder: Decoder
    writer: Writer = field(default_factory=Writer)
    folder: Path | None = None

    def adapt(
        self, papers: Sequence[Paper], edits: Edits | None = None, standing: Sequence[Term] = (), weight: float = 0.0
    ) -> Adapted:
        """`standing` are the terms that the model has already. `weight` is the papers' share; 0 chooses one."""
        edits = edits or Edits()
        spoken = self.spoken(papers)
        text, languages = spoken.text, spoken.languages
        settled = set(map(key_of, standing))
        found = [finding for finding in self._findings(papers, text, languages) if finding.key not in settled]
        kept, struck = edits.apply(found)
        if struck:
            log.info("left out, as the list does not have them: %d, such as '%s'", len(struck), struck[0].term.text)
        text = self._edited(text, found, kept, struck, languages)
        decoder = biased(self.decoder, text, weight)
        findings = pronounced(kept, decoder.pronouncer, decoder.languages)
        given = set(edits.terms)
        for term in (each.term for each in findings if each.kind == "rejected" and each.term in given):
            log.warning("warning: the model cannot pronounce '%s'; give it a pronunciation", term.text)
        mixed_in = {split_tag(token, languages)[0] for token in text.words}
        terms = [each.term for each in findings if each.kind != "rejected" and not _is_idle(each.term, mixed_in)]
        restorer = None
        if not self.folder:
            from harkje.readable.training import train_restorer

            written = [sentence for paper in papers for sentence in paper.sentences]
            restorer = train_restorer(written, languages or sorted({paper.likely_language() for paper in papers}))
        return Adapted(decoder, terms, findings, len(text.tokens) - text.sentence_count, spoken.tagger, restorer)

    def biased(self, spoken: Spoken, weight: float = 0.0) -> Decoder:
        """The decoder with only its lexicon and its language model adapted."""
        return biased(self.decoder, spoken.text, weight)

    def spoken(self, papers: Sequence[Paper]) -> Spoken:
        stated = sorted({paper.language for paper in papers} - {""})
        languages = self.decoder.languages if self.decoder.model_words.ids else tuple(stated)
        if languages and (foreign := set(stated) - set(languages)):
            raise HarkjeError(f"the model has no language '{min(foreign)}'; it has {', '.join(languages)}")
        passages = passages_of(papers, guess=not languages)
        if any(passage.has_tags(languages) for passage in passages):
            raise HarkjeError("these words have language tags already; give the papers as they were written")
        if not (languages and passages):
            return Spoken([" ".join(words) for passage in passages for words in passage.sentences], None, languages)
        tagger = self._own_tagger or self._new_tagger(languages, passages)
        lines = (line.split() for passage in passages for line in passage.tagged(tagger))
        return Spoken([" ".join(map(self.writer.canonical, tokens)) for tokens in lines], tagger, languages)

    @cached_property
    def _own_tagger(self) -> Tagger | None:
        return Tagger.load(self.folder / "tagger") if self.folder and (self.folder / "tagger").is_dir() else None

    def _new_tagger(self, languages: Sequence[str], passages: Sequence[Passage]) -> Tagger:
        """It learns from the words of the language model, and from the papers whose language is stated."""
        materials = {language: Material() for language in languages}
        for word, language in (split_tag(token, languages) for token in self.decoder.model_words.ids):
            for each in [language] if language else languages:
                materials[each].listed.add(word)
        for passage in passages:
            if passage.stated:
                materials[passage.stated].sentences += passage.sentences
        return Tagger.train(materials)

    def _findings(self, papers: Sequence[Paper], text: Corpus, languages: Sequence[str]) -> list[Finding]:
        names = Names(papers, self._cases, self._is_new)
        findings = {}
        for name, count in names.found().items():
            kind: Kind = "abbreviation" if " " not in name and is_abbreviation(name) else "name"
            findings[fold(name)] = Finding(Term(name, NAME_WEIGHT), kind, count)
        uses: dict[str, Counter[str]] = defaultdict(Counter)
        for token, count in list(zip(text.words, text.word_counts().tolist(), strict=True))[len(SPECIAL_WORDS) :]:
            word, language = split_tag(token, languages)
            if self._is_new(word):
                uses[word][language] += count
        written = names.written_words()  # and so not the numbers, which the normaliser has spelled
        for word, counts in uses.items():
            if word not in findings and (word in written or any(map(str.isdigit, word))):
                findings[word] = Finding(Term(word, 0, counts.most_common(1)[0][0]), "term", counts.total())
        fitting = (finding for finding in findings.values() if len(finding.term.text) <= MAX_LENGTH)
        return sorted(fitting, key=lambda finding: -finding.count)[:MAX_FINDINGS]

    def _edited(
        self,
        text: Corpus,
        found: Sequence[Finding],
        kept: Sequence[Finding],
        struck: Sequence[Finding],
        languages: Sequence[str],
    ) -> Corpus:
        """The text without the new words that were struck out, and with the languages that the user has corrected."""
        gone = {finding.key for finding in struck if self._is_new(finding.key)}
        before = {finding.key: finding.term.language for finding in found}
        moved = {
            finding.key: finding.term.language
            for finding in kept
            if finding.term.language in languages and before.get(finding.key) not in (None, finding.term.language)
        }

        def edit(token: str) -> str:
            word, language = split_tag(token, languages)
            return SPECIAL_WORDS[UNKNOWN] if word in gone else tag(word, moved.get(word, language))

        return text.renamed(edit)

    def _is_new(self, word: str) -> bool:
        model = self.decoder.model_words
        return all(model.find(word, language) == UNKNOWN for language in self.decoder.languages or [""])

    @cached_property
    def _cases(self) -> Cases:
        if not self.folder:
            return {}
        path = self.folder / "readable/vocabulary.json"
        return check(Vocabulary, read_json(path), path).cases


def _is_idle(term: Term, mixed_in: set[str]) -> bool:
    """Whether a term only makes a word known that the language model has already."""
    return not term.weight and not term.pronunciation and term.text in mixed_in
