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

/// How many overrides there are, and what is wrong with them.
pub fn check(env: &Environment, settings: &Settings, lookup: &Lookup) -> (usize, Vec<Flaw>) {
    let (mut count, mut flaws) = (0, Vec::new());
    for (folder, lookup) in lookup.each_folder() {
        let renderer = Renderer::new(lookup);
        let mut sources = String::new();
        for &template in Template::ALL {
            let file = folder.join(template.file_name());
            let found = match renderer.lookup().find(template.file_name()) {
                Ok(None) => continue,
                Ok(Some((_, source))) => {
                    sources += &source;
                    flaws_of(
                        &renderer,
                        template,
                        &source,
                        &contexts(env, settings, &renderer, template),
                    )
                }
                Err(error) => vec![(None, format!("{error:#}"))],
            };
            count += 1;
            flaws.extend(found.into_iter().map(|(line, message)| Flaw {
                file: file.clone(),
                line,
                message,
            }));
        }
        flaws.extend(strays(folder, &sources));
    }
    (count, flaws)
}

/// Each context that the template is rendered in across the samples, with the sample's name.
fn contexts(
    env: &Environment,
    settings: &Settings,
    renderer: &Renderer,
    template: Template,
) -> Vec<(Sample, Context)> {
    // Every mode is on, so that every template is reached.
    let settings = Settings {
        threshold: None,
        verbose: true,
        followup: true,
        ..settings.clone()
    };
    let of_sample = |&sample: &Sample| {
        let simulation = Simulation::of_sample(sample, env.now, &settings, None);
        simulation
            .contexts(renderer, template)
            .into_iter()
            .map(move |context| (sample, context))
    };
    Sample::value_variants()
        .iter()
        .flat_map(of_sample)
        .collect()
}

fn flaws_of(
    renderer: &Renderer,
    template: Template,
    source: &str,
    contexts: &[(Sample, Context)],
) -> Vec<(Option<usize>, String)> {
    let describe = |error: &minijinja::Error| match error.detail() {
        Some(detail) => format!("{}: {detail}", error.kind()),
        None => error.kind().to_string(),
    };
    let compiled = match renderer
        .engine()
        .template_from_named_str(template.file_name(), source)
    {
        Ok(compiled) => compiled,
        Err(error) => return vec![(error.line(), describe(&error))],
    };
    let is_global = |name: &str| {
        renderer
            .engine()
            .globals()
            .any(|(global, _)| global == name)
    };
    let mut unknown: Vec<_> = (compiled.undeclared_variables(true).into_iter())
        .filter(|path| {
            !is_global(path)
                && !contexts
                    .iter()
                    .any(|(_, context)| has(&context.value(), path))
        })
        .take(UNKNOWN_SHOWN)
        .map(|path| (line_of(source, &path), format!("unknown variable `{path}`")))
        .collect();
    unknown.sort();
    let failure = contexts.iter().find_map(|(sample, context)| {
        let error = renderer
            .render_source(template.file_name(), source, context)
            .err()?;
        Some((
            error.line(),
            format!("{} (in the state `{}`)", describe(&error), sample.name()),
        ))
    });
    if unknown.is_empty() {
        Vec::from_iter(failure)
    } else {
        unknown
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
        last(["{{", "{%"]) > last(["}}", "%}"])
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
