//! From events to the chip's registers, after the manner of DMX, the library that DOOM played through.

use oplon::{OPL3_CHANNELS, Opl3};

use crate::events::{DRUMS, Event, Kind};
use crate::genmidi::{Bank, Operator, Patch};

const SILENT: u8 = 0x3f;
const KEY_ON: u8 = 0x20;
const LEFT: u8 = 0x10;
const RIGHT: u8 = 0x20;

pub struct Driver<'a> {
    chip: Opl3,
    bank: Bank<'a>,
    channels: [Channel; 16],
    voices: [Voice; OPL3_CHANNELS],
    /// Counts presses and releases, to order them.
    serial: u64,
}

#[derive(Clone, Copy)]
struct Channel {
    program: u8,
    volume: u8,
    speakers: u8,
    bend: i8,
}

const NEW_CHANNEL: Channel = Channel { program: 0, volume: 100, speakers: LEFT | RIGHT, bend: 0 };

/// One of the chip's channels, and the note that it plays or last played.
#[derive(Clone, Copy, Default)]
struct Voice {
    held: bool,
    since: u64,
    channel: u8,
    key: u8,
    velocity: u8,
    second_layer: bool,
    patch: Patch,
}

impl<'a> Driver<'a> {
    pub fn new(bank: Bank<'a>, rate: u32) -> Self {
        let mut chip = Opl3::new(rate);
        chip.set_opl3_enabled(true);
        Self { chip, bank, channels: [NEW_CHANNEL; 16], voices: Default::default(), serial: 0 }
    }

    pub fn frame(&mut self) -> [i16; 2] {
        <[i32; 2]>::from(self.chip.render_frame()).map(|sample| sample.clamp(-32768, 32767) as i16)
    }

    /// Lets go of every note and forgets the channels' settings.
    pub fn reset(&mut self) {
        self.release(|_| true);
        self.channels = [NEW_CHANNEL; 16];
    }

    pub fn play(&mut self, Event { channel, kind }: Event) {
        let settings = &mut self.channels[usize::from(channel)];
        match kind {
            Kind::Release { key } | Kind::Press { key, velocity: 0 } => {
                return self.release(|voice| voice.channel == channel && voice.key == key);
            }
            Kind::Press { key, velocity } => return self.press(channel, key, velocity),
            Kind::ReleaseAll => return self.release(|voice| voice.channel == channel),
            Kind::Program(program) => return settings.program = program,
            Kind::Rest => return,
            Kind::Volume(volume) => settings.volume = volume,
            Kind::Bend(bend) => settings.bend = bend,
            // The chip can only switch a speaker on or off.
            Kind::Pan(0..=48) => settings.speakers = LEFT,
            Kind::Pan(96..) => settings.speakers = RIGHT,
            Kind::Pan(_) => settings.speakers = LEFT | RIGHT,
        }
        for index in 0..OPL3_CHANNELS {
            if self.voices[index].held && self.voices[index].channel == channel {
                self.sound(index);
            }
        }
    }

    fn press(&mut self, channel: u8, key: u8, velocity: u8) {
        let instrument = match channel {
            DRUMS => self.bank.drum(key),
            _ => Some(self.bank.program(self.channels[usize::from(channel)].program)),
        };
        let Some(instrument) = instrument else { return };
        if self.free_voice().is_none() {
            // Second layers are given up first, then the later channels, then the newer notes.
            let least =
                self.voices.iter().map(|voice| (voice.second_layer, voice.channel, voice.since)).max();
            self.release(|voice| Some((voice.second_layer, voice.channel, voice.since)) == least);
        }
        for layer in 0..instrument.layers() {
            let Some(index) = self.free_voice() else { return };
            let patch = instrument.patch(layer);
            self.serial += 1;
            self.voices[index] = Voice {
                held: true,
                since: self.serial,
                channel,
                key,
                velocity,
                second_layer: layer == 1,
                patch,
            };
            self.load(index, false, patch.modulator);
            self.load(index, true, patch.carrier);
            self.sound(index);
        }
    }

    /// The one released longest ago, which has had the most time to fade.
    fn free_voice(&self) -> Option<usize> {
        (0..OPL3_CHANNELS)
            .filter(|&index| !self.voices[index].held)
            .min_by_key(|&index| self.voices[index].since)
    }

