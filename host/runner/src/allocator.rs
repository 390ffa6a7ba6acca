//! The one setting of the C library's allocator.

/// Makes a large buffer go back to the system when it is freed. Left alone, glibc learns from the first large
/// reply to keep such buffers, and does so for each thread.
#[allow(unsafe_code, reason = "no safe crate has this call")]
pub fn return_large_buffers() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for setting in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        // SAFETY: it takes two plain numbers, and is called before the runner starts its threads.
        unsafe { libc::mallopt(setting, 1 << 20) };
    }
}
