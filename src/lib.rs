//! DOOM as a pure function, in your own process.
//!
//! A [`Game`] is game data baked into the very module that `edgedoom serve` runs. An [`Instance`] of it
//! steps any state of that game, and keeps nothing between steps: to fork a game, use its state twice.
//! A [`Resident`] is a faster way to the same results for a game that goes straight on.
//!
//! ```
#![doc = include_str!("../docs/examples/fork.rs")]
//! ```
//!
//! With `default-features = false` this crate is the library alone, without the command and its server.
//!
//! A later release may add fields to these structs and variants to these enums. As above, end a struct that
//! you build with `..Default::default()`, and give a `match` an arm for the rest.

#![warn(missing_docs)]

#[doc(inline)]
pub use runtime::{Caps, Data, Error, Game, Instance, Resident};
#[doc(inline)]
pub use wad::{Error as DataError, GameVersion};

/// What a step takes and what it gives.
pub mod model {
    #[doc(inline)]
    pub use ::model::{
        AMMO, Action, Agent, Between, Cmd, Complevel, Conduct, Effect, EffectKind, Event, ExploredLine,
        Feature, FeatureKind, HEIGHT, Happening, HappeningKind, Hurt, Image, Interface, Inventory, KEYS,
        Level, Line, Mode, Music, NamedThing, NewGame, Observation, Observe, Options, Outcome, Phase, Place,
        Player, Pose, Preferences, Recording, SEATS, Screen, Script, Sector, SeenThing, Setting, Size, Sound,
        Spawn, Spawner, Start, Step, TIC_RATE, Thing, Tic, Until, WEAPONS, WIDTH, Way, World,
    };
}

/// A step with the form of its frame, and its reply.
pub mod wire {
    #[doc(inline)]
    pub use ::wire::{Encoding, Frame, Reply, Request};
}