    fn release(&mut self, which: impl Fn(&Voice) -> bool) {
        for index in 0..OPL3_CHANNELS {
            let voice = &mut self.voices[index];
            if voice.held && which(voice) {
                self.serial += 1;
                voice.held = false;
                voice.since = self.serial;
                self.tune(index);
            }
        }
    }

    fn load(&mut self, index: usize, carrier: bool, operator: Operator) {
        self.write_operator(index, carrier, 0x20, operator.character);
        self.write_operator(index, carrier, 0x60, operator.attack_decay);
        self.write_operator(index, carrier, 0x80, operator.sustain_release);
        self.write_operator(index, carrier, 0xe0, operator.waveform);
    }

    /// Sets all that a voice takes from its channel.
    fn sound(&mut self, index: usize) {
        let Voice { channel, velocity, patch: Patch { modulator, carrier, connection, .. }, .. } =
            self.voices[index];
        let channel = self.channels[usize::from(channel)];
        let attenuation = SILENT - ((loudness(velocity) * (loudness(channel.volume) + 1)) >> 8) as u8;
        // An added modulator is heard, so it follows the volume. A chained one only shapes the tone.
        let floor = if connection & 1 == 0 { 0 } else { attenuation };
        self.write_operator(index, true, 0x40, carrier.key_scale | attenuation);
        self.write_operator(index, false, 0x40, modulator.key_scale | modulator.attenuation.max(floor));
        self.write_channel(index, 0xc0, connection | channel.speakers);
        self.tune(index);
    }

    /// Sets a voice's pitch and whether its key is down, which share a register.
    fn tune(&mut self, index: usize) {
        let Voice { held, channel, key, patch, .. } = self.voices[index];
        let key = if channel == DRUMS { 60 } else { key };
        let note = patch.fixed_note.map_or(i32::from(key) + i32::from(patch.transpose), i32::from);
        // Notes beyond the chip's eight octaves move to the nearest one within them.
        let note = note.div_euclid(12).clamp(0, 7) * 12 + note.rem_euclid(12);
        let bend = i32::from(self.channels[usize::from(channel)].bend) + i32::from(patch.detune);
        let [low, high] = frequency(32 * note + bend).to_le_bytes();
        self.write_channel(index, 0xa0, low);
        self.write_channel(index, 0xb0, if held { high | KEY_ON } else { high });
    }

    fn write_operator(&mut self, index: usize, carrier: bool, base: u8, value: u8) {
        let channel = (index % 9) as u8;
        self.write(index, base + channel / 3 * 8 + channel % 3 + 3 * u8::from(carrier), value);
    }

    fn write_channel(&mut self, index: usize, base: u8, value: u8) {
        self.write(index, base + (index % 9) as u8, value);
    }

    fn write(&mut self, index: usize, register: u8, value: u8) {
        if index < 9 {
            self.chip.write_reg(register, value)
        } else {
            self.chip.write_reg_high(register, value)
        }
    }
}

/// The chip's levels are logarithmic, so MIDI's are bent upwards. Straight lines between these points
/// follow DMX's curve.
fn loudness(level: u8) -> u16 {
    const CURVE: [(u16, u16); 8] =
        [(0, 0), (25, 37), (32, 50), (44, 68), (57, 83), (72, 96), (96, 112), (126, 127)];
    let level = u16::from(level);
    CURVE
        .array_windows()
        .find(|[_, (end, _)]| level < *end)
        .map_or(127, |&[(x0, y0), (x1, y1)]| y0 + (y1 - y0) * (level - x0) / (x1 - x0))
}

/// The chip's block and frequency number for a pitch, in 32nds of a semitone above the C of 16.35 Hz.
fn frequency(pitch: i32) -> u16 {
    const OCTAVE: i32 = 12 * 32;
    /// The pitch at which the number reaches 512. From there an octave uses its ten bits to the full.
    const BASE: i32 = 219;
    const NUMBERS: [u16; OCTAVE as usize] = {
        const STEP: f64 = 1.001_806_700_903_654;
        let (mut numbers, mut number, mut index) = ([0; OCTAVE as usize], 512.08, 0);
        while index < numbers.len() {
            numbers[index] = (number + 0.5) as u16;
            number *= STEP;
            index += 1;
        }
        numbers
    };
    let number = NUMBERS[(pitch - BASE).rem_euclid(OCTAVE) as usize];
    match (pitch - BASE).div_euclid(OCTAVE) {
        ..0 => number / 2,
        block => (block.min(7) as u16) << 10 | number,
    }
}
