#!/usr/bin/env python3
"""Time `report` beside ccusage, and `track` beside an empty Rust program. Prints Markdown.

The programs take turns, in a throwaway home, and each answer is checked against the totals that
the corpus was made with. Needs Linux on x86-64, rustc, and npm unless --ccusage is given.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CCUSAGE = "@ccusage/ccusage-linux-x64"
CCUSAGE_VERSION = "20.0.24"
THEIR_KEYS = {
    "input_tokens": "inputTokens",
    "output_tokens": "outputTokens",
    "cache_creation_input_tokens": "cacheCreationTokens",
    "cache_read_input_tokens": "cacheReadTokens",
    "cost_usd": "totalCost",
}


@dataclass
class Cost:
    wall_ms: float
    cpu_ms: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.wall_ms:,.1f} ms, {self.peak_mb:,.0f} MB"

    def ratios(self, other: "Cost") -> str:
        wall, cpu = self.wall_ms / other.wall_ms, self.cpu_ms / other.cpu_ms
        return f"**{wall:.1f}x** ({cpu:.1f}x)"


class Corpus:
    """Generated transcripts, and a home in which programs read them."""

    def __init__(self, folder: Path, megabytes: int, files: int, seed: int) -> None:
        maker = Path(__file__).with_name("make_transcripts.py")
        options = [f"--megabytes={megabytes}", f"--files={files}", f"--seed={seed}"]
        subprocess.run([sys.executable, maker, folder, *options], check=True)
        # Otherwise the first program to sync a file would wait for the corpus too.
        os.sync()
        self.folder = folder
        self.totals = json.loads((folder / "expect.json").read_text())["totals"]

    def run(self, command: list[str]) -> tuple[Cost, bytes]:
        home = str(self.folder)
        env = {"HOME": home, "TMPDIR": home, "CLAUDE_CONFIG_DIR": home, "TZ": "UTC"}
        with tempfile.TemporaryFile() as output:
            redirect = [(os.POSIX_SPAWN_DUP2, output.fileno(), 1)]
            started = time.perf_counter()
            child = os.posix_spawn(command[0], command, env, file_actions=redirect)
            _, status, usage = os.wait4(child, 0)
            wall = time.perf_counter() - started
            if status != 0:
                sys.exit(f"{command} failed")
            output.seek(0)
            cpu = usage.ru_utime + usage.ru_stime
            return Cost(wall * 1e3, cpu * 1e3, usage.ru_maxrss / 1024), output.read()

    def report(self, command: list[str], name: Callable[[str], str] = str) -> Cost:
        cost, output = self.run(command)
        totals = json.loads(output)["totals"]
        for key, expected in self.totals.items():
            if abs(totals[name(key)] - expected) > 1e-5:
                sys.exit(
                    f"{command} gave {totals[name(key)]} for {key}, not {expected}"
                )
        return cost


def typical(runs: list[Cost]) -> Cost:
    return Cost(
        statistics.median(run.wall_ms for run in runs),
        statistics.median(run.cpu_ms for run in runs),
        max(run.peak_mb for run in runs),
    )


def compare_reports(corpus: Corpus, ours: str, ccusage: str, rounds: int) -> str:
    theirs = [ccusage, "claude", "daily", "--offline", "--json"]
    report = [ours, "report", "--source", "claude", "--json"]
    runs = []
    for _ in range(rounds):
        shutil.rmtree(corpus.folder / ".cursor-usage", ignore_errors=True)
        first = corpus.report(theirs, THEIR_KEYS.__getitem__)
        runs.append((first, corpus.report(report), corpus.report(report)))
    peer, cold, warm = (typical(list(column)) for column in zip(*runs))
    ledger = (corpus.folder / ".cursor-usage/ledger.db").stat().st_size / 2**20
    cells = [peer, cold, peer.ratios(cold), warm, peer.ratios(warm), f"{ledger:.1f} MB"]
    return " | ".join(map(str, cells))


def compare_track(corpus: Corpus, ours: str, empty: str) -> str:
    """Holds back the session's last hundred turns, then adds one before each run."""
    transcript = next(corpus.folder.glob("projects/*/*.jsonl"))
    with transcript.open("r+b") as file:
        file.seek(-(8 << 20), os.SEEK_END)
        turns = [b""]
        for line in file:
            turns[-1] += line
            if b'"toolUseResult":' in line:
                turns.append(b"")
        turns = turns[-100:]
        file.truncate(file.tell() - sum(map(len, turns)))
    track = [ours, "track", "--json", "--session", str(transcript)]
    corpus.run(track)
    runs = []
    record: Any = None
    for turn in turns:
        with transcript.open("ab") as file:
            file.write(turn)
        baseline, _ = corpus.run([empty])
        cost, output = corpus.run(track)
        runs.append((baseline, cost))
        record = json.loads(output)
    if abs(record["total_cost_usd"] - corpus.totals["cost_usd"]) > 1e-6:
        sys.exit(
            f"track gave {record['total_cost_usd']}, not {corpus.totals['cost_usd']}"
        )
    floor, tracked = (typical(list(column)) for column in zip(*runs))
    return (
        f"{floor.wall_ms:.2f} ms | {tracked.wall_ms:.2f} ms | {tracked.ratios(floor)}"
    )


def install_ccusage(folder: Path) -> Path:
    package = f"{CCUSAGE}@{CCUSAGE_VERSION}"
    install = ["npm", "install", "--prefix", str(folder), "--ignore-scripts", package]
    subprocess.run(install, check=True, stdout=sys.stderr)
    program = folder / "node_modules" / CCUSAGE / "bin/ccusage"
    program.chmod(0o755)
    return program


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="a release build of cursor-usage")
    parser.add_argument("--ccusage", type=Path, help="its native binary")
    parser.add_argument("--megabytes", type=int, nargs="+", default=[5, 100, 1000])
    parser.add_argument(
        "--rounds", type=int, default=7, help="five times as many below 50 MB"
    )
    parser.add_argument(
        "--seed", type=int, default=random.randrange(10**6), help="default: random"
    )
    args = parser.parse_args()
    ours, rng = str(args.program.resolve()), random.Random(args.seed)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        ccusage = str((args.ccusage or install_ccusage(scratch)).resolve())
        empty, folder = str(scratch / "empty"), scratch / "corpus"
        subprocess.run(
            ["rustc", "-O", "-o", empty, "-"], input=b"fn main() {}", check=True
        )
        # `track` looks for an AgentDB in the current folder.
        os.chdir(scratch)

        print(
            f"Seed {args.seed}, {os.cpu_count()} cores. Ratios are wall time, then (CPU time).\n"
        )
        print("| Corpus | ccusage | Cold | Faster by | Warm | Faster by | Ledger |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        for megabytes in args.megabytes:
            many = max(3, round(megabytes * rng.uniform(0.7, 2)))
            # ccusage holds a whole file in memory.
            for files in (many, 1) if megabytes <= 2000 else (many,):
                corpus = Corpus(folder, megabytes, files, args.seed)
                rounds = args.rounds * (5 if megabytes < 50 else 1)
                label = f"{megabytes:,} MB, {files:,} file{'s' * (files > 1)}"
                print(
                    f"| {label} | {compare_reports(corpus, ours, ccusage, rounds)} |",
                    flush=True,
                )
                shutil.rmtree(folder)

        print("\n| Session | Empty program | `track` after one more turn | Slower by |")
        print("|---|--:|--:|--:|")
        print(
            f"| 100 MB | {compare_track(Corpus(folder, 100, 1, args.seed), ours, empty)} |"
        )


if __name__ == "__main__":
    main()
