//! Stand-in programs, copies of ours, and file modes. Unix only.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::{Home, run};

impl Home {
    /// Puts a shell script on the PATH.
    pub fn program(&mut self, name: &str, script: &str) -> PathBuf {
        let (source, folder) = (
            self.write("script", format!("#!/bin/sh\n{script}\n")),
            self.path("bin"),
        );
        fs::set_permissions(&source, PermissionsExt::from_mode(0o755)).unwrap();
        self.set("PATH", format!("{}:/usr/bin:/bin", folder.display()));
        self.copy_to_bin(&source, name)
    }

    pub fn copy_program(&self, program: &str) -> PathBuf {
        self.copy_to_bin(program.as_ref(), program.rsplit('/').next().unwrap())
    }

    /// Through `cp`: a file that this process has open for writing, in any thread, cannot be run.
    fn copy_to_bin(&self, source: &Path, name: &str) -> PathBuf {
        let copy = self.path(&format!("bin/{name}"));
        fs::create_dir_all(self.path("bin")).unwrap();
        run(self.command("cp").arg(source).arg(&copy), b"").ok();
        copy
    }

    pub fn mode(&self, relative: &str) -> u32 {
        self.path(relative).metadata().unwrap().permissions().mode() & 0o777
    }
}
