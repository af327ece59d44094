#!/usr/bin/env python3
"""Count what a chat pays for, in o200k_base tokens. Prints Markdown. Needs `pip install rs-bpe`.

Exits with 1 if a chat costs more than we promise.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from rs_bpe.bpe import openai  # type: ignore[import-not-found]
from sandbox import McpClient, User

MOST_BY_DEFAULT = 200
MOST_WITH_THE_SERVER = 1300

PLANS = {
    "Request plan": "team-requests",
    "Token plan, conserving, with a notice": "teams-api-pool-empty",
    "Token plan, under pace": "pro-plus-two-pools",
}


@dataclass
class Texts:
    """What the agent is sent."""

    chat: list[str]
    hour_of_repeats: list[str]
    server: list[str]


def in_cursor(user: User) -> Texts:
    user.run("install", "--host", "cursor", "--mcp")
    rule = next(user.home.rglob("cursor-usage.mdc")).read_text()
    # A chat on a named model hears the most.
    payload = {"conversation_id": "a", "model": "gpt-5.5", "cursor_version": "3.20.17"}
    chat = [rule]
    for name in ["sessionStart", "beforeSubmitPrompt"]:
        reply = hook(user, {"hook_event_name": name, "generation_id": name, **payload})
        chat.append(json.loads(reply).get("additional_context", ""))
    return Texts(chat, repeats(user, "cursor"), server(user))


def in_claude_code(user: User) -> Texts:
    """For someone who has no Cursor."""
    Path(user.env.pop("CURSOR_STATE_DB")).unlink()
    shutil.rmtree(user.home / ".cursor-usage")
    subscribe_to_claude(user)
    user.run("install", "--host", "claude", "--mcp")
    chat = []
    for name in ["SessionStart", "UserPromptSubmit"]:
        reply = json.loads(hook(user, {"hook_event_name": name, "session_id": "a"}))
        chat.append(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))
    return Texts(chat, repeats(user, "claude"), server(user))


def in_cursor_beside_claude_code(user: User) -> Texts:
    subscribe_to_claude(user)
    user.run("budget", "set", "500", "--period", "day")
    return in_cursor(user)


def subscribe_to_claude(user: User) -> None:
    """Adds one call to today's cost, and reports limits that call for saving."""
    usage = {"input_tokens": 1_234_567, "output_tokens": 98_765}
    call = {
        "type": "assistant",
        "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "message": {"id": "1", "model": "claude-opus-4-6", "usage": usage},
    }
    transcript = user.home / ".claude/projects/shop/a.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.write_text(json.dumps(call) + "\n")
    now = int(time.time())
    limits = {
        "five_hour": {"used_percentage": 86, "resets_at": now + 2 * 3600},
        "seven_day": {"used_percentage": 31, "resets_at": now + 3 * 86400},
    }
    hook(user, {"session_id": "a", "rate_limits": limits}, "statusline")


def hook(user: User, payload: dict[str, object], *arguments: str) -> str:
    command = [user.hook, *arguments]
    text = json.dumps(payload)
    return subprocess.check_output(command, env=user.env, input=text, text=True)


def repeats(user: User, host: str) -> list[str]:
    script = json.loads(user.run("preview", "--host", host, "--json"))["now"]
    return [str(script["repeat"])] * int(3600 // script["repeatSeconds"])


def server(user: User) -> list[str]:
    """Its instructions, its list of tools, and one reply of `get_usage`."""
    with McpClient(user) as client:
        tools = json.dumps(client.ask("tools/list", {}), separators=(",", ":"))
        reply = [block["text"] for block in client.call("get_usage")["content"]]
        return [client.greeting["instructions"], tools, *reply]


def count(texts: list[str]) -> int:
    return sum(map(openai.o200k_base().count, texts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with both programs")
    programs = parser.parse_args().programs.resolve()
    cases = [(label, scenario, in_cursor) for label, scenario in PLANS.items()]
    cases += [
        ("Claude Code, conserving", "unlimited", in_claude_code),
        (
            "Both hosts, conserving",
            "teams-api-pool-empty",
            in_cursor_beside_claude_code,
        ),
    ]

    print("| Plan | A default chat | An hour of repeats | A chat with the server on |")
    print("|---|--:|--:|--:|")
    too_much = []
    for label, scenario, collect in cases:
        with (
            tempfile.TemporaryDirectory() as scratch,
            User(Path(scratch, "home"), programs, scenario) as user,
        ):
            texts = collect(user)
        chat = count(texts.chat)
        hour = count(texts.hour_of_repeats)
        with_server = chat + count(texts.server)
        print(f"| {label} | {chat:,} | {hour:,} | {with_server:,} |")
        if chat > MOST_BY_DEFAULT or with_server > MOST_WITH_THE_SERVER:
            too_much.append(label)
    if too_much:
        sys.exit(f"over the promised tokens: {'; '.join(too_much)}")


if __name__ == "__main__":
    main()
