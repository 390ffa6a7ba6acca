use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use model::{
    Agent, Effect, ExploredLine, Happening, Interface, KEYS, Level, Line, Music, NewGame, Outcome, Phase,
    Player, Preferences, Recording, SEATS, SeenThing, Size, Sound, WEAPONS, World,
};
use serde::Serialize;

#[cfg(feature = "schema")]
use super::schema;
use super::{CmdList, encode_state, list_cmds, list_seats};
use crate::{Frame, FrameRef, Reply, words_to_bytes};

/// `state` and `world_hash` are those at `state_at`; the rest describes the game after all the tics.
#[derive(Serialize)]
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
    map: &'a Option<String>,
    level: Level,
    /// By seat; null for a free one.
    #[cfg_attr(feature = "schema", schemars(length(max = SEATS)))]
    players: Vec<Option<PlayerFields>>,
    interface: Interface,
    music: &'a Option<Music>,
    sounds: &'a [Sound],
    effects: &'a [Effect],
    happenings: &'a [Happening],
    /// What each tic ran.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<schema::Cmds>"))]
    cmds: Vec<Vec<Option<CmdList>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recording: Option<&'a Recording>,
    #[serde(skip_serializing_if = "Option::is_none")]
    things: Option<&'a [SeenThing]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lines: Option<&'a [Line]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    world: Option<&'a World>,
    #[serde(skip_serializing_if = "Option::is_none")]
    preferences: Option<Preferences>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rules: Option<&'a NewGame>,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<&'a Agent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explored: Option<&'a [ExploredLine]>,
    /// Of the frame, the depth and the labels, unless it is 320 by 200.
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<Size>,
    // `write_reply` appends the depth, the labels and the frame itself.
    #[serde(flatten)]
    #[cfg_attr(feature = "schema", schemars(with = "schema::Buffers"))]
    buffers: (),
}

/// Positions are 16.16 fixed point, and an angle is unsigned 32-bit.
#[derive(Serialize)]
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
    weapon: &'static str,
    #[cfg_attr(feature = "schema", schemars(with = "Vec<schema::Weapon>"))]
    weapons: Vec<&'static str>,
    #[cfg_attr(feature = "schema", schemars(with = "Vec<schema::Key>"))]
    keys: Vec<&'static str>,
    kills: i32,
    items: i32,
    secrets: i32,
    /// Kills of each seat's player.
    frags: [i32; SEATS],
    message: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
struct Ammo {
    bullets: i32,
    shells: i32,
    cells: i32,
    rockets: i32,
}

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
        map: &outcome.map,
        level: outcome.level,
        players: list_seats(&outcome.players, describe_player),
        interface: outcome.interface,
        music: &outcome.music,
        sounds: &outcome.sounds,
        effects: &outcome.effects,
        happenings: &outcome.happenings,
        cmds: outcome.cmds.iter().map(list_cmds).collect(),
        recording: outcome.recording.as_ref(),
        things: seen.things.as_deref(),
        lines: seen.lines.as_deref(),
        world: seen.world.as_ref(),
        preferences: seen.preferences,
        rules: seen.rules.as_ref(),
        agent: seen.agent.as_ref(),
        explored: seen.explored.as_deref(),
        size: Some(outcome.size).filter(|&size| size != Size::default()),
        buffers: (),
    });
    // Base64 needs no escapes, so the large buffers go straight into the body instead of being copied and
    // scanned by the serialiser.
    out.pop();
    let planes = [("depth", &seen.depth), ("labels", &seen.labels), ("kinds", &seen.kinds)];
    // All at once, as a body that doubles for each would take twice the memory.
    let words: usize = planes.iter().flat_map(|(_, words)| words.as_ref()).map(Vec::len).sum();
    let bytes = 2 * words + seen.automap.as_ref().map_or(0, Vec::len) + frame.map_or(0, FrameRef::bytes);
    out.reserve_exact(bytes.div_ceil(3) * 4 + 512);
    for (name, words) in planes {
        words.iter().for_each(|words| append_base64(&mut out, name, &words_to_bytes(words)));
    }
    seen.automap.iter().for_each(|pixels| append_base64(&mut out, "automap", pixels));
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
            FrameRef::Jpeg(bytes) => append_base64(&mut out, "jpeg", bytes),
            FrameRef::Layered(bytes) => append_base64(&mut out, "layered", bytes),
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
        (0..).zip(all).filter(|(bit, _)| mask >> bit & 1 != 0).map(|(_, &name)| name).collect()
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
        weapon: WEAPONS.get(usize::from(player.weapon)).copied().unwrap_or(WEAPONS[0]),
        weapons: names(&WEAPONS, player.weapons),
        keys: names(&KEYS, player.keys.into()),
        kills: player.kills,
        items: player.items,
        secrets: player.secrets,
        frags: player.frags,
        message: player.message.clone(),
    }
}
