//! The module's interface. An instance plays one tune: the page reserves room for the two lumps, writes
//! them, calls `start`, and then `render` for as long as it wants samples.

#![allow(unsafe_code, reason = "bare exports take raw addresses and keep their state in statics")]

use core::arch::wasm32;
use core::slice;

use crate::Player;

const PAGE: usize = 65536;
const MAX_FRAMES: usize = 16384;

struct Instance {
    player: Option<Player<'static>>,
    samples: [[i16; 2]; MAX_FRAMES],
}

fn with_instance<T>(action: impl FnOnce(&mut Option<Player<'static>>, &mut [[i16; 2]]) -> T) -> T {
    // Uninitialised, because a value would be stored in the module and downloaded with it.
    static mut INSTANCE: core::mem::MaybeUninit<Instance> = core::mem::MaybeUninit::zeroed();
    static mut READY: bool = false;
    // SAFETY: the module has one thread and no import through which it could be entered again, so this
    // is the only reference. Zeros are valid samples, and the player is written before it is first read.
    let instance = unsafe {
        let instance = (&raw mut INSTANCE).cast::<Instance>();
        if !READY {
            (&raw mut (*instance).player).write(None);
            READY = true;
        }
        &mut *instance
    };
    action(&mut instance.player, &mut instance.samples)
}

/// Returns the address of `length` new bytes, or 0 when there is no room.
#[unsafe(no_mangle)]
extern "C" fn reserve(length: usize) -> usize {
    wasm32::memory_grow(0, length.div_ceil(PAGE)).checked_mul(PAGE).unwrap_or(0)
}

/// Starts a tune `seconds` in. Returns 0, or an [`Error`](crate::Error).
///
/// # Safety
///
/// Each lump must lie in room from `reserve`, and not be written again.
#[unsafe(no_mangle)]
unsafe extern "C" fn start(
    genmidi: *const u8,
    genmidi_length: usize,
    tune: *const u8,
    tune_length: usize,
    rate: u32,
    looping: u32,
    seconds: f64,
) -> u32 {
    // SAFETY: the caller's promise. Memory never shrinks, so reserved room lasts as long as the instance.
    let (genmidi, tune) =
        unsafe { (slice::from_raw_parts(genmidi, genmidi_length), slice::from_raw_parts(tune, tune_length)) };
    with_instance(|slot, _| match Player::new(genmidi, tune, rate, looping != 0) {
        Ok(player) => {
            slot.insert(player).seek((seconds * f64::from(rate)) as u64);
            0
        }
        Err(error) => error as u32,
    })
}

/// Writes up to `frames` frames, at most 16,384, at `samples`. Returns how many: 0 once the tune is over.
#[unsafe(no_mangle)]
extern "C" fn render(frames: usize) -> usize {
    with_instance(|player, samples| {
        player.as_mut().map_or(0, |player| player.render(&mut samples[..frames.min(MAX_FRAMES)]))
    })
}

/// The address of the rendered frames: left and right, in signed 16 bits.
#[unsafe(no_mangle)]
extern "C" fn samples() -> *const [i16; 2] {
    with_instance(|_, samples| samples.as_ptr())
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    wasm32::unreachable()
}
