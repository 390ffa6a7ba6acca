//! Standard MIDI files: their tracks merged into one stream as they are read.

use midly::{EventIter, Fps, MetaMessage, MidiMessage, Timing, TrackEventKind};

use crate::Error;
use crate::events::{Clock, DRUMS, Event, Kind};

const MAX_TRACKS: usize = 256;
const MIDI_DRUMS: u8 = 9;

#[derive(Clone)]
pub struct Midi<'a> {
    /// `None` once a track has ended.
    tracks: [Option<Track<'a>>; MAX_TRACKS],
    count: usize,
    tick: u64,
    clock: Clock,
    /// A file timed in SMPTE frames has no tempo.
    follows_tempo: bool,
}

#[derive(Clone)]
struct Track<'a> {
    due: u64,
    next: TrackEventKind<'a>,
    rest: EventIter<'a>,
}

impl<'a> Track<'a> {
    fn after(tick: u64, mut rest: EventIter<'a>) -> Option<Self> {
        let event = rest.next()?.ok()?;
        Some(Self { due: tick + u64::from(event.delta.as_int()), next: event.kind, rest })
    }
}

impl<'a> Midi<'a> {
    pub fn parse(lump: &'a [u8]) -> Result<Self, Error> {
        let (header, chunks) = midly::parse(lump).map_err(|_| Error::Format)?;
        let clock = match header.timing {
            Timing::Metrical(ticks) => Clock::new(500_000, ticks.as_int().into()),
            Timing::Timecode(Fps::Fps29, ticks) => Clock::new(1_001_000, 30 * u32::from(ticks)),
            Timing::Timecode(fps, ticks) => Clock::new(1_000_000, u32::from(fps.as_int()) * u32::from(ticks)),
        }?;
        let follows_tempo = matches!(header.timing, Timing::Metrical(_));
        let mut midi = Self { tracks: [const { None }; MAX_TRACKS], count: 0, tick: 0, clock, follows_tempo };
        for events in chunks.map_while(Result::ok) {
            *midi.tracks.get_mut(midi.count).ok_or(Error::Tracks)? = Track::after(0, events);
            midi.count += 1;
        }
        Ok(midi)
    }
}

impl Iterator for Midi<'_> {
    type Item = (u64, Event);

    fn next(&mut self) -> Option<Self::Item> {
        let due = |slot: &Option<Track>| slot.as_ref().map_or(u64::MAX, |track| track.due);
        let slot = self.tracks[..self.count].iter_mut().min_by_key(|slot| due(slot))?;
        let Track { due, next, rest } = slot.take()?;
        if next != TrackEventKind::Meta(MetaMessage::EndOfTrack) {
            *slot = Track::after(due, rest);
        }
        self.clock.advance(due - self.tick);
        self.tick = due;

        let mut event = Event { channel: 0, kind: Kind::Rest };
        match next {
            TrackEventKind::Midi { channel, message } => {
                event.channel = match channel.as_int() {
                    MIDI_DRUMS => DRUMS,
                    DRUMS => MIDI_DRUMS,
                    other => other,
                };
                event.kind = kind(message);
            }
            TrackEventKind::Meta(MetaMessage::Tempo(tempo)) if self.follows_tempo => {
                self.clock.tempo = tempo.as_int();
            }
            _ => {}
        }
        Some((self.clock.now(), event))
    }
}

fn kind(message: MidiMessage) -> Kind {
    match message {
        MidiMessage::NoteOn { key, vel } => Kind::Press { key: key.as_int(), velocity: vel.as_int() },
        MidiMessage::NoteOff { key, .. } => Kind::Release { key: key.as_int() },
        MidiMessage::ProgramChange { program } => Kind::Program(program.as_int()),
        MidiMessage::PitchBend { bend } => Kind::Bend((bend.as_int() >> 7) as i8),
        MidiMessage::Controller { controller, value } => match controller.as_int() {
            7 => Kind::Volume(value.as_int()),
            10 => Kind::Pan(value.as_int()),
            120 | 123 => Kind::ReleaseAll,
            _ => Kind::Rest,
        },
        MidiMessage::Aftertouch { .. } | MidiMessage::ChannelAftertouch { .. } => Kind::Rest,
    }
}
