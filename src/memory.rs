//! The allocator, tuned for a process that outlives its statements.

use std::time::Duration;

const RETURN_INTERVAL: Duration = Duration::from_secs(5);

/// The allocator returns free memory to the system only while it is being used, so an idle process would keep its peak.
pub fn return_when_idle() {
    std::thread::spawn(|| {
        loop {
            std::thread::sleep(RETURN_INTERVAL);
            mimalloc::collect(true);
        }
    });
}

/// Each thread has a heap of its own, which takes megabytes in huge pages however little it holds.
pub fn prepare_for_many_threads() {
    mimalloc::option_set_enabled(mimalloc::sys::mi_option_allow_thp, false);
    // The option comes too late for the memory that the allocator has reserved by now.
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_thp_disable(true);
}
