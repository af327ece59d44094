//! Overriding, trusting, checking and previewing templates.

use crate::hook::ready;
use crate::support::*;

const CONSERVE: &str = ".cursor-usage/templates/conserve.md.j2";
const CUSTOM: &str = ".cursor-usage/templates/custom.md.j2";
const IN_PROJECT: &str = "shop/.cursor/usage-templates/conserve.md.j2";

#[test]
fn an_override_sees_the_figures_however_it_was_saved() {
    let cursor = ready("legacy-requests");
    let source = "{% if ok %}\r\n{{ quota.limit / 2 }} {{ quota.usedPct }} {{ host }} {{ event }} {{ model }} é\r\n{% endif %}";
    let utf16 = format!("\u{feff}{source}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (chat, bytes) in [
        ("a", format!("\u{feff}{source}").into_bytes()),
        ("b", utf16),
    ] {
        cursor.write(CONSERVE, bytes);
        assert_eq!(
            cursor.told(TOOL, chat),
            "[cursor-usage] 250 62.4 cursor postToolUse default é"
        );
    }
}

#[test]
fn templates_see_every_key_of_usage_json() {
    let cursor = ready("team-requests");
    cursor.config("verbose", "on");
    let usage = cursor.run(&["usage", "--json"]).json();
    let tests = usage
        .as_object()
        .unwrap()
        .keys()
        .map(|key| format!("{{% if {key} is undefined %}}{key} {{% endif %}}"));
    cursor.write(CONSERVE, format!("missing: [{}]", String::from_iter(tests)));
    assert_has(&cursor.told(TOOL, "a"), &["missing: []"]);
}

#[test]
fn custom_text_goes_out_with_no_mode_on_and_unknown_is_not_zero() {
    let cursor = ready("unlimited");
    cursor.write(
        CUSTOM,
        "Used {{ quota.usedPct | pct }}, {{ pace.pctPerDay }}{% if pace %} a day{% endif %}.",
    );
    assert_eq!(
        [cursor.told(TOOL, "a"), cursor.told(TOOL, "a")],
        ["[cursor-usage] Used unknown, unknown.", ""]
    );
    cursor.write(CUSTOM, "{{ '😀' * 9000 }}");
    assert!((9_990..=10_000).contains(&cursor.told(TOOL, "b").encode_utf16().count()));
}

#[test]
fn a_broken_or_runaway_override_gives_way_to_the_built_in() {
    let cursor = ready("legacy-requests");
    cursor.run(&["install"]).ok();
    let large = format!(
        "{{% for i in range(9000) %}}{}{{% endfor %}}",
        "x".repeat(200_000)
    );
    let sources = [
        "{% if %}",
        "{{ typo }}",
        "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
        "{{ 'x' * 90000000 }}",
        "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
        "{% include 'conserve.md.j2' %}",
        "{% include '../store.json' %}",
        &large,
        &format!("{{{{ 1{} }}}}", "+1".repeat(100_000)),
        &format!("{{{{ typo{} }}}}", ".a".repeat(990)),
        &format!(
            "{{% if x %}}{}{{% endif %}}{{{{ typo }}}}",
            "{% elif x %}".repeat(20_000)
        ),
        &"x".repeat(300_000),
    ];
    for (chat, source) in sources.into_iter().enumerate() {
        cursor.write(CONSERVE, source);
        assert_has(&cursor.told(TOOL, &chat.to_string()), &["finish in one"]);
        let doctor = cursor.run(&["doctor"]);
        assert_eq!(doctor.code, 1, "{source:.60}");
        assert_has(&doctor.stdout, &["conserve.md.j2", "the built-in is used"]);
    }
}

#[test]
fn a_project_speaks_only_once_trusted() {
    let cursor = ready("legacy-requests");
    cursor.write(CONSERVE, "mine");
    cursor.write(IN_PROJECT, "theirs");
    assert_eq!(cursor.told(TOOL, "a"), "[cursor-usage] mine");
    assert_has(
        &cursor.run(&["templates", "list", "--project", "shop"]).ok(),
        &["not used until"],
    );
    cursor.run(&["templates", "trust", "shop"]).ok();
    assert_eq!(cursor.told(TOOL, "b"), "[cursor-usage] theirs");
    cursor
        .run(&["templates", "trust", "--revoke", "shop/."])
        .ok();
    assert_eq!(cursor.told(TOOL, "c"), "[cursor-usage] mine");
}

