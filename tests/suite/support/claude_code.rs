//! The real Claude Code, talking to a scripted model on loopback.
//!
//! `.ci/run` installs it from npm and runs its tests with no network but loopback.
#![cfg(target_os = "linux")]

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::{CLI, HOOK, Home, eventually, run};

/// The folder that npm installed the real clients into.
pub fn npm_folder() -> PathBuf {
    std::env::var_os("CURSOR_USAGE_TEST_TOOLS")
        .expect("see .ci/run")
        .into()
}

/// One call that Claude Code made to the model.
#[derive(Clone, Debug)]
pub struct Request {
    /// Counts from 0, and never starts again.
    pub number: usize,
    pub body: Value,
}

impl Request {
    /// Whether `text` is anywhere in the conversation so far.
    pub fn mentions(&self, text: &str) -> bool {
        self.body["messages"].to_string().contains(text)
    }

    /// How many tool results the conversation holds.
    pub fn tool_results(&self) -> usize {
        let messages = self.body["messages"].to_string();
        messages.matches(r#""type":"tool_result""#).count()
    }
}

/// What the model answers to one request.
pub struct Answer {
    content: Content,
    usage: Value,
    delay: Duration,
}

enum Content {
    Text(String),
    Tool { name: String, input: Value },
    Error,
}

impl Answer {
    /// Ends the turn.
    pub fn text(text: &str) -> Self {
        Self::of(Content::Text(text.to_owned()))
    }

    pub fn tool(name: &str, input: Value) -> Self {
        let name = name.to_owned();
        Self::of(Content::Tool { name, input })
    }

    pub fn bash(command: &str) -> Self {
        Self::tool("Bash", json!({"command": command}))
    }

    /// An API error that Claude Code does not try again.
    pub fn error() -> Self {
        Self::of(Content::Error)
    }

    fn of(content: Content) -> Self {
        let usage = json!({
            "input_tokens": 1000,
            "cache_creation_input_tokens": 2000,
            "cache_read_input_tokens": 3000,
            "output_tokens": 50,
        });
        Self {
            content,
            usage,
            delay: Duration::ZERO,
        }
    }

    /// Replaces the token counts, under the API's own names.
    pub fn with_usage(self, usage: Value) -> Self {
        Self { usage, ..self }
    }

    /// Makes the model think for this long.
    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    fn send(self, request: &Request, connection: tiny_http::Request) {
        thread::sleep(self.delay);
        let (status, kind, body) = match self.events(request) {
            Some(events) => (200, "text/event-stream", events),
            None => {
                let error = json!({"type": "invalid_request_error", "message": "scripted"});
                let body = json!({"type": "error", "error": error});
                (400, "application/json", body.to_string())
            }
        };
        let response = tiny_http::Response::from_data(body)
            .with_status_code(status)
            .with_header(tiny_http::Header::from_bytes("content-type", kind).unwrap());
        // After an interrupt nobody is listening.
        let _ = connection.respond(response);
    }

