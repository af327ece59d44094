//! Links the release hook statically on glibc Linux, where the dynamic loader would take longer
//! than all the hook's own work. Cargo can set `crt-static` only for a whole build, and a static
//! glibc would break name lookup in the other program.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name| env::var(name).unwrap_or_default();
    let native_glibc =
        setting("TARGET").ends_with("linux-gnu") && setting("TARGET") == setting("HOST");
    let folder = PathBuf::from(setting("OUT_DIR"));
    // Not every system has the static C library, and the hook works without it.
    if native_glibc && setting("PROFILE") == "release" && redirect_libraries(&folder).is_some() {
        println!("cargo::rustc-link-arg-bin=cursor-usage-hook=-L{}", folder.display());
        println!("cargo::rustc-link-arg-bin=cursor-usage-hook=-static-pie");
    }
}

/// rustc asks for these by their shared names, so linker scripts of those names are found first.
fn redirect_libraries(folder: &Path) -> Option<()> {
    for name in ["libc.so", "libm.so", "libgcc_s.so"] {
        let script = "GROUP(-l:libc.a -l:libm.a -l:libgcc_eh.a -l:libgcc.a)";
        std::fs::write(folder.join(name), script).ok()?;
    }
    let (source, probe) = (folder.join("probe.rs"), folder.join("probe"));
    std::fs::write(&source, "fn main() {}").ok()?;
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    rustc.arg(source).arg("-o").arg(&probe).arg("-Clink-arg=-static-pie");
    rustc
        .arg(format!("-Clink-arg=-L{}", folder.display()))
        .output()
        .ok()
        .filter(|run| run.status.success())?;
    Command::new(probe).status().ok()?.success().then_some(())
}
