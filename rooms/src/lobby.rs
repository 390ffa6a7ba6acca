//! The list of rooms, and the HTTP routes that make and find them.

use std::collections::BTreeMap;
use std::time::Duration;

use model::Mode;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use crate::protocol::VERSION;
use crate::{Entropy, Host, Region, RoomId, Rules, Time};
use crate::{MAX_MESSAGE_BYTES, MAX_VACANT_PER_ADDRESS, SEAT_GRACE, subscriber};

/// A seat that a quick match pointed someone at counts as taken for this long.
const PROMISE: Duration = Duration::from_secs(10);
/// A room that stays silent this long after it should have ended is taken to have gone without a word.
const SILENCE: Duration = Duration::from_secs(60);

/// A room as the lobby knows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    pub id: RoomId,
    pub region: Region,
    pub rules: Rules,
    /// The map being played now.
    pub map: String,
    /// Seats taken or held.
    pub players: u8,
    /// Players and spectators who are there now.
    pub connected: u8,
}

/// A request to the lobby.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub method: &'a str,
    pub path: &'a str,
    /// The query's `region`, or the host's choice for this caller.
    pub region: &'a str,
    pub body: &'a [u8],
    /// Who is calling. Only a hash of it is kept.
    pub address: &'a str,
}

/// What to tell the caller.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Answer {
    pub status: u16,
    pub headers: Vec<(&'static str, &'static str)>,
    pub body: String,
    /// A room to open before answering. If that fails, [`Lobby::remove`] it and answer with the cause.
    pub open: Option<Listing>,
    /// A deserted room that gave way to the new one: call its [`Room::retire`](crate::Room::retire).
    pub retire: Option<RoomId>,
}

impl Answer {
    fn new(status: u16, content_type: &'static str, body: String) -> Self {
        let headers = vec![
            ("content-type", content_type),
            ("cache-control", "no-store"),
            ("x-content-type-options", "nosniff"),
        ];
        Self { status, headers, body, open: None, retire: None }
    }

    fn json(status: u16, body: serde_json::Value) -> Self {
        Self::new(status, "application/json", body.to_string())
    }

    /// For a body that the host stopped reading.
    pub fn too_long() -> Self {
        Self::problem(413, &format!("the body is longer than {MAX_MESSAGE_BYTES} bytes"))
    }

    fn wrong_method(call: &Call, allowed: &'static str) -> Self {
        let mut answer = Self::problem(405, &format!("{} does not take {}", call.path, call.method));
        answer.headers.push(("allow", allowed));
        answer
    }

    /// For a room whose first step failed.
    pub fn cannot_open(cause: &str) -> Self {
        Self::problem(422, &format!("the room's game cannot start: {cause}"))
    }

    pub fn problem(status: u16, detail: &str) -> Self {
        let body = json!(wire::Problem::new(status, detail));
        let mut answer = Self::new(status, "application/problem+json", body.to_string());
        if matches!(status, 429 | 503) {
            answer.headers.push(("retry-after", "30"));
        }
        answer
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    listing: Listing,
    heard: Time,
    maker: Option<u64>,
    /// When quick matches sent players who have not arrived.
    promises: Vec<Time>,
    /// Somebody has been in it.
    #[serde(default)]
    entered: bool,
}

impl Entry {
    fn new(now: Time, listing: Listing, maker: Option<u64>) -> Self {
        Self { listing, heard: now, maker, promises: Vec::new(), entered: false }
    }

    /// Somebody is there, or on their way.
    fn is_lively(&self) -> bool {
        self.listing.connected > 0 || !self.promises.is_empty()
    }

    /// Everyone has left, and no seat is held. A room without connections sleeps, so it does not report
    /// that its seats have lapsed.
    fn is_deserted(&self, now: Time) -> bool {
        self.entered && !self.is_lively() && (self.listing.players == 0 || now >= self.heard + SEAT_GRACE)
    }

    fn expected_players(&self) -> usize {
        usize::from(self.listing.players) + self.promises.len()
    }
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Wish {
    mode: Mode,
}

/// A host may keep one for all regions, or one for each. It can be stored with serde.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Lobby {
    rooms: BTreeMap<RoomId, Entry>,
}

impl Lobby {
    pub fn update(&mut self, now: Time, listing: Listing) {
        let Some(entry) = self.rooms.get_mut(&listing.id) else {
            self.rooms.insert(listing.id.clone(), Entry::new(now, listing, None));
            return;
        };
        let arrived = usize::from(listing.players.saturating_sub(entry.listing.players));
        entry.promises.drain(..arrived.min(entry.promises.len()));
        entry.entered |= listing.connected > 0;
        (entry.listing, entry.heard) = (listing, now);
    }

    pub fn remove(&mut self, id: &RoomId) {
        self.rooms.remove(id);
    }

    pub fn answer(&mut self, now: Time, call: &Call, host: &Host, entropy: Entropy) -> Answer {
        if call.body.len() > MAX_MESSAGE_BYTES {
            return Answer::too_long();
        }
        self.rooms.retain(|_, entry| {
            entry.promises.retain(|&made| now < made + PROMISE);
            now < entry.heard + host.linger() + SILENCE
        });
        self.route(now, call, host, &entropy).unwrap_or_else(|(status, why)| Answer::problem(status, &why))
    }

