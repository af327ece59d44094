"""A throwaway signed-in user, with Cursor's dashboard simulated on loopback."""

import base64
import json
import os
import sqlite3
import subprocess
import sys
import threading
import time
from bisect import bisect_left, bisect_right
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self

SCENARIOS = Path(__file__).parent.parent / "tests/fixtures/scenarios"
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}


def load_scenario(name: str) -> Any:
    """Today is ten days into a thirty-day cycle."""
    start = datetime.now(UTC) - timedelta(days=10)
    text = (SCENARIOS / f"{name}.json").read_text()
    for edge, moment in (("start", start), ("end", start + timedelta(days=30))):
        milliseconds = str(int(moment.timestamp() * 1000))
        text = text.replace(f"{{{{cycle_{edge}}}}}", moment.isoformat())
        text = text.replace(f"{{{{cycle_{edge}_ms}}}}", milliseconds)
    return json.loads(text)


class User:
    def __init__(self, home: Path, programs: Path, scenario_name: str) -> None:
        self.home, self.requests = home, list[str]()
        self.cli = str(programs / "cursor-usage")
        self.hook = str(programs / "cursor-usage-hook")
        self.call_times = list[int]()
        scenario, user = load_scenario(scenario_name), self

        class Dashboard(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                path = self.path.partition("?")[0]
                user.requests.append(path)
                reply = scenario["responses"].get(path, {"status": 404, "body": {}})
                if path.endswith("get-filtered-usage-events"):
                    reply = {"status": 200, "body": user.calls(json.loads(sent))}
                self.send_response(reply["status"])
                self.end_headers()
                # A program may exit while its look for a release is under way.
                with suppress(ConnectionError):
                    self.wfile.write(json.dumps(reply["body"]).encode())

            do_POST = do_GET

            def log_message(self, format: str, *args: Any) -> None:
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Dashboard)
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{self.server.server_port}"
        self.env = {
            "HOME": str(home),
            "PATH": os.defpath,
            "CURSOR_STATE_DB": str(home / "state.vscdb"),
            "CURSOR_USAGE_API_URL": url,
            "CURSOR_USAGE_UPDATE_URL": f"{url}/release",
        }
        claims = json.dumps({"sub": scenario["sub"], "exp": time.time() + 86400})
        items = {
            "accessToken": f"e30.{base64.urlsafe_b64encode(claims.encode()).decode()}.x",
            "cachedTeam": json.dumps({"teamId": scenario["team_id"]}),
        }
        home.mkdir()
        with closing(sqlite3.connect(home / "state.vscdb")) as database, database:
            database.execute("CREATE TABLE ItemTable (key TEXT UNIQUE, value BLOB)")
            insert = "INSERT INTO ItemTable VALUES ('cursorAuth/' || ?, ?)"
            database.executemany(insert, items.items())

    def __enter__(self) -> Self:
        self.run("usage")
        return self

    def __exit__(self, *_: object) -> None:
        self.server.shutdown()

    def calls(self, query: dict[str, Any]) -> dict[str, Any]:
        """A page of made-up usage events, one for each of `call_times`, newest first."""
        first = bisect_left(self.call_times, int(query["startDate"]))
        end = bisect_right(self.call_times, int(query["endDate"]))
        skipped, size = (query["page"] - 1) * query["pageSize"], query["pageSize"]
        events = [
            {
                "timestamp": str(self.call_times[index]),
                "model": f"model-{index % 7}",
                "tokenUsage": {"inputTokens": index % 900, "cacheReadTokens": 40_000},
                "chargedCents": 4,
                "conversationId": f"chat-{index // 15}",
            }
            for index in range(end - 1, first - 1, -1)[skipped : skipped + size]
        ]
        return {"totalUsageEventsCount": end - first, "usageEventsDisplay": events}

    def run(self, *arguments: str) -> str:
        command = [self.cli, *arguments]
        return subprocess.check_output(command, env=self.env, cwd=self.home, text=True)

    def told(self, name: str, chat: str) -> str:
        reply = subprocess.check_output(
            self.hook, env=self.env, input=event(name, chat)
        )
        return str(json.loads(reply).get("additional_context", ""))

    def workers(self, argument: str) -> int:
        """How many of this user's background processes were started with this argument."""
        count = 0
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                arguments = (process / "cmdline").read_bytes().split(b"\0")
                is_worker = arguments[1:3] == [b"refresh", argument.encode()]
                count += is_worker and (process / "cwd").readlink() == self.home
        return count

    def end_workers(self) -> None:
        """A worker ends when no request is left."""
        for request in self.home.glob(".cursor-usage/requests/*"):
            request.unlink(missing_ok=True)

    def time(self, command: list[str], stdin: bytes = b"") -> tuple[float, bytes]:
        """Milliseconds from spawn to exit, with pipes as a host uses them, and the output."""
        (child_in, our_in), (our_out, child_out) = os.pipe(), os.pipe()
        pipes = [
            (os.POSIX_SPAWN_DUP2, child_in, 0),
            (os.POSIX_SPAWN_DUP2, child_out, 1),
        ]
        with open(our_in, "wb", 0) as writer, open(our_out, "rb", 0) as reader:
            started = time.perf_counter()
            child = os.posix_spawn(command[0], command, self.env, file_actions=pipes)
            os.close(child_out)
            # Our copy of the reading end stays open, since the empty program never reads.
            writer.write(stdin)
            writer.close()
            output = reader.readall()
            status = os.waitpid(child, 0)[1]
            elapsed = time.perf_counter() - started
        os.close(child_in)
        if status != 0:
            sys.exit(f"{command} failed")
        return elapsed * 1e3, output


