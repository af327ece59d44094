//! A stand-in for Cursor: the editor's database in a throwaway home, and its dashboard on loopback.

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{Home, fixture};

/// A scenario file, with today ten days into a thirty-day cycle.
pub fn scenario(name: &str) -> Value {
    scenario_on_day(name, 10.0)
}

pub fn scenario_on_day(name: &str, day: f64) -> Value {
    let start =
        Timestamp::from_second(Timestamp::now().as_second() - (day * 86_400.0) as i64).unwrap();
    let mut text = std::fs::read_to_string(fixture(&format!("scenarios/{name}.json"))).unwrap();
    for (name, time) in [
        ("start", start),
        ("end", start + SignedDuration::from_hours(30 * 24)),
    ] {
        text = text.replace(&format!("{{{{cycle_{name}}}}}"), &time.to_string());
        text = text.replace(
            &format!("{{{{cycle_{name}_ms}}}}"),
            &time.as_millisecond().to_string(),
        );
    }
    serde_json::from_str(&text).unwrap()
}

pub const SIGNATURE: &str = "bWFkZS11cC1zaWduYXR1cmU";

pub fn token(subject: &str, seconds_left: i64) -> String {
    let claims = json!({"sub": subject, "exp": Timestamp::now().as_second() + seconds_left});
    format!(
        "e30.{}.{SIGNATURE}",
        URL_SAFE_NO_PAD.encode(claims.to_string())
    )
}

#[derive(Clone, Debug)]
pub struct Request {
    pub is_post: bool,
    pub path: String,
    pub query: String,
    pub body: Value,
    /// With lower-case names.
    pub headers: HashMap<String, String>,
}

/// Gives `{status, body, headers}`, as in a scenario file.
type Handler = Arc<dyn Fn(&Request) -> Value + Send + Sync>;

#[derive(Default)]
struct State {
    token: String,
    responses: Value,
    handlers: HashMap<String, Handler>,
    requests: Vec<Request>,
}

pub struct Cursor {
    home: Home,
    pub url: String,
    state: Arc<Mutex<State>>,
    server: Arc<tiny_http::Server>,
}

impl Cursor {
    /// A user who is signed in to the editor on this scenario's plan.
    pub fn on(name: &str) -> Self {
        let cursor = Self::signed_out(name);
        cursor.sign_in(&scenario(name));
        cursor
    }

    /// The dashboard knows the scenario's user, but the home holds no token.
    pub fn signed_out(name: &str) -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let url = format!("http://{}", server.server_addr());
        let mut home = Home::new();
        home.set("CURSOR_USAGE_API_URL", &url)
            .set("CURSOR_USAGE_UPDATE_URL", format!("{url}/release"));
        let cursor = Self {
            home,
            url,
            state: Arc::default(),
            server: server.clone(),
        };
        let state = cursor.state.clone();
        thread::spawn(move || {
            for request in server.incoming_requests() {
                let state = state.clone();
                thread::spawn(move || answer(request, &state));
            }
        });
        let scenario = scenario(name);
        cursor.state.lock().unwrap().token = token(scenario["sub"].as_str().unwrap(), 86_400);
        cursor.serve(&scenario);
        cursor
    }

    pub fn sign_in(&self, scenario: &Value) {
        let token = token(scenario["sub"].as_str().unwrap(), 86_400);
        self.store("cursorAuth/accessToken", &token);
        self.store(
            "cursorAuth/cachedTeam",
            json!({"teamId": scenario["team_id"]}).to_string(),
        );
        self.state.lock().unwrap().token = token;
        self.serve(scenario);
    }

    /// Changes the plan but not the user.
    pub fn serve(&self, scenario: &Value) {
        self.state.lock().unwrap().responses = scenario["responses"].clone();
    }

    /// Changes the body that a path answers with.
    pub fn edit(&self, path: &str, change: impl FnOnce(&mut Value)) {
        change(&mut self.state.lock().unwrap().responses[path]["body"]);
    }

    /// A string is sent as a web page.
    pub fn reply(&self, path: &str, status: u16, body: Value) {
        self.state.lock().unwrap().responses[path] = json!({"status": status, "body": body});
    }

    pub fn handle(&self, path: &str, handler: impl Fn(&Request) -> Value + Send + Sync + 'static) {
        self.state
            .lock()
            .unwrap()
            .handlers
            .insert(path.into(), Arc::new(handler));
    }

    /// The one token that the dashboard accepts.
    pub fn token(&self) -> String {
        self.state.lock().unwrap().token.clone()
    }

    pub fn requests(&self, path: &str) -> Vec<Request> {
        self.state
            .lock()
            .unwrap()
            .requests
            .iter()
            .filter(|r| r.path == path)
            .cloned()
            .collect()
    }

    pub fn config_path(&self, relative: &str) -> PathBuf {
        let base = match std::env::consts::OS {
            "macos" => "Library/Application Support",
            "windows" => "AppData/Roaming",
            _ => ".config",
        };
        self.path(&format!("{base}/{relative}"))
    }

    pub fn database_path(&self) -> PathBuf {
        self.config_path("Cursor/User/globalStorage/state.vscdb")
    }

    pub fn database(&self) -> rusqlite::Connection {
        std::fs::create_dir_all(self.database_path().parent().unwrap()).unwrap();
        let database = rusqlite::Connection::open(self.database_path()).unwrap();
        let setup = "PRAGMA synchronous = OFF; \
                     CREATE TABLE IF NOT EXISTS ItemTable (key TEXT UNIQUE, value BLOB)";
        database.execute_batch(setup).unwrap();
        database
    }

    pub fn store(&self, key: &str, value: impl rusqlite::ToSql) {
        self.database()
            .execute("REPLACE INTO ItemTable VALUES (?, ?)", (key, value))
            .unwrap();
    }

    /// `usage --json`, asking the dashboard afresh.
    pub fn usage(&self) -> Value {
        self.run(&["usage", "--json", "--refresh"]).json()
    }
}

