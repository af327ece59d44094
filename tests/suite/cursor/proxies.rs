//! A proxy is chosen as curl chooses it. Each server here only notes that it was reached.

use std::io::Read;
use std::net::TcpListener;
use std::sync::mpsc;
use std::thread;

use crate::support::{Home, assert_has};

const SERVERS: [&str; 3] = ["direct", "first", "second"];

/// Which server a check for updates reaches, with the first byte that it sends, and its output.
/// In a variable's value, `{first}` and `{second}` stand for the addresses of the two proxies.
fn check(variables: &[(&str, &str)]) -> (Option<(&'static str, u8)>, String) {
    let (sender, arrivals) = mpsc::channel();
    let [direct, first, second] = SERVERS.map(|name| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let sender = sender.clone();
        thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            let mut byte = [0];
            stream.read_exact(&mut byte).unwrap();
            _ = sender.send((name, byte[0]));
        });
        address
    });
    let mut home = Home::new();
    // With a user's name in it, even a loopback address goes through the proxy.
    home.set("CURSOR_USAGE_UPDATE_URL", format!("https://me@{direct}/"));
    for (name, value) in variables {
        let value = value.replace("{first}", &first);
        home.set(name, value.replace("{second}", &second));
    }
    let output = home.run(&["update", "--check"]);
    (arrivals.try_recv().ok(), output.stdout + &output.stderr)
}

const CONNECT: u8 = b'C';
const SOCKS_5: u8 = 5;
const TLS_HANDSHAKE: u8 = 22;

#[test]
fn the_proxy_for_https_comes_before_the_one_for_everything() {
    let socks = ("all_proxy", "socks5://{second}");
    assert_eq!(check(&[socks]).0, Some(("second", SOCKS_5)));
    let both = [socks, ("HTTPS_PROXY", "http://{first}")];
    assert_eq!(check(&both).0, Some(("first", CONNECT)));
    let blank = [socks, ("HTTPS_PROXY", "")];
    assert_eq!(check(&blank).0, Some(("second", SOCKS_5)));
}

#[test]
fn an_exception_or_a_proxy_for_plain_http_means_no_proxy() {
    let direct = Some(("direct", TLS_HANDSHAKE));
    let excepted = [
        ("https_proxy", "{first}"),
        ("no_proxy", "a.invalid, 127.0.0.1"),
    ];
    assert_eq!(check(&excepted).0, direct);
    assert_eq!(check(&[("http_proxy", "http://{first}")]).0, direct);
}

#[test]
fn a_proxy_that_cannot_be_used_is_not_gone_round() {
    let (reached, output) = check(&[("https_proxy", "gopher://me:secret@{first}")]);
    assert_eq!(reached, None);
    assert_has(&output, &["https_proxy is no proxy's address"]);
    assert!(!output.contains("secret"));
}
