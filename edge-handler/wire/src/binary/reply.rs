use model::{Error, Interface, Level, Music, Outcome, Phase, Player, Recording, Size, Sound};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::values::{Reader, Write, bits, flags, seat_flags, unknown};
use crate::{Frame, FrameRef, Problem, Reply, bytes_to_words, malformed, words_to_bytes};

const MAGIC: &[u8; 3] = b"EDR";

const STATE: u8 = 1;
const SUMMARY: u8 = 2;
const PLAYERS: u8 = 3;
const MUSIC: u8 = 4;
const SOUNDS: u8 = 5;
const CMDS: u8 = 6;
const RECORDING: u8 = 7;
const EFFECTS: u8 = 8;
const HAPPENINGS: u8 = 9;
const THINGS: u8 = 10;
const LINES: u8 = 11;
const WORLD: u8 = 12;
const DEPTH: u8 = 13;
const LABELS: u8 = 14;
const SIZE: u8 = 15;
const INDEXED: u8 = 16;
const PNG: u8 = 17;
const CODED: u8 = 18;
const PREFERENCES: u8 = 19;
const RULES: u8 = 20;
const AGENT: u8 = 21;
const EXPLORED: u8 = 22;
const JPEG: u8 = 23;
const LAYERED: u8 = 24;
const KINDS: u8 = 30;
const AUTOMAP: u8 = 31;

const PHASES: [Phase; 4] = [Phase::Title, Phase::Level, Phase::Intermission, Phase::Finale];

pub fn encode_reply(reply: &Reply) -> Vec<u8> {
    let mut out = Vec::new();
    write_outcome(&mut out, &reply.outcome);
    if let Some(frame) = &reply.frame {
        let rest = write_frame(&mut out, frame.lend());
        out.extend(rest);
    }
    out
}

/// Writes a reply but for its frame.
pub fn write_outcome(out: &mut Vec<u8>, outcome: &Outcome) {
    out.header(MAGIC);
    out.section(STATE, &outcome.state);
    out.section_with(SUMMARY, |out| {
        out.extend(outcome.world_hash.to_le_bytes());
        out.uint(outcome.tic);
        let Interface { menu, typing, automap, paused } = outcome.interface;
        out.extend([outcome.phase as u8, flags([menu, typing, automap, paused])]);
        out.str(outcome.map.as_deref().unwrap_or_default());
        let Level { time, kills, items, secrets } = outcome.level;
        [time, kills, items, secrets].into_iter().for_each(|value| out.uint(value));
    });
    out.section_with(PLAYERS, |out| {
        for (seat, player) in (0..).zip(&outcome.players) {
            player.iter().for_each(|player| write_player(out, seat, player));
        }
    });
    if let Some(music) = &outcome.music {
        out.section_with(MUSIC, |out| {
            out.str(&music.name);
            out.push(music.looping.into());
            out.uint(music.position);
            out.push(music.volume);
        });
    }
    out.section_with(SOUNDS, |out| {
        for sound in &outcome.sounds {
            out.uint(sound.tic);
            out.str(&sound.name);
            out.extend([sound.volume, sound.pan]);
            out.uint(sound.source);
        }
    });
    out.section_with(CMDS, |out| {
        for cmds in &outcome.cmds {
            out.push(seat_flags(cmds));
            out.cmds(cmds);
        }
    });
    if let Some(recording) = &outcome.recording {
        out.section_with(RECORDING, |out| {
            out.game(&recording.game);
            out.uint(recording.tics);
            out.str(recording.spoiled.as_deref().unwrap_or_default());
        });
    }
    if outcome.size != Size::default() {
        out.section_with(SIZE, |out| {
            [outcome.size.width, outcome.size.height].into_iter().for_each(|n| out.uint(n))
        });
    }
    let seen = &outcome.observation;
    out.section_with(PREFERENCES, |out| seen.preferences.iter().for_each(|it| out.preferences(it)));
    out.section_with(RULES, |out| seen.rules.iter().for_each(|game| out.game(game)));
    write_json(out, EFFECTS, Some(&outcome.effects).filter(|list| !list.is_empty()));
    write_json(out, HAPPENINGS, Some(&outcome.happenings).filter(|list| !list.is_empty()));
    write_json(out, THINGS, seen.things.as_ref());
    write_json(out, LINES, seen.lines.as_ref());
    write_json(out, WORLD, seen.world.as_ref());
    write_json(out, AGENT, seen.agent.as_ref());
    write_json(out, EXPLORED, seen.explored.as_ref());
    for (tag, words) in [(DEPTH, &seen.depth), (LABELS, &seen.labels), (KINDS, &seen.kinds)] {
        words.iter().for_each(|words| out.section(tag, &words_to_bytes(words)));
    }
    seen.automap.iter().for_each(|pixels| out.section(AUTOMAP, pixels));
}

