//! Ranges of addresses, and what is mapped in them.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::ptr;

use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};

pub fn page_bytes() -> usize {
    rustix::param::page_size()
}

/// A file that holds these bytes, and goes when it is no longer open or mapped.
pub fn unnamed_file(bytes: &[u8]) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    let mut file = File::from(rustix::fs::memfd_create("edgedoom", rustix::fs::MemfdFlags::CLOEXEC)?);
    #[cfg(not(target_os = "linux"))]
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    Ok(file)
}

/// Addresses that are this value's own. Offsets and lengths are multiples of a page.
pub struct Mapping {
    start: *mut u8,
    len: usize,
}

// SAFETY: it is only a claim on addresses, which all threads share.
unsafe impl Send for Mapping {}
// SAFETY: as for `Send`.
unsafe impl Sync for Mapping {}

impl Mapping {
    /// None of them can be reached yet.
    pub fn reserve(len: usize) -> io::Result<Self> {
        // SAFETY: the system chooses addresses that are free.
        let start =
            unsafe { mm::mmap_anonymous(ptr::null_mut(), len, ProtFlags::empty(), MapFlags::PRIVATE) }?;
        Ok(Self { start: start.cast(), len })
    }

    pub fn read_only(file: &File, len: usize) -> io::Result<Self> {
        // SAFETY: the system chooses addresses that are free.
        let start = unsafe { mm::mmap(ptr::null_mut(), len, ProtFlags::READ, MapFlags::PRIVATE, file, 0) }?;
        Ok(Self { start: start.cast(), len })
    }

    pub fn start(&self) -> *mut u8 {
        self.start
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Of one that is [`read_only`](Self::read_only).
    pub(super) fn bytes(&self) -> &[u8] {
        // SAFETY: all of it is readable, and its file never changes.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }

    /// Puts a file's first bytes at the start. A page is copied when it is first written.
    pub fn map_privately(&self, file: &File, len: usize) -> io::Result<()> {
        let (access, flags) = (ProtFlags::READ | ProtFlags::WRITE, MapFlags::PRIVATE | MapFlags::FIXED);
        // SAFETY: the addresses are this mapping's.
        unsafe { mm::mmap(self.at(&(0..len)), len, access, flags, file, 0) }?;
        Ok(())
    }

    /// Makes reserved addresses readable and writable. They hold zeros.
    pub fn open(&self, range: Range<usize>) -> io::Result<()> {
        // SAFETY: the addresses are this mapping's.
        Ok(unsafe { mm::mprotect(self.at(&range), range.len(), MprotectFlags::READ | MprotectFlags::WRITE) }?)
    }

    /// Makes addresses only reserved again.
    pub fn release(&self, range: Range<usize>) -> io::Result<()> {
        let flags = MapFlags::PRIVATE | MapFlags::FIXED;
        // SAFETY: the addresses are this mapping's.
        unsafe { mm::mmap_anonymous(self.at(&range), range.len(), ProtFlags::empty(), flags) }?;
        Ok(())
    }

    fn at(&self, range: &Range<usize>) -> *mut std::ffi::c_void {
        assert!(range.start <= range.end && range.end <= self.len);
        self.start.wrapping_add(range.start).cast()
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the addresses are this mapping's. If they cannot be given back, they are only wasted.
        let _ = unsafe { mm::munmap(self.start.cast(), self.len) };
    }
}
