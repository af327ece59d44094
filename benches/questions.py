#!/usr/bin/env python3
"""Time each question about cost, as a command and as a tool, on a small and a large history.

Prints Markdown. A new call arrives before each run, as it would while an agent works.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median

from sandbox import ClaudeChat, McpClient, User

CALLS_IN_A_CHAT = 100
DAYS = 90
COMMANDS = [
    "usage",
    "why yesterday",
    "why window",
    "why working",
    "optimize",
    "report --by chat",
    "report 30d --project shop --by branch",
    "report --html page.html",
    "report --from copy.db",
    "report --from export.csv --by user",
]
TOOLS: list[tuple[str, dict[str, object]]] = [
    ("get_usage", {}),
    ("report", {"by": "chat"}),
    ("report", {"why": True}),
    ("optimize", {}),
]


def add_history(user: User, calls: int) -> None:
    """Transcripts, a copy of their ledger, and an export of as many calls."""
    now = datetime.now(UTC)
    chats = calls // CALLS_IN_A_CHAT
    for number in range(chats):
        age = timedelta(days=DAYS) * (number + 1) / chats
        ClaudeChat(user.home, f"chat-{number}").add_calls(CALLS_IN_A_CHAT, now - age)
    window = {"used_percentage": 40, "resets_at": int(time.time()) + 9000}
    limits = {"session_id": "working", "rate_limits": {"five_hour": window}}
    user.time([user.hook, "statusline"], json.dumps(limits).encode())

    user.run("report")
    ledger = (user.home / ".cursor-usage/ledger.db").read_bytes()
    (user.home / "copy.db").write_bytes(ledger)

    rows = ["Date,User,Model,Output Tokens,Cost"]
    for number in range(calls):
        moment = now - timedelta(minutes=number)
        rows.append(f"{moment:%Y-%m-%dT%H:%M:%SZ},user-{number % 20},auto,300,0.04")
    (user.home / "export.csv").write_text("\n".join(rows))


def typical_ms(user: User, work: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        ClaudeChat(user.home, "working").add_calls(1, datetime.now(UTC))
        started = time.perf_counter()
        work()
        times.append((time.perf_counter() - started) * 1e3)
    return median(times)


def measure(user: User, rounds: int) -> dict[str, float]:
    times = {}
    for command in COMMANDS:
        work = partial(user.run, *command.split())
        times[f"`{command}`"] = typical_ms(user, work, rounds)
    with McpClient(user) as client:
        for tool, arguments in TOOLS:
            call = partial(client.call, tool, **arguments)
            label = f"Tool `{tool}` {json.dumps(arguments)}"
            times[label] = typical_ms(user, call, rounds)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with both programs")
    parser.add_argument("--calls", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    programs = args.programs.resolve()

    columns = []
    for calls in args.calls:
        with (
            tempfile.TemporaryDirectory() as scratch,
            User(Path(scratch, "home"), programs, "team-requests") as user,
        ):
            add_history(user, calls)
            columns.append(measure(user, args.rounds))

    print("| Question |", " | ".join(f"{calls:,} calls" for calls in args.calls), "|")
    print("|---|" + "--:|" * len(columns))
    for label in columns[0]:
        cells = (f"{column[label]:.0f} ms" for column in columns)
        print(f"| {label} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
