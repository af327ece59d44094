//! What both installers must do when they download a release.

use std::env::consts::ARCH;
use std::fs;
use std::path::PathBuf;

use super::server::{Releases, archive_name, real_archive};
use super::{BIN, MARK, installed, listing, source};
use crate::support::{Home, Outcome, assert_has, run};

struct Installer {
    /// The shell and its options.
    shell: Vec<PathBuf>,
    script: &'static str,
    archive: String,
}

impl Installer {
    /// From a copy, since in the checkout it would build.
    fn run(&self, home: &Home, arguments: &[&str]) -> Outcome {
        let script = fs::read(source("installers").join(self.script)).unwrap();
        let mut shell = home.command(&self.shell[0]);
        shell
            .args(&self.shell[1..])
            .arg(home.write(&format!("Downloads/{}", self.script), script));
        run(shell.args(arguments), b"")
    }

    fn installs_and_survives_broken_releases(&self) {
        let mut home = Home::new();
        let folder = home.path(BIN);
        home.set("CURSOR_USAGE_INSTALL_DIR", &folder)
            .set("CURSOR_USAGE_UPDATE_URL", "");
        assert_has(
            &self.run(&home, &[]).fails(1),
            &["does not know where releases are published"],
        );
        let releases = Releases::of(&mut home);
        assert_has(&self.run(&home, &[]).fails(1), &["could not download"]);
        assert!(!folder.exists());

        releases.publish(&self.archive, real_archive());
        let said = self.run(&home, &["--mcp"]).ok();
        assert_has(
            &said,
            &[
                "Installed for Cursor",
                "Sample, not your usage",
                "your PATH",
            ],
        );
        assert_has(
            &home.read(".cursor/hooks.json"),
            &["/.local/bin/cursor-usage-hook"],
        );
        assert_has(&home.read(".cursor/mcp.json"), &["cursor-usage"]);
        assert!(folder.join(MARK).exists());
        assert_has(&self.run(&home, &["--mcp"]).ok(), &["Already installed"]);
        assert_ne!(self.run(&home, &["--no-such-option"]).code, 0);

        let (before, entries) = (listing(&folder), listing(&home.root));
        releases.break_in_turn(&self.archive, "error:", |words| {
            assert_has(&self.run(&home, &[]).fails(1), &[words]);
            assert_eq!(listing(&folder), before);
            assert!(listing(&home.root).keys().eq(entries.keys()));
        });
        run(
            home.command(installed(&home, "cursor-usage")).arg("status"),
            b"",
        )
        .ok();
    }
}

#[test]
#[cfg_attr(windows, ignore = "for macOS and Linux")]
fn install_sh() {
    Installer {
        shell: vec!["sh".into()],
        script: "install.sh",
        archive: archive_name(),
    }
    .installs_and_survives_broken_releases();
}

/// Away from Windows, this system's programs are served under the name of the Windows archive.
#[test]
#[ignore = "needs PowerShell on the PATH"]
fn install_ps1() {
    let mut shell = vec![which::which(if cfg!(windows) { "powershell" } else { "pwsh" }).unwrap()];
    shell.extend(["-NoProfile", "-ExecutionPolicy", "Bypass", "-File"].map(PathBuf::from));
    let processor = if cfg!(windows) { ARCH } else { "x86_64" };
    let archive = format!("cursor-usage-{processor}-pc-windows-msvc.tar.gz");
    Installer {
        shell,
        script: "install.ps1",
        archive,
    }
    .installs_and_survives_broken_releases();
}

#[test]
fn install_ps1_keeps_to_what_windows_powershell_reads() {
    let script = fs::read_to_string(source("installers/install.ps1")).unwrap();
    assert!(script.is_ascii());
    for newer in ["&&", "||", "??", " ? ", "?.", "$IsWindows"] {
        assert!(!script.contains(newer), "{newer} needs PowerShell 7");
    }
}
