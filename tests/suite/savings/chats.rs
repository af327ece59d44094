//! Invented chats in both hosts.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::*;

/// Dollars per million: 5 for input, 6.25 and 10 for cache writes, 0.50 for reads, 25 for output.
pub const OPUS: &str = "claude-opus-4-6";
/// 2 for input, 2.50 and 4 for cache writes, 0.10 for reads, 10 for output.
pub const SONNET: &str = "claude-sonnet-5-6";

/// A Claude Code transcript, built call by call. Calls have no output and are a second apart.
pub struct Chat {
    id: String,
    time: Timestamp,
    model: &'static str,
    context: u64,
    has_long_cache: bool,
    lines: Vec<Value>,
}

pub fn at(time: &str) -> Timestamp {
    time.parse().unwrap()
}

pub fn hours_ago(hours: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_hours(hours)
}

impl Chat {
    /// The id starts with `number` as eight digits.
    pub fn new(number: u32, time: Timestamp) -> Self {
        Self {
            id: format!("c{number:07}-0000-4000-8000-000000000000"),
            time,
            model: OPUS,
            context: 0,
            has_long_cache: false,
            lines: Vec::new(),
        }
    }

    pub fn on(self, model: &'static str) -> Self {
        Self { model, ..self }
    }

    pub fn with_long_cache(mut self) -> Self {
        self.has_long_cache = true;
        self
    }

    pub fn titled(self, title: &str) -> Self {
        self.line(json!({"type": "ai-title", "aiTitle": title}))
    }

    pub fn asks(self, prompt: &str) -> Self {
        self.line(json!({"type": "user", "message": {"role": "user", "content": prompt}}))
    }

    pub fn pauses(mut self, minutes: i64) -> Self {
        self.time += SignedDuration::from_mins(minutes);
        self
    }

    /// Adds calls that each read the chat so far and write `step` tokens more.
    pub fn grows(mut self, calls: usize, step: u64) -> Self {
        for _ in 0..calls {
            let read = self.context;
            self = self.call(read, step);
        }
        self
    }

    /// Adds a call that finds nothing in the cache, and writes the whole chat again.
    pub fn misses(self) -> Self {
        let context = self.context;
        self.call(0, context)
    }

    pub fn compacts_to(self, context: u64) -> Self {
        let boundary = json!({"type": "system", "subtype": "compact_boundary"});
        self.line(boundary).call(0, context)
    }

    /// Adds one call by a subagent, which writes this many tokens.
    pub fn delegates(self, tokens: u64) -> Self {
        let mut line = self.reply(0, tokens);
        line["isSidechain"] = json!(true);
        line["agentId"] = json!("helper");
        self.line(line)
    }

    fn call(mut self, read: u64, written: u64) -> Self {
        self.context = read + written;
        let line = self.reply(read, written);
        self.line(line)
    }

    fn reply(&self, read: u64, written: u64) -> Value {
        let long = if self.has_long_cache { written } else { 0 };
        let usage = json!({
            "input_tokens": 0,
            "output_tokens": 0,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written,
            "cache_creation": {
                "ephemeral_5m_input_tokens": written - long,
                "ephemeral_1h_input_tokens": long,
            },
        });
        let id = format!("{}_{}", self.id, self.lines.len());
        let message =
            json!({"id": id, "model": self.model, "stop_reason": "tool_use", "usage": usage});
        json!({"type": "assistant", "requestId": id, "message": message})
    }

    fn line(mut self, mut line: Value) -> Self {
        line["sessionId"] = json!(self.id);
        line["cwd"] = json!("/invented/shop");
        line["timestamp"] = json!(self.time);
        self.time += SignedDuration::from_secs(1);
        self.lines.push(line);
        self
    }

    pub fn add_to(self, home: &Home) {
        self.add_to_folder(home, ".claude");
    }

    pub fn add_to_folder(self, home: &Home, folder: &str) {
        let text: String = self.lines.iter().map(|line| format!("{line}\n")).collect();
        home.write(&format!("{folder}/projects/-shop/{}.jsonl", self.id), text);
    }
}

/// A chat that grows to 600k, and so gains from compacting.
pub fn long_chat(number: u32, time: Timestamp) -> Chat {
    Chat::new(number, time).grows(1, 20_000).grows(290, 2_000)
}

/// A chat of 100k that loses its cache in five pauses of ten minutes.
pub fn interrupted_chat(number: u32, time: Timestamp) -> Chat {
    let chat = Chat::new(number, time).grows(1, 100_000);
    (0..5).fold(chat, |chat, _| chat.pauses(10).misses())
}

/// Has the status line report a subscriber's 5-hour window, 62% used.
pub fn see_window_ending(home: &Home, end: Timestamp) {
    let payload = json!({
        "session_id": "status",
        "cost": {"total_cost_usd": 1},
        "model": {"id": OPUS},
        "rate_limits": {"five_hour": {"used_percentage": 62, "resets_at": end.as_second()}},
    });
    let mut status_line = home.command(HOOK);
    run(
        status_line.arg("statusline"),
        payload.to_string().as_bytes(),
    )
    .ok();
}

/// A request in Cursor, as its dashboard lists it.
pub fn request(time: Timestamp, chat: &str, model: &str, dollars: u32) -> Value {
    let mut event = crate::costs::service::event(time.as_millisecond(), dollars);
    event["conversationId"] = json!(chat);
    event["model"] = json!(model);
    event
}

/// An export in which half of the named models' cost is on demand, and in Max Mode.
pub const EXPORT: &str = "\
Date,Kind,Model,Max Mode,Input (w/ Cache Write),Input (w/o Cache Write),Cache Read,Output Tokens,Total Tokens,Cost
2026-03-04T10:00:00.000Z,On-Demand,gpt-5.5,Yes,0,1000,0,0,1000,20.00
2026-03-03T12:00:00.000Z,Included,gpt-5.5,No,0,1000,0,0,1000,12.00
2026-03-03T11:00:00.000Z,Included,gpt-5.5,No,0,1000,0,0,1000,8.00
2026-03-02T10:00:00.000Z,Included,auto,No,0,1000,0,0,1000,2.00
";

/// An export that gives no costs.
pub const EXPORT_WITHOUT_COSTS: &str = "\
Date,User,Kind,Max Mode,Model,Tokens,Cost ($)
2026-03-03T10:00:00.000Z,ada,Included in Pro,Yes,gpt-5.5,9000,Included
2026-03-02T10:00:00.000Z,ada,Included in Pro,No,auto,2000,Included
";
