//! The members of a transcript line that we use. Only their path counts, since tool inputs and
//! results may hold the same keys.

use cursor_usage::units::tokens::Tokens;

use super::json::{Json, Raw};
use super::{MarkKind, Request, time};
use crate::cost::Id;

#[derive(Default)]
pub struct Line<'a> {
    pub kind: Raw<'a>,
    subtype: Raw<'a>,
    pub uuid: Raw<'a>,
    pub request: Raw<'a>,
    pub session: Raw<'a>,
    /// On history that a fork copied, the session that paid for it.
    pub payer: Raw<'a>,
    pub cwd: Raw<'a>,
    pub branch: Raw<'a>,
    /// True on a subagent's line.
    pub sidechain: Raw<'a>,
    pub subagent: Raw<'a>,
    pub host_total: Raw<'a>,
    timestamp: Raw<'a>,
    /// Claude Code wrote this line itself, though its type may be `user`.
    is_automatic: bool,
    pub message: Raw<'a>,
    pub model: Raw<'a>,
    pub content: Raw<'a>,
    pub stop_reason: Raw<'a>,
    pub usage: Option<Counts<'a>>,
    pub iterations: Vec<Counts<'a>>,
    /// What `data.message` holds.
    nested: Option<Box<Line<'a>>>,
    is_nested: bool,
}

/// A line's `usage`, or one of its `iterations`.
#[derive(Default)]
pub struct Counts<'a> {
    pub kind: Raw<'a>,
    pub model: Raw<'a>,
    input: Raw<'a>,
    output: Raw<'a>,
    cache_write: Raw<'a>,
    cache_write_1h: Raw<'a>,
    cache_read: Raw<'a>,
    searches: Raw<'a>,
    speed: Raw<'a>,
    region: Raw<'a>,
}

impl<'a> Line<'a> {
    pub fn read(&mut self, json: &mut Json<'a>) -> Option<()> {
        json.object(|json, key| match key {
            b"type" => json.keep(&mut self.kind),
            b"subtype" => json.keep(&mut self.subtype),
            b"uuid" => json.keep(&mut self.uuid),
            b"requestId" => json.keep(&mut self.request),
            b"sessionId" => json.keep(&mut self.session),
            b"requestSessionId" => json.keep(&mut self.payer),
            b"cwd" => json.keep(&mut self.cwd),
            b"gitBranch" => json.keep(&mut self.branch),
            b"isSidechain" => json.keep(&mut self.sidechain),
            b"agentId" => json.keep(&mut self.subagent),
            b"totalCostUSD" => json.keep(&mut self.host_total),
            b"timestamp" => json.keep(&mut self.timestamp),
            b"isMeta" | b"isCompactSummary" | b"toolUseResult" => {
                self.is_automatic |= !matches!(json.peek()?, b'f' | b'n');
                json.skip()
            }
            b"message" => self.read_message(json),
            b"data" if !self.is_nested => self.read_data(json),
            _ => json.skip(),
        })
    }

    fn read_data(&mut self, json: &mut Json<'a>) -> Option<()> {
        json.object(|json, key| match key {
            b"agentId" => json.keep(&mut self.subagent),
            b"message" => {
                let nested = self.nested.insert(Box::default());
                nested.is_nested = true;
                nested.read(json)
            }
            _ => json.skip(),
        })
    }

    fn read_message(&mut self, json: &mut Json<'a>) -> Option<()> {
        json.object(|json, key| match key {
            b"id" => json.keep(&mut self.message),
            b"model" => json.keep(&mut self.model),
            b"content" => json.keep(&mut self.content),
            b"stop_reason" => json.keep(&mut self.stop_reason),
            b"usage" if json.peek()? == b'{' => self.read_usage(json),
            _ => json.skip(),
        })
    }

    fn read_usage(&mut self, json: &mut Json<'a>) -> Option<()> {
        let usage = self.usage.insert(Counts::default());
        json.object(|json, key| match key {
            b"iterations" => json.array(|json| {
                let mut entry = Counts::default();
                json.object(|json, key| entry.read_member(json, key))?;
                self.iterations.push(entry);
                Some(())
            }),
            _ => usage.read_member(json, key),
        })
    }

    /// Unix milliseconds.
    pub fn time(&self) -> Option<i64> {
        time::parse(self.timestamp.as_written()?)
    }

    /// The subagent's line that a progress line passes on.
    pub fn relayed(&self) -> Option<&Self> {
        self.nested.as_deref().filter(|_| self.kind.is("progress"))
    }

    /// The line that may hold a call: the one that is passed on, or else this one.
    pub fn billed(&self) -> &Self {
        self.relayed().unwrap_or(self)
    }

    /// Whether it is a model's answer. A `<synthetic>` one is a local notice, which no model saw.
    pub fn is_billable(&self) -> bool {
        self.kind.is("assistant") && self.usage.is_some() && !self.model.is("<synthetic>")
    }

    /// What the line tells about the chat's main thread, if anything.
    pub fn mark(&self) -> Option<MarkKind> {
        if self.sidechain.is_true() {
            return None;
        }
        match self.kind.as_written()? {
            b"user" if self.is_prompt() => Some(MarkKind::Prompt),
            b"system" if self.subtype.is("compact_boundary") => Some(MarkKind::Compaction),
            b"custom-title" => Some(MarkKind::CustomTitle),
            b"ai-title" => Some(MarkKind::AiTitle),
            b"summary" => Some(MarkKind::Summary),
            _ => None,
        }
    }

    /// Whether a `user` line begins a turn. Most only carry a tool's result.
    fn is_prompt(&self) -> bool {
        if self.is_automatic || self.content.is_null() {
            return false;
        }
        let mut has_tool_result = false;
        self.content.json().array(|block| {
            let mut kind = Raw::default();
            block.keep_member(b"type", &mut kind)?;
            has_tool_result |= kind.is("tool_result");
            Some(())
        });
        !has_tool_result
    }
}

impl<'a> Counts<'a> {
    fn read_member(&mut self, json: &mut Json<'a>, key: &[u8]) -> Option<()> {
        match key {
            b"type" => json.keep(&mut self.kind),
            b"model" => json.keep(&mut self.model),
            b"input_tokens" => json.keep(&mut self.input),
            b"output_tokens" => json.keep(&mut self.output),
            b"cache_creation_input_tokens" => json.keep(&mut self.cache_write),
            b"cache_read_input_tokens" => json.keep(&mut self.cache_read),
            b"speed" => json.keep(&mut self.speed),
            b"inference_geo" => json.keep(&mut self.region),
            b"cache_creation" => {
                json.keep_member(b"ephemeral_1h_input_tokens", &mut self.cache_write_1h)
            }
            b"server_tool_use" => json.keep_member(b"web_search_requests", &mut self.searches),
            _ => json.skip(),
        }
    }

    /// `None` if a count is not a count.
    pub fn request(&self, model: Id) -> Option<Request> {
        let cache_write = self.cache_write.count()?;
        let tokens = Tokens {
            input: self.input.count()?,
            output: self.output.count()?,
            cache_write,
            cache_write_1h: self.cache_write_1h.count()?.min(cache_write),
            cache_read: self.cache_read.count()?,
        };
        Some(Request {
            model,
            tokens,
            searches: self.searches.count()?,
            fast: self.speed.is("fast"),
            us_only: self.region.is("us"),
        })
    }
}