/// Starts a frame's section, and returns the bytes that must follow, so that they need no copy.
#[must_use]
pub fn write_frame<'a>(out: &mut Vec<u8>, frame: FrameRef<'a>) -> &'a [u8] {
    let (tag, first, rest): (_, &[u8], &[u8]) = match frame {
        FrameRef::Indexed(image) => (INDEXED, image.palette, image.pixels),
        FrameRef::Png(bytes) => (PNG, &[], bytes),
        FrameRef::Coded(bytes) => (CODED, &[], bytes),
        FrameRef::Jpeg(bytes) => (JPEG, &[], bytes),
        FrameRef::Layered(bytes) => (LAYERED, &[], bytes),
    };
    out.open(tag, first.len() + rest.len());
    out.extend(first);
    rest
}

/// Writes the section of a coded frame, which `encode` appends in place.
pub fn write_coded(out: &mut Vec<u8>, encode: impl FnOnce(&mut Vec<u8>)) {
    // The length is padded to three bytes, which nearly always hold it, and filled in afterwards.
    out.extend([CODED, 0, 0, 0]);
    let start = out.len();
    encode(out);
    let len = out.len() - start;
    if len < 1 << 21 {
        out[start - 3..start].copy_from_slice(&[
            len as u8 | 0x80,
            (len >> 7) as u8 | 0x80,
            (len >> 14) as u8,
        ]);
    } else {
        let mut longer = Vec::new();
        longer.uint(len as u32);
        out.splice(start - 3..start, longer);
    }
}

fn write_json(out: &mut Vec<u8>, tag: u8, value: Option<&impl Serialize>) {
    if let Some(value) = value {
        out.section(tag, &crate::to_json(value));
    }
}

fn write_player(out: &mut Vec<u8>, seat: u8, player: &Player) {
    out.push(seat);
    for value in [player.x, player.y, player.z, player.angle as i32] {
        out.extend(value.to_le_bytes());
    }
    out.int(player.health);
    out.int(player.armor);
    out.push(flags([player.dead, player.message.is_some()]));
    player.ammo.into_iter().for_each(|value| out.int(value));
    let [low, high] = player.weapons.to_le_bytes();
    out.extend([player.weapon, low, high, player.keys]);
    [player.kills, player.items, player.secrets].into_iter().chain(player.frags).for_each(|n| out.int(n));
    player.message.iter().for_each(|message| out.str(message));
}

pub fn decode_reply(bytes: &[u8]) -> Result<Reply, Error> {
    let mut reply = Reply::default();
    let mut required = 2;
    Reader::new(bytes, "reply").sections(MAGIC, |tag, bytes| {
        required -= u8::from(tag == STATE || tag == SUMMARY);
        read_section(&mut reply, tag, bytes)
    })?;
    if required > 0 { Err(malformed("the reply lacks its state or its summary")) } else { Ok(reply) }
}

/// The body of an HTTP response to a step: a reply, or with any status but 200 a problem.
pub fn decode_response(status: u16, body: &[u8]) -> Result<Reply, Problem> {
    match status {
        200 => Ok(decode_reply(body)?),
        _ => Err(read_json(body)?),
    }
}