fn answer(mut incoming: tiny_http::Request, state: &Mutex<State>) {
    let (path, query) = incoming
        .url()
        .split_once('?')
        .unwrap_or((incoming.url(), ""));
    let header = |h: &tiny_http::Header| (h.field.to_string().to_lowercase(), h.value.to_string());
    let request = Request {
        is_post: *incoming.method() == tiny_http::Method::Post,
        path: path.into(),
        query: query.into(),
        headers: incoming.headers().iter().map(header).collect(),
        body: serde_json::from_reader(incoming.as_reader()).unwrap_or_default(),
    };
    let (token, listed, handler) = {
        let mut state = state.lock().unwrap();
        state.requests.push(request.clone());
        (
            state.token.clone(),
            state.responses[&request.path].clone(),
            state.handlers.get(&request.path).cloned(),
        )
    };
    let carries = |name: &str, ending: String| {
        request
            .headers
            .get(name)
            .is_some_and(|v| v.ends_with(&ending))
    };
    let public = request.path == "/auth/poll" || request.path.starts_with("/release");
    let reply = if !public
        && !carries("cookie", format!("%3A%3A{token}"))
        && !carries("authorization", token)
    {
        json!({"status": 401, "body": {"error": "not_authenticated"}})
    } else if request.is_post && !public && !request.headers.contains_key("origin") {
        json!({"status": 403, "body": {"error": "Invalid origin for state-changing request"}})
    } else {
        handler.map_or(listed, |handler| handler(&request))
    };
    let body = match &reply["body"] {
        Value::String(page) => page.clone(),
        json => json.to_string(),
    };
    let status = reply["status"].as_u64().unwrap_or(404) as u16;
    let mut response = tiny_http::Response::from_data(body).with_status_code(status);
    for (name, value) in reply["headers"].as_object().into_iter().flatten() {
        response.add_header(
            tiny_http::Header::from_bytes(name.as_str(), value.as_str().unwrap()).unwrap(),
        );
    }
    // A fresh connection each time: the server's pool can starve one that is kept open.
    response.add_header(tiny_http::Header::from_bytes("connection", "close").unwrap());
    let _ = incoming.respond(response);
}

impl Deref for Cursor {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl DerefMut for Cursor {
    fn deref_mut(&mut self) -> &mut Home {
        &mut self.home
    }
}

impl Drop for Cursor {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
