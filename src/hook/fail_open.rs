//! One reply and exit code 0, even after a panic or when input never ends.

use std::io::Write;
use std::panic::PanicHookInfo;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use cursor_usage::state::crash::Crash;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::CacheFile;
use cursor_usage::sys::programs::{HOOK, VERSION};

/// Well inside the timeout of our entries, so that the host never records a failure.
const DEADLINE_SECONDS: u32 = 2;

static NEUTRAL: OnceLock<&str> = OnceLock::new();
static REPLIED: AtomicBool = AtomicBool::new(false);

/// From now on a panic or the deadline ends the program with the neutral reply.
pub fn arm(neutral: &'static str) {
    NEUTRAL.get_or_init(|| neutral);
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        finish(neutral)
    }));
    start_deadline();
    // No input is known to crash the hook, so the tests have this way to see what a crash does.
    #[cfg(debug_assertions)]
    assert!(std::env::var_os("CURSOR_USAGE_TEST_CRASH").is_none());
}

/// Makes a crash visible on stderr and to `doctor`, since the reply hides it.
fn report(panic: &PanicHookInfo) {
    let place = panic
        .location()
        .map(ToString::to_string)
        .unwrap_or_default();
    let _ = writeln!(std::io::stderr(), "{HOOK} {VERSION} crashed at {place}");
    if let Ok(env) = Environment::capture() {
        let crash = Crash {
            at: env.now,
            version: VERSION.into(),
            place,
        };
        let _ = crash.save(&env);
    }
}

pub fn finish(reply: &str) -> ! {
    if !REPLIED.swap(true, Ordering::SeqCst) {
        let _ = std::io::stdout().write_all(format!("{reply}\n").as_bytes());
    }
    std::process::exit(0)
}

/// A signal, because starting a thread would be a large part of the hook's whole cost.
#[cfg(unix)]
#[expect(unsafe_code)]
fn start_deadline() {
    extern "C" fn expire(_: libc::c_int) {
        let neutral = NEUTRAL.get().unwrap_or(&"");
        // SAFETY: `write` and `_exit` may be called from a signal handler, and the text is static.
        unsafe {
            if !REPLIED.swap(true, Ordering::SeqCst) {
                libc::write(libc::STDOUT_FILENO, neutral.as_ptr().cast(), neutral.len());
            }
            libc::_exit(0)
        }
    }
    // SAFETY: the handler takes no lock and allocates nothing.
    unsafe {
        libc::signal(libc::SIGALRM, expire as *const () as libc::sighandler_t);
        libc::alarm(DEADLINE_SECONDS);
    }
}

#[cfg(not(unix))]
fn start_deadline() {
    std::thread::spawn(|| {
        std::thread::sleep(std::time::Duration::from_secs(DEADLINE_SECONDS.into()));
        // Exiting now could cut a reply that is being written.
        if !REPLIED.load(Ordering::SeqCst) {
            finish(NEUTRAL.get().unwrap_or(&""))
        }
    });
}
