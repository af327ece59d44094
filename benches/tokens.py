#!/usr/bin/env python3
"""Count what a chat pays for, in o200k_base tokens. Prints Markdown. Needs `pip install rs-bpe`."""

import argparse
import json
import tempfile
from pathlib import Path

from rs_bpe.bpe import openai  # type: ignore[import-not-found]
from sandbox import McpClient, User

PLANS = {
    "Request plan": "team-requests",
    "Token plan, conserving, with a notice": "teams-api-pool-empty",
    "Token plan, under pace": "pro-plus-two-pools",
}


def costs(user: User) -> list[list[str]]:
    """The texts of a default chat, of an hour of repeats, and of a chat with the server on."""
    user.run("install", "--mcp")
    rule = next(user.home.rglob("cursor-usage.mdc")).read_text()
    chat = [rule, user.told("sessionStart", "a"), user.told("beforeSubmitPrompt", "a")]
    script = json.loads(user.run("preview", "--json"))["now"]
    repeats = [script["repeat"]] * (3600 // script["repeatSeconds"])
    with McpClient(user) as client:
        tools = client.ask("tools/list", {})
        server = [
            client.greeting["instructions"],
            json.dumps(tools, separators=(",", ":")),
        ]
        server += [block["text"] for block in client.call("get_usage")["content"]]
    return [chat, repeats, chat + server]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with both programs")
    programs, tokenizer = parser.parse_args().programs.resolve(), openai.o200k_base()
    print("| Plan | A default chat | An hour of repeats | A chat with the server on |")
    print("|---|--:|--:|--:|")
    for label, scenario in PLANS.items():
        with (
            tempfile.TemporaryDirectory() as scratch,
            User(Path(scratch, "home"), programs, scenario) as user,
        ):
            counts = [f"{sum(map(tokenizer.count, texts)):,}" for texts in costs(user)]
        print(f"| {label} | {' | '.join(counts)} |")


if __name__ == "__main__":
    main()
