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
    refuse_huge_pages();
}

#[cfg(target_os = "linux")]
fn refuse_huge_pages() {
    use std::ffi::{c_int, c_ulong};

    const PR_SET_THP_DISABLE: c_int = 41;
    const YES: c_ulong = 1;
    const UNUSED: c_ulong = 0;
    unsafe extern "C" {
        fn prctl(option: c_int, ...) -> c_int;
    }
    // SAFETY: this option takes four integers, and touches no memory of ours.
    unsafe { prctl(PR_SET_THP_DISABLE, YES, UNUSED, UNUSED, UNUSED) };
}
