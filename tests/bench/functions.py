"""reflect_classify and reflect_similarity beside their peers: `make bench-functions`.

Each timing function returns (ours, the peer's) in seconds of CPU time for one call, as the best of
several rounds. Ours is always measured through SQL.
"""

import json
import random
import subprocess
import time
from collections.abc import Callable
from contextlib import closing

from rapidfuzz.distance import Levenshtein  # type: ignore[import-not-found, unused-ignore]
from support import BUILD, SHARED, connect, value

ROUNDS = 15
PAIRS = 2000
PAIR_LENGTH = 200


def messages() -> list[dict[str, str]]:
    with (SHARED / "outputs/messages.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def classified_shares() -> tuple[float, float]:
    """The share of messages that get a slug, and the share that get it from a written rule."""
    with closing(connect()) as db:
        written = {row["id"] for row in db.execute("SELECT id FROM reflect_rules")}
        slugs = [
            value(db, "SELECT reflect_classify(?, ?, ?)", m["evaluator"], m["message"], m["code"])
            for m in messages()
        ]
    named = sum(slug is not None for slug in slugs)
    return named / len(slugs), sum(slug in written for slug in slugs) / len(slugs)


def classify_timings() -> tuple[float, float]:
    """The peer tries the rules of the message's language in turn, in C, with PCRE2's JIT."""
    command = [str(BUILD / "drivers/rules_in_turn"), "time"]
    ours, peer = subprocess.check_output(command, input=json.dumps(messages()), text=True).split()
    return float(ours), float(peer)


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def similarity_timings() -> tuple[float, float]:
    """The peer is RapidFuzz's normalised Levenshtein similarity, on stretches of real messages."""
    text = " ".join(message["message"] for message in messages())
    generator = random.Random(0)
    starts = [generator.randrange(len(text) - PAIR_LENGTH) for _ in range(2 * PAIRS)]
    stretches = [text[start : start + PAIR_LENGTH] for start in starts]
    left, right = stretches[:PAIRS], stretches[PAIRS:]
    with closing(connect()) as db:
        db.execute("CREATE TABLE pairs(a, b)")
        db.executemany("INSERT INTO pairs VALUES (?, ?)", zip(left, right, strict=True))

        def ours() -> float:
            return float(value(db, "SELECT sum(reflect_similarity(a, b)) FROM pairs"))

        def peer() -> float:
            return float(sum(map(Levenshtein.normalized_similarity, left, right)))

        if abs(ours() - peer()) > 1e-6:
            raise RuntimeError("reflect_similarity and RapidFuzz disagree")
        rounds = [(cpu_seconds(ours), cpu_seconds(peer)) for _ in range(ROUNDS)]
    return min(pair[0] for pair in rounds) / PAIRS, min(pair[1] for pair in rounds) / PAIRS


def main() -> None:
    named, by_rule = classified_shares()
    print(f"classified: {named:.1%} of messages, {by_rule:.1%} by a written rule")
    ours, peer = classify_timings()
    print(f"classify: {ours * 1e6:.2f} us, in turn {peer * 1e6:.2f} us ({peer / ours:.1f}x faster)")
    ours, peer = similarity_timings()
    print(f"similarity: {ours * 1e6:.2f} us, RapidFuzz {peer * 1e6:.2f} us ({ours / peer:.2f}x)")


if __name__ == "__main__":
    main()
