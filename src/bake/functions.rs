//! Machine code of single functions, kept from one compilation for the next.
//!
//! Games differ only in their data, and baking compiles each twice: to run it, and as a snapshot. With
//! this store Cranelift compiles the engine once for all of that.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::RwLock;

#[derive(Debug)]
pub struct Functions(RwLock<HashMap<Vec<u8>, Vec<u8>>>);

impl Functions {
    /// Reads what [`Self::to_bytes`] wrote.
    pub fn parse(mut bytes: &[u8]) -> Self {
        let mut field = || {
            let (length, rest) = bytes.split_first_chunk()?;
            let (field, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            bytes = rest;
            Some(field.to_vec())
        };
        Self(RwLock::new(std::iter::from_fn(|| Some((field()?, field()?))).collect()))
    }

    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        for field in self.0.read().ok()?.iter().flat_map(|(key, code)| [key, code]) {
            bytes.extend(u32::try_from(field.len()).ok()?.to_le_bytes());
            bytes.extend(field);
        }
        Some(bytes)
    }
}

impl wasmtime::CacheStore for Functions {
    fn get(&self, key: &[u8]) -> Option<Cow<'_, [u8]>> {
        Some(self.0.read().ok()?.get(key)?.clone().into())
    }

    fn insert(&self, key: &[u8], code: Vec<u8>) -> bool {
        self.0.write().map(|mut functions| functions.insert(key.to_vec(), code)).is_ok()
    }
}
