//! Where the token comes from, logging in and out, and where it never goes.

use std::sync::atomic::{AtomicUsize, Ordering};

use base64::Engine;
use serde_json::json;
use sha2::Digest;

use crate::support::*;

const TOKEN: &str = "cursorAuth/accessToken";
const POLL: &str = "/auth/poll";

#[test]
fn the_editors_token_is_read_in_each_form() {
    let cursor = Cursor::on("free-percent-only");
    let token = cursor.token();
    let utf16: Vec<u8> = token.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for value in [
        utf16,
        token.clone().into_bytes(),
        format!("\"{token}\"\n").into_bytes(),
    ] {
        cursor.store(TOKEN, value);
        assert_eq!(cursor.usage()["authSource"], "local-token");
    }
    let sent = &cursor.requests("/api/usage")[0];
    assert!(sent.headers["cookie"].starts_with("WorkosCursorSessionToken=google-oauth2%7C1048"));
}

#[test]
fn a_token_still_in_the_log_is_seen_and_the_database_is_left_alone() {
    let cursor = Cursor::signed_out("pro-bonus");
    let editor = cursor.database();
    editor.pragma_update(None, "journal_mode", "WAL").unwrap();
    editor
        .execute(
            "INSERT INTO ItemTable VALUES (?, ?)",
            (TOKEN, cursor.token()),
        )
        .unwrap();
    editor
        .execute_batch("BEGIN IMMEDIATE; DELETE FROM ItemTable")
        .unwrap();
    assert_eq!(cursor.usage()["ok"], true);

    editor.execute_batch("ROLLBACK").unwrap();
    drop(editor);
    let beside = || {
        cursor
            .files()
            .into_iter()
            .filter(|(path, _)| path.contains("vscdb"))
            .collect::<Vec<_>>()
    };
    let before = beside();
    assert_eq!(cursor.usage()["ok"], true);
    assert_eq!(beside(), before);
}

#[cfg(unix)]
#[test]
fn a_locked_database_of_three_gigabytes_is_read_in_place() {
    let cursor = Cursor::on("pro-bonus");
    // Sparse, so the test is quick; a program that copied or loaded it would not be.
    std::fs::File::options()
        .write(true)
        .open(cursor.database_path())
        .unwrap()
        .set_len(3 << 30)
        .unwrap();
    let editor = cursor.database();
    editor
        .execute_batch("BEGIN EXCLUSIVE; INSERT INTO ItemTable VALUES ('chat', 'x')")
        .unwrap();
    let capped = ["-c", "ulimit -f 2000; exec \"$0\" usage --json", CLI];
    assert_eq!(
        run(cursor.command("sh").args(capped), b"").json()["ok"],
        true
    );
}

#[test]
fn an_unreadable_database_is_not_a_sign_out() {
    let cursor = Cursor::on("pro-bonus");
    cursor.usage();
    std::fs::write(cursor.database_path(), [7; 4096]).unwrap();
    let usage = cursor.usage();
    let found = json!([
        usage["errorKind"],
        usage["needsLogin"],
        usage["stale"],
        usage["quota"]["usedPct"]
    ]);
    assert_eq!(found, json!(["unreadable_credentials", false, true, 32]));
}

#[test]
fn an_encrypted_or_expired_token_is_never_sent() {
    let cursor = Cursor::on("pro-bonus");
    for (value, kind) in [
        ("cursor-safe-storage:v1:djEw".into(), "encrypted_token"),
        (token("a|user_1", 30), "session_expired"),
    ] {
        cursor.store(TOKEN, value);
        let usage = cursor.usage();
        assert_eq!(
            json!([usage["errorKind"], usage["needsLogin"]]),
            json!([kind, true])
        );
    }
    assert!(cursor.requests("/api/usage-summary").is_empty());
}

