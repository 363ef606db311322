"""Measures recall and dedup on the public sets of ../shared/recall, through SQL with defaults."""

import argparse
import json
import os
import random
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from statistics import mean
from typing import Any

from support import BUILD, ROOT, SHARED, connect, value

Record = dict[str, Any]
Search = Callable[[sqlite3.Connection, str], list[str]]

SETS = ("agent-reflections", "task-paraphrase", "error-messages")
FOREIGN_TO = {"agent-reflections": "error-messages", "error-messages": "agent-reflections"}
SEMANTIC = "[storage]\nbackend = 'semantic'\n"
PROMPT_HOOK = (ROOT / "sql/hook/prompt.sql").read_text()


def read(name: str, part: str) -> list[Record]:
    with (SHARED / "recall" / name / f"{part}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@cache
def unrelated_queries() -> list[str]:
    return [
        each["query"] for name in SETS for each in read(name, "queries") if not each["relevant"]
    ]


def new_store(config: str = "") -> sqlite3.Connection:
    db: sqlite3.Connection = connect()
    db.execute("SELECT reflect_init(), reflect_configure(?)", (config,))
    return db


def add(db: sqlite3.Connection, key: str, lesson: Record) -> None:
    db.execute(
        "INSERT INTO lessons (id, task, critique, lesson, outcome, tags)"
        " VALUES (?, ?, ?, ?, 'failure', ?)",
        (key, lesson["task"], lesson["critique"], lesson["lesson"], json.dumps(lesson["tags"])),
    )


def load(name: str, config: str) -> sqlite3.Connection:
    db = new_store(config)
    db.execute("CREATE VIRTUAL TABLE temp.plain USING fts5(key UNINDEXED, text, tokenize = porter)")
    for lesson in read(name, "lessons"):
        add(db, lesson["key"], lesson)
        text = " ".join([lesson["task"], lesson["critique"], lesson["lesson"], *lesson["tags"]])
        db.execute("INSERT INTO plain VALUES (?, ?)", (lesson["key"], text))
    return db


def by_recall(db: sqlite3.Connection, query: str) -> list[str]:
    return [row[0] for row in db.execute("SELECT id FROM reflect_recall(?, NULL, 10)", (query,))]


def by_recall_within_chatter(db: sqlite3.Connection, query: str) -> list[str]:
    """Hides the query among four unrelated requests."""
    sentences = random.Random(query).sample(unrelated_queries(), 4)
    return by_recall(db, ". ".join([*sentences[:2], query, *sentences[2:]]))


def by_prompt_hook(db: sqlite3.Connection, query: str) -> list[str]:
    """The one lesson, if any, that the hook would show for this prompt."""
    return [row["subject"] for row in db.execute(PROMPT_HOOK, {"prompt": query})]


def by_plain_bm25(db: sqlite3.Connection, query: str) -> list[str]:
    words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
    found = db.execute(
        "SELECT lesson_id FROM (SELECT key, rank FROM plain(?) ORDER BY rank LIMIT 10)"
        " JOIN lesson_writes ON write_id = key ORDER BY rank",
        (words,),
    )
    return [row[0] for row in found]


@dataclass
class Outcome:
    """For each query of one set, in the file's order."""

    reciprocal_ranks: list[float]
    unrelated_silences: list[bool]
    foreign_silences: list[bool]


def wanted_ids(db: sqlite3.Connection, query: Record) -> set[str]:
    """A lesson that was merged into another counts as that one."""
    sql = "SELECT lesson_id FROM lesson_writes WHERE write_id = ?"
    return {value(db, sql, key) for key in query["relevant"]}


def reciprocal_rank(found: list[str], wanted: set[str]) -> float:
    return next((1 / rank for rank, key in enumerate(found, 1) if key in wanted), 0)


def measure(db: sqlite3.Connection, name: str, search: Search) -> Outcome:
    outcome = Outcome([], [], [])
    for query in read(name, "queries"):
        found = search(db, query["query"])
        if wanted := wanted_ids(db, query):
            outcome.reciprocal_ranks.append(reciprocal_rank(found, wanted))
        else:
            outcome.unrelated_silences.append(not found)
    if name in FOREIGN_TO:
        foreign = [query for query in read(FOREIGN_TO[name], "queries") if query["relevant"]]
        outcome.foreign_silences = [not search(db, query["query"]) for query in foreign]
    return outcome


def report(title: str, stores: dict[str, sqlite3.Connection], search: Search) -> None:
    outcomes = [measure(db, name, search) for name, db in stores.items()]
    by_set = [mean(outcome.reciprocal_ranks) for outcome in outcomes]
    halves = [mean(mean(each.reciprocal_ranks[half::2]) for each in outcomes) for half in (0, 1)]
    unrelated = mean(silent for outcome in outcomes for silent in outcome.unrelated_silences)
    foreign = [mean(each.foreign_silences) for each in outcomes if each.foreign_silences]
    print(
        f"| {title} | {mean(by_set):.3f} | {' / '.join(f'{figure:.3f}' for figure in by_set)}"
        f" | {halves[0]:.3f} / {halves[1]:.3f} | {unrelated:.1%}"
        f" | {mean(foreign):.1%} ({foreign[0]:.0%} / {foreign[1]:.0%}) |",
        flush=True,
    )


def report_project_rules(title: str, config: str) -> None:
    """Each project has a store of its own. The hook sees the prompts, and not the errors."""
    stores: dict[str, sqlite3.Connection] = defaultdict(lambda: new_store(config))
    for lesson in read("project-rules", "lessons"):
        add(stores[lesson["project"]], lesson["key"], lesson)
    ranks, silences, hook_hits, hook_silences, shown_are_right = [], [], [], [], []
    for query in read("project-rules", "queries"):
        db = stores[query["project"]]
        wanted, found = wanted_ids(db, query), by_recall(db, query["query"])
        if wanted:
            ranks.append(reciprocal_rank(found, wanted))
        else:
            silences.append(not found)
        if query["kind"] == "prompt":
            shown = by_prompt_hook(db, query["query"])
            shown_are_right += [key in wanted for key in shown]
            if wanted:
                hook_hits.append(bool(wanted.intersection(shown)))
            else:
                hook_silences.append(not shown)
    shares = (silences, hook_hits, shown_are_right, hook_silences)
    cells = " | ".join(f"{mean(each):.1%}" for each in shares)
    print(f"| {title} | {mean(ranks):.3f} | {cells} |", flush=True)


def judge_pair(db: sqlite3.Connection, first: str, second: str) -> tuple[bool, bool]:
    """Whether the second wording is merged into the first, and whether it names it as similar."""
    db.execute("BEGIN")
    for key, text in (("first", first), ("second", second)):
        add(db, key, {"task": "", "critique": "", "lesson": text, "tags": []})
    original = value(db, "SELECT lesson_id FROM lesson_writes WHERE write_id = 'first'")
    lesson_id, similar = db.execute(
        "SELECT lesson_id, similar FROM lesson_writes WHERE write_id = 'second'"
    ).fetchone()
    db.execute("ROLLBACK")
    return lesson_id == original, original in json.loads(similar)


def report_dedup(title: str, db: sqlite3.Connection) -> None:
    pairs = read("dedup-rules", "pairs")
    verdicts = [(pair["same"], *judge_pair(db, pair["a"], pair["b"])) for pair in pairs]
    merged = [same for same, is_merged, _ in verdicts if is_merged]
    flagged = [same for same, is_merged, is_named in verdicts if is_merged or is_named]
    named = [same for same, _, is_named in verdicts if is_named]
    total = sum(pair["same"] for pair in pairs)
    print(
        f"| {title} | {merged.count(False)} | {sum(merged) / total:.0%} | {sum(named) / total:.0%}"
        f" at {mean(named):.2f} | {sum(flagged) / total:.0%} at {mean(flagged):.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keyword-only", action="store_true", help="skip the slower model")
    parser.add_argument("--small-only", action="store_true", help="stop after project-rules")
    options = parser.parse_args()
    is_keyword_only = options.keyword_only
    os.environ["REFLECT_MODEL"] = str(BUILD / "model")

    print("| Project rules | MRR@10 | Silent | Hook: finds | Hook: right | Hook: silent |")
    print("|---|---|---|---|---|---|")
    report_project_rules("Keyword", "")
    if not is_keyword_only:
        report_project_rules("Semantic", SEMANTIC)
    if options.small_only:
        return

    print("\n| | Mean MRR@10 | By set | Even / odd queries | Silent, unrelated | Silent, foreign |")
    print("|---|---|---|---|---|---|")
    stores = {name: load(name, "") for name in SETS}
    report("Plain BM25", stores, by_plain_bm25)
    report("Keyword", stores, by_recall)
    report("Keyword, within a long prompt", stores, by_recall_within_chatter)
    report("Keyword, the hook on a prompt", stores, by_prompt_hook)
    for fusion in () if is_keyword_only else ("weighted", "rrf"):
        for db in stores.values():
            config = f"{SEMANTIC}[semantic]\nfusion = '{fusion}'"
            db.execute("SELECT reflect_configure(?)", (config,))
            db.execute("SELECT reflect_backfill()")
        report(f"Semantic, {fusion}", stores, by_recall)

    print("\n| Store | Different, merged | Same, merged | Same, in `similar` | Same, either |")
    print("|---|---|---|---|---|")
    report_dedup("Empty", new_store())
    report_dedup("Holding task-paraphrase", load("task-paraphrase", ""))


if __name__ == "__main__":
    main()
