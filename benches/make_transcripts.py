#!/usr/bin/env python3
"""Write a made-up corpus of Claude Code transcripts and its true totals.

DIR/projects gets the transcripts, DIR/expect.json the totals (overall, per model,
per UTC day and per session). The same arguments always give the same bytes.
Lines have the shapes that Claude Code 2.1.358 writes.
"""

import argparse
import json
import random
import re
import uuid
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

Object = dict[str, Any]

# Nano-dollars per token: input, output, 5-minute write, 1-hour write, cache read.
PRICES = {
    "claude-opus-4-8": (5000, 25000, 6250, 10000, 500),
    "claude-opus-5": (5000, 25000, 6250, 10000, 500),
    "claude-sonnet-4-6": (3000, 15000, 3750, 6000, 300),
    "claude-haiku-4-5-20251001": (1000, 5000, 1250, 2000, 100),
}
COUNTS = (
    "input_tokens",
    "output_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
)
PROJECTS = (
    "/home/dev/shop",
    "/home/dev/api_v2.1",
    "/home/dev/项目/notes",
    "/srv/build tools",
)
WORDS = [
    "let",
    "fn",
    "return",
    "self",
    "the",
    "of",
    "a",
    "to",
    "cache",
    "token",
    "usage",
    "request",
    "value",
    "error",
    "test",
    "=>",
    "{",
    "}",
    "(",
    ");",
    "Ok(())",
    '"name":',
    '"src/main.rs"',
    "C:\\temp",
    "naïve",
    "数据",
    "→",
    "\n",
    "\n",
    "\n",
    "\t",
]
DECOY = (
    '{"type":"assistant","message":{"model":"claude-opus-5","id":"msg_decoy",'
    '"usage":{"input_tokens":999999,"output_tokens":999999}}}\n'
)


