//! Work that is done in parallel.

/// The result of a call made in parallel.
pub fn joined<T>(call: std::thread::ScopedJoinHandle<T>) -> T {
    call.join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
