//! Writing a path into a host's command string, and finding it there again.

use std::ops::Range;
use std::path::Path;

use cursor_usage::sys::environment::Platform;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shell {
    Posix,
    PowerShell,
}

/// Forward slashes work in every Windows shell, and backslashes do not.
pub fn slashed(path: &str, platform: Platform) -> String {
    match platform {
        Platform::Windows => path.trim_start_matches(r"\\?\").replace('\\', "/"),
        _ => path.into(),
    }
}

/// Quotes only when needed, since no quoted form suits both Windows shells.
pub fn quote(word: &str, shell: Shell) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "/._-:+".contains(c);
    match shell {
        _ if word.chars().all(plain) => word.into(),
        Shell::Posix => format!("'{}'", word.replace('\'', r"'\''")),
        // PowerShell takes typographic quotes for plain ones.
        Shell::PowerShell => {
            let doubled = |c| std::iter::repeat_n(c, if "'‘’‚‛".contains(c) { 2 } else { 1 });
            format!("'{}'", word.chars().flat_map(doubled).collect::<String>())
        }
    }
}

pub struct Word {
    /// Without its quotes.
    pub text: String,
    pub range: Range<usize>,
}

/// Splits as both shells roughly do. A backslash is kept unless it escapes a space or a quote.
pub fn words(command: &str) -> Vec<Word> {
    let (mut words, mut open_quote) = (Vec::<Word>::new(), None);
    let mut characters = command.char_indices().peekable();
    while let Some((start, c)) = characters.next() {
        if open_quote.is_none() && c.is_whitespace() {
            continue;
        }
        if words.last().is_none_or(|word| word.range.end != start) {
            words.push(Word {
                text: String::new(),
                range: start..start,
            });
        }
        let literal = match (open_quote, c) {
            (None, '\'' | '"') => open_quote.replace(c),
            (Some(quote), _) if quote == c => {
                let doubled = characters.next_if(|(_, next)| *next == c).map(|_| c);
                open_quote = doubled;
                doubled
            }
            (None, '\\') => characters
                .next_if(|(_, next)| " '".contains(*next))
                .map(|n| n.1)
                .or(Some(c)),
            _ => Some(c),
        };
        if let Some(word) = words.last_mut() {
            word.text.extend(literal);
            word.range.end = characters.peek().map_or(command.len(), |(next, _)| *next);
        }
    }
    words
}

/// The word that names what the command runs, past variables and launchers.
pub fn program(command: &str) -> Option<Word> {
    words(command).into_iter().find(|Word { text, .. }| {
        let assigns = text
            .split_once('=')
            .is_some_and(|(name, _)| !name.contains(['/', '\\']));
        !assigns && !["&", "env", "exec", "sh", "bash"].contains(&file_name(text))
    })
}

/// By exact name, so that another tool with ours in its name is left alone.
pub fn is_program(path: &str, name: &str) -> bool {
    let file = file_name(path);
    file == name || file.eq_ignore_ascii_case(&format!("{name}.exe"))
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Whether a path as the user wrote it leads to the same file as `wanted`.
pub fn leads_to(written: &str, wanted: &str, home: &Path) -> bool {
    let inside = ["~/", "$HOME/", "${HOME}/", "${userHome}/"]
        .iter()
        .find_map(|p| written.strip_prefix(p));
    let path = inside.map_or(written.into(), |rest| home.join(rest));
    let same = || Some(path.canonicalize().ok()? == Path::new(wanted).canonicalize().ok()?);
    written == wanted
        || (path.is_absolute() && Path::new(wanted).is_absolute() && same() == Some(true))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_path_is_found_again() {
        for path in [
            "/a/b",
            "/Zoë's home/a#b;c/$x`y`",
            "C:/Program Files/O'Neil/x.exe",
            "/a=b/\"c\"",
        ] {
            for shell in [Shell::Posix, Shell::PowerShell] {
                let command = format!("A=1 {} statusline", quote(path, shell));
                let word = program(&command).unwrap();
                assert_eq!(
                    (word.text.as_str(), &command[word.range]),
                    (path, &*quote(path, shell))
                );
            }
        }
    }

    #[cfg(unix)]
    #[test]
    #[ignore = "needs PowerShell on the PATH"]
    fn powershell_runs_a_quoted_path_with_its_input_piped_in() {
        let home = tempfile::tempdir().unwrap();
        let program = home.path().join("Zoë O'Neil’s $x `y; #z");
        std::os::unix::fs::symlink("/bin/cat", &program).unwrap();
        let script = format!(
            "'payload' | & {}",
            quote(program.to_str().unwrap(), Shell::PowerShell)
        );
        let mut shell = std::process::Command::new(which::which("pwsh").unwrap());
        shell
            .env_clear()
            .env("HOME", home.path())
            .env("POWERSHELL_TELEMETRY_OPTOUT", "1");
        let output = shell
            .env("LANG", "C.UTF-8")
            .args(["-NoProfile", "-Command", &script])
            .output()
            .unwrap();
        assert_eq!(output.stdout, b"payload\n", "{output:?}");
    }

    #[test]
    fn windows_paths_suit_powershell() {
        let written = |path| quote(&slashed(path, Platform::Windows), Shell::PowerShell);
        assert_eq!(written(r"\\?\C:\Users\ada\x.exe"), "C:/Users/ada/x.exe");
        assert_eq!(
            written(r"C:\Users\Zoë O'Neil’s\x.exe"),
            "'C:/Users/Zoë O''Neil’’s/x.exe'"
        );
    }
}
