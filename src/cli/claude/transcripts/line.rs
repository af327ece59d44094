//! The members of a transcript line that bear on cost. Only their path counts, since tool inputs
//! and results may hold the same keys.

use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;

use super::Usage;
use super::json::{Json, Raw};
use crate::cost::Id;

#[derive(Default)]
pub struct Line<'a> {
    pub kind: Raw<'a>,
    pub uuid: Raw<'a>,
    pub request: Raw<'a>,
    pub session: Raw<'a>,
    /// On history that a fork copied, the session that paid for it.
    pub payer: Raw<'a>,
    pub cwd: Raw<'a>,
    pub sidechain: Raw<'a>,
    pub host_total: Raw<'a>,
    timestamp: Raw<'a>,
    pub message: Raw<'a>,
    pub model: Raw<'a>,
    pub stop_reason: Raw<'a>,
    pub usage: Option<Counts<'a>>,
    pub iterations: Vec<Counts<'a>>,
    /// In a progress line, a subagent's line.
    pub nested: Option<Box<Line<'a>>>,
}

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
    pub fn read(&mut self, json: &mut Json<'a>, outermost: bool) -> Option<()> {
        json.object(|json, key| match key {
            b"type" => json.keep(&mut self.kind),
            b"uuid" => json.keep(&mut self.uuid),
            b"requestId" => json.keep(&mut self.request),
            b"sessionId" => json.keep(&mut self.session),
            b"requestSessionId" => json.keep(&mut self.payer),
            b"cwd" => json.keep(&mut self.cwd),
            b"isSidechain" => json.keep(&mut self.sidechain),
            b"totalCostUSD" => json.keep(&mut self.host_total),
            b"timestamp" => json.keep(&mut self.timestamp),
            b"message" => self.read_message(json),
            b"data" if outermost => json.object(|json, key| match key {
                b"message" => self.nested.insert(Box::default()).read(json, false),
                _ => json.skip(),
            }),
            _ => json.skip(),
        })
    }

    fn read_message(&mut self, json: &mut Json<'a>) -> Option<()> {
        json.object(|json, key| match key {
            b"id" => json.keep(&mut self.message),
            b"model" => json.keep(&mut self.model),
            b"stop_reason" => json.keep(&mut self.stop_reason),
            b"usage" if json.peek()? == b'{' => {
                let usage = self.usage.insert(Counts::default());
                json.object(|json, key| match key {
                    b"iterations" => json.array(|json| {
                        let mut entry = Counts::default();
                        json.object(|json, key| entry.read_member(json, key))?;
                        // Other kinds are already in the line's own counts.
                        if entry.kind.is("advisor_message") || entry.kind.is("compaction") {
                            self.iterations.push(entry);
                        }
                        Some(())
                    }),
                    _ => usage.read_member(json, key),
                })
            }
            _ => json.skip(),
        })
    }

    /// Unix milliseconds.
    pub fn time(&self) -> Option<i64> {
        let parsed = DateTimeParser::new().parse_timestamp(self.timestamp.text()?);
        parsed.ok().map(Timestamp::as_millisecond)
    }

    /// A `<synthetic>` message is a local notice, which no model saw.
    pub fn is_billable(&self) -> bool {
        self.kind.is("assistant") && self.usage.is_some() && !self.model.is("<synthetic>")
    }
}

impl<'a> Counts<'a> {
    fn read_member(&mut self, json: &mut Json<'a>, key: &[u8]) -> Option<()> {
        let inner = |json: &mut Json<'a>, name: &[u8], slot: &mut Raw<'a>| {
            json.object(|json, key| {
                if key == name {
                    json.keep(slot)
                } else {
                    json.skip()
                }
            })
        };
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
                inner(json, b"ephemeral_1h_input_tokens", &mut self.cache_write_1h)
            }
            b"server_tool_use" => inner(json, b"web_search_requests", &mut self.searches),
            _ => json.skip(),
        }
    }

    /// `None` if a count is not a count.
    pub fn usage(&self, model: Id) -> Option<Usage> {
        let cache_write = self.cache_write.count()?;
        Some(Usage {
            model,
            input: self.input.count()?,
            output: self.output.count()?,
            cache_write,
            cache_write_1h: self.cache_write_1h.count()?.min(cache_write),
            cache_read: self.cache_read.count()?,
            searches: self.searches.count()?,
            fast: self.speed.is("fast"),
            us_only: self.region.is("us"),
        })
    }
}