def dump(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class Corpus:
    def __init__(self, seed: int) -> None:
        self.rng = rng = random.Random(seed)
        # Text is escaped once, here, and spliced in where a line says "@TEXT@".
        self.chunks = [
            dump(" ".join(rng.choices(WORDS, k=45)))[1:-1].encode() for _ in range(2000)
        ]
        self.chunks[::100] = [dump(DECOY)[1:-1].encode()] * 20
        self.sums: dict[str, defaultdict[str, Counter[str]]] = {
            group: defaultdict(Counter)
            for group in ("by_model", "by_day", "by_session")
        }

    def uuid(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))

    def hex(self, digits: int) -> str:
        return f"{self.rng.getrandbits(4 * digits):0{digits}x}"

    def text(self, median_bytes: int) -> bytes:
        size = min(median_bytes * self.rng.lognormvariate(0, 1.2), 200_000)
        count = 1 + int(size) // 220
        start = self.rng.randrange(len(self.chunks) - count)
        return b"".join(self.chunks[start : start + count])

    def transcript(
        self,
        path: Path,
        size: float,
        session: str,
        cwd: str,
        clock: datetime,
        agent: str | None,
    ) -> None:
        """Write whole turns to `path` until it holds `size` bytes."""
        rng, context = self.rng, 15_000
        parent: str | None = None
        model = rng.choice(list(PRICES))
        path.parent.mkdir(parents=True, exist_ok=True)

        def emit(before: Object, after: Object | None = None, text: bytes = b"") -> str:
            nonlocal parent, clock
            clock += timedelta(milliseconds=rng.randrange(200, 9000))
            line: Object = {
                "parentUuid": parent,
                "isSidechain": bool(agent),
                **({"agentId": agent} if agent else {}),
                **before,
                "uuid": self.uuid(),
                "timestamp": clock.isoformat(timespec="milliseconds").replace(
                    "+00:00", "Z"
                ),
                **(after or {}),
                "userType": "external",
                "entrypoint": "cli",
                "cwd": cwd,
                "sessionId": session,
                "version": "2.1.358",
                "gitBranch": "main",
            }
            parent = line["uuid"]
            out.write(dump(line).encode().replace(b"@TEXT@", text) + b"\n")
            return str(line["timestamp"])

        with path.open("wb") as out:
            emit(
                {"type": "user", "message": {"role": "user", "content": "@TEXT@"}},
                text=self.text(300),
            )
            while out.tell() < size:
                fresh, output, written = (
                    rng.randint(1, 12),
                    rng.randint(40, 2500),
                    rng.randint(100, 6000),
                )
                short, hour = (written, 0) if agent else (0, written)
                message_id, request_id, tool_id = (
                    kind + self.hex(24) for kind in ("msg_", "req_", "toolu_")
                )
                blocks: list[tuple[Object, int]] = [
                    (
                        {
                            "type": "thinking",
                            "thinking": "@TEXT@",
                            "signature": self.hex(400),
                        },
                        1200,
                    ),
                    ({"type": "text", "text": "@TEXT@"}, 150),
                ]
                blocks = [block for block in blocks if rng.random() < 0.6]
                blocks.append(
                    (
                        {
                            "type": "tool_use",
                            "id": tool_id,
                            "name": "Bash",
                            "input": {"command": "@TEXT@"},
                        },
                        120,
                    )
                )
                stamps = []
                for index, (block, median) in enumerate(blocks):
                    partial = (
                        agent and index < len(blocks) - 1
                    )  # written before the final count was known
                    usage = {
                        "input_tokens": fresh,
                        "cache_creation_input_tokens": written,
                        "cache_read_input_tokens": context,
                        "output_tokens": 2 if partial else output,
                        "server_tool_use": {
                            "web_search_requests": 0,
                            "web_fetch_requests": 0,
                        },
                        "service_tier": "standard",
                        "cache_creation": {
                            "ephemeral_1h_input_tokens": hour,
                            "ephemeral_5m_input_tokens": short,
                        },
                        "inference_geo": "not_available",
                        "iterations": [],
                        "speed": "standard",
                    }
                    message = {
                        "model": model,
                        "id": message_id,
                        "type": "message",
                        "role": "assistant",
                        "content": [block],
                        "stop_reason": None if partial else "tool_use",
                        "stop_sequence": None,
                        "usage": usage,
                        "stop_details": None,
                    }
                    stamps.append(
                        emit(
                            {
                                "message": message,
                                "requestId": request_id,
                                "type": "assistant",
                            },
                            text=self.text(median),
                        )
                    )
                cost = sum(
                    n * rate
                    for n, rate in zip(
                        (fresh, output, short, hour, context), PRICES[model]
                    )
                )
                for sums, key in zip(
                    self.sums.values(), (model, stamps[0][:10], session)
                ):
                    sums[key].update(
                        dict(zip(COUNTS, (fresh, output, written, context)), nano=cost)
                    )
                context = context + written if context < 180_000 else 15_000

                result: Object = {
                    "stdout": "@TEXT@",
                    "stderr": "",
                    "interrupted": False,
                }
                if (
                    not agent and rng.random() < 0.02
                ):  # a subagent's summary: real JSON, but not billable
                    result = {
                        "status": "completed",
                        "content": "@TEXT@",
                        "usage": usage,
                    }
                content = [
                    {"tool_use_id": tool_id, "type": "tool_result", "content": "@TEXT@"}
                ]
                emit(
                    {"type": "user", "message": {"role": "user", "content": content}},
                    {"toolUseResult": result},
                    self.text(2200),
                )
                if rng.random() < 0.1:
                    out.write(
                        dump(
                            {
                                "type": "last-prompt",
                                "leafUuid": parent,
                                "sessionId": session,
                            }
                        ).encode()
                        + b"\n"
                    )

    def write(self, root: Path, size: float, files: int) -> None:
        weights = [
            self.rng.lognormvariate(0, 1.2) * (0.4 if i % 3 else 1)
            for i in range(files)
        ]
        scale = size / sum(weights)
        for i, weight in enumerate(weights):
            agent = (
                "a" + self.hex(16) if i % 3 else None
            )  # each session file is followed by two subagents
            if not agent:
                session, cwd = self.uuid(), self.rng.choice(PROJECTS)
                clock = datetime(2026, 9, 1, tzinfo=UTC) + timedelta(
                    seconds=self.rng.randrange(30 * 86400)
                )
                folder = root / "projects" / re.sub("[^A-Za-z0-9]", "-", cwd)
            nest = "subagents/workflows/wf_1" if i % 12 == 11 else "subagents"
            name = (
                f"{session}/{nest}/agent-{agent}.jsonl" if agent else f"{session}.jsonl"
            )
            self.transcript(folder / name, weight * scale, session, cwd, clock, agent)

    def expectations(self) -> Object:
        def row(sums: Counter[str]) -> Object:
            return {
                **{name: sums[name] for name in COUNTS},
                "cost_usd": sums["nano"] / 1e9,
            }

        groups = {
            group: {key: row(sums[key]) for key in sorted(sums)}
            for group, sums in self.sums.items()
        }
        return {"totals": row(sum(self.sums["by_model"].values(), Counter())), **groups}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "dir",
        type=Path,
        metavar="DIR",
        help="where to write; DIR/projects must not exist yet",
    )
    parser.add_argument(
        "--megabytes",
        type=float,
        required=True,
        metavar="N",
        help="about N million bytes in all",
    )
    parser.add_argument("--seed", type=int, default=1, metavar="S", help="default 1")
    parser.add_argument(
        "--files",
        type=int,
        metavar="K",
        help="default one per megabyte; 1 gives one big session",
    )
    args = parser.parse_args()
    files = max(1, round(args.megabytes)) if args.files is None else args.files
    if args.megabytes <= 0 or files < 1:
        parser.error("--megabytes and --files must be positive")
    if (args.dir / "projects").exists():
        parser.error(f"{args.dir / 'projects'} already exists")
    corpus = Corpus(args.seed)
    corpus.write(args.dir, args.megabytes * 1e6, files)
    expect = {
        "about": f"Generated corpus: {args.megabytes:g} MB in {files} files, seed {args.seed}.",
        "source": "benches/make_transcripts.py",
        **corpus.expectations(),
    }
    (args.dir / "expect.json").write_text(json.dumps(expect, indent=2) + "\n")


if __name__ == "__main__":
    main()
