//! Checking our MCP server's entry. The server is optional, so only one that is there can be wrong.

use super::{Checks, Health};
use crate::setup::install::{Target, predecessor, server};
use crate::sys::paths::short_path;
use crate::sys::shell;

pub fn check(checks: &mut Checks, target: &Target) {
    let file = target.servers_file();
    if !server::may_be_in(&file) {
        return;
    }
    let name = format!("{} MCP server", target.host);
    let document = match file.open() {
        Ok(document) => document,
        Err(error) => return checks.add(&name, Err(error)),
    };
    if !predecessor::servers(&document).is_empty() {
        checks.needs_install(&name, target, "it is still cursor-usage-optimizer's");
    }
    for server in server::ours(&document) {
        let command = server.command();
        match which::which(shell::expanded(&command, &target.env.home)) {
            Ok(_) => checks.push(&name, Health::Ok, short_path(target.env, &file.path)),
            Err(_) => checks.needs_install(&name, target, &format!("{command} is missing")),
        }
    }
}
