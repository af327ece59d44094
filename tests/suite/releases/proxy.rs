//! An office proxy with its own root certificate. Only Linux takes a root from a variable.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use openssl::asn1::Asn1Time;
use openssl::ec::{EcGroup, EcKey};
use openssl::hash::MessageDigest;
use openssl::nid::Nid;
use openssl::pkey::{PKey, Private};
use openssl::ssl::{SslAcceptor, SslMethod};
use openssl::x509::extension::{BasicConstraints, SubjectAlternativeName};
use openssl::x509::{X509, X509Name};

use super::server::{Releases, read_head};
use crate::support::{Cursor, Home, assert_has};

/// A reserved name that never resolves, so only the proxy can answer for it.
const HOST: &str = "releases.invalid";

type Identity = (X509, PKey<Private>);

/// With no issuer, a root.
fn identity(name: &str, issuer: Option<&Identity>) -> anyhow::Result<Identity> {
    let curve = EcGroup::from_curve_name(Nid::X9_62_PRIME256V1)?;
    let key = PKey::from_ec_key(EcKey::generate(&curve)?)?;
    let mut subject = X509Name::builder()?;
    subject.append_entry_by_nid(Nid::COMMONNAME, name)?;
    let subject = subject.build();

    let mut certificate = X509::builder()?;
    certificate.set_version(2)?;
    certificate.set_subject_name(&subject)?;
    certificate.set_issuer_name(issuer.map_or(&subject, |(root, _)| root.subject_name()))?;
    certificate.set_pubkey(&key)?;
    certificate.set_not_before(&*Asn1Time::from_unix(0)?)?;
    certificate.set_not_after(&*Asn1Time::days_from_now(1)?)?;
    let extension = match issuer {
        None => BasicConstraints::new().critical().ca().build(),
        _ => SubjectAlternativeName::new()
            .dns(name)
            .build(&certificate.x509v3_context(None, None)),
    };
    certificate.append_extension(extension?)?;
    certificate.sign(issuer.map_or(&key, |(_, key)| key), MessageDigest::sha256())?;
    Ok((certificate.build(), key))
}

/// A server for this name whose root is written to `root.pem`.
fn tls_server(home: &Home, name: &str) -> SslAcceptor {
    let root = identity("Office root", None).unwrap();
    let (certificate, key) = identity(name, Some(&root)).unwrap();
    let mut tls = SslAcceptor::mozilla_intermediate_v5(SslMethod::tls()).unwrap();
    tls.set_certificate(&certificate).unwrap();
    tls.set_private_key(&key).unwrap();
    home.write("root.pem", root.0.to_pem().unwrap());
    tls.build()
}

/// Sends the home's traffic to a proxy that opens each tunnel itself, as an inspecting one does.
/// Gives the requests that reached it.
fn put_behind_proxy(home: &mut Home, releases: &Releases) -> Arc<Mutex<Vec<String>>> {
    let tls = tls_server(home, HOST);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    home.set(
        "HTTPS_PROXY",
        format!("http://{}", listener.local_addr().unwrap()),
    );
    let requests = Arc::new(Mutex::new(Vec::new()));
    let releases = releases.clone();
    let seen = requests.clone();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            seen.lock().unwrap().push(read_head(&stream));
            let _ = stream.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n");
            tls.accept(stream)
                .into_iter()
                .for_each(|tunnel| releases.answer(tunnel));
        }
    });
    requests
}

#[test]
fn its_root_is_refused_until_the_system_trusts_it() {
    let mut home = Home::new();
    let releases = Releases::of(&mut home);
    releases.announce("v99.0.0", &[]);
    let proxied = put_behind_proxy(&mut home, &releases);
    home.set("CURSOR_USAGE_UPDATE_URL", format!("https://{HOST}/latest"));
    let check = |home: &Home| home.run(&["update", "--check"]).stdout;

    assert_has(
        &check(&home),
        &["Could not check", "certificate verify failed"],
    );
    assert!(releases.requests().is_empty());

    let root = home.path("root.pem");
    home.set("SSL_CERT_FILE", root);
    assert_has(&check(&home), &["99.0.0 is out"]);
    assert_has(
        &proxied.lock().unwrap()[1],
        &[&format!("CONNECT {HOST}:443")],
    );

    releases.redirect("/latest", &format!("http://{HOST}/plain"));
    assert_has(&check(&home), &["Could not check", "https only"]);
    home.set("CURSOR_USAGE_UPDATE_URL", "https://other.invalid/latest");
    assert_has(&check(&home), &["Could not check", "hostname mismatch"]);
}

#[test]
fn loopback_goes_past_it() {
    let mut cursor = Cursor::on("pro-early-cycle");
    let releases = Releases::of(&mut cursor);
    releases.announce("v99.0.0", &[]);
    let proxied = put_behind_proxy(&mut cursor, &releases);

    assert_eq!(cursor.usage()["ok"], true);
    assert_has(&cursor.run(&["update", "--check"]).ok(), &["99.0.0 is out"]);
    assert!(proxied.lock().unwrap().is_empty());
}

#[test]
fn a_socks_proxy_carries_a_whole_request() {
    let mut home = Home::new();
    let releases = Releases::of(&mut home);
    releases.announce("v99.0.0", &[]);
    let tls = tls_server(&home, "localhost");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let root = home.path("root.pem");
    home.set("all_proxy", format!("socks5h://{address}"))
        .set("SSL_CERT_FILE", root);
    // With a user's name in it, even a loopback address goes through the proxy.
    let url = format!("https://me@localhost:{}/latest", address.port());
    home.set("CURSOR_USAGE_UPDATE_URL", url);

    thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let mut message = [0; 64];
        // The greeting is answered with "no password", and the request with "connected".
        for answer in [&[5, 0][..], &[5, 0, 0, 1, 127, 0, 0, 1, 0, 0]] {
            assert!(stream.read(&mut message).unwrap() > 0);
            stream.write_all(answer).unwrap();
        }
        releases.answer(tls.accept(stream).unwrap());
    });
    assert_has(&home.run(&["update", "--check"]).ok(), &["99.0.0 is out"]);
}
