//! A report covers the configuration folders that are in force, and no others.

use super::*;

fn profile(home: &Home, folder: &str, lines: impl IntoIterator<Item = Value>) {
    home.write(&format!("{folder}/projects/p/s1.jsonl"), jsonl(lines));
}

#[test]
fn each_profile_has_its_own_history_which_outlives_its_transcripts() {
    let mut home = home_with([call(1)]);
    profile(&home, "work", [call(2), call(3)]);
    for _ in 0..2 {
        assert_eq!(cost(home.set("CLAUDE_CONFIG_DIR", "~/work")), 6.0);
        assert_eq!(cost(home.set("CLAUDE_CONFIG_DIR", "")), 3.0);
        assert_eq!(cost(home.set("CLAUDE_CONFIG_DIR", "~/work,~/.claude")), 9.0);
        _ = fs::remove_dir_all(home.path("work/projects"));
    }
}

#[test]
fn a_call_in_two_profiles_counts_for_each_and_once_for_both() {
    let mut home = home_with([call(1), call(2)]);
    profile(&home, "copy", [call(1), call(3), call(4)]);
    assert_eq!(cost(&home), 6.0);
    assert_eq!(cost(home.set("CLAUDE_CONFIG_DIR", "~/copy")), 9.0);
    assert_eq!(
        cost(home.set("CLAUDE_CONFIG_DIR", "~/copy,~/.claude")),
        12.0
    );
    assert_eq!(cost(home.set("CLAUDE_CONFIG_DIR", "")), 6.0);
}

#[cfg(unix)]
#[test]
fn profiles_that_share_their_transcripts_through_a_link_both_see_them() {
    use std::os::unix::fs::symlink;
    let mut home = home_with([call(1)]);
    fs::create_dir(home.path("work")).unwrap();
    symlink(home.path(".claude/projects"), home.path("work/projects")).unwrap();
    symlink(home.path(".claude"), home.path("alias")).unwrap();
    for folders in ["", "~/work", "~/alias", "~/work,~/.claude"] {
        assert_eq!(
            cost(home.set("CLAUDE_CONFIG_DIR", folders)),
            3.0,
            "{folders}"
        );
    }
}

#[test]
fn the_desktop_apps_sessions_count_with_the_usual_profile() {
    let mut home = home_with([call(1)]);
    let roaming = home.path("AppData/Roaming");
    home.set("APPDATA", roaming);
    for applications in [".config", "Library/Application Support", "AppData/Roaming"] {
        let session = format!("{applications}/Claude/local-agent-mode-sessions/org/user/local_1");
        profile(&home, &format!("{session}/.claude"), [call(2)]);
        home.write(&format!("{session}/outputs/data.jsonl"), jsonl([call(3)]));
    }
    assert_eq!(cost(&home), 6.0);
    profile(&home, "work", [call(4)]);
    assert_eq!(cost(home.set("CLAUDE_CONFIG_DIR", "~/work")), 3.0);
}
