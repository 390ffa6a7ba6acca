use std::borrow::Cow;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use model::{
    Agent, Effect, Error, ExploredLine, Happening, Interface, KEYS, Level, Line, Music, NewGame, Observation,
    Outcome, Phase, Player, Preferences, Recording, SEATS, SeenThing, Size, Sound, WEAPONS, World,
};
use serde::{Deserialize, Serialize};

#[cfg(feature = "schema")]
use super::schema;
use super::{CmdList, decode_state, encode_state, list_cmds, list_seats, to_cmd};
use crate::{Frame, FrameRef, Reply, bytes_to_words, malformed, words_to_bytes};

/// `state` and `world_hash` are those at `state_at`; the rest describes the game after all the tics.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(rename = "Reply", transform = schema::omit_null))]
pub(super) struct ReplyFields<'a> {
    #[cfg_attr(feature = "schema", schemars(with = "schema::State"))]
    state: String,
    /// Of the world in `state`.
    #[cfg_attr(feature = "schema", schemars(pattern("^[0-9a-f]{16}$")))]
    world_hash: String,
    /// Tics since `new`.
    tic: u32,
    phase: Phase,
    map: Cow<'a, Option<String>>,
    level: Level,
    /// By seat; null for a free one.
    #[cfg_attr(feature = "schema", schemars(length(max = SEATS)))]
    players: Vec<Option<PlayerFields>>,
    interface: Interface,
    music: Cow<'a, Option<Music>>,
    sounds: Cow<'a, [Sound]>,
    effects: Cow<'a, [Effect]>,
    happenings: Cow<'a, [Happening]>,
    /// What each tic ran.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<schema::Cmds>"))]
    cmds: Vec<Vec<Option<CmdList>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recording: Option<Cow<'a, Recording>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    things: Option<Cow<'a, [SeenThing]>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lines: Option<Cow<'a, [Line]>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    world: Option<Cow<'a, World>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    preferences: Option<Preferences>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rules: Option<Cow<'a, NewGame>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<Cow<'a, Agent>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explored: Option<Cow<'a, [ExploredLine]>>,
    /// Of the frame, the depth and the labels, unless it is 320 by 200.
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<Size>,
    // `write_reply` appends these three itself.
    /// A little-endian u16 for each pixel: map units ahead of the eye.
    #[serde(skip_serializing)]
    #[cfg_attr(feature = "schema", schemars(!skip_serializing, skip_serializing_if = "Option::is_none"))]
    depth: Option<Base64>,
    /// A little-endian u16 for each pixel: 0 outside the view, 1 wall, 2 floor, 3 ceiling, 4 sky, 5 weapon, or a
    /// thing's label.
    #[serde(skip_serializing)]
    #[cfg_attr(feature = "schema", schemars(!skip_serializing, skip_serializing_if = "Option::is_none"))]
    labels: Option<Base64>,
    #[serde(skip_serializing)]
    #[cfg_attr(feature = "schema", schemars(!skip_serializing, skip_serializing_if = "Option::is_none"))]
    frame: Option<FrameFields>,
}

