//! Machine code of single functions, kept from one compilation for the next.
//!
//! Games differ only in their data, and baking compiles each twice: to run it, and as a snapshot. With
//! this store Cranelift compiles the engine once for all of that.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::RwLock;

#[derive(Debug)]
pub struct Functions {
    code: RwLock<HashMap<Vec<u8>, Vec<u8>>>,
    /// How many there were at first.
    known: usize,
}

impl Functions {
    /// Reads what [`Self::to_bytes`] wrote.
    pub fn parse(mut bytes: &[u8]) -> Self {
        let mut field = || {
            let (length, rest) = bytes.split_first_chunk()?;
            let (field, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            bytes = rest;
            Some(field.to_vec())
        };
        let code: HashMap<_, _> = std::iter::from_fn(|| Some((field()?, field()?))).collect();
        Self { known: code.len(), code: code.into() }
    }

    /// `None` unless enough is new. A few functions hold one game's own sizes, and keeping those of every
    /// game would make the store grow without end.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        let code = self.code.read().ok().filter(|code| code.len() > self.known + self.known / 10)?;
        let mut bytes = Vec::new();
        for field in code.iter().flat_map(|(key, code)| [key, code]) {
            bytes.extend(u32::try_from(field.len()).ok()?.to_le_bytes());
            bytes.extend(field);
        }
        Some(bytes)
    }
}

impl wasmtime::CacheStore for Functions {
    fn get(&self, key: &[u8]) -> Option<Cow<'_, [u8]>> {
        Some(self.code.read().ok()?.get(key)?.clone().into())
    }

    fn insert(&self, key: &[u8], code: Vec<u8>) -> bool {
        self.code.write().map(|mut functions| functions.insert(key.to_vec(), code)).is_ok()
    }
}
