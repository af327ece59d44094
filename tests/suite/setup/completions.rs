//! Completions, tested by completing, and the man page.

use crate::support::*;

/// A home that has this shell's completions in `script.ps1`, a name that every shell will read.
fn with_completions(shell: &str) -> Home {
    let home = Home::new();
    home.write("script.ps1", home.run(&["completions", shell]).ok());
    home
}

/// What is typed after our name, and a word that must be offered then.
const CASES: [(&str, &str); 3] = [
    ("unin", "uninstall"),
    ("install --wr", "--wrap-status-line"),
    ("budget sn", "snooze"),
];

#[cfg(unix)]
#[test]
fn bash_completes_at_every_depth() {
    let home = with_completions("bash");
    let script = r#"source ./script.ps1
        COMP_WORDS=(cursor-usage "$@") COMP_CWORD=$#
        function=$(complete -p cursor-usage | sed 's/.*-F \([^ ]*\).*/\1/')
        $function cursor-usage "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"
        echo "${COMPREPLY[@]}""#;
    for (typed, offered) in CASES.into_iter().chain([("doctor --host cl", "claude")]) {
        let mut bash = home.command("bash");
        bash.args(["-c", script, "bash"]).args(typed.split(' '));
        assert_eq!(run(&mut bash, b"").ok().trim(), offered);
    }
}

#[test]
#[ignore = "needs PowerShell on the PATH"]
fn powershell_completes_at_every_depth() {
    let home = with_completions("powershell");
    let mut script = ". ./script.ps1".to_owned();
    for (typed, _) in CASES {
        script += &format!(
            "; $line = 'cursor-usage {typed}'; \
             (TabExpansion2 $line $line.Length).CompletionMatches.CompletionText"
        );
    }
    let mut shell = home.command(which::which("pwsh").unwrap());
    shell.env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    let offered = run(shell.args(["-NoProfile", "-Command", &script]), b"").ok();
    assert_eq!(Vec::from_iter(offered.lines()), CASES.map(|(_, word)| word));
}

#[test]
fn the_man_page_covers_each_command_that_is_not_hidden() {
    let page = Home::new().run(&["completions", "man"]).ok();
    let parts = [
        ".TH cursor-usage 1",
        ".SH \"cursor-usage budget set\"",
        r"wrap\-status\-line",
    ];
    assert_has(&page, &parts);
    assert!(!page.contains("cursor-usage refresh"));
}