    fn route(&mut self, now: Time, call: &Call, host: &Host, entropy: &Entropy) -> Routed<Answer> {
        let region = Region::parse(call.region).map_err(|detail| (400, detail))?;
        let (rules, quick) = match (call.method, call.path.trim_end_matches('/')) {
            ("OPTIONS", _) => return Ok(Answer::json(200, json!({}))),
            ("GET" | "HEAD", "/v1/rooms") => {
                let mut rooms: Vec<_> = self.public(region).map(|entry| &entry.listing).collect();
                rooms.retain(|room| room.connected > 0);
                rooms.sort_by_key(|room| (room.players >= room.rules.seats, u8::MAX - room.players));
                let list = json!({ "version": VERSION, "game": host.game, "region": region, "rooms": rooms });
                return Ok(Answer::json(200, list));
            }
            ("POST", "/v1/rooms") => (parse::<Rules>(call.body)?, false),
            ("POST", "/v1/rooms/match") => {
                let Wish { mode } = parse(call.body)?;
                if let Some(listing) = self.find_match(now, region, mode, host) {
                    return Ok(Answer::json(200, json!(listing)));
                }
                (Rules::quick(mode), true)
            }
            (_, "/v1/rooms") => return Ok(Answer::wrong_method(call, "GET, HEAD, POST, OPTIONS")),
            (_, "/v1/rooms/match") => return Ok(Answer::wrong_method(call, "POST, OPTIONS")),
            _ => return Err((404, "there is no such route; a room is reached by a WebSocket".into())),
        };
        let rules = rules.settle(host, entropy[entropy.len() - 1]).map_err(|detail| (400, detail))?;
        let maker = Some(hash_of_subscriber(call.address));
        let retire = self.make_space(now, maker, host)?;
        let (id, map) = (RoomId::random(entropy), rules.map.clone());
        let listing = Listing { id: id.clone(), region, rules, map, players: 0, connected: 0 };
        let promises = if quick { vec![now] } else { vec![] };
        self.rooms.insert(id, Entry { promises, ..Entry::new(now, listing.clone(), maker) });
        Ok(Answer { open: Some(listing.clone()), retire, ..Answer::json(201, json!(listing)) })
    }

    fn public(&mut self, region: Region) -> impl Iterator<Item = &mut Entry> {
        self.rooms
            .values_mut()
            .filter(move |entry| entry.listing.region == region && !entry.listing.rules.private)
    }

    /// The fullest room with a seat to spare and somebody to play with, or else an empty one that a quick
    /// match made. Never a refereed one, whose lag a player should choose, and which an old client cannot enter.
    fn find_match(&mut self, now: Time, region: Region, mode: Mode, host: &Host) -> Option<Listing> {
        let time_to_arrive = PROMISE.min(host.linger() / 2);
        let suits = |entry: &&mut Entry| {
            let rules = &entry.listing.rules;
            let reusable = || rules.is_quick() && now + time_to_arrive < entry.heard + host.linger();
            rules.mode == mode
                && !rules.refereed
                && entry.expected_players() < rules.seats.into()
                && (entry.is_lively() || reusable())
        };
        let rooms = self.public(region).filter(suits);
        let entry = rooms.max_by_key(|entry| (entry.is_lively(), entry.expected_players()))?;
        entry.promises.push(now);
        Some(entry.listing.clone())
    }

    /// A maker who is at their limit gives up the room that has been deserted longest. Returns that one.
    fn make_space(&mut self, now: Time, maker: Option<u64>, host: &Host) -> Routed<Option<RoomId>> {
        let own = || self.rooms.values().filter(|entry| entry.maker == maker);
        let waiting = own().filter(|entry| entry.listing.connected == 0).count();
        let refusal = if self.rooms.len() >= host.max_rooms as usize {
            (503, format!("all {} rooms are in use", host.max_rooms))
        } else if own().count() >= host.share_of_rooms() {
            let rooms = format!("its share of {} rooms", host.share_of_rooms());
            (429, format!("this address already has {rooms}; join one, or try again in a few minutes"))
        } else if waiting >= MAX_VACANT_PER_ADDRESS {
            let rooms = format!("{MAX_VACANT_PER_ADDRESS} empty rooms that wait for their players");
            (429, format!("this address already has {rooms}; try again in a few minutes"))
        } else {
            return Ok(None);
        };
        let deserted = own().filter(|entry| entry.is_deserted(now)).min_by_key(|entry| entry.heard);
        let id = deserted.map(|entry| entry.listing.id.clone()).ok_or(refusal)?;
        self.rooms.remove(&id);
        Ok(Some(id))
    }
}

fn hash_of_subscriber(address: &str) -> u64 {
    xxh3_64(address.parse().map_or(address.into(), |address| subscriber(address).to_string()).as_bytes())
}

/// An error is a status and its detail.
type Routed<T> = Result<T, (u16, String)>;

fn parse<T: DeserializeOwned + Default>(body: &[u8]) -> Routed<T> {
    match body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body).trim_ascii() {
        [] => Ok(T::default()),
        json => {
            serde_json::from_slice(json).map_err(|error| (400, format!("the body is not valid: {error}")))
        }
    }
}
