#!/usr/bin/env python3
"""Time the hook, the MCP server and each command beside an empty Rust program. Prints Markdown.

The programs take turns, so that a busy machine slows both. Needs Linux, rustc and GNU time.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median

from sandbox import HELLO, ClaudeChat, McpClient, User, event

Timed = Callable[[int], float]
COMMANDS = [
    "usage",
    "usage --refresh",
    "status",
    "config set verbose off",
    "preview --all",
    "templates check",
    "breakdown",
    "budget check",
    "install",
    "doctor",
]
TOOLS = ["get_usage", "usage_breakdown", "report", "status", "check_update"]


def compare(user: User, label: str, timed: Timed, rounds: int, empty: str) -> None:
    # A stale reading would add a refresh to what is measured.
    user.run("usage", "--refresh")
    pairs = [(user.time([empty], event("", ""))[0], timed(n)) for n in range(rounds)]
    floor, cost = (median(column) for column in zip(*pairs))
    print(
        f"| {label} | {floor:.2f} ms | {cost:.2f} ms | **{cost / floor:.2f}x** |",
        flush=True,
    )


def hook_run(
    user: User, payload: Callable[[int], bytes], expected: bytes, *arguments: str
) -> Timed:
    def timed(round_: int) -> float:
        elapsed, output = user.time([user.hook, *arguments], payload(round_))
        if expected not in output:
            sys.exit(f"the hook gave {output!r}, not {expected!r}")
        return elapsed

    return timed


def hook_cases(user: User) -> dict[str, Timed]:
    user.told("postToolUse", "heard")
    small, large = (event("postToolUse", "heard", size) for size in (4000, 5_000_000))
    limits = {
        "five_hour": {"used_percentage": 23.5, "resets_at": int(time.time()) + 9000}
    }
    status = json.dumps(
        {"cost": {"total_cost_usd": 1.5}, "rate_limits": limits}
    ).encode()
    first = partial(event, "beforeSubmitPrompt")
    return {
        "Hook, quiet": hook_run(user, lambda _: small, b"{}"),
        "Hook, speaking to a new chat": hook_run(
            user, lambda n: first(str(n)), b"[cursor-usage]"
        ),
        "Status line": hook_run(user, lambda _: status, b"$1.50 session", "statusline"),
        "Hook, quiet, 5 MB event": hook_run(user, lambda _: large, b"{}"),
    }


def budget_cases(user: User) -> dict[str, Timed]:
    """A step of each host under an enforced budget that is far from spent."""
    chat = ClaudeChat(user.home, "working")
    for source in ("claude", "cursor"):
        limit = ["100000", "--source", source, "--period", "day", "--enforce"]
        user.run("budget", "set", *limit)

    def claude_step(_: int) -> bytes:
        chat.add_calls(1, datetime.now(UTC))
        return chat.event("PostToolBatch")

    def end_turn() -> None:
        user.time([user.hook], chat.event("Stop"))
        while user.workers("--claude"):
            time.sleep(0.05)

    def first_step(round_: int) -> float:
        """Only the first event of a turn has to start the worker."""
        end_turn()
        elapsed = hook_run(user, claude_step, b"{}")(round_)
        # The empty program comes next, and must not share the cores with a worker.
        end_turn()
        return elapsed

    user.time([user.hook], claude_step(0))
    before_tool = event("preToolUse", "heard")
    return {
        "Hook, a step of Claude Code with a budget": hook_run(user, claude_step, b"{}"),
        "The same, starting the worker": first_step,
        "Hook, a step of Cursor with a budget": hook_run(
            user, lambda _: before_tool, b"{}"
        ),
    }


def rounds_for(label: str, rounds: int) -> int:
    """The slow cases get fewer."""
    if "starting the worker" in label:
        return max(rounds // 50, 1)
    return max(rounds // 10, 1) if "MB" in label else rounds


def user_with_ledger(home: Path, programs: Path, calls: int, days: int) -> User:
    """Chats of 500 calls, spread evenly over the last so many days."""
    user = User(home, programs, "team-requests")
    chats, now = calls // 500, datetime.now(UTC)
    for number in range(chats):
        age = timedelta(days=days) * (number + 1) / chats
        ClaudeChat(home, f"{age.days}-days-old-{number}").add_calls(500, now - age)
    user.run("budget", "set", "100000", "--source", "claude", "--period", "day")
    return user


def check_after_one_line(users: list[User], rounds: int) -> str:
    """The users take turns, so that a busy machine slows both."""
    times: list[list[float]] = [[] for _ in users]
    for _ in range(rounds):
        for user, own_times in zip(users, times):
            ClaudeChat(user.home, "working").add_calls(1, datetime.now(UTC))
            own_times.append(user.time([user.cli, "budget", "check"])[0])
    small, large = map(median, times)
    return f"{small:.1f} ms | {large:.1f} ms | **{large / small:.2f}x**"


def most_workers(user: User) -> int:
    """While 20 chats each take ten steps."""

    def work(name: str) -> int:
        chat, most = ClaudeChat(user.home, name), 0
        for hook_event in ["PostToolBatch"] * 10 + ["Stop"]:
            chat.add_calls(1, datetime.now(UTC))
            user.time([user.hook], chat.event(hook_event))
            most = max(most, user.workers("--claude"))
            time.sleep(0.3)
        return most

    with ThreadPoolExecutor(20) as pool:
        return max(pool.map(work, [f"busy-{number}" for number in range(20)]))


def ledgers(scratch: Path, programs: Path, calls: int, rounds: int) -> None:
    """The larger ledger is the same work over ten times as long."""
    users = [
        user_with_ledger(scratch / "small", programs, calls, 30),
        user_with_ledger(scratch / "large", programs, calls * 10, 300),
    ]
    print(f"\n| `budget check` after one line | {calls:,} calls | Ten times | Ratio |")
    print("|---|--:|--:|--:|")
    print(f"| Every transcript kept | {check_after_one_line(users, rounds)} |")
    for transcript in users[1].home.glob(".claude/projects/*/*-days-old-*.jsonl"):
        if int(transcript.name.partition("-")[0]) > 30:
            transcript.unlink()
    row = check_after_one_line(users, rounds)
    print(f"| Transcripts deleted after 30 days, as Claude Code does | {row} |")
    print(f"\nMost workers for 20 chats on the larger ledger: {most_workers(users[1])}")


def start_server(user: User, _: int) -> float:
    """Up to its exit, which is a little more than up to its reply."""
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
    elapsed, output = user.time([user.cli, "mcp"], json.dumps(request).encode() + b"\n")
    if b"serverInfo" not in output:
        sys.exit(f"the server gave {output!r}")
    return elapsed


def run_command(user: User, command: str, _: int) -> float:
    return user.time([user.cli, *command.split()])[0]


def call_tool(client: McpClient, tool: str, _: int) -> float:
    started = time.perf_counter()
    client.call(tool)
    return (time.perf_counter() - started) * 1e3


def hook_memory(user: User, size: int) -> float:
    payload = event("postToolUse", f"memory {size}", size)
    command = ["time", "-f", "%M", user.hook]
    result = subprocess.run(
        command, env=user.env, input=payload, capture_output=True, check=True
    )
    return int(result.stderr) / 1024


def server_memory(user: User) -> float:
    with McpClient(user) as client:
        for call in range(1000):
            client.call("get_usage", refresh=call % 10 == 0)
        status = Path(f"/proc/{client.server.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1024


def burst(user: User) -> str:
    cache = user.home / ".cursor-usage/cache.json"
    stale = json.loads(cache.read_text()) | {"attemptedAt": "2020-01-01T00:00:00Z"}
    cache.write_text(json.dumps(stale))
    user.requests.clear()
    with ThreadPoolExecutor(50) as pool:
        texts = list(pool.map(user.told, ["postToolUse"] * 50, ["burst"] * 50))
    time.sleep(2)
    refreshes = user.requests.count("/api/usage-summary")
    return f"{sum(map(bool, texts))} reminder, {refreshes} refresh"


def history(user: User, calls: int) -> str:
    """The calls are spread over three years. The first report's time includes the server's."""
    now, span = int(time.time() - 60) * 1000, 3 * 365 * 86_400_000
    user.call_times = list(range(now - span, now, span // calls))[:calls]
    (user.home / ".cursor-usage/ledger.db").unlink(missing_ok=True)
    report = [user.cli, "report", "--source", "cursor"]
    first, output = user.time([*report, "--json"])
    if json.loads(output)["totals"]["cost_usd"] != calls * 4 / 100:
        sys.exit("the report's total is wrong")
    page = ["--html", str(user.home / "report.html")]
    later = (
        median(user.time(report + options)[0] for _ in range(7))
        for options in ([], page)
    )
    return " | ".join(f"{elapsed:,.0f} ms" for elapsed in (first, *later))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "programs", type=Path, help="the folder with both release programs"
    )
    parser.add_argument("--rounds", type=int, default=1000)
    parser.add_argument("--hook-only", action="store_true")
    parser.add_argument(
        "--calls", type=int, default=100_000, help="in the smaller ledger"
    )
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        User(Path(scratch, "home"), args.programs.resolve(), "team-requests") as user,
    ):
        empty = f"{scratch}/empty"
        rustc = ["rustc", "-O", "-Cstrip=symbols", "-Cpanic=abort", "-o", empty, "-"]
        subprocess.run(rustc, input=b"fn main() {}", check=True)
        print("| Case | Empty program | Ours | Ratio |\n|---|--:|--:|--:|")
        for cases in (hook_cases, budget_cases):
            for label, timed in cases(user).items():
                compare(user, label, timed, rounds_for(label, args.rounds), empty)
        user.run("budget", "clear")
        user.end_workers()
        if args.hook_only:
            return
        few = args.rounds // 20
        compare(
            user,
            "MCP server, start to `initialize`",
            partial(start_server, user),
            few * 4,
            empty,
        )
        with McpClient(user) as client:
            for tool in TOOLS:
                compare(
                    user, f"Tool `{tool}`", partial(call_tool, client, tool), few, empty
                )
        user.run("install")
        user.run("budget", "set", "20", "--source", "cursor", "--json")
        for command in COMMANDS:
            compare(
                user, f"`{command}`", partial(run_command, user, command), few, empty
            )

        user.run("budget", "clear")
        print("\n| Check | Result |\n|---|--:|")
        for label, size in (("4 kB", 4000), ("5 MB", 5_000_000)):
            print(
                f"| Hook's peak memory, speaking, {label} event | {hook_memory(user, size):.1f} MB |"
            )
        print(
            f"| Server's peak memory after 1,000 calls | {server_memory(user):.1f} MB |"
        )
        print(f"| 50 hooks at once, one chat, stale reading | {burst(user)} |")

        print(
            "\n| Cursor history | First report | Later | With `--html` |\n|---|--:|--:|--:|"
        )
        for calls in (1000, 100_000):
            print(f"| {calls:,} calls | {history(user, calls)} |")

        ledgers(Path(scratch), args.programs.resolve(), args.calls, few)


if __name__ == "__main__":
    main()