fn read_section(Reply { outcome, frame }: &mut Reply, tag: u8, bytes: &[u8]) -> Result<(), Error> {
    let reader = &mut Reader::new(bytes, "reply");
    match tag {
        STATE => outcome.state = bytes.to_vec(),
        SUMMARY => read_summary(reader, outcome)?,
        PLAYERS => {
            while reader.more() {
                let seat = reader.u8()?;
                crate::limits::check_seat(seat)?;
                outcome.players[usize::from(seat)] = Some(read_player(reader)?);
            }
        }
        MUSIC => {
            let (name, looping) = (reader.str()?, reader.u8()? != 0);
            outcome.music = Some(Music { name, looping, position: reader.uint()?, volume: reader.u8()? });
        }
        SOUNDS => {
            while reader.more() {
                let (tic, name, [volume, pan]) = (reader.uint()?, reader.str()?, reader.array()?);
                outcome.sounds.push(Sound { tic, name, volume, pan, source: reader.uint()? });
            }
        }
        CMDS => {
            while reader.more() {
                let seats = reader.u8()?;
                outcome.cmds.push(reader.cmds(seats)?);
            }
        }
        RECORDING => {
            let (game, tics) = (reader.game()?, reader.uint()?);
            outcome.recording = Some(Recording { game, tics, spoiled: reader.optional_str()? });
        }
        EFFECTS => outcome.effects = read_json(bytes)?,
        HAPPENINGS => outcome.happenings = read_json(bytes)?,
        THINGS => outcome.observation.things = read_json(bytes)?,
        LINES => outcome.observation.lines = read_json(bytes)?,
        WORLD => outcome.observation.world = read_json(bytes)?,
        AGENT => outcome.observation.agent = read_json(bytes)?,
        EXPLORED => outcome.observation.explored = read_json(bytes)?,
        PREFERENCES => outcome.observation.preferences = Some(reader.preferences()?),
        RULES => outcome.observation.rules = Some(reader.game()?),
        SIZE => outcome.size = Size { width: reader.uint()?, height: reader.uint()? },
        DEPTH => outcome.observation.depth = Some(bytes_to_words(bytes, outcome.size)?),
        LABELS => outcome.observation.labels = Some(bytes_to_words(bytes, outcome.size)?),
        KINDS => outcome.observation.kinds = Some(bytes_to_words(bytes, outcome.size)?),
        AUTOMAP => outcome.observation.automap = Some(bytes.to_vec()),
        INDEXED => {
            let (palette, pixels) = bytes.split_at(bytes.len().min(768));
            *frame = Some(Frame::indexed(outcome.size, pixels.to_vec(), palette)?);
        }
        PNG => *frame = Some(Frame::Png(bytes.to_vec())),
        CODED => *frame = Some(Frame::Coded(bytes.to_vec())),
        JPEG => *frame = Some(Frame::Jpeg(bytes.to_vec())),
        LAYERED => *frame = Some(Frame::Layered(bytes.to_vec())),
        _ => {}
    }
    Ok(())
}

fn read_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    serde_json::from_slice(bytes).map_err(|error| malformed(format!("the reply has damaged JSON: {error}")))
}

fn read_summary(reader: &mut Reader, outcome: &mut Outcome) -> Result<(), Error> {
    outcome.world_hash = u64::from_le_bytes(reader.array()?);
    outcome.tic = reader.uint()?;
    let [phase, interface] = reader.array()?;
    outcome.phase = *PHASES.get(usize::from(phase)).ok_or_else(|| unknown("phase", phase))?;
    let [menu, typing, automap, paused] = bits(interface);
    outcome.interface = Interface { menu, typing, automap, paused };
    outcome.map = reader.optional_str()?;
    outcome.level =
        Level { time: reader.uint()?, kills: reader.uint()?, items: reader.uint()?, secrets: reader.uint()? };
    Ok(())
}

fn read_player(reader: &mut Reader) -> Result<Player, Error> {
    let mut word = || reader.array().map(i32::from_le_bytes);
    let (x, y, z, angle) = (word()?, word()?, word()?, word()? as u32);
    let (health, armor, [dead, has_message]) = (reader.int()?, reader.int()?, bits(reader.u8()?));
    Ok(Player {
        x,
        y,
        z,
        angle,
        health,
        armor,
        dead,
        ammo: [reader.int()?, reader.int()?, reader.int()?, reader.int()?],
        weapon: reader.u8()?,
        weapons: u16::from_le_bytes(reader.array()?),
        keys: reader.u8()?,
        kills: reader.int()?,
        items: reader.int()?,
        secrets: reader.int()?,
        frags: [reader.int()?, reader.int()?, reader.int()?, reader.int()?],
        message: has_message.then(|| reader.str()).transpose()?,
    })
}
