//! Keys, and what a player is told who lacks one.

use model::Colour;
use model::specials::{Action, Activation, Lock};

use crate::player::{Player, card};
use crate::sfx;
use crate::thing::Thing;
use crate::world::World;

const COLOURS: [Colour; 3] = [Colour::Blue, Colour::Yellow, Colour::Red];

/// Whether the player has the card, and the skull.
fn keys(player: &Player, colour: Colour) -> [bool; 2] {
    let places = match colour {
        Colour::Blue => [card::BLUE, card::BLUE_SKULL],
        Colour::Yellow => [card::YELLOW, card::YELLOW_SKULL],
        Colour::Red => [card::RED, card::RED_SKULL],
    };
    places.map(|place| player.has_card(place))
}

fn fits(w: &World, player: &Player, lock: Lock) -> bool {
    let has = |colour| keys(player, colour).contains(&true);
    match lock {
        Lock::Colour(colour) => has(colour),
        Lock::Card(colour) => keys(player, colour)[0],
        Lock::Skull(colour) => keys(player, colour)[1],
        Lock::AnyKey => COLOURS.into_iter().any(has),
        Lock::AllSixKeys => COLOURS.into_iter().all(|colour| keys(player, colour) == [true; 2]),
        // MBF has the test of the yellow skull the wrong way round.
        Lock::AllColours if w.is_mbf() && !w.is_mbf21() => {
            has(Colour::Blue) && has(Colour::Red) && keys(player, Colour::Yellow) != [false, true]
        }
        Lock::AllColours => COLOURS.into_iter().all(has),
    }
}

/// By its name in a BEX patch.
fn message(action: &Action, lock: Lock) -> &'static str {
    let of =
        |colour, names: [&'static str; 3]| names[COLOURS.iter().position(|&it| it == colour).unwrap_or(0)];
    match lock {
        Lock::Colour(colour) if action.is_generalised || action.by == Activation::Push => {
            of(colour, ["PD_BLUEK", "PD_YELLOWK", "PD_REDK"])
        }
        Lock::Colour(colour) => of(colour, ["PD_BLUEO", "PD_YELLOWO", "PD_REDO"]),
        Lock::Card(colour) => of(colour, ["PD_BLUEC", "PD_YELLOWC", "PD_REDC"]),
        Lock::Skull(colour) => of(colour, ["PD_BLUES", "PD_YELLOWS", "PD_REDS"]),
        Lock::AnyKey => "PD_ANY",
        Lock::AllColours => "PD_ALL3",
        Lock::AllSixKeys => "PD_ALL6",
    }
}

/// Whether the thing gets past the action's lock, if it has one.
pub(super) fn admits(w: &World, action: &Action, thing: &'static Thing) -> bool {
    let Some(lock) = action.lock else { return true };
    let Some(player) = thing.player.get() else { return false };
    let fits = fits(w, player, lock);
    if !fits {
        w.tell(player, message(action, lock));
        w.sound(player.body.get().unwrap_or(thing), sfx::OOF);
    }
    fits
}
