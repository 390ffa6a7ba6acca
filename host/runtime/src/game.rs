//! A baked game, ready to be instantiated.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use wasmtime::component::{Component, ComponentExportIndex, InstancePre};

use crate::bake::{self, Keep};
use crate::instance::{self, Host};
use crate::memory::Pool;
use crate::{Data, Error, Instance, Resident};

/// Game data baked into the function and compiled for this machine. Cloning it is cheap.
#[derive(Clone)]
pub struct Game {
    pub(crate) linked: InstancePre<Host>,
    pub(crate) call: ComponentExportIndex,
    pub(crate) memories: Arc<Pool>,
    pub(crate) caps: Caps,
}

/// What one request may use before it is stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caps {
    /// Processor time, checked between tics and at a request's end. By default a minute.
    pub deadline: Duration,
    /// The size of an instance's memory, game data included. By default 2 GiB.
    pub memory_bytes: usize,
}

impl Default for Caps {
    fn default() -> Self {
        Self { deadline: Duration::from_secs(60), memory_bytes: 2 << 30 }
    }
}

impl Game {
    /// Reads the files and bakes them, unless the user's cache has these contents baked already.
    pub fn load(data: &Data) -> Result<Self, Error> {
        bake::game(&data.load()?.bundle, &[], Keep::Yes)
    }

    /// Bakes a bundle from [`Data::load`] or [`wad::load`] and leaves no copy in the cache, which suits
    /// generated games that are played once.
    pub fn from_bundle(bundle: &[u8]) -> Result<Self, Error> {
        bake::game(bundle, &[], Keep::No)
    }

    pub(crate) fn new(component: &Component, memories: Arc<Pool>) -> Result<Self, Error> {
        let call = component.get_export_index(None, "call").context("the guest does not export `call`")?;
        let linked = instance::linker(component)?.instantiate_pre(component)?;
        Ok(Self { linked, call, memories, caps: Caps::default() })
    }

    /// The same game with other caps on its new instances.
    pub fn with_caps(&self, caps: Caps) -> Self {
        Self { caps, ..self.clone() }
    }

    /// A new instance. It shares the game's memory until it writes to it, so this takes microseconds.
    /// A process can have 1,000 at once.
    pub fn instance(&self) -> Result<Instance, Error> {
        Instance::new(self.clone())
    }

    /// A new instance that keeps one game between steps.
    pub fn resident(&self) -> Result<Resident, Error> {
        self.instance().map(Resident::new)
    }
}
