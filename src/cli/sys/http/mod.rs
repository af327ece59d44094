//! The one way out to the network: the system's TLS, a deadline, and a limit on size.

mod proxy;

use std::io::Read;
use std::net::IpAddr;
use std::time::Duration;

use cursor_usage::sys::programs::VERSION;
use ureq::config::ConfigBuilder;
use ureq::http::{Request, Response, Uri};
use ureq::middleware::MiddlewareNext;
use ureq::tls::{RootCerts, TlsConfig, TlsProvider};
use ureq::typestate::AgentScope;
use ureq::{Agent, Body, SendBody};

pub const REPLY_LIMIT: u64 = 32 << 20;

/// Follows no redirect unless the caller turns that on, since one would carry a credential along.
pub fn config(url: &str, timeout: Duration) -> ConfigBuilder<AgentScope> {
    // Cursor's site has refused other TLS stacks, and offices have their own root certificates.
    let tls = TlsConfig::builder()
        .provider(TlsProvider::NativeTls)
        .root_certs(RootCerts::PlatformVerifier);
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .max_redirects(0)
        .http_status_as_error(false)
        .user_agent(format!("cursor-usage/{VERSION}"))
        .timeout_global(Some(timeout));
    if is_loopback(url) {
        return config.proxy(None);
    }
    match proxy::choose() {
        Ok(proxy) => config.proxy(proxy),
        // Going round a proxy that the user asked for would be a leak, so every request fails.
        Err(variable) => config.middleware(move |_: Request<SendBody>, _: MiddlewareNext| {
            let problem = format!("{variable} is no proxy's address; fix or unset it");
            Err(std::io::Error::other(problem).into())
        }),
    }
}

/// Reads a whole body. The limit counts unpacked bytes.
pub fn body(response: &mut Response<Body>, limit: u64) -> Result<Vec<u8>, ureq::Error> {
    let mut bytes = Vec::new();
    response
        .body_mut()
        .as_reader()
        .take(limit + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        Err(ureq::Error::BodyExceedsLimit(limit))
    } else {
        Ok(bytes)
    }
}

pub fn is_web_page(body: &[u8]) -> bool {
    body.trim_ascii_start().starts_with(b"<")
}

/// Whether an address surely leads to this machine.
pub fn is_loopback(url: &str) -> bool {
    let Ok(uri) = url.parse::<Uri>() else {
        return false;
    };
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    matches!(uri.scheme_str(), Some("http" | "https"))
        && !url.contains(['@', '\\'])
        && (host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_loopback() {
        for url in [
            "http://127.0.0.1:80",
            "https://localhost",
            "http://[::1]:9/x",
        ] {
            assert!(is_loopback(url), "{url}");
        }
        let others = [
            "http://127.0.0.1.invalid",
            "http://localhost@a.invalid",
            "localhost",
            "ftp://[::1]",
        ];
        for url in others {
            assert!(!is_loopback(url), "{url}");
        }
    }
}
