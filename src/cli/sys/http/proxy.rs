//! Choosing a proxy as curl does. ureq's own choice lets `ALL_PROXY` win over `HTTPS_PROXY`.
//!
//! Everything that leaves this machine goes by HTTPS, so `HTTP_PROXY` never applies.

use ureq::Proxy;

/// The first of these that is set wins.
const PROXY: [&str; 4] = ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"];
const NO_PROXY: [&str; 2] = ["no_proxy", "NO_PROXY"];
const FOR_PLAIN_HTTP: [&str; 2] = ["http_proxy", "HTTP_PROXY"];

/// The proxy, if any. The error is the name of a variable that holds no usable address.
pub fn choose() -> Result<Option<Proxy>, &'static str> {
    let Some(variable) = PROXY.into_iter().find(|name| value_of(name).is_some()) else {
        // What ureq can still find is the proxy in Windows' settings, unless it finds these first.
        let would_mislead = FOR_PLAIN_HTTP
            .into_iter()
            .any(|name| value_of(name).is_some());
        return Ok(Proxy::try_from_env().filter(|_| !would_mislead));
    };
    let address = value_of(variable).unwrap_or_default();
    let exceptions = NO_PROXY.into_iter().find_map(value_of).unwrap_or_default();
    build(&address, &exceptions).map(Some).or(Err(variable))
}

fn value_of(variable: &str) -> Option<String> {
    let value = std::env::var(variable).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn build(address: &str, exceptions: &str) -> Result<Proxy, ureq::Error> {
    // Only ureq's builder takes exceptions, and only `new` reads an address.
    let given = Proxy::new(address)?;
    let mut proxy = Proxy::builder(given.protocol())
        .host(given.host())
        .port(given.port());
    if let Some(username) = given.username() {
        proxy = proxy.username(username);
    }
    if let Some(password) = given.password() {
        proxy = proxy.password(password);
    }
    for exception in exceptions.split([',', ' ']) {
        // A domain stands for its subdomains too.
        let domain = exception.trim_matches('.');
        if !domain.is_empty() {
            proxy = proxy.no_proxy(domain).no_proxy(&format!(".{domain}"));
        }
    }
    proxy.build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exception_covers_a_domain_and_its_subdomains() {
        let is_excepted = |exceptions: &str, url: &str| {
            let proxy = build("socks5h://me:p%40ss@127.0.0.1", exceptions).unwrap();
            assert_eq!(proxy.password(), Some("p@ss"));
            proxy.is_no_proxy(&url.parse().unwrap())
        };
        for exceptions in ["shop.invalid", "a.invalid, .SHOP.invalid", "*"] {
            assert!(is_excepted(exceptions, "https://shop.invalid"));
            assert!(is_excepted(exceptions, "https://api.shop.invalid"));
        }
        assert!(!is_excepted("shop.invalid,", "https://workshop.invalid"));
        assert!(!is_excepted("", "https://shop.invalid"));
    }
}
