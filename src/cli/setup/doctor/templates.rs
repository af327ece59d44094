//! Checking the user's templates: their syntax, their variables, and each sample state.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use cursor_usage::settings::Settings;
use cursor_usage::sys::environment::Environment;
use cursor_usage::templates::{Context, Lookup, Renderer, Template};
use minijinja::Value;
use serde::Serialize;

use crate::analysis::preview::samples::Sample;
use crate::analysis::preview::simulation::Simulation;

const UNKNOWN_SHOWN: usize = 50;

#[derive(Serialize)]
pub struct Flaw {
    pub file: PathBuf,
    pub line: Option<usize>,
    pub message: String,
}

impl std::fmt::Display for Flaw {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", self.file.display(), self.message)
    }
}

/// How many templates the user has of their own, and what is wrong with them.
pub fn check(env: &Environment, settings: &Settings, lookup: &Lookup) -> (usize, Vec<Flaw>) {
    let mut count = 0;
    let mut flaws = Vec::new();
    for (folder, lookup) in lookup.each_folder() {
        let renderer = Renderer::new(lookup);
        let mut all_sources = String::new();
        for &template in Template::ALL {
            let file = folder.join(template.file_name());
            match renderer.lookup().find(template.file_name()) {
                Ok(None) => continue,
                Ok(Some((_, source))) => {
                    let own = OwnTemplate {
                        renderer: &renderer,
                        name: template.file_name(),
                        file: &file,
                        source: &source,
                    };
                    flaws.extend(own.flaws(&trials(env, settings, &renderer, template)));
                    all_sources += &source;
                }
                Err(error) => flaws.push(Flaw {
                    file,
                    line: None,
                    message: format!("{error:#}"),
                }),
            }
            count += 1;
        }
        flaws.extend(strays(folder, &all_sources));
    }
    (count, flaws)
}

/// One set of variables that a template can be given.
struct Trial {
    sample: Sample,
    context: Context,
}

fn trials(
    env: &Environment,
    settings: &Settings,
    renderer: &Renderer,
    template: Template,
) -> Vec<Trial> {
    // Every mode is on, so that every template is reached.
    let settings = Settings {
        threshold: None,
        verbose: true,
        followup: true,
        ..settings.clone()
    };
    let mut trials = Vec::new();
    for &sample in Sample::value_variants() {
        let simulation = Simulation::of_sample(sample, env.now, &settings, None);
        for context in simulation.contexts(renderer, template) {
            trials.push(Trial { sample, context });
        }
    }
    trials
}

struct OwnTemplate<'a> {
    renderer: &'a Renderer,
    name: &'a str,
    file: &'a Path,
    source: &'a str,
}

impl OwnTemplate<'_> {
    /// A syntax error, else its unknown variables, else its first failure to render.
    fn flaws(&self, trials: &[Trial]) -> Vec<Flaw> {
        let engine = self.renderer.engine();
        let compiled = match engine.template_from_named_str(self.name, self.source) {
            Ok(compiled) => compiled,
            Err(error) => return vec![self.flaw(error.line(), describe(&error))],
        };
        let is_known = |path: &str| {
            engine.globals().any(|(global, _)| global == path)
                || trials.iter().any(|trial| has(&trial.context.value(), path))
        };
        let mut unknown = Vec::new();
        for path in compiled.undeclared_variables(true) {
            if unknown.len() < UNKNOWN_SHOWN && !is_known(&path) {
                let line = line_of(self.source, &path);
                unknown.push(self.flaw(line, format!("unknown variable `{path}`")));
            }
        }
        if unknown.is_empty() {
            return Vec::from_iter(trials.iter().find_map(|trial| self.failure_in(trial)));
        }
        unknown.sort_by_key(|flaw| (flaw.line, flaw.message.clone()));
        unknown
    }

    fn failure_in(&self, trial: &Trial) -> Option<Flaw> {
        let rendered = self
            .renderer
            .render_source(self.name, self.source, &trial.context);
        let error = rendered.err()?;
        let message = format!(
            "{} (in the state `{}`)",
            describe(&error),
            trial.sample.name()
        );
        Some(self.flaw(error.line(), message))
    }

    fn flaw(&self, line: Option<usize>, message: String) -> Flaw {
        Flaw {
            file: self.file.into(),
            line,
            message,
        }
    }
}

fn describe(error: &minijinja::Error) -> String {
    match error.detail() {
        Some(detail) => format!("{}: {detail}", error.kind()),
        None => error.kind().to_string(),
    }
}

/// Whether a dotted path names a real key, as opposed to any member of an unknown group.
fn has(context: &Value, path: &str) -> bool {
    let step = |value: Value, name: &str| {
        value
            .try_iter()
            .ok()?
            .find(|key| key.as_str() == Some(name))
            .and_then(|_| value.get_attr(name).ok())
    };
    path.split('.').try_fold(context.clone(), step).is_some()
}

/// The first line with the variable inside a tag, since the same word may stand in the prose too.
fn line_of(source: &str, path: &str) -> Option<usize> {
    let in_tag = |at: usize| {
        let last = |marks: [&str; 2]| {
            marks
                .iter()
                .filter_map(|mark| source[..at].rfind(mark))
                .max()
        };
        let Some(opened) = last(["{{", "{%"]) else {
            return false;
        };
        last(["}}", "%}"]).is_none_or(|closed| closed < opened)
    };
    let (at, _) = source
        .match_indices(path)
        .take(1000)
        .find(|(at, _)| in_tag(*at))?;
    Some(1 + source[..at].matches('\n').count())
}

/// Files that look like templates but that nothing reads, such as `conserve.md`.
fn strays(folder: &Path, sources: &str) -> Vec<Flaw> {
    let names = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|e| e.file_name().into_string().ok());
    let stray = |name: &String| {
        let looks_like_one = [".j2", ".md", ".txt", ".jinja"]
            .iter()
            .any(|end| name.to_lowercase().ends_with(end));
        let known = Template::ALL
            .iter()
            .any(|t| same_file(&folder.join(t.file_name()), &folder.join(name)));
        looks_like_one
            && !known
            && !name.starts_with('.')
            && name != "README.md"
            && !sources.contains(name.as_str())
    };
    let message = "no template has this name; see `cursor-usage templates list`";
    names
        .filter(stray)
        .map(|name| Flaw {
            file: folder.join(name),
            line: None,
            message: message.into(),
        })
        .collect()
}

/// Also where the disk ignores case.
fn same_file(one: &Path, other: &Path) -> bool {
    one.exists() && one.as_os_str().eq_ignore_ascii_case(other)
}