#[test]
fn a_rejected_source_gives_way_to_the_next() {
    let cursor = Cursor::on("pro-bonus");
    cursor.store(TOKEN, token("auth0|user_revoked", 9999));
    let auth = match std::env::consts::OS {
        "macos" => cursor.path(".cursor/auth.json"),
        _ => cursor.config_path("cursor/auth.json"),
    };
    std::fs::create_dir_all(auth.parent().unwrap()).unwrap();
    std::fs::write(auth, json!({"accessToken": cursor.token()}).to_string()).unwrap();
    assert_eq!(cursor.usage()["authSource"], "cursor-cli");
    assert_eq!(
        cursor.run(&["status", "--json"]).json()["authSource"],
        "cursor-cli"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn under_wsl_the_database_is_on_the_windows_side() {
    let mut cursor = Cursor::on("pro-bonus");
    std::fs::rename(cursor.path(".config"), cursor.path("Roaming")).unwrap();
    cursor.program(
        "cmd.exe",
        r"printf 'C:\\Zoë\r\n' | iconv -f UTF-8 -t UTF-16LE",
    );
    cursor.program("wslpath", r#"[ "$2" = 'C:\Zoë' ] && echo "$HOME/Roaming""#);
    assert_eq!(cursor.usage()["errorKind"], "signed_out");
    cursor.set("WSL_DISTRO_NAME", "Debian");
    assert_eq!(cursor.usage()["ok"], true);
}

#[test]
fn overrides_are_obeyed_or_refused() {
    let mut cursor = Cursor::on("pro-bonus");
    std::fs::rename(cursor.database_path(), cursor.path("odd ?#%.db"))
        .or_else(|_| std::fs::rename(cursor.database_path(), cursor.path("odd #%.db")))
        .unwrap();
    let moved = cursor
        .files()
        .into_keys()
        .find(|path| path.starts_with("odd"))
        .unwrap();
    assert_has(
        &cursor
            .set("CURSOR_STATE_DB", "~/missing.db")
            .run(&[])
            .fails(1),
        &["CURSOR_STATE_DB", "missing.db"],
    );
    cursor
        .set("CURSOR_STATE_DB", format!("~/{moved}"))
        .run(&[])
        .ok();
    assert_has(
        &cursor
            .set("CURSOR_USAGE_FORCE_LOGIN", "Yes")
            .run(&[])
            .fails(1),
        &["no Cursor sign-in"],
    );
    // Refused before any connection, and the name is reserved.
    assert_has(
        &cursor
            .set("CURSOR_USAGE_API_URL", "https://example.invalid")
            .run(&[])
            .fails(1),
        &["loopback"],
    );
}

#[test]
fn a_browser_login_is_stored_for_its_owner_alone() {
    let cursor = Cursor::signed_out("legacy-requests");
    let (token, polls) = (cursor.token(), AtomicUsize::new(0));
    cursor.handle(POLL, move |_| match polls.fetch_add(1, Ordering::SeqCst) {
        0 => json!({"status": 404, "body": "Not found"}),
        _ => json!({"status": 200, "body": {"accessToken": token, "refreshToken": "never-kept"}}),
    });
    let shown = cursor.run(&["login", "--no-browser"]).ok();
    let polls = cursor.requests(POLL);
    assert!(
        polls
            .iter()
            .all(|poll| poll.is_post && poll.query.is_empty())
    );
    let uuid = polls[0].body["uuid"].as_str().unwrap();
    let verifier = polls[0].body["verifier"].as_str().unwrap();
    let challenge =
        base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(sha2::Sha256::digest(verifier));
    assert_has(
        &shown,
        &[
            &format!("/loginDeepControl?challenge={challenge}&uuid={uuid}&mode=login"),
            "312 of 500",
        ],
    );
    assert!(
        !shown.contains(verifier)
            && !cursor
                .read(".cursor-usage/login.json")
                .contains("never-kept")
    );
    #[cfg(unix)]
    assert_eq!(
        [".cursor-usage", ".cursor-usage/login.json"].map(|path| cursor.mode(path)),
        [0o700, 0o600]
    );
    assert_has(
        &cursor.run(&["status"]).ok(),
        &["the stored login, expires 20"],
    );

    assert_has(
        &cursor.run(&["logout"]).ok(),
        &["deleted", "No sign-in is left"],
    );
    assert_eq!(
        cursor.run(&["usage", "--json"]).json()["errorKind"],
        "signed_out"
    );
}

#[test]
fn a_login_that_is_refused_or_never_finished_stores_nothing() {
    let cursor = Cursor::signed_out("pro-bonus");
    for (status, timeout, cause) in [
        (403, "60", "refused"),
        (404, "1", "timed out"),
        (500, "60", "HTTP 500"),
    ] {
        cursor.reply(POLL, status, json!({}));
        assert_has(
            &cursor
                .run(&["login", "--no-browser", "--timeout", timeout])
                .fails(1),
            &[cause],
        );
    }
    let given = |text: String| {
        run(
            cursor.command(CLI).args(["login", "--stdin"]),
            text.as_bytes(),
        )
        .fails(1)
    };
    assert_has(&given("hello".into()), &["no Cursor token"]);
    assert_has(
        &given(token("auth0|user_revoked", 9999)),
        &["does not accept"],
    );
    assert!(!cursor.path(".cursor-usage/login.json").exists());
}

#[test]
fn logout_says_which_source_remains() {
    let cursor = Cursor::on("pro-bonus");
    assert_has(
        &cursor.run(&["logout"]).ok(),
        &["no stored login", "still read through the Cursor editor"],
    );
}

#[test]
fn no_credential_reaches_any_output_or_file_but_the_login() {
    let cursor = Cursor::on("team-requests");
    let cookie = format!(
        "\u{feff}WorkosCursorSessionToken=user_01JC3T8W5RN2%3A%3A{}\r\n",
        cursor.token()
    );
    let mut outputs = format!(
        "{:?}",
        run(
            cursor.command(CLI).args(["login", "--stdin"]),
            cookie.as_bytes()
        )
        .ok()
    );
    for echoing in [false, true] {
        if echoing {
            cursor.handle(
                "/api/usage-summary",
                |request| json!({"status": 500, "body": {"error": request.headers["cookie"]}}),
            );
        }
        for command in [
            "install --mcp",
            "usage --raw",
            "usage --refresh",
            "status",
            "status --json",
            "doctor",
            "breakdown",
            "preview",
            "report",
            "update --check",
            "uninstall",
        ] {
            outputs += &format!("{:?}", cursor.run(&Vec::from_iter(command.split(' '))));
        }
        outputs += &cursor.told(PROMPT, "chat");
    }
    assert!(!outputs.contains(SIGNATURE), "{outputs}");
    let holding = |secret: &str| {
        let holds = |(path, bytes): (String, Vec<u8>)| {
            String::from_utf8_lossy(&bytes)
                .contains(secret)
                .then_some(path)
        };
        Vec::from_iter(
            cursor
                .files()
                .into_iter()
                .filter_map(holds)
                .filter(|path| !path.ends_with("state.vscdb")),
        )
    };
    assert_eq!(holding(SIGNATURE), [".cursor-usage/login.json"]);
    assert!(holding("private words").is_empty() && holding("ada@example.com").is_empty());
    assert!(!format!("{:?}", cursor.requests("/release")).contains(SIGNATURE));
}

#[test]
fn a_login_keeps_the_team_that_the_editor_has_chosen() {
    let cursor = Cursor::on("team-requests");
    cursor.edit("/api/usage", |body| {
        body["gpt-4"]["maxRequestUsage"] = json!(500)
    });
    cursor.edit("/api/usage-summary", |body| {
        body["individualUsage"]["plan"]["used"] = json!(2400)
    });
    cursor.store(TOKEN, "cursor-safe-storage:v1:djEw");
    let shown = run(
        cursor.command(CLI).args(["login", "--stdin"]),
        cursor.token().as_bytes(),
    )
    .ok();
    assert_has(&shown, &["600 of 1000"]);
    cursor.run(&["breakdown"]).ok();

    cursor.store("cursorAuth/cachedTeam", "");
    assert_eq!(
        cursor.usage()["exhausted"],
        false,
        "cents are not set against a seat of unknown size"
    );
    assert_has(&cursor.run(&["breakdown"]).fails(1), &["several teams"]);
}

#[test]
fn the_bot_wall_is_not_taken_for_a_refusal() {
    let cursor = Cursor::signed_out("pro-bonus");
    cursor.reply(POLL, 403, json!("<html>"));
    assert_has(
        &cursor.run(&["login", "--no-browser"]).fails(1),
        &["bot wall"],
    );
}

#[test]
fn a_server_that_takes_no_post_is_polled_by_get() {
    for refusal in [404, 405] {
        let cursor = Cursor::signed_out("pro-bonus");
        let token = cursor.token();
        cursor.handle(POLL, move |poll| match poll.is_post {
            true => json!({"status": refusal, "body": {"message": "no such route"}}),
            false => json!({"status": 200, "body": {"accessToken": token}}),
        });
        assert_has(&cursor.run(&["login", "--no-browser"]).ok(), &["Signed in"]);
        let [post, get] = &cursor.requests(POLL)[..] else {
            panic!("one poll of each kind is enough")
        };
        assert_has(&get.query, &[post.body["verifier"].as_str().unwrap()]);
    }
}

#[test]
fn the_cursor_clis_sign_in_and_team_are_found_in_a_moved_folder() {
    let mut cursor = Cursor::signed_out("team-requests");
    let team_id = scenario("team-requests")["team_id"].clone();
    cursor.edit("/api/dashboard/teams", |reply| {
        let teams = reply["teams"].as_array_mut().unwrap();
        teams.insert(0, json!({"id": 1}));
    });
    let auth = json!({"accessToken": cursor.token()});
    cursor.write("moved/auth.json", auth.to_string());
    let settings = json!({"authInfo": {"teamId": team_id}});
    cursor.write("moved/cli-config.json", settings.to_string());
    let folder = cursor.path("moved");
    cursor.set("CURSOR_CONFIG_DIR", folder);

    assert_eq!(cursor.usage()["authSource"], "cursor-cli");
    let breakdown = cursor.run(&["breakdown", "--json"]).json();
    assert_eq!(breakdown["teamId"], team_id.to_string());
}
