"""Score REF against HYP (trn files, or folders of text) with jiwer, RUNS times.

Prints the errors, and the median nanoseconds that reading and scoring took.
"""

import sys
import time
from pathlib import Path

import jiwer


def read(path: Path) -> list[str]:
    if path.is_dir():
        return [file.read_text() for file in sorted(path.iterdir())]
    return [line.rpartition("(")[0] for line in path.read_text().splitlines()]


def main(ref: str, hyp: str, runs: str) -> None:
    times = []
    for _ in range(int(runs)):
        start = time.perf_counter_ns()
        score = jiwer.process_words(read(Path(ref)), read(Path(hyp)))
        times.append(time.perf_counter_ns() - start)
    print(score.substitutions + score.deletions + score.insertions, sorted(times)[len(times) // 2])


main(*sys.argv[1:])
