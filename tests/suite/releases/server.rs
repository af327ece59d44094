//! A release server on loopback that answers as GitHub does, downloads by redirect included.

use std::collections::HashMap;
use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, LazyLock, Mutex};
use std::{fs, thread};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::NAMES;
use crate::support::{CLI, HOOK, Home, run};

#[derive(Clone)]
pub struct Releases {
    pub url: String,
    replies: Arc<Mutex<HashMap<String, Vec<u8>>>>,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Releases {
    /// Becomes the home's release server.
    pub fn of(home: &mut Home) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        home.set("CURSOR_USAGE_UPDATE_URL", format!("{url}/latest"));
        let releases = Self {
            url,
            replies: Arc::default(),
            requests: Arc::default(),
        };
        let server = releases.clone();
        thread::spawn(move || listener.incoming().flatten().for_each(|s| server.answer(s)));
        releases
    }

    pub fn answer(&self, mut stream: impl Read + Write) {
        let head = read_head(&mut stream);
        let reply = self
            .replies
            .lock()
            .unwrap()
            .get(head.split(' ').nth(1).unwrap_or(""))
            .cloned();
        self.requests.lock().unwrap().push(head);
        let _ = stream.write_all(&reply.unwrap_or_else(|| response("404 Not Found", b"")));
    }

    /// The request line and headers of each request so far.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }

    pub fn serve(&self, path: &str, body: &[u8]) {
        self.replies
            .lock()
            .unwrap()
            .insert(path.into(), response("200 OK", body));
    }

    pub fn redirect(&self, path: &str, to: &str) {
        let reply = response(&format!("302 Found\r\nLocation: {to}"), b"");
        self.replies.lock().unwrap().insert(path.into(), reply);
    }

    pub fn refuse_as_over_the_rate_limit(&self, path: &str) {
        let reply = response("403 Forbidden\r\nX-RateLimit-Remaining: 0", b"");
        self.replies.lock().unwrap().insert(path.into(), reply);
    }

    /// Hangs up before the promised length.
    pub fn cut_short(&self, path: &str) {
        let mut replies = self.replies.lock().unwrap();
        let reply = replies.get_mut(path).unwrap();
        reply.truncate(reply.len() - 10);
    }

    /// Makes this the latest release, with its files under `/files`.
    pub fn announce(&self, tag: &str, files: &[(String, Vec<u8>)]) {
        let asset = |(name, bytes): &(String, Vec<u8>)| {
            self.serve(&format!("/files/{name}"), bytes);
            self.redirect(
                &format!("/download/{name}"),
                &format!("{}/files/{name}", self.url),
            );
            json!({"name": name, "browser_download_url": format!("{}/download/{name}", self.url)})
        };
        let assets: Vec<_> = files.iter().map(asset).collect();
        self.serve(
            "/latest",
            json!({"tag_name": tag, "assets": assets})
                .to_string()
                .as_bytes(),
        );
    }

    /// Announces a newer release of this archive, with a true checksum.
    pub fn publish(&self, name: &str, archive: &[u8]) {
        let checksum = (format!("{name}.sha256"), checksum(name, archive).into());
        self.announce("v99.0.0", &[checksum, (name.into(), archive.into())]);
    }

    /// Publishes each way that a release can be broken, and has `check` expect those words.
    /// `runs_not` is what is said of programs that cannot start.
    pub fn break_in_turn(&self, name: &str, runs_not: &str, check: impl Fn(&str)) {
        let (path, sum) = (format!("/files/{name}"), format!("/files/{name}.sha256"));
        let not_programs = archive(&[b"not a program", b"not a program"]);
        self.publish(name, &not_programs);
        check(runs_not);
        self.serve(&sum, &[b'0'; 64]);
        check("does not match its SHA-256");
        self.serve(&sum, b"");
        check("does not match its SHA-256");
        self.publish(name, &not_programs);
        self.cut_short(&path);
        check(&format!("could not download {name}"));
        self.redirect(&path, "/gone");
        check(&format!("could not download {name}"));
        self.publish(name, b"<html>Sign in to the guest network</html>");
        check("could not unpack");
        self.announce("v99.0.0", &[(name.into(), not_programs)]);
        check(&format!("has no {name}.sha256"));

        let url = format!("http://releases.invalid/{name}.sha256");
        let asset = json!({"name": format!("{name}.sha256"), "browser_download_url": url});
        self.serve(
            "/latest",
            json!({"tag_name": "v99.0.0", "assets": [asset]})
                .to_string()
                .as_bytes(),
        );
        check("https only");
    }
}

fn response(status: &str, body: &[u8]) -> Vec<u8> {
    let length = body.len();
    let head =
        format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
    [head.as_bytes(), body].concat()
}

pub fn read_head(stream: impl Read) -> String {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    lines
        .take_while(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn target() -> String {
    match OS {
        "macos" => format!("{ARCH}-apple-darwin"),
        "windows" => format!("{ARCH}-pc-windows-msvc"),
        _ => format!("{ARCH}-unknown-linux-musl"),
    }
}

pub fn archive_name() -> String {
    format!("cursor-usage-{}.tar.gz", target())
}

/// An archive of the command and, if given, the hook.
pub fn archive(programs: &[&[u8]]) -> Vec<u8> {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::new(3)));
    for (name, bytes) in NAMES.iter().zip(programs) {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o755);
        header.set_mtime(1_800_000_000);
        builder
            .append_data(&mut header, format!("{name}{EXE_SUFFIX}"), *bytes)
            .unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

/// The programs under test, archived once: by the release's own script where there is a shell.
pub fn real_archive() -> &'static [u8] {
    static ARCHIVE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        if cfg!(windows) {
            return archive(&[&fs::read(CLI).unwrap(), &fs::read(HOOK).unwrap()]);
        }
        let (home, built) = (Home::new(), std::path::Path::new(CLI).parent().unwrap());
        let mut package = home.command(super::source("scripts/package.sh"));
        run(package.args(["programs", "out", &target()]).arg(built), b"").ok();
        let archive = fs::read(home.path(&format!("out/{}", archive_name()))).unwrap();
        assert_eq!(
            home.read(&format!("out/{}.sha256", archive_name())),
            checksum(&archive_name(), &archive)
        );
        archive
    });
    &ARCHIVE
}

fn checksum(name: &str, archive: &[u8]) -> String {
    let hash: String = Sha256::digest(archive)
        .iter()
        .map(|b| format!("{b:02x}"))
        .collect();
    format!("{hash}  {name}\n")
}