    /// The answer as a stream of events. An error has none.
    fn events(&self, request: &Request) -> Option<String> {
        let number = request.number;
        let (block, delta, stop_reason) = match &self.content {
            Content::Error => return None,
            Content::Text(text) => (
                json!({"type": "text", "text": ""}),
                json!({"type": "text_delta", "text": text}),
                "end_turn",
            ),
            Content::Tool { name, input } => (
                json!({"type": "tool_use", "id": format!("toolu_{number}"), "name": name, "input": {}}),
                json!({"type": "input_json_delta", "partial_json": input.to_string()}),
                "tool_use",
            ),
        };
        let message = json!({
            "id": format!("msg_{number}"),
            "type": "message",
            "role": "assistant",
            "model": request.body["model"],
            "content": [],
            "usage": self.usage,
        });
        let events = [
            json!({"type": "message_start", "message": message}),
            json!({"type": "content_block_start", "index": 0, "content_block": block}),
            json!({"type": "content_block_delta", "index": 0, "delta": delta}),
            json!({"type": "content_block_stop", "index": 0}),
            json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": self.usage}),
            json!({"type": "message_stop"}),
        ];
        let lines = events.map(|event| {
            let name = event["type"].as_str().unwrap();
            format!("event: {name}\ndata: {event}\n\n")
        });
        Some(lines.concat())
    }
}

pub struct ClaudeCode {
    /// The folder that it works in.
    pub project: PathBuf,
    /// What `--model` gets.
    pub model: &'static str,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl ClaudeCode {
    /// Starts a model that answers as `script` says, and points `home` at it.
    pub fn start(
        home: &mut Home,
        mut script: impl FnMut(&Request) -> Answer + Send + 'static,
    ) -> Self {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let address = format!("http://{}", server.server_addr());
        home.set("ANTHROPIC_BASE_URL", address)
            .set("ANTHROPIC_API_KEY", "dummy")
            .set("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        let temporary = home.write("tmp/README", "").with_file_name("");
        home.set("TMPDIR", temporary);

        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let seen = requests.clone();
        thread::spawn(move || {
            let calls = server
                .incoming_requests()
                .filter(|connection| connection.url().starts_with("/v1/messages?"));
            for (number, mut connection) in calls.enumerate() {
                let body = serde_json::from_reader(connection.as_reader()).unwrap();
                let request = Request { number, body };
                seen.lock().unwrap().push(request.clone());
                let answer = script(&request);
                thread::spawn(move || answer.send(&request, connection));
            }
        });
        Self {
            project: home.write("shop/README", "").parent().unwrap().into(),
            model: "claude-sonnet-4-5",
            requests,
        }
    }

    /// Installs copies of our programs, with these further arguments to `install`.
    pub fn install_us(&self, home: &Home, arguments: &[&str]) {
        let cli = home.copy_program(CLI);
        home.copy_program(HOOK);
        let mut install = home.command(cli);
        install.args(["install", "--host", "claude"]);
        run(install.args(arguments), b"").ok();
    }

    /// Runs `claude -p` to its end and returns its JSON result. `--continue` resumes the chat.
    pub fn prompt(&self, home: &Home, text: &str, arguments: &[&str]) -> Value {
        let mut claude = self.command(home, program());
        claude.args(["-p", text, "--output-format", "json"]);
        run(claude.args(self.options()).args(arguments), b"").json()
    }

    /// Starts an interactive chat, on a terminal that `script(1)` makes.
    pub fn open_terminal(&self, home: &Home) -> Terminal {
        let project = self.project.to_str().unwrap();
        let answers_to_first_run_questions = json!({
            "hasCompletedOnboarding": true,
            "theme": "dark",
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {project: {"hasTrustDialogAccepted": true}},
        });
        home.write(".claude.json", answers_to_first_run_questions.to_string());

        let options = self.options().join(" ");
        let line = format!(r#"stty cols 200 rows 50; exec "$CLAUDE" {options}"#);
        let mut script = self.command(home, "script".into());
        script
            .args(["-qfec", &line, "/dev/null"])
            .env("CLAUDE", program())
            .env("TERM", "xterm-256color");
        Terminal::start(script)
    }

    /// The requests made since this was last called.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    /// How many requests `take_requests` would give.
    pub fn request_count(&self) -> usize {
        self.requests.lock().unwrap().len()
    }

    fn options(&self) -> [&str; 4] {
        ["--model", self.model, "--allowedTools", "Bash,Agent"]
    }

    fn command(&self, home: &Home, program: PathBuf) -> Command {
        let mut command = home.command(program);
        command.current_dir(&self.project);
        command
    }
}

fn program() -> PathBuf {
    npm_folder().join("node_modules/@anthropic-ai/claude-code-linux-x64/claude")
}

/// An interactive chat. It ends when this is dropped.
pub struct Terminal {
    child: Child,
    output: Arc<Mutex<Vec<u8>>>,
}

impl Terminal {
    fn start(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut screen = child.stdout.take().unwrap();
        let output = Arc::<Mutex<Vec<u8>>>::default();
        let shown = output.clone();
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = screen.read(&mut buffer) {
                shown.lock().unwrap().extend(&buffer[..length]);
            }
        });
        let terminal = Self { child, output };
        terminal.wait_for("❯");
        terminal
    }

    /// Types one word and sends it.
    pub fn send(&mut self, word: &str) {
        self.press(word);
        // An Enter that arrives with the text counts as part of a paste.
        self.wait_for(word);
        self.press("\r");
    }

    pub fn press_escape(&mut self) {
        self.press("\x1b");
    }

    /// Waits until one word is drawn. Spaces are often drawn as cursor movements.
    #[track_caller]
    pub fn wait_for(&self, word: &str) {
        eventually(word, || self.text().contains(word));
    }

    /// All that was drawn so far, with its escape codes.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.output.lock().unwrap()).into_owned()
    }

    fn press(&mut self, keys: &str) {
        let keyboard = self.child.stdin.as_mut().unwrap();
        keyboard.write_all(keys.as_bytes()).unwrap();
    }
}

impl Drop for Terminal {
    /// Closing the terminal hangs up on Claude Code.
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
