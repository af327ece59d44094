//! Writing a path into a host's command string, and finding it there again.

use std::iter::Peekable;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::CharIndices;

use cursor_usage::sys::environment::Platform;

/// PowerShell takes typographic quotes for plain ones.
const SINGLE_QUOTES: &str = "'‘’‚‛";
/// Words that only start the word after them.
const LAUNCHERS: [&str; 5] = ["&", "env", "exec", "sh", "bash"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shell {
    Posix,
    #[expect(clippy::enum_variant_names, reason = "that is its name")]
    PowerShell,
    /// Git Bash or PowerShell, whichever the host finds on Windows.
    Either,
}

/// Forward slashes work in every Windows shell, and backslashes do not.
pub fn slashed(path: &str, platform: Platform) -> String {
    match platform {
        Platform::Windows => path.trim_start_matches(r"\\?\").replace('\\', "/"),
        Platform::Linux | Platform::MacOs => path.into(),
    }
}

/// Quotes a word, if it needs that.
pub fn quote(word: &str, shell: Shell) -> String {
    if word.chars().all(is_plain) {
        return word.into();
    }
    match shell {
        Shell::Posix => format!("'{}'", word.replace('\'', r"'\''")),
        Shell::PowerShell => {
            let mut doubled = word.to_owned();
            for mark in SINGLE_QUOTES.chars() {
                doubled = doubled.replace(mark, &format!("{mark}{mark}"));
            }
            format!("'{doubled}'")
        }
        Shell::Either => quote_parts(word),
    }
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || "/._-:+".contains(character)
}

/// Quotes only the characters that need it: `C:/Program' 'Files/x.exe`. PowerShell takes a word
/// that begins with a quote for a text, and does not run it.
fn quote_parts(path: &str) -> String {
    let mark_for = |character: char| match character {
        _ if is_plain(character) => "",
        _ if SINGLE_QUOTES.contains(character) => "\"",
        _ => "'",
    };
    let characters = Vec::from_iter(path.chars());
    let mut quoted = String::new();
    for run in characters.chunk_by(|one, next| mark_for(*one) == mark_for(*next)) {
        let mark = mark_for(run[0]);
        quoted += &format!("{mark}{}{mark}", String::from_iter(run));
    }
    quoted
}

pub struct Word {
    /// Without its quotes.
    pub text: String,
    pub range: Range<usize>,
    /// The characters that stood outside any quotes.
    unquoted: String,
}

/// Splits at spaces, roughly as both shells do.
pub fn words(command: &str) -> Vec<Word> {
    let mut words = Vec::new();
    let mut characters = command.char_indices().peekable();
    while let Some(&(start, character)) = characters.peek() {
        if character.is_whitespace() {
            characters.next();
        } else {
            words.push(read_word(&mut characters, start..command.len()));
        }
    }
    words
}

/// `rest` is the part of the command that has not been read yet.
fn read_word(characters: &mut Peekable<CharIndices>, rest: Range<usize>) -> Word {
    let mut text = String::new();
    let mut unquoted = String::new();
    while let Some((_, character)) = characters.next_if(|(_, next)| !next.is_whitespace()) {
        match character {
            '\'' | '"' => read_quoted(characters, character, &mut text),
            // A backslash is part of a Windows path, unless it escapes a space or a quote.
            '\\' => match characters.next_if(|(_, next)| matches!(next, ' ' | '\'')) {
                Some((_, escaped)) => text.push(escaped),
                None => text.push(character),
            },
            _ => {
                text.push(character);
                unquoted.push(character);
            }
        }
    }
    let end = characters.peek().map_or(rest.end, |(next, _)| *next);
    Word {
        text,
        range: rest.start..end,
        unquoted,
    }
}

/// Reads up to the closing quote. A doubled quote stands for one, as in PowerShell.
fn read_quoted(characters: &mut Peekable<CharIndices>, mark: char, text: &mut String) {
    while let Some((_, character)) = characters.next() {
        if character == mark && characters.next_if(|(_, next)| *next == mark).is_none() {
            return;
        }
        text.push(character);
    }
}

/// The word that names what the command runs first, past variables and launchers.
pub fn program(command: &str) -> Option<Word> {
    let is_assignment = |text: &str| {
        text.split_once('=')
            .is_some_and(|(name, _)| !name.contains(['/', '\\']))
    };
    words(command)
        .into_iter()
        .find(|word| !is_assignment(&word.text) && !LAUNCHERS.contains(&file_name(&word.text)))
}

/// Whether the command runs one program and no more, unlike `a && b`, `a | b` or `a $(b)`.
pub fn is_single(command: &str) -> bool {
    // PowerShell's `&` before a quoted path only starts it.
    let command = command.trim().trim_start_matches("& ");
    let has_operator = |word: &Word| {
        let unquoted = word.unquoted.replace(">&", "").replace("&>", "");
        let written = &command[word.range.clone()];
        let substitutes =
            written.contains('"') && (written.contains("$(") || written.contains('`'));
        substitutes || unquoted.contains(['&', '|', ';', '(', '`'])
    };
    !command.contains('\n') && !words(command).iter().any(has_operator)
}

/// By exact name, so that another tool with ours in its name is left alone.
pub fn is_program(path: &str, name: &str) -> bool {
    let file = file_name(path);
    file == name || file.eq_ignore_ascii_case(&format!("{name}.exe"))
}

/// The last part of a path of any system.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// A path as the user wrote it, with any way to say "the home folder" filled in.
pub fn expanded(written: &str, home: &Path) -> PathBuf {
    let inside_home = ["~/", "$HOME/", "${HOME}/", "${userHome}/"]
        .iter()
        .find_map(|prefix| written.strip_prefix(prefix));
    inside_home.map_or(written.into(), |rest| home.join(rest))
}

/// Whether a path as the user wrote it leads to the same file as `wanted`.
pub fn leads_to(written: &str, wanted: &str, home: &Path) -> bool {
    let path = expanded(written, home);
    written == wanted || (path.is_absolute() && is_same_file(&path, wanted.as_ref()))
}

/// Whether `other` is an absolute path, and both lead to one file or folder.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    match (one.canonicalize(), other.canonicalize()) {
        (Ok(real), Ok(other_real)) => other.is_absolute() && real == other_real,
        _ => false,
    }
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
            for shell in [Shell::Posix, Shell::PowerShell, Shell::Either] {
                let command = format!("A=1 {} statusline", quote(path, shell));
                let word = program(&command).unwrap();
                assert_eq!(
                    (word.text.as_str(), &command[word.range]),
                    (path, &*quote(path, shell))
                );
            }
        }
    }

    #[test]
    fn a_chain_is_not_a_single_command() {
        for single in [
            "a",
            "A=1 '/x (1)/a;b' -c 2>&1",
            "& 'C:/a&b/x.exe'",
            "a &>log",
        ] {
            assert!(is_single(single), "{single}");
        }
        for chain in [
            "a && b",
            "a|b",
            "a ;b",
            "a & b",
            "a\nb",
            "a \"$(b)\"",
            "a `b`",
        ] {
            assert!(!is_single(chain), "{chain}");
        }
    }

    #[cfg(unix)]
    #[test]
    #[ignore = "needs PowerShell on the PATH"]
    fn real_shells_run_a_quoted_path() {
        let home = tempfile::tempdir().unwrap();
        let program = home.path().join("Zoë O'Neil’s $x `y; (#z)");
        std::os::unix::fs::symlink("/bin/echo", &program).unwrap();
        let quoted = |shell| quote(program.to_str().unwrap(), shell);
        for (shell, start) in [
            ("pwsh", format!("& {}", quoted(Shell::PowerShell))),
            ("pwsh", quoted(Shell::Either)),
            ("bash", quoted(Shell::Either)),
        ] {
            let output = std::process::Command::new(which::which(shell).unwrap())
                .env_clear()
                .env("HOME", home.path())
                .env("POWERSHELL_TELEMETRY_OPTOUT", "1")
                .env("LANG", "C.UTF-8")
                .args(["-c", &format!("{start} statusline")])
                .output()
                .unwrap();
            assert_eq!(output.stdout, b"statusline\n", "{start}: {output:?}");
        }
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
