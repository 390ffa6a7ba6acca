//! Where each call of the function gets its instance.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use prometheus_client::metrics::counter::Counter;
use runtime::{Error, Game, Instance};

use crate::config::Instances;

pub struct Supply {
    game: Game,
    instances: Instances,
    /// The last is the likeliest to be in the processor's cache.
    idle: Mutex<Vec<Instance>>,
    created: Counter,
}

impl Supply {
    pub fn new(game: Game, instances: Instances, created: Counter) -> Self {
        Self { game, instances, idle: Mutex::default(), created }
    }

    /// Runs `call` on an instance that stops when the flag is set, and passes its result to `done`.
    pub fn lend<T>(
        &self,
        must_stop: Arc<AtomicBool>,
        call: impl FnOnce(&mut Instance) -> Result<T, Error>,
        done: impl FnOnce(Result<T, Error>),
    ) {
        let idle = self.idle().pop();
        let mut instance = match idle.map_or_else(|| self.create(), Ok) {
            Ok(instance) => instance,
            Err(error) => return done(Err(error)),
        };
        instance.stop_when(must_stop);
        let result = call(&mut instance);
        if self.instances == Instances::Fresh {
            // The client need not wait for the next one's instance.
            done(result);
            self.replace(instance);
        } else {
            if result.is_ok() {
                self.idle().push(instance)
            } else {
                self.replace(instance)
            }
            done(result);
        }
    }

    fn create(&self) -> Result<Instance, Error> {
        self.game.instance().inspect(|_| _ = self.created.inc())
    }

    /// If that fails, the next call tries again and reports why.
    fn replace(&self, spent: Instance) {
        // Dropped first, so that the new one gets the same memory.
        drop(spent);
        let new = self.create();
        self.idle().extend(new.ok());
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Instance>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
