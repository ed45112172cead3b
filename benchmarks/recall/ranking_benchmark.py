"""How often `yield search` ranks the right session first, against plain whole-session BM25.

The held-out half tuned no weight. But one model wrote both the labelled set and, afterwards, the
thesaurus, so other people's words will be missed more often than these.
"""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from benchmarks.measure import report, scratch_computer
from yoke.e2e.recall.transcript import Transcript, log_in


@dataclass
class Labelled:
    repository: str
    title: str
    turns: list[dict[str, str]] = field(default_factory=list)  # By the mark of each line.
    queries: list[str] = field(default_factory=list)

    def text(self) -> str:
        parts = [part for turn in self.turns for part in turn.values()]
        return " ".join([self.repository, self.title, *parts])


def read_labelled() -> list[Labelled]:
    sessions: list[Labelled] = []
    for line in Path(__file__).with_name("labelled_sessions.txt").read_text().splitlines():
        mark, _, text = line.partition(" ")
        if mark == "=":
            repository, _, title = text.partition("|")
            sessions.append(Labelled(repository.strip(), title.strip()))
        elif mark == "?":
            sessions[-1].queries.append(text)
        elif mark == ">":
            sessions[-1].turns.append({mark: text})
        elif mark in ("<", "@"):
            sessions[-1].turns[-1][mark] = text
    return sessions


def plain_bm25(texts: list[str]) -> Callable[[str], list[int]]:
    """Lower-cased runs of letters and digits, k1 = 1.2, b = 0.75."""
    words = re.compile(r"[^\W_]+").findall
    counts = [Counter(words(text.lower())) for text in texts]
    usual = sum(count.total() for count in counts) / len(counts)

    def rank(query: str) -> list[int]:
        scores: dict[int, float] = {}
        for word in words(query.lower()):
            holders = [n for n, count in enumerate(counts) if word in count]
            rarity = math.log(1 + (len(counts) - len(holders) + 0.5) / (len(holders) + 0.5))
            for n in holders:
                damping = 1.2 * (0.25 + 0.75 * counts[n].total() / usual)
                gain = rarity * counts[n][word] * 2.2 / (counts[n][word] + damping)
                scores[n] = scores.get(n, 0) + gain
        return sorted(scores, key=lambda n: -scores[n])

    return rank


def main() -> None:
    sessions = read_labelled()
    baseline = plain_bm25([session.text() for session in sessions])
    with scratch_computer() as computer:
        ids = []
        for session in sessions:
            folder = computer.home / session.repository
            if not folder.exists():
                computer.new_repository(session.repository)
            transcript = Transcript(computer, folder, timedelta(days=400))
            for turn in session.turns:
                transcript.turn(turn[">"], turn["<"], turn.get("@", "").split())
            if session.title:
                transcript.title(session.title)
            ids.append(transcript.id)
        log_in(computer)

        for half, name in enumerate(["tuning", "held-out"]):
            cases = []
            for right in range(half, len(sessions), 2):
                for query in sessions[right].queries:
                    found = computer.result("yield", "search", query)["sessions"]
                    order = [ids.index(session["id"]) for session in found]
                    cases.append((right, order, baseline(query)))
            for top in (1, 3):
                ours = sum(right not in order[:top] for right, order, _ in cases)
                plain = sum(right not in order[:top] for right, _, order in cases)
                report(
                    f"Search misses at top-{top}, {name} ({len(cases)} model-labelled queries)",
                    f"{ours}, against {plain} for whole-session BM25",
                    "at most half",
                    2 * ours <= plain,
                )


if __name__ == "__main__":
    main()
