#!/usr/bin/env python3
"""Write a made-up corpus of Claude Code transcripts and its true totals.

DIR/projects gets the transcripts, and DIR/expect.json the totals (overall, per model, per UTC day
and per session) with the corpus's shape. The same arguments always give the same bytes.

Lines have the form that Claude Code 2.1.358 writes. Their mix follows 1.4 GB of real transcripts:
29% of the bytes are in lines that mention "usage", 54% are user lines of about 7 kB with tool
results in them, and there are 17 strings and 28 backslashes to the kB.
"""

import argparse
import json
import random
import re
import uuid
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, BinaryIO

Object = dict[str, Any]


@dataclass(frozen=True)
class Rates:
    """Nano-dollars per token."""

    input: int
    output: int
    write_5m: int
    write_1h: int
    read: int


PRICES = {
    "claude-opus-4-8": Rates(5000, 25000, 6250, 10000, 500),
    "claude-opus-5": Rates(5000, 25000, 6250, 10000, 500),
    "claude-sonnet-4-6": Rates(3000, 15000, 3750, 6000, 300),
    "claude-haiku-4-5-20251001": Rates(1000, 5000, 1250, 2000, 100),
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
BRANCHES = ("main", "checkout", "fix/search")
SOURCE_TEXT = (
    "let fn return self the of a to cache token usage request value error test "
    '=> { } [ ] ( ); Ok(()) function transcript context result "name": C:\\temp '
    "naïve 数据 → \n \n \t"
)
WORDS = SOURCE_TEXT.split(" ")
# Tool output that quotes a transcript. It must not be counted.
DECOY = (
    '{"type":"assistant","message":{"model":"claude-opus-5","id":"msg_decoy",'
    '"usage":{"input_tokens":999999,"output_tokens":999999}}}\n'
)
CHUNK_BYTES = 110
FRESH_CONTEXT = 15_000
COMPACT_AT = 180_000


def dump(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class Corpus:
    """The randomness, the text and the true sums that all the files share."""

    def __init__(self, seed: int, lean: bool) -> None:
        self.rng = random.Random(seed)
        self.lean = lean
        # Text is escaped once, here, and put in where a line says "@TEXT@".
        texts = [" ".join(self.rng.choices(WORDS, k=22)) for _ in range(4000)]
        texts[::400] = [DECOY] * 10
        self.chunks = [dump(text)[1:-1].encode() for text in texts]
        self.by_model = defaultdict[str, Counter[str]](Counter)
        self.by_day = defaultdict[str, Counter[str]](Counter)
        self.by_session = defaultdict[str, Counter[str]](Counter)
        self.shape = Counter[str]()

    def uuid(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))

    def hex(self, digits: int) -> str:
        return f"{self.rng.getrandbits(4 * digits):0{digits}x}"

    def text(self, median_bytes: int) -> bytes:
        size = min(median_bytes * self.rng.lognormvariate(0, 1.2), 200_000)
        count = 1 + int(size) // CHUNK_BYTES
        start = self.rng.randrange(len(self.chunks) - count)
        return b"".join(self.chunks[start : start + count])

    def measure(self, kind: str, line: bytes) -> None:
        self.shape["bytes"] += len(line)
        self.shape["backslashes"] += line.count(b"\\")
        self.shape["quotes"] += line.count(b'"') - line.count(b'\\"')
        if b'"usage"' in line:
            self.shape["usage_bytes"] += len(line)
        elif kind == "user":
            self.shape["user_bytes"] += len(line)
            self.shape["user_lines"] += 1

    def write(self, root: Path, size: float, files: int) -> None:
        """Writes sessions, each with a main file and two subagents."""
        rng = self.rng
        weights = [
            rng.lognormvariate(0, 1.2) * (0.4 if n % 3 else 1) for n in range(files)
        ]
        scale = size / sum(weights)
        for number, weight in enumerate(weights):
            if number % 3 == 0:
                start = timedelta(seconds=rng.randrange(30 * 86400))
                session = Session(
                    id=self.uuid(),
                    cwd=rng.choice(PROJECTS),
                    branch=rng.choice(BRANCHES),
                    started=datetime(2026, 9, 1, tzinfo=UTC) + start,
                )
                agent = None
                name = f"{session.id}.jsonl"
            else:
                agent = "a" + self.hex(16)
                nest = "subagents/workflows/wf_1" if number % 12 == 11 else "subagents"
                name = f"{session.id}/{nest}/agent-{agent}.jsonl"
            path = root / "projects" / re.sub("[^A-Za-z0-9]", "-", session.cwd) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as out:
                Transcript(self, out, session, agent).fill(weight * scale)

    def expectations(self) -> Object:
        def row(sums: Counter[str]) -> Object:
            return {name: sums[name] for name in COUNTS} | {
                "cost_usd": sums["nano"] / 1e9
            }

        def rows(groups: dict[str, Counter[str]]) -> Object:
            return {key: row(groups[key]) for key in sorted(groups)}

        shape = self.shape
        kilobytes = shape["bytes"] / 1000
        return {
            "shape": {
                "calls": shape["calls"],
                "usage_lines_pct": round(100 * shape["usage_bytes"] / shape["bytes"]),
                "user_lines_pct": round(100 * shape["user_bytes"] / shape["bytes"]),
                "user_line_bytes": shape["user_bytes"] // shape["user_lines"],
                "strings_per_kb": round(shape["quotes"] / 2 / kilobytes),
                "backslashes_per_kb": round(shape["backslashes"] / kilobytes),
            },
            "totals": row(sum(self.by_model.values(), Counter())),
            "by_model": rows(self.by_model),
            "by_day": rows(self.by_day),
            "by_session": rows(self.by_session),
        }


@dataclass(frozen=True)
class Session:
    id: str
    cwd: str
    branch: str
    started: datetime


class Transcript:
    """One file: a session's main thread, or a subagent's."""

    def __init__(
        self, corpus: Corpus, out: BinaryIO, session: Session, agent: str | None
    ) -> None:
        self.corpus = corpus
        self.rng = corpus.rng
        self.out = out
        self.session = session
        self.agent = agent
        self.model = self.rng.choice(list(PRICES))
        self.clock = session.started
        self.context = FRESH_CONTEXT
        self.parent: str | None = None

    def fill(self, size: float) -> None:
        """Writes whole steps until the file holds `size` bytes."""
        self.prompt()
        while self.out.tell() < size:
            tool_id = "toolu_" + self.corpus.hex(24)
            usage = self.call(tool_id)
            if not self.corpus.lean:
                self.tool_result(tool_id, usage)
                self.bookkeeping()
            if self.context > COMPACT_AT:
                self.context = FRESH_CONTEXT
                self.emit({"type": "system", "subtype": "compact_boundary"})
            if not self.agent and self.rng.random() < 0.08:
                self.clock += timedelta(seconds=self.rng.expovariate(1 / 240))
                self.prompt()

    def prompt(self) -> None:
        message = {"role": "user", "content": "@TEXT@"}
        self.emit({"type": "user", "message": message}, median_text=150)

    def call(self, tool_id: str) -> Object:
        """Writes a line for each block of one answer, and gives its usage."""
        usage = self.usage()
        blocks = self.blocks(tool_id)
        message_id = "msg_" + self.corpus.hex(24)
        request_id = "req_" + self.corpus.hex(24)
        for block in blocks:
            # A subagent's early lines are written before the final count is known.
            is_partial = self.agent and block is not blocks[-1]
            message = {
                "model": self.model,
                "id": message_id,
                "type": "message",
                "role": "assistant",
                "content": [block],
                "stop_reason": None if is_partial else "tool_use",
                "stop_sequence": None,
                "usage": usage | {"output_tokens": 2} if is_partial else usage,
            }
            line = {"message": message, "requestId": request_id, "type": "assistant"}
            self.emit(line, median_text=0 if self.corpus.lean else 400)
            if block is blocks[0]:
                self.count(usage)
        self.context += usage["cache_creation_input_tokens"]
        return usage

    def usage(self) -> Object:
        written = self.rng.randint(100, 6000)
        for_an_hour = 0 if self.agent else written
        return {
            "input_tokens": self.rng.randint(1, 12),
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": self.context,
            "output_tokens": self.rng.randint(40, 2500),
            "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
            "service_tier": "standard",
            "cache_creation": {
                "ephemeral_1h_input_tokens": for_an_hour,
                "ephemeral_5m_input_tokens": written - for_an_hour,
            },
            "inference_geo": "not_available",
            "iterations": [],
            "speed": "standard",
        }

    def blocks(self, tool_id: str) -> list[Object]:
        if self.corpus.lean:
            return [{"type": "text", "text": "ok"}]
        blocks: list[Object] = []
        if self.rng.random() < 0.45:
            signature = self.corpus.hex(600)
            blocks.append(
                {"type": "thinking", "thinking": "@TEXT@", "signature": signature}
            )
        if self.rng.random() < 0.45:
            blocks.append({"type": "text", "text": "@TEXT@"})
        command = {"command": "@TEXT@"}
        return [
            *blocks,
            {"type": "tool_use", "id": tool_id, "name": "Bash", "input": command},
        ]

    def count(self, usage: Object) -> None:
        rates = PRICES[self.model]
        writes = usage["cache_creation"]
        sums = {name: usage[name] for name in COUNTS}
        sums["nano"] = (
            usage["input_tokens"] * rates.input
            + usage["output_tokens"] * rates.output
            + writes["ephemeral_5m_input_tokens"] * rates.write_5m
            + writes["ephemeral_1h_input_tokens"] * rates.write_1h
            + usage["cache_read_input_tokens"] * rates.read
        )
        self.corpus.shape["calls"] += 1
        self.corpus.by_model[self.model].update(sums)
        self.corpus.by_day[self.clock.date().isoformat()].update(sums)
        self.corpus.by_session[self.session.id].update(sums)

    def tool_result(self, tool_id: str, usage: Object) -> None:
        chance = self.rng.random()
        result: Object
        if chance < 0.01 and not self.agent:
            # A subagent's summary repeats a usage as real JSON, which is not billable.
            result = {"status": "completed", "content": "@TEXT@", "usage": usage}
        elif chance < 0.4:
            lines = [
                f"+    let total = items[{n}].price;"
                for n in range(self.rng.randint(20, 135))
            ]
            patch = [{"oldStart": 10, "oldLines": 6, "newStart": 10, "lines": lines}]
            result = {
                "filePath": "src/cart.rs",
                "originalFile": "@TEXT@",
                "structuredPatch": patch,
            }
        else:
            result = {"stdout": "@TEXT@", "stderr": "", "interrupted": False}
        content = [{"tool_use_id": tool_id, "type": "tool_result", "content": "@TEXT@"}]
        message = {"role": "user", "content": content}
        self.emit(
            {"type": "user", "message": message, "toolUseResult": result},
            median_text=1330,
        )

    def bookkeeping(self) -> None:
        """Writes the lines that are neither the user's nor the model's."""
        if self.rng.random() < 0.5:
            attachment = {
                "type": "edited_text_file",
                "filename": "a.rs",
                "snippet": "@TEXT@",
            }
            self.emit(
                {"type": "attachment", "attachment": attachment}, median_text=1950
            )
        if self.rng.random() < 0.1:
            backup = {"backupFileName": self.corpus.hex(16), "version": 1}
            files = {f"src/file{n}.rs": backup for n in range(self.rng.randint(1, 40))}
            self.write(
                {
                    "type": "file-history-snapshot",
                    "snapshot": {"trackedFileBackups": files},
                }
            )
        if not self.agent and self.rng.random() < 0.05:
            title = f"Change number {self.session.id[:4]}"
            self.write(
                {"type": "ai-title", "aiTitle": title, "sessionId": self.session.id}
            )

    def emit(self, members: Object, median_text: int = 0) -> None:
        """Writes a line with the members that every line of a conversation has."""
        self.clock += timedelta(milliseconds=self.rng.randrange(200, 9000))
        line: Object = {
            "parentUuid": self.parent,
            "isSidechain": bool(self.agent),
            **({"agentId": self.agent} if self.agent else {}),
            **members,
            "uuid": self.corpus.uuid(),
            "timestamp": self.clock.isoformat(timespec="milliseconds").replace(
                "+00:00", "Z"
            ),
            "userType": "external",
            "entrypoint": "cli",
            "cwd": self.session.cwd,
            "sessionId": self.session.id,
            "version": "2.1.358",
            "gitBranch": self.session.branch,
        }
        self.parent = line["uuid"]
        self.write(line, self.corpus.text(median_text) if median_text else b"")

    def write(self, line: Object, text: bytes = b"") -> None:
        written = dump(line).encode().replace(b"@TEXT@", text) + b"\n"
        self.corpus.measure(line["type"], written)
        self.out.write(written)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "dir", type=Path, metavar="DIR", help="DIR/projects must not exist yet"
    )
    parser.add_argument(
        "--megabytes", type=float, required=True, help="about so many in all"
    )
    parser.add_argument("--seed", type=int, default=1, help="default 1")
    parser.add_argument(
        "--files", type=int, help="default one per megabyte; 1 is one big session"
    )
    parser.add_argument(
        "--lean",
        action="store_true",
        help="calls and prompts only: about 1,000 calls a megabyte",
    )
    args = parser.parse_args()
    files = max(1, round(args.megabytes)) if args.files is None else args.files
    if args.megabytes <= 0 or files < 1:
        parser.error("--megabytes and --files must be positive")
    if (args.dir / "projects").exists():
        parser.error(f"{args.dir / 'projects'} already exists")
    corpus = Corpus(args.seed, args.lean)
    corpus.write(args.dir, args.megabytes * 1e6, files)
    expect = {
        "about": f"Generated corpus: {args.megabytes:g} MB in {files} files, seed {args.seed}.",
        "source": "benches/make_transcripts.py",
        **corpus.expectations(),
    }
    (args.dir / "expect.json").write_text(json.dumps(expect, indent=2) + "\n")


if __name__ == "__main__":
    main()
