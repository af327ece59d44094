#!/usr/bin/env python3
"""Time reports beside ccusage, and as the history grows. Prints Markdown.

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
import uuid
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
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
# The first day of a generated corpus.
WHOLE_HISTORY = ["--since", "2026-09-01"]
NEW_CALL_TOKENS = 1000
NEW_CALL_USD = 0.003


@dataclass
class Cost:
    wall_ms: float
    cpu_ms: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.wall_ms:,.1f} ms, {self.peak_mb:,.0f} MB"

    def ratios(self, other: "Cost") -> str:
        wall = self.wall_ms / other.wall_ms
        cpu = self.cpu_ms / other.cpu_ms
        return f"**{wall:.1f}x** ({cpu:.1f}x)"


def typical(runs: list[Cost]) -> Cost:
    return Cost(
        statistics.median(run.wall_ms for run in runs),
        statistics.median(run.cpu_ms for run in runs),
        max(run.peak_mb for run in runs),
    )


def check(what: str, found: float, expected: float) -> None:
    if abs(found - expected) > 1e-5:
        sys.exit(f"{what} gave {found}, not {expected}")


class Corpus:
    """Generated transcripts, and a home in which programs read them."""

    def __init__(self, folder: Path, ours: str, options: list[str]) -> None:
        maker = Path(__file__).with_name("make_transcripts.py")
        subprocess.run([sys.executable, maker, folder, *options], check=True)
        # Otherwise the first program to sync a file would wait for the corpus too.
        os.sync()
        expected = json.loads((folder / "expect.json").read_text())
        self.folder = folder
        self.ours = ours
        self.totals = expected["totals"]
        self.shape = expected["shape"]
        self.sessions = sorted(folder.glob("projects/*/*.jsonl"))
        self.new_calls = 0

    def run(self, *command: str) -> tuple[Cost, Any]:
        """What the command cost, and the JSON that it printed, if any."""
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
            printed = json.load(output) if "--json" in command else None
        cpu = usage.ru_utime + usage.ru_stime
        return Cost(wall * 1e3, cpu * 1e3, usage.ru_maxrss / 1024), printed

    def add_line(self) -> None:
        """Adds one call, dated now, to a session."""
        transcript = self.sessions[0]
        name = uuid.uuid4().hex
        line = {
            "type": "assistant",
            "message": {
                "id": f"msg_{name}",
                "model": "claude-sonnet-4-6",
                "stop_reason": "end_turn",
                "usage": {"input_tokens": NEW_CALL_TOKENS, "output_tokens": 0},
            },
            "requestId": f"req_{name}",
            "timestamp": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}.000Z",
            "sessionId": transcript.stem,
        }
        with transcript.open("a") as file:
            print(json.dumps(line, separators=(",", ":")), file=file)
        self.new_calls += 1
        self.totals["input_tokens"] += NEW_CALL_TOKENS
        self.totals["cost_usd"] += NEW_CALL_USD

    def keep_sessions(self, count: int) -> None:
        """Deletes the other transcripts, as Claude Code does after 30 days."""
        for transcript in self.sessions[count:]:
            transcript.unlink()
            shutil.rmtree(transcript.with_suffix(""), ignore_errors=True)
        del self.sessions[count:]
        os.sync()

    def ccusage(self, program: str) -> Cost:
        cost, printed = self.run(program, "claude", "daily", "--offline", "--json")
        for key, expected in self.totals.items():
            check("ccusage", printed["totals"][THEIR_KEYS[key]], expected)
        return cost

    def first_report(self) -> Cost:
        shutil.rmtree(self.folder / ".cursor-usage", ignore_errors=True)
        return self.report()

    def report(self) -> Cost:
        cost, printed = self.run(self.ours, "report", "--source", "claude", "--json")
        for key, expected in self.totals.items():
            check("report", printed["totals"][key], expected)
        return cost

    def why(self) -> Cost:
        cost, printed = self.run(self.ours, "why", *WHOLE_HISTORY, "--json")
        check("why", printed["sources"][0]["cost_usd"], self.totals["cost_usd"])
        return cost

    def optimize(self) -> Cost:
        cost, printed = self.run(self.ours, "optimize", *WHOLE_HISTORY, "--json")
        check("optimize", printed["suggestions"][0]["of_usd"], self.totals["cost_usd"])
        return cost

    def budget_check(self) -> Cost:
        cost, printed = self.run(self.ours, "budget", "check", "--json")
        spent = printed["budgets"][0]["spent_usd"]
        check("budget check", spent, self.new_calls * NEW_CALL_USD)
        return cost


def beside_ccusage(corpus: Corpus, ccusage: str, rounds: int) -> None:
    runs = defaultdict[str, list[Cost]](list)
    after_one_line = {
        "A report after one new line": corpus.report,
        "`why` over the whole history, after one new line": corpus.why,
        "`optimize` over the whole history, after one new line": corpus.optimize,
    }
    theirs = []
    for _ in range(rounds):
        theirs.append(corpus.ccusage(ccusage))
        runs["First report"].append(corpus.first_report())
        runs["A report with nothing new"].append(corpus.report())
        for work, measure in after_one_line.items():
            corpus.add_line()
            runs[work].append(measure())
    peer = typical(theirs)
    print("| Work | Time, memory | Faster than ccusage by |\n|---|--:|--:|")
    print(f"| `ccusage claude daily` | {peer} | |")
    for work, costs in runs.items():
        print(f"| {work} | {typical(costs)} | {peer.ratios(typical(costs))} |")
    ledger = (corpus.folder / ".cursor-usage/ledger.db").stat().st_size
    print(f"\nThe ledger takes {ledger / 1e6:.1f} MB.", flush=True)


def as_history_grows(small: Corpus, large: Corpus, rounds: int) -> None:
    def row(work: str, pairs: list[tuple[Cost, Cost]]) -> None:
        before = typical([pair[0] for pair in pairs])
        after = typical([pair[1] for pair in pairs])
        print(f"| {work} | {before} | {after} | {after.ratios(before)} |", flush=True)

    def check_after_one_line(corpus: Corpus) -> Cost:
        corpus.add_line()
        return corpus.budget_check()

    sizes = " | ".join(f"{corpus.shape['calls']:,} calls" for corpus in (small, large))
    print(f"\n| Work | {sizes} | Slower by |\n|---|--:|--:|--:|")
    row(
        "First scan",
        [(small.first_report(), large.first_report()) for _ in range(rounds)],
    )
    large.keep_sessions(len(small.sessions))
    for corpus in (small, large):
        corpus.run(
            corpus.ours, "budget", "set", "100", "--source", "claude", "--period", "day"
        )
    pairs = [
        (check_after_one_line(small), check_after_one_line(large))
        for _ in range(5 * rounds)
    ]
    row("`budget check` after one new line, with as many transcripts left", pairs)


def track_beside_empty_program(corpus: Corpus, empty: str) -> None:
    track = [corpus.ours, "track", "--json", "--session", str(corpus.sessions[0])]
    corpus.run(*track)
    floors = []
    costs = []
    for _ in range(100):
        corpus.add_line()
        floors.append(corpus.run(empty)[0])
        cost, record = corpus.run(*track)
        check("track", record["total_cost_usd"], corpus.totals["cost_usd"])
        costs.append(cost)
    floor = typical(floors)
    tracked = typical(costs)
    print("\n| Session | Empty program | `track` after one new line | Slower by |")
    print("|---|--:|--:|--:|")
    times = f"{floor.wall_ms:.2f} ms | {tracked.wall_ms:.2f} ms"
    print(f"| {corpus.shape['calls']:,} calls | {times} | {tracked.ratios(floor)} |")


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
    parser.add_argument(
        "--megabytes", type=int, default=1000, help="of the largest corpus"
    )
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument(
        "--seed", type=int, default=random.randrange(10**6), help="default: random"
    )
    args = parser.parse_args()
    ours = str(args.program.resolve())
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        ccusage = str((args.ccusage or install_ccusage(scratch)).resolve())
        empty = str(scratch / "empty")
        subprocess.run(
            ["rustc", "-O", "-o", empty, "-"], input=b"fn main() {}", check=True
        )
        # `track` looks for an AgentDB in the current folder.
        os.chdir(scratch)

        def corpus(name: str, megabytes: float, *options: str) -> Corpus:
            size = [f"--megabytes={megabytes}", f"--seed={args.seed}"]
            return Corpus(scratch / name, ours, [*size, *options])

        print(
            f"Seed {args.seed}, {os.cpu_count()} cores. Ratios are wall time, then (CPU time).\n"
        )
        real = corpus("real", args.megabytes)
        print(f"{args.megabytes:,} MB in as many files: {json.dumps(real.shape)}\n")
        beside_ccusage(real, ccusage, args.rounds)
        shutil.rmtree(real.folder)

        small = corpus(
            "small", args.megabytes / 10, "--lean", f"--files={args.megabytes}"
        )
        large = corpus(
            "large", args.megabytes, "--lean", f"--files={args.megabytes * 10}"
        )
        as_history_grows(small, large, args.rounds)

        track_beside_empty_program(
            corpus("one", args.megabytes / 10, "--files=1"), empty
        )


if __name__ == "__main__":
    main()