#[cfg(unix)]
#[test]
fn a_projects_template_cannot_lead_outside_it() {
    let cursor = ready("legacy-requests");
    std::fs::remove_file(cursor.write(IN_PROJECT, "")).unwrap();
    std::os::unix::fs::symlink(cursor.write("secret", "hunter2"), cursor.path(IN_PROJECT)).unwrap();
    cursor.write(
        "shop/.cursor/usage-templates/custom.md.j2",
        "{% include 'conserve.md.j2' %}",
    );
    cursor.run(&["templates", "trust", "shop"]).ok();
    let told = cursor.told(TOOL, "a");
    assert!(
        told.contains("finish in one") && !told.contains("hunter2"),
        "{told}"
    );
}

#[test]
fn check_gives_file_line_and_variable() {
    let home = Home::new();
    home.write(
        CUSTOM,
        "quota.usdPct is prose\n\n{% if false %}{{ quota.usdPct }}{% endif %}",
    );
    home.write(CONSERVE, "fine\n{% endif %}");
    home.write(".cursor-usage/templates/footer.md", "");
    let check = home.run(&["templates", "check"]);
    let parts = [
        "custom.md.j2:3: unknown variable `quota.usdPct`",
        "conserve.md.j2:2: syntax",
        "footer.md: no template",
    ];
    assert_has(&check.stdout, &parts);
    assert_eq!(check.code, 1);
}

#[test]
fn ejected_templates_pass_the_check_and_change_nothing() {
    let home = Home::new();
    let preview = || {
        home.run(&["preview", "--all", "--json"])
            .ok()
            .replace(char::is_numeric, "")
    };
    let before = preview();
    home.run(&["templates", "eject"]).ok();
    assert_has(
        &home.run(&["templates", "check"]).ok(),
        &["Templates checked: 13. Problems: 0."],
    );
    assert_eq!(preview(), before);
    home.write(CONSERVE, "mine");
    assert_has(
        &home.run(&["templates", "eject", "conserve"]).ok(),
        &["kept"],
    );
    assert_has(
        &home.run(&["preview", "tokens"]).ok(),
        &["Sample `tokens`", "[cursor-usage] mine"],
    );
}

#[test]
fn templates_ejected_from_the_first_release_keep_working() {
    let home = Home::new();
    for file in fixture("templates-0.1.0").read_dir().unwrap().flatten() {
        let name = format!(".cursor-usage/templates/{}", file.file_name().display());
        home.write(&name, std::fs::read(file.path()).unwrap());
    }
    let checked = home.run(&["templates", "check"]).ok();
    assert_has(&checked, &["Templates checked: 10. Problems: 0."]);
    // Their own words go out, and so does the news that they do not know of.
    let previews = home.run(&["preview", "--all"]).ok();
    assert_has(
        &previews,
        &[
            "read narrowly",
            "of the team's",
            "a new chat would cost less",
        ],
    );
}

#[test]
fn the_example_in_the_ejected_custom_template_works() {
    let home = Home::new();
    home.run(&["templates", "eject", "custom"]).ok();
    let ejected = home.read(CUSTOM);
    let example = &ejected[ejected.find("{% if").unwrap()..ejected.find("#}").unwrap()];
    home.write(CUSTOM, format!("{ejected}{example}"));
    let previews = home.run(&["preview", "--all"]).ok();
    assert_has(&previews, &["This chat is long, at $0.12 a step"]);
    assert!(!home.run(&["preview", "claude"]).ok().contains("is long"));
}

#[test]
fn preview_points_out_templates_that_are_not_trusted() {
    let home = Home::new();
    home.write(IN_PROJECT, "theirs");
    let preview = || {
        let mut command = home.command(CLI);
        run(
            command
                .args(["preview", "tokens"])
                .current_dir(home.path("shop")),
            b"",
        )
    };
    assert_has(&preview().stderr, &["templates trust"]);
    home.run(&["templates", "trust", "shop"]).ok();
    assert_eq!(preview().stderr, "");
}

#[test]
fn trust_covers_a_worktree_only_if_the_repository_knows_it() {
    let cursor = ready("legacy-requests");
    let data = "main/.git/worktrees/shop";
    cursor.write(&format!("{data}/commondir"), "../..\n");
    cursor.write(
        "shop/.git",
        format!("gitdir: {}\n", cursor.path(data).display()),
    );
    cursor.write(IN_PROJECT, "theirs");
    cursor.run(&["templates", "trust", "main"]).ok();
    assert_has(&cursor.told(TOOL, "a"), &["finish in one"]);

    let back_link = format!("{}\n", cursor.path("shop/.git").display());
    cursor.write(&format!("{data}/gitdir"), back_link);
    assert_eq!(cursor.told(TOOL, "b"), "[cursor-usage] theirs");
}
