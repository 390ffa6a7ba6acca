//! The text that DeHackEd patches replace.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString};

use crate::ffi::{Single, Text};

static REPLACEMENTS: Single<RefCell<BTreeMap<Vec<u8>, Text>>> = Single(RefCell::new(BTreeMap::new()));

/// From now on the engine says `new` where it said `old`. Like a C string, `new` ends at a zero.
pub fn replace(old: &[u8], new: &[u8]) {
    REPLACEMENTS.borrow_mut().insert(old.to_vec(), leak(new));
}

pub fn leak(text: &[u8]) -> Text {
    let text = CString::new(until_zero(text)).unwrap_or_default();
    Text::new(Box::leak(text.into_boxed_c_str()))
}

pub fn until_zero(text: &[u8]) -> &[u8] {
    CStr::from_bytes_until_nul(text).map_or(text, CStr::to_bytes)
}

/// The engine's text is Latin-1.
pub fn to_string(text: &[u8]) -> String {
    until_zero(text).iter().copied().map(char::from).collect()
}

pub fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|letter| u8::try_from(letter).unwrap_or(b'?')).collect()
}

pub fn replacement(text: &[u8]) -> Option<Text> {
    REPLACEMENTS.borrow().get(text).copied()
}

pub fn patched(text: &'static CStr) -> Text {
    DEH_String(Text::new(text))
}

#[unsafe(no_mangle)]
pub extern "C" fn DEH_String(text: Text) -> Text {
    replacement(text.as_c_str().to_bytes()).unwrap_or(text)
}
