//! Random transcripts, against the counting rules written the slow and plain way.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::support::seeded;

/// Drawn from so few values that lines keep meeting under every rule.
#[derive(Clone, Copy, Debug)]
struct Line {
    message: u8,
    request: Option<u8>,
    input: u64,
    output: u64,
    finished: bool,
    sidechain: bool,
    day: u8,
    file: usize,
}

fn lines() -> impl Strategy<Value = Vec<Line>> {
    let (request, flag) = (prop::option::of(0..3u8), prop::bool::weighted);
    let parts = (
        0..4u8,
        request,
        1..3u64,
        0..3u64,
        flag(0.25),
        flag(0.6),
        1..5u8,
        0..3usize,
    );
    let line = parts.prop_map(
        |(message, request, input, output, finished, sidechain, day, file)| Line {
            message,
            request,
            input,
            output: output * 10,
            finished,
            sidechain,
            day,
            file,
        },
    );
    vec(line, 1..40)
}

fn written(line: &Line) -> Value {
    call(line.message)
        .with("requestId", line.request.map(|id| format!("req_{id}")))
        .with(
            "message.usage",
            json!({"input_tokens": line.input, "output_tokens": line.output}),
        )
        .with("message.stop_reason", line.finished.then_some("end_turn"))
        .with("isSidechain", line.sidechain)
        .with("timestamp", format!("2026-12-0{}T09:00:00Z", line.day))
}

/// Calls, input and output by day.
fn by_the_rules(lines: &[Line]) -> BTreeMap<String, [u64; 3]> {
    let mut keys = BTreeMap::<_, Vec<&Line>>::new();
    for line in lines {
        let superseded = lines
            .iter()
            .any(|other| other.message == line.message && other.finished);
        if line.request.is_some() || line.finished || !superseded {
            keys.entry((line.message, line.request.ok_or(line.input)))
                .or_default()
                .push(line);
        }
    }
    let calls = Vec::from_iter(keys.values().map(|lines| {
        Line {
            day: lines.iter().map(|line| line.day).min().unwrap(),
            sidechain: lines.iter().all(|line| line.sidechain),
            ..**lines
                .iter()
                .max_by_key(|line| line.input + line.output)
                .unwrap()
        }
    }));
    let mut days = BTreeMap::<_, [u64; 3]>::new();
    for call in &calls {
        let repeats = |main: &Line| {
            !main.sidechain && (main.message, main.input) == (call.message, call.input)
        };
        if !(call.sidechain && calls.iter().any(repeats)) {
            let day = days.entry(format!("2026-12-0{}", call.day)).or_default();
            *day = [day[0] + 1, day[1] + call.input, day[2] + call.output];
        }
    }
    days
}

/// The report after these files arrive in steps, each adding to one file up to some byte.
fn arriving(files: &[Vec<u8>], steps: &[(Index, Index)]) -> Value {
    let home = Home::new();
    let mut rests: Vec<&[u8]> = files.iter().map(Vec::as_slice).collect();
    for (file, cut) in steps {
        let file = file.index(files.len());
        let (now, later) = rests[file].split_at(cut.index(rests[file].len() + 1));
        append(&home, &file.to_string(), now);
        rests[file] = later;
        report(&home, &[]);
    }
    for (file, rest) in rests.iter().enumerate() {
        append(&home, &file.to_string(), rest);
    }
    report(&home, &[])
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn pieces_in_any_order_give_what_the_whole_gives(lines in lines(), steps in vec(any::<(Index, Index)>(), 1..7)) {
        let file = |file| jsonl(lines.iter().filter(|line| line.file == file).map(written)).into_bytes();
        let files = [0, 1, 2].map(file);
        let whole = arriving(&files, &[]);
        prop_assert_eq!(&arriving(&files, &steps), &whole);
        let days = whole["rows"].as_array().unwrap().iter().map(|row| {
            let figures = ["calls", "input_tokens", "output_tokens"].map(|key| row[key].as_u64().unwrap());
            (row["key"].as_str().unwrap().to_owned(), figures)
        });
        prop_assert_eq!(BTreeMap::from_iter(days), by_the_rules(&lines));
    }

    #[test]
    fn garbage_never_stops_the_reader_or_costs_a_good_line(
        edits in vec(vec((any::<Index>(), 0..4usize, garbage()), 1..4), 60),
        steps in vec(any::<(Index, Index)>(), 1),
    ) {
        let mut file = Vec::new();
        for (number, edits) in edits.iter().enumerate() {
            let iterations = json!([{"type": "compaction", "input_tokens": 5}]);
            let mut line = call(number).with("message.usage.iterations", iterations).to_string().into_bytes();
            for (place, length, bytes) in edits {
                let start = place.index(line.len());
                line.splice(start..line.len().min(start + length), bytes.iter().copied());
            }
            let good = call(format!("good_{number}")).with("message.model", "a-witness");
            file.extend([line, format!("\n{good}\n").into_bytes()].concat());
        }
        let files = [file];
        let whole = arriving(&files, &[]);
        prop_assert_eq!(&arriving(&files, &steps), &whole);
        let models = whole["totals"]["models"].as_array().unwrap();
        let witness = models.iter().find(|model| model["model"] == "a-witness").unwrap();
        prop_assert_eq!(&witness["calls"], 60);
    }
}

fn garbage() -> impl Strategy<Value = Vec<u8>> {
    let syntax = prop::sample::select(&b"\"\\{}[]:,-9e.\n\0"[..]);
    vec(prop_oneof![syntax, any::<u8>()], 0..4)
}
