import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PLUMBING = {"errors", "files", "model_folder", "model_names", "parallel", "progress", "resume", "settings", "share"}
PLUMBING |= {"tables", "tags", "transcript", "jit", "extras", "arrays"}
PARTS_OF = {"speaker_pass": "system", "whisper_recognizer": "system"}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            yield from (name.split(".")[1] for name in names if name.startswith("harkje."))


def test_imports_run_one_way_in_the_order_of_the_manual():
    table = (ROOT / "docs/architecture.md").read_text().partition("## The library")[2]
    order = [name for row in re.findall(r"^\| (`.*?) \|", table, re.M) for name in re.findall(r"\w+", row)]

    def level(name):
        return -1 if name in PLUMBING else order.index(PARTS_OF.get(name, name))

    upward = [
        (str(path.relative_to(ROOT)), name)
        for path in ROOT.glob("harkje/**/*.py")
        if not (own := path.relative_to(ROOT).parts[1].removesuffix(".py")).startswith("__")
        for name in imported(path)
        if level(name) > level(own)
    ]
    assert upward == []


def test_links_in_the_manual_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    pages = [page for pattern in ("*.md", "docs/*.md", "egs/*/*.md", "lexicon/*.md") for page in ROOT.glob(pattern)]
    broken = []
    for page in pages:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, name, anchor))
    assert (len(pages) > 10, broken) == (True, [])
