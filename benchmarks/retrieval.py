"""How often `kb search` finds the evidence for a question, on LoCoMo.

    python -m benchmarks.retrieval FOLDER [--model NAME]

FOLDER holds the JSON of LoCoMo (Maharana et al. 2024, github.com/snap-research/LoCoMo, CC BY-NC 4.0), whose
authors wrote the questions and labelled the evidence. Each conversation becomes a company, and each of its
dated parts a note. Questions of categories 1 to 4 that name evidence are asked word for word.
"""

import argparse
import json
import re
import sqlite3
import tempfile
import time
from collections import defaultdict
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path

from benchmarks import timing
from benchmarks.company import ORGOS
from orgos import opening
from orgos.features.knowledge import find

LAST_ANSWERABLE = 4  # the fifth category of questions has no answer


def parts(conversation):
    """Each part's number, its date as written, and what was said."""
    for key, turns in conversation.items():
        if re.fullmatch(r"session_\d+", key):
            said = "\n".join(f"{turn['speaker']}: {turn['text']}" for turn in turns)
            yield key.removeprefix("session_"), conversation[f"{key}_date_time"], said


def questions(sample):
    for asked in sample["qa"]:
        evidence = set(re.findall(r"D:?(\d+):", " ".join(asked.get("evidence", ()))))
        if asked["category"] <= LAST_ANSWERABLE and evidence:
            yield asked["question"], asked["category"], evidence


def write_company(root, conversation, model):
    (root / "company/library").mkdir(parents=True)
    (root / "company/company.yaml").write_text(f"timezone: UTC\nembedding_model: {model}\n")
    for number, written, said in parts(conversation):
        date = datetime.strptime(f"{written} +0000", "%I:%M %p on %d %B, %Y %z").date()
        header = f"---\ndate: {date}\nauthor: founder\ntype: fact\ntags: [conversation]\n---\n"
        (root / f"company/library/part-{number}.md").write_text(f"{header}{said}\n", encoding="utf-8")


def product(root, semantic):
    company, options = opening.open_company(root), find.Options(limit=5, semantic=semantic)
    return lambda question: [
        Path(result.path).stem.removeprefix("part-")
        for result in find.search(company, question, options).results
    ]


def plain_fts5(conversation):
    """The baseline: any of the question's words, by BM25, with the date in the text."""
    db = sqlite3.connect(":memory:")
    db.execute(
        "CREATE VIRTUAL TABLE notes USING fts5(number UNINDEXED, date, said, tokenize='porter unicode61')"
    )
    db.executemany("INSERT INTO notes VALUES (?, ?, ?)", parts(conversation))

    def search(question):
        match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        return [row[0] for row in db.execute("SELECT number FROM notes(?) ORDER BY rank LIMIT 5", (match,))]

    return search


def measure(samples, folder, model):
    """By method, then by group of questions: whether each had evidence first, and in the top five."""
    scores = defaultdict(lambda: defaultdict(list))
    for number, sample in enumerate(samples):
        write_company(folder / str(number), sample["conversation"], model)
    time.sleep(2)  # a file younger than this is indexed again by every search
    for number, sample in enumerate(samples):
        methods = {
            "plain FTS5": plain_fts5(sample["conversation"]),
            "keywords": product(folder / str(number), semantic=False),
        }
        if find_spec("fastembed"):
            methods["with embeddings"] = product(folder / str(number), semantic=True)
        for question, category, evidence in questions(sample):
            for method, search in methods.items():
                top = search(question)
                for group in ("all", f"category {category}", sample["sample_id"]):
                    scores[method][group].append((bool(evidence & set(top[:1])), bool(evidence & set(top))))
    return scores


def cost(root, question, flag):
    """What that accuracy takes, as a whole process."""
    return timing.measure([ORGOS, "kb", "search", flag, "--root", str(root), question], root, runs=5)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default=find.DEFAULT_MODEL)
    given = parser.parse_args()
    files = [given.folder] if given.folder.is_file() else sorted(given.folder.glob("*.json"))
    samples = [sample for file in files for sample in json.loads(file.read_bytes())]
    if not samples:
        parser.error(f"{given.folder} has no LoCoMo JSON")
    with tempfile.TemporaryDirectory() as folder:
        scores = measure(samples, Path(folder), given.model)
        flags = ["--keyword", *["--semantic"] * ("with embeddings" in scores)]
        costs = {flag: cost(Path(folder, "0"), next(questions(samples[0]))[0], flag) for flag in flags}
    print(f"| Evidence first, and in the top five | Questions | {' | '.join(scores)} |")
    print("|---|--:|" + "--:|" * len(scores))
    for group, asked in sorted(scores["keywords"].items()):
        columns = (zip(*method[group], strict=True) for method in scores.values())
        cells = (", ".join(f"{sum(hits) / len(asked):.1%}" for hits in column) for column in columns)
        print(f"| {group} | {len(asked)} | {' | '.join(cells)} |")
    for flag, taken in costs.items():
        print(f"\nOne search with {flag}: {taken.milliseconds:.0f} ms, {taken.multiple:.1f} times")


if __name__ == "__main__":
    main()
