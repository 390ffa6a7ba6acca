use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use model::{
    Action, Between, Error, Event, MAX_SCRIPT_BYTES, MAX_SPAWNS, NewGame, Observe, Place, Plate, Preferences,
    SEATS, Screen, Script, Spawn, Start, Step, Tic,
};
use serde::de::{self, DeserializeOwned, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

#[cfg(feature = "schema")]
use super::schema;
use super::{CmdList, decode_state, to_cmd};
use crate::limits::{Budget, check_seat};
use crate::{Encoding, Limits, MAX_HELD, MAX_PARTS, Request, malformed};

/// The text of a `T`. Fields stay unparsed until their turn. An error can then name its field, and a list is
/// counted against the limits entry by entry instead of being built first.
#[derive(Deserialize)]
#[serde(transparent, bound = "")]
pub(super) struct Raw<'a, T> {
    #[serde(borrow)]
    json: &'a RawValue,
    #[serde(skip)]
    meaning: PhantomData<T>,
}

impl<'a, T> Raw<'a, T> {
    fn new(json: &'a RawValue) -> Self {
        Self { json, meaning: PhantomData }
    }
}

type Field<'a, T> = Option<Raw<'a, T>>;

/// One call of the function.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Request"))]
#[cfg_attr(feature = "schema", schemars(transform = schema::omit_null))]
#[cfg_attr(feature = "schema", schemars(transform = schema::one_of("new state")))]
pub(super) struct RequestFields<'a> {
    #[serde(borrow)]
    new: Field<'a, NewGame>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<schema::State>"))]
    state: Field<'a, String>,
    /// With none, the state comes back unchanged.
    tics: Field<'a, Vec<TicFields<'a>>>,
    /// Return the state after this many tics, and the frame after all.
    state_at: Field<'a, u32>,
    /// Leave out the state, its hash, the commands and the happenings.
    #[cfg_attr(feature = "schema", schemars(extend("default" = false)))]
    brief: Field<'a, bool>,
    /// Whose picture, sounds and effects.
    #[cfg_attr(feature = "schema", schemars(with = "Option<schema::Seat>", extend("default" = 0)))]
    view: Field<'a, u8>,
    #[cfg_attr(feature = "schema", schemars(extend("default" = Encoding::default())))]
    frame: Field<'a, Encoding>,
    /// Of a `jpeg` frame: 75 unless given.
    #[cfg_attr(feature = "schema", schemars(with = "Option<u8>", range(min = 1, max = 100)))]
    quality: Field<'a, u8>,
    /// The pictures of the world in a `layered` frame.
    #[cfg_attr(feature = "schema", schemars(length(max = Plate::MOST)))]
    plates: Field<'a, Vec<Plate>>,
    /// The parts that a `layered` frame may leave out: how many the client lacks, how many it then holds, and so on.
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_PARTS)))]
    parts: Field<'a, Vec<u32>>,
    /// What to describe beyond the usual.
    observe: Field<'a, Vec<Observed>>,
    /// What the client's decoder of coded frames holds.
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_HELD)))]
    held: Field<'a, Vec<u32>>,
    screen: Field<'a, Screen>,
    /// How far through the last tic the camera, things and floors are drawn.
    #[cfg_attr(feature = "schema", schemars(with = "Option<f64>", range(min = 0, max = 1), extend("default" = 1)))]
    between: Field<'a, f64>,
    /// Turns the camera by this much of a command's `turn`, in the frame alone.
    #[cfg_attr(feature = "schema", schemars(extend("default" = 0)))]
    look: Field<'a, i16>,
    /// Opens the state as this player's: the viewing seat's menu shuts, forgets the names of saves, and takes these.
    preferences: Field<'a, Preferences>,
}

/// One tic, or `repeat` of them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(rename = "Tic", transform = schema::omit_null))]
struct TicFields<'a> {
    #[serde(borrow)]
    #[cfg_attr(feature = "schema", schemars(extend("default" = Tic::default().repeat)))]
    repeat: Field<'a, u64>,
    /// They apply on the first of the tics.
    events: Field<'a, Vec<EventFields>>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<schema::Cmds>"))]
    cmds: Field<'a, Vec<Option<CmdList>>>,
    /// Seats to take on the first of the tics, after `leave`. Netgames only.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<schema::Seat>>"))]
    join: Field<'a, Vec<u8>>,
    /// Seats to free on the first of the tics. Netgames only.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<schema::Seat>>"))]
    leave: Field<'a, Vec<u8>>,
}