def event(name: str, chat: str, size: int = 4000) -> bytes:
    """A Cursor payload of about this many bytes, padded with escaped source code."""
    line = '    let total = items.get("price").map(|p| p * 2); // a\\b\n'
    output = json.dumps({"content": line * (size // 73)})
    payload = {
        "conversation_id": chat,
        "generation_id": os.urandom(16).hex(),
        "model": "default",
        "tool_output": output,
        "hook_event_name": name,
        "cursor_version": "3.20.17",
        "workspace_roots": ["/home/ada/shop"],
    }
    return json.dumps(payload).encode()


class ClaudeChat:
    """A made-up chat of Claude Code: its transcript, and the events that it would send."""

    def __init__(self, home: Path, name: str) -> None:
        self.name = name
        self.transcript = home / f".claude/projects/-home-ada-shop/{name}.jsonl"
        self.transcript.parent.mkdir(parents=True, exist_ok=True)

    def add_calls(self, count: int, start: datetime) -> None:
        """They follow each other by five seconds."""
        with self.transcript.open("a") as file:
            for number in range(count):
                message = {
                    "id": f"msg_{os.urandom(12).hex()}",
                    "model": "claude-sonnet-4-6",
                    "stop_reason": "tool_use",
                    "usage": {"cache_read_input_tokens": 50_000, "output_tokens": 300},
                }
                line = {
                    "type": "assistant",
                    "sessionId": self.name,
                    "cwd": "/home/ada/shop",
                    "timestamp": (start + timedelta(seconds=5 * number)).isoformat(),
                    "message": message,
                }
                file.write(json.dumps(line, separators=(",", ":")) + "\n")

    def event(self, name: str) -> bytes:
        payload = {
            "session_id": self.name,
            "transcript_path": str(self.transcript),
            "cwd": "/home/ada/shop",
            "hook_event_name": name,
            "tool_calls": [{"tool_name": "Read", "tool_response": "code " * 800}],
        }
        return json.dumps(payload).encode()


class McpClient:
    def __init__(self, user: User) -> None:
        pipe = subprocess.PIPE
        self.server = subprocess.Popen(
            [user.cli, "mcp"], env=user.env, cwd=user.home, stdin=pipe, stdout=pipe
        )
        self.greeting = self.ask("initialize", HELLO)

    def __enter__(self) -> Self:
        self.send({"method": "notifications/initialized"})
        return self

    def __exit__(self, *_: object) -> None:
        self.server.communicate()

    def send(self, message: dict[str, Any]) -> None:
        assert self.server.stdin
        self.server.stdin.write(
            json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
        )
        self.server.stdin.flush()

    def ask(self, method: str, params: dict[str, Any]) -> Any:
        assert self.server.stdout
        self.send({"id": 1, "method": method, "params": params})
        return json.loads(self.server.stdout.readline())["result"]

    def call(self, tool: str, **arguments: object) -> Any:
        result = self.ask("tools/call", {"name": tool, "arguments": arguments})
        if result["isError"]:
            sys.exit(f"{tool} failed: {result}")
        return result
