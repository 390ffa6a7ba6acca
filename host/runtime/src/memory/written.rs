//! What Linux can tell about writes to a private mapping of a file. Elsewhere both answers are `None`.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::LazyLock;

use super::mapping::{Mapping, page_bytes, unnamed_file};

// Bits of an entry of /proc/self/pagemap.
const PRESENT: u64 = 1 << 63;
const SWAPPED: u64 = 1 << 62;
const OF_A_FILE: u64 = 1 << 61;

/// Sandboxes that stand in for Linux may answer with zeros, so both sources must first notice a known write.
static IS_TRUSTED: LazyLock<bool> = LazyLock::new(|| notices_a_write() == Some(true));

/// How many page faults this thread has had.
pub fn faults() -> Option<i64> {
    IS_TRUSTED.then(count_faults)?
}

/// Where the pages start, in the mapping's first `len` bytes, that have been copied from the file.
pub fn pages(mapping: &Mapping, len: usize) -> Option<Vec<usize>> {
    IS_TRUSTED.then(|| list_pages(mapping, len))?
}

fn notices_a_write() -> Option<bool> {
    let (page, mapping) = (page_bytes(), Mapping::reserve(2 * page_bytes()).ok()?);
    mapping.map_privately(&unnamed_file(&vec![1; 2 * page]).ok()?, 2 * page).ok()?;
    let [first, second] = [0, page].map(|at| mapping.start().wrapping_add(at));
    // SAFETY: both pages were just mapped.
    unsafe { (first.read_volatile(), second.read_volatile()) };
    let before = count_faults()?;
    // SAFETY: and are writable.
    unsafe { second.write_volatile(2) };
    Some(count_faults()? > before && list_pages(&mapping, 2 * page)? == [page])
}

#[cfg(target_os = "linux")]
fn count_faults() -> Option<i64> {
    let mut usage = std::mem::MaybeUninit::<libc::rusage>::uninit();
    // SAFETY: it fills the struct if it returns 0.
    let usage = unsafe {
        (libc::getrusage(libc::RUSAGE_THREAD, usage.as_mut_ptr()) == 0).then(|| usage.assume_init())
    }?;
    Some(usage.ru_minflt + usage.ru_majflt)
}

#[cfg(not(target_os = "linux"))]
fn count_faults() -> Option<i64> {
    None
}

fn list_pages(mapping: &Mapping, len: usize) -> Option<Vec<usize>> {
    let page = page_bytes();
    let mut entries = vec![0; len / page * 8];
    let first = mapping.start().addr() / page * 8;
    File::open("/proc/self/pagemap").and_then(|file| file.read_exact_at(&mut entries, first as u64)).ok()?;
    let is_copy = |entry: u64| entry & SWAPPED != 0 || entry & (PRESENT | OF_A_FILE) == PRESENT;
    let entries = entries.as_chunks().0.iter().map(|&entry| u64::from_ne_bytes(entry));
    Some(entries.zip((0..).step_by(page)).filter(|&(entry, _)| is_copy(entry)).map(|(_, at)| at).collect())
}