/// Something a player did.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(rename = "Event", transform = schema::omit_null))]
#[cfg_attr(feature = "schema", schemars(transform = schema::one_of("down up mouse stick text slot click")))]
struct EventFields {
    #[cfg_attr(feature = "schema", schemars(with = "Option<schema::Seat>", extend("default" = 0)))]
    player: Option<u8>,
    down: Option<Action>,
    up: Option<Action>,
    /// Right and forward.
    #[cfg_attr(feature = "schema", schemars(with = "Option<[i16; 2]>"))]
    mouse: Option<(i16, i16)>,
    /// Right and forward, until the next one.
    #[cfg_attr(feature = "schema", schemars(with = "Option<[i8; 2]>", inner(range(min = -100, max = 100))))]
    stick: Option<(i8, i8)>,
    /// Typed characters.
    text: Option<String>,
    /// A filled save slot and its name.
    #[cfg_attr(feature = "schema", schemars(with = "Option<(schema::SaveSlot, String)>"))]
    slot: Option<(u8, String)>,
    /// A click or tap in a menu, right and down on its picture of 320 by 200.
    #[cfg_attr(feature = "schema", schemars(with = "Option<[i16; 2]>"))]
    click: Option<(i16, i16)>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
enum Observed {
    Things,
    Depth,
    Labels,
    Lines,
    World,
    Preferences,
    Rules,
    Agent,
    Explored,
    Kinds,
    Automap,
}

impl Observed {
    fn flag(self, observe: &mut Observe) -> &mut bool {
        match self {
            Self::Things => &mut observe.things,
            Self::Depth => &mut observe.depth,
            Self::Labels => &mut observe.labels,
            Self::Lines => &mut observe.lines,
            Self::World => &mut observe.world,
            Self::Preferences => &mut observe.preferences,
            Self::Rules => &mut observe.rules,
            Self::Agent => &mut observe.agent,
            Self::Explored => &mut observe.explored,
            Self::Kinds => &mut observe.kinds,
            Self::Automap => &mut observe.automap,
        }
    }
}

pub fn decode_request(bytes: &[u8], limits: &Limits) -> Result<Request, Error> {
    limits.check_body(bytes.len() as u64)?;
    // Windows tools put a byte order mark before JSON.
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let body = serde_json::from_slice(bytes)
        .map_err(|error| malformed(format!("the request is not JSON: {error}")))?;
    let fields: RequestFields = fields(body).map_err(within("the request"))?;
    let start = match (fields.new, fields.state) {
        (Some(_), Some(_)) => return Err(malformed(crate::BOTH_STARTS)),
        (None, None) => return Err(malformed(crate::NO_START)),
        (Some(game), None) => Start::New(read_game(game).map_err(within("new"))?),
        (None, Some(state)) => {
            let state = decode_state(&parse(state).map_err(within("state"))?)?;
            Start::State(crate::without_luggage(&state).to_vec())
        }
    };
    let mut step = Step {
        start,
        state_at: field("state_at", fields.state_at)?,
        brief: field("brief", fields.brief)?.unwrap_or(false),
        view: field("view", fields.view)?.unwrap_or(0),
        screen: fields.screen.map(record).transpose().map_err(within("screen"))?.unwrap_or_default(),
        between: field("between", fields.between)?.map(Between::new).transpose()?.unwrap_or_default(),
        look: field("look", fields.look)?.unwrap_or(0),
        preferences: fields.preferences.map(record).transpose().map_err(within("preferences"))?,
        ..Step::default()
    };
    limits.check_screen(&step.screen)?;
    let mut budget = Budget::new(limits);
    each("tics", fields.tics, |_, raw| {
        let tic = read_tic(self::fields(raw)?, &mut budget)?;
        budget.push_tic(&mut step.tics, tic)
    })?;
    each("observe", fields.observe, |_, raw| {
        *parse(raw)?.flag(&mut step.observe) = true;
        Ok(())
    })?;
    let mut held = Vec::new();
    each("held", fields.held, |index, raw| {
        if index == MAX_HELD {
            return Err(malformed("a client holds at most 16 tags"));
        }
        held.push(parse(raw)?);
        Ok(())
    })?;
    each("plates", fields.plates, |_, raw| {
        step.plates.push(record(raw)?);
        Plate::check_all(&step.plates)
    })?;
    let mut parts = Vec::new();
    each("parts", fields.parts, |index, raw| {
        if index == MAX_PARTS {
            return Err(malformed(crate::TOO_MANY_PARTS));
        }
        parts.push(parse(raw)?);
        Ok(())
    })?;
    let (frame, quality) = (field("frame", fields.frame)?, field("quality", fields.quality)?);
    Request { held, parts, quality, ..Request::new(step, frame.unwrap_or_default()) }.checked()
}

/// An object that is read whole.
fn record<T: DeserializeOwned>(raw: Raw<T>) -> Result<T, Error> {
    let json = raw.json;
    parse(object(raw)?).map_err(|error| {
        // serde does not say whose value was wrong, so try the fields one at a time.
        let Some(Value::Object(fields)) = tidied(json) else { return error };
        let wrong = fields.iter().find_map(|(name, value)| {
            let error = T::deserialize(json!({ name: value })).err()?;
            (!error.to_string().starts_with("missing field")).then(|| within(name)(explain(&error)))
        });
        wrong.unwrap_or(error)
    })
}

fn read_game(raw: Raw<NewGame>) -> Result<NewGame, Error> {
    // The lists can be long, so they are taken out and read entry by entry.
    let mut rest: BTreeMap<String, Option<&RawValue>> = fields(Raw::new(raw.json))?;
    let [starts, spawn, script] = ["starts", "spawn", "script"].map(|name| rest.remove(name).flatten());
    let rest = serde_json::value::to_raw_value(&rest).map_err(|error| explain(&error))?;
    let mut game: NewGame = record(Raw::new(&rest))?;
    each("starts", starts.map(Raw::new), |seat, raw: Raw<Place>| {
        if seat == SEATS {
            return Err(malformed(crate::TOO_MANY_STARTS));
        }
        game.starts.push((raw.json.get() != "null").then(|| record(raw)).transpose()?);
        Ok(())
    })?;
    each("spawn", spawn.map(Raw::new), |index, raw: Raw<Spawn>| {
        if index == MAX_SPAWNS {
            return Err(NewGame::too_many_spawns());
        }
        game.spawn.push(record(raw)?);
        Ok(())
    })?;
    game.script = script.map(|json| decode_script(json.get().as_bytes())).transpose()?;
    // The binary format could not tell this from the title screen.
    if game.map.as_deref() == Some("") {
        return Err(malformed("map: the name is empty; leave it out to start at the title screen"));
    }
    Ok(game)
}

/// Both formats hold it as JSON.
pub(crate) fn decode_script(json: &[u8]) -> Result<Script, Error> {
    if json.len() > MAX_SCRIPT_BYTES {
        return Err(Script::too_long());
    }
    let json = serde_json::from_slice(json).map_err(|error| explain(&error));
    json.and_then(|json| record(Raw::new(json))).map_err(within("script"))
}

fn read_tic(fields: TicFields, budget: &mut Budget) -> Result<Tic, Error> {
    // A count past 32 bits is too large rather than malformed.
    let repeat = field("repeat", fields.repeat)?.unwrap_or(1).try_into().unwrap_or(u32::MAX);
    let mut tic = Tic { repeat, ..Tic::default() };
    each("cmds", fields.cmds, |seat, raw| {
        if seat == SEATS {
            return Err(malformed("a tic has at most four commands, one for each seat"));
        }
        tic.cmds[seat] = parse(raw)?.map(to_cmd);
        Ok(())
    })?;
    each("events", fields.events, |_, raw| {
        let EventFields { player, down, up, mouse, stick, text, slot, click } = parse(object(raw)?)?;
        let given = [
            down.map(Event::Down),
            up.map(Event::Up),
            mouse.map(|(x, y)| Event::Mouse(x, y)),
            stick.map(|(x, y)| Event::Stick(x, y)),
            text.map(Event::Text),
            slot.map(|(slot, name)| Event::Slot(slot, name)),
            click.map(|(x, y)| Event::Click(x, y)),
        ];
        let mut given = given.into_iter().flatten();
        match (given.next(), given.next()) {
            (Some(event), None) => budget.push_event(&mut tic.events, player.unwrap_or(0), event),
            _ => Err(malformed("an event has exactly one of down, up, mouse, stick, text, slot and click")),
        }
    })?;
    for (name, list, mask) in [("join", fields.join, &mut tic.join), ("leave", fields.leave, &mut tic.leave)]
    {
        each(name, list, |_, raw| {
            let seat = parse(raw)?;
            check_seat(seat).map(|()| *mask |= 1 << seat)
        })?;
    }
    Ok(tic)
}

/// Takes `2.0` for 2, as JSON Schema does, and a `null` field for a missing one.
fn parse<T: DeserializeOwned>(raw: Raw<T>) -> Result<T, Error> {
    serde_json::from_str(raw.json.get()).or_else(|error| match tidied(raw.json) {
        Some(value) => serde_json::from_str(&value.to_string()).map_err(|error| explain(&error)),
        None => Err(explain(&error)),
    })
}

/// `None` for what is too long to be a value of ours, and would take many times its size as a tree.
fn tidied(raw: &RawValue) -> Option<Value> {
    fn tidy(value: Value) -> Value {
        match value {
            Value::Number(number) if number.is_f64() => match number.as_f64() {
                Some(float) if float.fract() == 0.0 => json!(float as i64),
                _ => Value::Number(number),
            },
            Value::Array(list) => list.into_iter().map(tidy).collect(),
            Value::Object(fields) => fields
                .into_iter()
                .filter(|(_, value)| !value.is_null())
                .map(|(name, it)| (name, tidy(it)))
                .collect(),
            other => other,
        }
    }
    serde_json::from_str(Some(raw.get()).filter(|text| text.len() < 4096)?).ok().map(tidy)
}

/// serde would also fill a struct from a list, by position.
fn object<T>(raw: Raw<T>) -> Result<Raw<T>, Error> {
    if raw.json.get().starts_with('{') { Ok(raw) } else { Err(malformed("expected an object")) }
}

/// An object's fields, still unparsed.
fn fields<'a, T: Deserialize<'a>>(raw: Raw<'a, T>) -> Result<T, Error> {
    serde_json::from_str(object(raw)?.json.get()).map_err(|error| explain(&error))
}

fn field<T: DeserializeOwned>(name: &str, raw: Field<T>) -> Result<Option<T>, Error> {
    raw.map(parse).transpose().map_err(within(name))
}

/// serde's message in the user's terms, without its position, which is relative to a fragment.
fn explain(error: &serde_json::Error) -> Error {
    let text = error.to_string();
    let text = text.rsplit_once(" at line ").map_or(&*text, |(text, _)| text);
    let types = [
        ("expected u8", "a whole number from 0 to 255"),
        ("expected i8", "a whole number from -128 to 127"),
        ("expected u16", "a whole number from 0 to 65535"),
        ("expected i16", "a whole number from -32768 to 32767"),
        ("expected u32", "a whole number from 0 to 4294967295"),
        ("expected u64", "a whole number, 0 or more"),
    ];
    let plain = types.iter().find_map(|(name, plain)| Some((text.strip_suffix(name)?, plain)));
    match plain {
        Some((start, plain)) => malformed(format!("{start}expected {plain}")),
        None if text == "trailing characters" => malformed("the list is too long"),
        None => malformed(text),
    }
}

/// Says where a request is malformed. A limit is the whole request's, so its error stays as it is.
fn within(place: impl fmt::Display) -> impl FnOnce(Error) -> Error {
    move |error| match error {
        Error::Malformed(detail) => malformed(format!("{place}: {detail}")),
        other => other,
    }
}

/// Visits the entries of a list until one fails.
fn each<'a, T>(
    name: &str,
    list: Field<'a, Vec<T>>,
    mut visit: impl FnMut(usize, Raw<'a, T>) -> Result<(), Error>,
) -> Result<(), Error> {
    let Some(list) = list else { return Ok(()) };
    let mut failure = None;
    let entries = Entries(
        |index, json| {
            failure = visit(index, Raw::new(json)).map_err(within(format_args!("{name}[{index}]"))).err();
            failure.is_none()
        },
        PhantomData,
    );
    let result = serde_json::Deserializer::from_str(list.json.get()).deserialize_seq(entries);
    result.map_err(|error| failure.unwrap_or_else(|| within(name)(explain(&error))))
}

struct Entries<'a, F: FnMut(usize, &'a RawValue) -> bool>(F, PhantomData<&'a ()>);

impl<'a, F: FnMut(usize, &'a RawValue) -> bool> Visitor<'a> for Entries<'a, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut list: A) -> Result<(), A::Error> {
        let mut index = 0;
        while let Some(raw) = list.next_element()? {
            if !self.0(index, raw) {
                return Err(de::Error::custom("stopped"));
            }
            index += 1;
        }
        Ok(())
    }
}
