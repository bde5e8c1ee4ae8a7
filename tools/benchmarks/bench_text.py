"""Tagger accuracy, Frisian numbers, and the speed of normalising and tagging 11 million words."""

import argparse
import tempfile
import time
from pathlib import Path

from measure import HARKJE, print_table, run
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from harkje.tables import read_table
from harkje.text.evaluation import Scores, evaluate, read_conllu, score
from harkje.text.folding import fold
from harkje.text.material import Material
from harkje.text.normalise import normalise
from harkje.text.tagger import Tagger

PROMPTS = {"fy": ["text/fy/commonvoice.txt"], "nl": ["text/nl/commonvoice.txt"]}
EVERYTHING = {"fy": ["text/fy", "lexicon/fy_wordlist.txt"], "nl": ["text/nl", "lexicon/nl_wikipron.tsv"]}
PEER_SENTENCES = 4000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data root")
    parser.add_argument("--words", type=int, default=11_000_000, help="for the speed test; 0 skips it")
    arguments = parser.parse_args()
    data = arguments.data
    prompts, everything = read_materials(data, PROMPTS), read_materials(data, EVERYTHING)
    tagger = Tagger.train(everything)
    taggers = {
        "`context`, all text and word lists": tagger,
        "`context`, Common Voice prompts only": Tagger.train(prompts),
        "`bayes`, all text": Tagger.train(everything, "bayes"),
        "`bayes`, Common Voice prompts only": Tagger.train(prompts, "bayes"),
    }
    accuracy(data, taggers)
    stated_sources(data, tagger)
    numbers(data)
    if arguments.words:
        speed(data, tagger, prompts, arguments.words)


def read_materials(data: Path, names: dict[str, list[str]]) -> dict[str, Material]:
    materials = {language: Material() for language in names}
    for language, material in materials.items():
        for name in names[language]:
            material.add(data / name, language)
    return materials


def figures(scores: Scores) -> str:
    return f"{100 * scores.accuracy:.1f}, {scores.rows[1].f1:.2f}"


def accuracy(data: Path, taggers: dict[str, Tagger]) -> None:
    labelled = read_conllu(data / "text/mixed/fame_dev.conllu")
    rows = [[name, *map(figures, evaluate(tagger, labelled).values())] for name, tagger in taggers.items()]
    print_table(["Accuracy, Dutch F1", "Odd utterances (tuned on)", "Even utterances", "All"], rows)


def stated_sources(data: Path, tagger: Tagger) -> None:
    """What a stated language does to speech that switches, to text that does not, and to misfiled text."""
    switching = read_conllu(data / "text/mixed/fame_dev.conllu")
    truth = [language for sentence in switching for _, language in sentence]
    radio = [[fold(word) for word, _ in sentence] for sentence in switching]
    minutes = read_materials(data, {"nl": ["council/meetings/2025-05-08/minutes.txt"]})["nl"].sentences

    def tags(sentences: list, stated: str) -> list[str]:
        return [tag for line in tagger.tag_sentences(sentences, stated) for tag in line]

    print(f"The same utterances, stated `fy`: {figures(score(truth, tags(radio, 'fy'), ['fy', 'nl']))}")
    for stated in "nl", "fy":
        wrong = tags(minutes, stated).count("fy") / sum(map(len, minutes))
        print(f"Dutch minutes, stated `{stated}`: {wrong:.2%} of the words are tagged `fy`")
    print()


def numbers(data: Path) -> None:
    rows = [row for _, row in read_table(data / "lexicon/fy_numbers.tsv", ["kind", "value", "words"])]
    right = sum(
        normalise(row["value"] + "e" * (row["kind"] == "ordinal"), "fy") == row["words"].split() for row in rows
    )
    print(f"Frisian numbers as the spelling guide has them: {right} of {len(rows)}\n")


def time_commands(data: Path, tagger: Tagger, words: int) -> list[list[str]]:
    files = [*data.glob("council/**/*minutes*.txt"), *data.glob("council/earlier_minutes/*"), *data.glob("text/fy/*")]
    with tempfile.TemporaryDirectory() as name:
        folder, sizes, total = Path(name), {file: len(file.read_text().split()) for file in sorted(files)}, 0
        (folder / "documents").mkdir()
        while total < words:
            for file, size in sizes.items():
                if total < words:
                    (folder / f"documents/{total}.txt").symlink_to(file.resolve())
                    total += size
        tagger.save(folder / "tagger")
        documents, tagger_folder, plain = folder / "documents", folder / "tagger", folder / "plain.txt"
        plain.write_text("".join(file.read_text() for file in documents.iterdir()))
        runs = {
            "`harkje text --tagger`: clean, normalise and tag": run(
                *HARKJE, "text", documents, "--tagger", tagger_folder, "-o", folder / "out.txt"
            ),
            "`harkje tag apply`": run(*HARKJE, "tag", "apply", tagger_folder, plain),
            "`harkje tag train`": run(
                *HARKJE, "tag", "train", f"nl={documents}", f"fy={data / PROMPTS['fy'][0]}", "-o", tagger_folder
            ),
        }
    return [row(job, total, done.seconds, f"{done.peak_mib:.0f}") for job, done in runs.items()]


def row(job: str, words: int, seconds: float, memory: str = "") -> list[str]:
    return [job, f"{words:,}", f"{seconds:.1f}", memory, f"{round(words / seconds, -3):,.0f}"]


def speed(data: Path, tagger: Tagger, prompts: dict[str, Material], words: int) -> None:
    rows = time_commands(data, tagger, words // 10) + time_commands(data, tagger, words)
    sample = read_materials(data, {"nl": ["council/meetings/2025-05-08/minutes.txt"]})["nl"].sentences[:PEER_SENTENCES]
    peer = make_pipeline(CountVectorizer(analyzer="char_wb", ngram_range=(1, 3)), MultinomialNB())
    training = [(" ".join(line), code) for code, material in prompts.items() for line in material.sentences[:2000]]
    peer.fit(*zip(*training, strict=True))
    started = time.perf_counter()
    peer.predict([" ".join(sentence) for sentence in sample])
    tagged = len(peer.predict([word for sentence in sample for word in sentence]))
    rows.append(row("scikit-learn's naive Bayes: tag only", tagged, time.perf_counter() - started))
    print_table(["Job", "Words", "Seconds", "Peak MiB", "Words a second"], rows)


if __name__ == "__main__":
    main()
