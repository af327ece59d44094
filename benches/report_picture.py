#!/usr/bin/env python3
"""Draws docs/images/report.png from made-up data.

    report_picture.py PROGRAMS_FOLDER docs/images/report.png
    report_picture.py PROGRAMS_FOLDER -- sh     # a shell as the made-up user

It needs Chromium.
"""

import json
import random
import sqlite3
import subprocess
import sys
import tempfile
import uuid
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from sandbox import User

CHATS_IN_EACH_HOST = 500
DAYS = 60
PROJECTS = (
    ["storefront"] * 4 + ["design-system"] * 2 + ["billing-api"] * 2 + ["docs-site"]
)
BRANCHES = ["main", "main", "checkout-v2", "fix/slow-search", "upgrade-node"]
VERBS = [
    "Fix",
    "Speed up",
    "Add tests for",
    "Refactor",
    "Document",
    "Debug",
    "Redesign",
]
THINGS = [
    "the checkout form",
    "product search",
    "invoice export",
    "the date picker",
    "sign-in",
]
CURSOR_MODELS = {
    "default": 3,
    "composer-2.5": 4,
    "claude-4.6-opus-high": 22,
    "gpt-5.5": 12,
}
CLAUDE_MODELS = (
    ["claude-sonnet-4-6"] * 3 + ["claude-opus-4-6"] * 2 + ["claude-haiku-4-5"]
)
chance = random.Random(7)


class Chat:
    def __init__(self, home: Path) -> None:
        self.id = str(uuid.UUID(int=chance.getrandbits(128)))
        self.title = f"{chance.choice(VERBS)} {chance.choice(THINGS)}"
        self.folder = home / "code" / chance.choice(PROJECTS)
        (self.folder / ".git").mkdir(parents=True, exist_ok=True)
        self.start = datetime.now(UTC) - timedelta(days=chance.uniform(0.3, DAYS))
        self.steps = min(int(chance.lognormvariate(2.3, 1)) + 1, 200)

    def time(self, step: int) -> datetime:
        return self.start + timedelta(seconds=50 * step)


def write_transcript(home: Path, chat: Chat) -> None:
    model = chance.choice(CLAUDE_MODELS)
    place = {
        "sessionId": chat.id,
        "cwd": str(chat.folder),
        "gitBranch": chance.choice(BRANCHES),
    }
    lines: list[Any] = [
        {"type": "ai-title", "aiTitle": chat.title, "sessionId": chat.id}
    ]
    context = 18_000
    for step in range(chat.steps * 2):
        written = chance.randint(500, 6_000)
        usage = {
            "input_tokens": 6,
            "output_tokens": chance.randint(80, 1_500),
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": context,
        }
        context = (context + written) % 900_000
        name = f"{chat.id}-{step}"
        message = {
            "id": name,
            "model": model,
            "stop_reason": "end_turn",
            "usage": usage,
        }
        time = chat.time(step).isoformat().replace("+00:00", "Z")
        lines.append(
            {"type": "assistant", "message": message, "timestamp": time} | place
        )
    path = home / ".claude/projects" / chat.folder.name / f"{chat.id}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    )


def usage_events(chat: Chat) -> list[Any]:
    model, cents = chance.choice(list(CURSOR_MODELS.items()))
    return [
        {
            "timestamp": str(int(chat.time(step).timestamp() * 1000)),
            "model": model,
            "conversationId": chat.id,
            "kind": "USAGE_EVENT_KIND_INCLUDED_IN_PRO",
            "chargedCents": round(cents * chance.uniform(0.3, 1.5), 2),
            "tokenUsage": {
                "inputTokens": chance.randint(500, 9_000),
                "outputTokens": chance.randint(200, 2_000),
                "cacheReadTokens": chance.randint(20_000, 90_000),
            },
        }
        for step in range(chat.steps // 3 + 1)
    ]


def tell_the_editor(home: Path, chats: list[Chat]) -> None:
    with closing(sqlite3.connect(home / "state.vscdb")) as editor, editor:
        editor.execute(
            "CREATE TABLE composerHeaders (composerId TEXT PRIMARY KEY, value TEXT)"
        )
        for chat in chats:
            folder = {"uri": {"fsPath": str(chat.folder)}}
            header = json.dumps({"name": chat.title, "workspaceIdentifier": folder})
            editor.execute(
                "INSERT INTO composerHeaders VALUES (?, ?)", (chat.id, header)
            )


class MadeUpUser(User):
    def __init__(self, home: Path, programs: Path) -> None:
        super().__init__(home, programs, "pro-plus-two-pools")
        for _ in range(CHATS_IN_EACH_HOST):
            write_transcript(home, Chat(home))
        chats = [Chat(home) for _ in range(CHATS_IN_EACH_HOST)]
        tell_the_editor(home, chats)
        self.events = [event for chat in chats for event in usage_events(chat)]
        self.events.sort(key=lambda event: event["timestamp"], reverse=True)

    def calls(self, query: Any) -> Any:
        start, end = int(query["startDate"]), int(query["endDate"])
        rows = [row for row in self.events if start <= int(row["timestamp"]) <= end]
        first = (query["page"] - 1) * query["pageSize"]
        page = rows[first : first + query["pageSize"]]
        return {"totalUsageEventsCount": len(rows), "usageEventsDisplay": page}


def draw(user: User, picture: Path) -> None:
    page = user.home / "report.html"
    browser = ["chromium", "--headless", "--no-sandbox", "--hide-scrollbars"]
    # The page loads nothing, and the browser is to reach no one either.
    offline = [
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    for command in (
        [user.cli, "budget", "set", "150", "--source", "claude", "--period", "week"],
        [user.cli, "budget", "set", "20", "--source", "cursor", "--enforce"],
        [user.cli, "report", "30d", "--html", str(page)],
        [
            *browser,
            *offline,
            "--window-size=1200,1266",
            f"--screenshot={picture}",
            page.as_uri(),
        ],
    ):
        subprocess.run(command, env=user.env, check=True, capture_output=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        user = MadeUpUser(Path(scratch) / "home", Path(sys.argv[1]).resolve())
        if sys.argv[2] == "--":
            subprocess.run(sys.argv[3:], env=user.env, cwd=user.home, check=False)
        else:
            draw(user, Path(sys.argv[2]).resolve())


if __name__ == "__main__":
    main()