/// Positions are 16.16 fixed point, and an angle is unsigned 32-bit.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Player"))]
struct PlayerFields {
    x: i32,
    y: i32,
    z: i32,
    angle: u32,
    health: i32,
    armor: i32,
    dead: bool,
    ammo: Ammo,
    #[cfg_attr(feature = "schema", schemars(with = "schema::Weapon"))]
    weapon: Cow<'static, str>,
    #[cfg_attr(feature = "schema", schemars(with = "Vec<schema::Weapon>"))]
    weapons: Vec<Cow<'static, str>>,
    #[cfg_attr(feature = "schema", schemars(with = "Vec<schema::Key>"))]
    keys: Vec<Cow<'static, str>>,
    kills: i32,
    items: i32,
    secrets: i32,
    /// Kills of each seat's player.
    frags: [i32; SEATS],
    message: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
struct Ammo {
    bullets: i32,
    shells: i32,
    cells: i32,
    rockets: i32,
}

/// It has `pixels` and `palette`, or `png`, or `coded`, as the request chose.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(rename = "Frame", transform = schema::omit_null))]
struct FrameFields {
    #[serde(skip_deserializing, rename = "width")]
    #[cfg_attr(feature = "schema", schemars(!skip_deserializing))]
    _width: u32,
    #[serde(skip_deserializing, rename = "height")]
    #[cfg_attr(feature = "schema", schemars(!skip_deserializing))]
    _height: u32,
    /// Palette indexes, row by row.
    #[cfg_attr(feature = "schema", schemars(skip_serializing_if = "Option::is_none"))]
    pixels: Option<Base64>,
    /// 256 times red, green and blue.
    #[cfg_attr(feature = "schema", schemars(skip_serializing_if = "Option::is_none"))]
    palette: Option<Base64>,
    #[cfg_attr(feature = "schema", schemars(skip_serializing_if = "Option::is_none"))]
    png: Option<Base64>,
    #[cfg_attr(feature = "schema", schemars(skip_serializing_if = "Option::is_none"))]
    coded: Option<Base64>,
}

#[derive(Deserialize)]
#[serde(transparent)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(inline, extend("contentEncoding" = "base64")))]
struct Base64(String);

pub fn encode_reply(reply: &Reply) -> Vec<u8> {
    write_reply(&reply.outcome, reply.frame.as_ref().map(Frame::lend))
}

pub fn write_reply(outcome: &Outcome, frame: Option<FrameRef>) -> Vec<u8> {
    let seen = &outcome.observation;
    let mut out = crate::to_json(&ReplyFields {
        state: encode_state(&outcome.state),
        world_hash: format!("{:016x}", outcome.world_hash),
        tic: outcome.tic,
        phase: outcome.phase,
        map: Cow::Borrowed(&outcome.map),
        level: outcome.level,
        players: list_seats(&outcome.players, describe_player),
        interface: outcome.interface,
        music: Cow::Borrowed(&outcome.music),
        sounds: Cow::Borrowed(&outcome.sounds),
        effects: Cow::Borrowed(&outcome.effects),
        happenings: Cow::Borrowed(&outcome.happenings),
        cmds: outcome.cmds.iter().map(list_cmds).collect(),
        recording: outcome.recording.as_ref().map(Cow::Borrowed),
        things: seen.things.as_deref().map(Cow::Borrowed),
        lines: seen.lines.as_deref().map(Cow::Borrowed),
        world: seen.world.as_ref().map(Cow::Borrowed),
        preferences: seen.preferences,
        rules: seen.rules.as_ref().map(Cow::Borrowed),
        agent: seen.agent.as_ref().map(Cow::Borrowed),
        explored: seen.explored.as_deref().map(Cow::Borrowed),
        size: Some(outcome.size).filter(|&size| size != Size::default()),
        depth: None,
        labels: None,
        frame: None,
    });
    // Base64 needs no escapes, so the large buffers go straight into the body instead of being copied and
    // scanned by the serialiser.
    out.pop();
    for (name, words) in [("depth", &seen.depth), ("labels", &seen.labels)] {
        words.iter().for_each(|words| append_base64(&mut out, name, &words_to_bytes(words)));
    }
    if let Some(frame) = frame {
        let Size { width, height } = outcome.size;
        out.extend(format!(r#","frame":{{"width":{width},"height":{height}"#).as_bytes());
        match frame {
            FrameRef::Indexed(image) => {
                append_base64(&mut out, "palette", image.palette);
                append_base64(&mut out, "pixels", image.pixels);
            }
            FrameRef::Png(bytes) => append_base64(&mut out, "png", bytes),
            FrameRef::Coded(bytes) => append_base64(&mut out, "coded", bytes),
        }
        out.push(b'}');
    }
    out.push(b'}');
    out
}

fn append_base64(out: &mut Vec<u8>, name: &str, bytes: &[u8]) {
    let len = bytes.len().div_ceil(3) * 4;
    out.reserve(len + 32);
    out.extend(format!(r#","{name}":""#).as_bytes());
    let start = out.len();
    out.resize(start + len, 0);
    BASE64_STANDARD.encode_slice(bytes, &mut out[start..]).expect("the room was just measured");
    out.push(b'"');
}

fn describe_player(player: &Player) -> PlayerFields {
    let names = |all: &[&'static str], mask: u16| {
        (0..).zip(all).filter(|(bit, _)| mask >> bit & 1 != 0).map(|(_, &name)| name.into()).collect()
    };
    let [bullets, shells, cells, rockets] = player.ammo;
    PlayerFields {
        x: player.x,
        y: player.y,
        z: player.z,
        angle: player.angle,
        health: player.health,
        armor: player.armor,
        dead: player.dead,
        ammo: Ammo { bullets, shells, cells, rockets },
        weapon: WEAPONS.get(usize::from(player.weapon)).copied().unwrap_or(WEAPONS[0]).into(),
        weapons: names(&WEAPONS, player.weapons),
        keys: names(&KEYS, player.keys.into()),
        kills: player.kills,
        items: player.items,
        secrets: player.secrets,
        frags: player.frags,
        message: player.message.clone(),
    }
}

pub fn decode_reply(bytes: &[u8]) -> Result<Reply, Error> {
    let fields: ReplyFields =
        serde_json::from_slice(bytes).map_err(|error| malformed(format!("the reply is damaged: {error}")))?;
    let size = fields.size.unwrap_or_default();
    let words =
        |text: Option<Base64>| text.map(|text| bytes_to_words(&read_base64(&text)?, size)).transpose();
    let cmds = fields.cmds.into_iter().map(|cmds| by_seat(cmds, |cmd| Ok(to_cmd(cmd))));
    let outcome = Outcome {
        state: decode_state(&fields.state)?,
        world_hash: u64::from_str_radix(&fields.world_hash, 16)
            .map_err(|_| malformed("the reply's world_hash is not hexadecimal"))?,
        tic: fields.tic,
        phase: fields.phase,
        map: fields.map.into_owned(),
        level: fields.level,
        players: by_seat(fields.players, read_player)?,
        interface: fields.interface,
        music: fields.music.into_owned(),
        sounds: fields.sounds.into_owned(),
        effects: fields.effects.into_owned(),
        happenings: fields.happenings.into_owned(),
        cmds: cmds.collect::<Result<_, _>>()?,
        recording: fields.recording.map(Cow::into_owned),
        observation: Observation {
            things: fields.things.map(Cow::into_owned),
            depth: words(fields.depth)?,
            labels: words(fields.labels)?,
            lines: fields.lines.map(Cow::into_owned),
            world: fields.world.map(Cow::into_owned),
            preferences: fields.preferences,
            rules: fields.rules.map(Cow::into_owned),
            agent: fields.agent.map(Cow::into_owned),
            explored: fields.explored.map(Cow::into_owned),
        },
        size,
    };
    Ok(Reply { outcome, frame: fields.frame.map(|frame| read_frame(frame, size)).transpose()? })
}

fn by_seat<T, U>(
    list: Vec<Option<T>>,
    convert: impl Fn(T) -> Result<U, Error>,
) -> Result<[Option<U>; SEATS], Error> {
    let mut seats = [const { None }; SEATS];
    for (seat, entry) in list.into_iter().enumerate() {
        let seat = seats.get_mut(seat).ok_or_else(|| malformed("the reply has more than four seats"))?;
        *seat = entry.map(&convert).transpose()?;
    }
    Ok(seats)
}

fn read_base64(Base64(text): &Base64) -> Result<Vec<u8>, Error> {
    BASE64_STANDARD.decode(text).map_err(|error| malformed(format!("the reply has damaged base64: {error}")))
}

fn read_frame(fields: FrameFields, size: Size) -> Result<Frame, Error> {
    match fields {
        FrameFields { pixels: Some(pixels), palette: Some(palette), .. } => {
            Frame::indexed(size, read_base64(&pixels)?, &read_base64(&palette)?)
        }
        FrameFields { png: Some(png), .. } => read_base64(&png).map(Frame::Png),
        FrameFields { coded: Some(coded), .. } => read_base64(&coded).map(Frame::Coded),
        _ => Err(malformed("the reply's frame has no picture")),
    }
}

fn read_player(fields: PlayerFields) -> Result<Player, Error> {
    let index = |all: &[&str], name: &str| {
        let index = all.iter().position(|&known| known == name);
        index.ok_or_else(|| malformed(format!("the reply names an unknown weapon or key, {name:?}")))
    };
    let mask = |all: &[&str], names: &[Cow<str>]| {
        names.iter().try_fold(0u16, |mask, name| index(all, name).map(|bit| mask | 1 << bit))
    };
    let Ammo { bullets, shells, cells, rockets } = fields.ammo;
    Ok(Player {
        x: fields.x,
        y: fields.y,
        z: fields.z,
        angle: fields.angle,
        health: fields.health,
        armor: fields.armor,
        dead: fields.dead,
        ammo: [bullets, shells, cells, rockets],
        weapon: index(&WEAPONS, &fields.weapon)? as u8,
        weapons: mask(&WEAPONS, &fields.weapons)?,
        keys: mask(&KEYS, &fields.keys)? as u8,
        kills: fields.kills,
        items: fields.items,
        secrets: fields.secrets,
        frags: fields.frags,
        message: fields.message,
    })
}
