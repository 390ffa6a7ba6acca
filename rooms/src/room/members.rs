//! Who is in a room. A member outlives their connection for as long as their seat is held.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use model::SEATS;
use serde::{Deserialize, Serialize};

use super::checks::Checks;
use super::{ConnectionId, Room};
use crate::inputs::Inputs;
use crate::protocol::{Hello, News, Presence, Reason, Request, RoomMessage, VERSION};
use crate::referee::Viewer;
use crate::{Allowance, Entropy, Time, text};
use crate::{IDLE_TIMEOUT, MAX_CHAT_CHARS, MAX_MEMBERS, MAX_NAME_CHARS, SEAT_GRACE};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Member {
    id: u32,
    pub name: String,
    token: String,
    pub seat: Option<u8>,
    #[serde(skip)]
    pub connection: Option<ConnectionId>,
    /// When they last did something, or lost their connection.
    #[serde(skip)]
    pub seen: Time,
    #[serde(skip, default = "returns")]
    returns: Allowance,
}

fn returns() -> Allowance {
    Allowance::RETURNS
}

impl Member {
    pub fn is_playing(&self) -> bool {
        self.seat.is_some() && self.connection.is_some()
    }

    pub fn presence(&self) -> Presence {
        let connected = self.connection.is_some();
        Presence { member: self.id, name: self.name.clone(), seat: self.seat, connected }
    }

    /// Takes as long for a near miss as for a far one.
    fn has_token(&self, token: &str) -> bool {
        let difference = self.token.bytes().zip(token.bytes()).fold(0, |sum, (a, b)| sum | (a ^ b));
        self.token.len() == token.len() && difference == 0
    }
}

#[derive(Debug)]
pub(super) struct Connection {
    /// `None` until its hello.
    pub member: Option<u32>,
    /// The token, should it become a new member.
    token: String,
    pub messages: Allowance,
    requests: Allowance,
    pub inputs: Inputs,
    /// Tics that it has been sent.
    pub sent: u32,
    pub checks: Checks,
    /// In a refereed room, from its hello on.
    pub viewer: Option<Viewer>,
}

impl Connection {
    pub fn new(now: Time, entropy: Entropy) -> Self {
        let (token, secret) = entropy.split_last_chunk().expect("entropy is longer than a secret");
        Self {
            member: None,
            token: URL_SAFE_NO_PAD.encode(token),
            messages: Allowance::MESSAGES,
            requests: Allowance::REQUESTS,
            inputs: Inputs::default(),
            sent: 0,
            checks: Checks::new(now, u64::from_le_bytes(*secret)),
            viewer: None,
        }
    }
}

type Refusal = (Reason, String);

impl Room {
    /// An index into the members.
    pub(super) fn member_of(&self, id: ConnectionId) -> Option<usize> {
        self.kept.members.iter().position(|member| member.connection == Some(id))
    }

    pub(super) fn connection(&mut self, id: ConnectionId) -> &mut Connection {
        self.connections.get_mut(&id).expect("only open connections are passed around")
    }

    pub(super) fn greet(&mut self, now: Time, from: ConnectionId, hello: Hello) {
        let index = match self.admit(now, from, &hello) {
            Ok(index) => index,
            Err((reason, detail)) => return self.dismiss(now, from, reason, detail),
        };
        let member = &mut self.kept.members[index];
        let replaced = member.connection.replace(from);
        member.seen = now;
        let (id, token) = (member.id, member.token.clone());
        if let Some(replaced) = replaced {
            self.dismiss(now, replaced, Reason::Replaced, "You joined this room from another page.");
        }
        let (mut caps, step_tics) = (self.frame_caps, self.step_tics);
        caps.stride = caps.stride.max(self.kept.rules.tics_per_message.into());
        let views = hello.views.filter(|_| self.kept.rules.refereed);
        let connection = self.connection(from);
        connection.member = Some(id);
        connection.viewer = views.map(|it| Viewer::new(it, connection.checks.secret, caps, step_tics));
        self.rename(index, &hello.name);
        if !hello.spectate {
            self.seat(now, index);
        }
        let (room, region, rules) = (self.kept.id.clone(), self.kept.region, self.kept.rules.clone());
        let welcome = News::Welcome { version: VERSION, room, region, rules, member: id, token };
        self.send(from, RoomMessage::News(welcome));
        if self.is_unstored {
            self.send(from, RoomMessage::News(News::Storage { failing: true }));
        }
        self.send_checkpoint(from);
    }

    /// Finds the member that a hello comes from, or makes one.
    fn admit(&mut self, now: Time, from: ConnectionId, hello: &Hello) -> Result<usize, Refusal> {
        if hello.version != VERSION {
            let detail =
                format!("This room speaks version {VERSION} of the protocol, not {}.", hello.version);
            return Err((Reason::Version, detail));
        }
        if hello.game != self.kept.game {
            return Err((Reason::Game, "This room plays other game data than this page has.".into()));
        }
        if self.kept.rules.refereed {
            let detail = "This room is refereed, which this page or program is too old for.";
            let preferences = hello.views.ok_or((Reason::Version, detail.into()))?;
            preferences.check().map_err(|error| (Reason::Invalid, error.to_string()))?;
        }
        let busy = || (Reason::Busy, "Too many people are joining at once.".to_owned());
        let members = &mut self.kept.members;
        let claims = hello.token.iter().map(|token| (token, hello.takeover));
        let mut claims = claims.chain(hello.spare_tokens.iter().map(|token| (token, false)));
        let known = claims.find_map(|(token, takeover)| {
            members.iter().position(|it| it.has_token(token) && (takeover || it.connection.is_none()))
        });
        if let Some(index) = known {
            return members[index].returns.take(now).then_some(index).ok_or_else(busy);
        }
        if members.len() >= MAX_MEMBERS {
            return Err((Reason::Full, format!("This room already has {MAX_MEMBERS} people in it.")));
        }
        if !self.arrivals.take(now) {
            return Err(busy());
        }
        let (id, token) = (self.kept.next_member, self.connection(from).token.clone());
        self.kept.next_member = id.wrapping_add(1);
        let name = String::new();
        let member = Member { id, name, token, seat: None, connection: None, seen: now, returns: returns() };
        self.kept.members.push(member);
        Ok(self.kept.members.len() - 1)
    }

    pub(super) fn grant(&mut self, now: Time, from: ConnectionId, index: usize, request: Request) {
        let free = matches!(request, Request::Leave | Request::Keys { .. } | Request::Unknown);
        if !free && !self.connection(from).requests.take(now) {
            return self.refuse(from, "Not so fast: wait a second, and try again.");
        }
        match request {
            Request::Hello(_) => self.dismiss(now, from, Reason::Invalid, "a connection says hello once"),
            Request::Chat { text } => {
                let member = &mut self.kept.members[index];
                member.seen = now;
                let (name, seat, text) =
                    (member.name.clone(), member.seat, text::tidy(&text, MAX_CHAT_CHARS));
                if !text.is_empty() {
                    self.announce(News::Chat { name, seat, text });
                }
            }
            Request::Rename { name } => self.rename(index, &name),
            Request::Sit => {
                if !self.seat(now, index) {
                    self.refuse(from, "Every seat is taken.");
                }
            }
            Request::Stand => self.unseat(index),
            Request::Leave => {
                self.unseat(index);
                self.dismiss(now, from, Reason::Left, "You left the room.");
            }
            Request::Resync => self.send_checkpoint(from),
            Request::Keys { keys } => _ = self.viewer(from).map(|viewer| viewer.press(keys)),
            Request::Watch { seat } => _ = self.viewer(from).map(|it| it.watching = seat % SEATS as u8),
            Request::Unknown => {}
        }
    }

    fn refuse(&mut self, to: ConnectionId, detail: &str) {
        self.send(to, RoomMessage::News(News::Refused { detail: detail.into() }));
    }

    /// A name that is taken gets a number, so that nobody can speak as another.
    fn rename(&mut self, index: usize, wanted: &str) {
        let members = &self.kept.members;
        let taken = |name: &str| {
            let same = |member: &Member| member.name.to_lowercase() == name.to_lowercase();
            members.iter().enumerate().any(|(other, member)| other != index && same(member))
        };
        let wanted = Some(text::tidy(wanted, MAX_NAME_CHARS)).filter(|name| !name.is_empty());
        let wanted = wanted.unwrap_or_else(|| "Player".into());
        let numbered = (2..).map(|number| format!("{} {number}", text::tidy(&wanted, MAX_NAME_CHARS - 3)));
        let name = [wanted.clone()].into_iter().chain(numbered).find(|name| !taken(name));
        self.kept.members[index].name = name.expect("there are more numbers than members");
        self.roster_changed = true;
    }

    /// Whether the member has a seat afterwards.
    fn seat(&mut self, now: Time, index: usize) -> bool {
        let members = &mut self.kept.members;
        let free = (0..self.kept.rules.seats).find(|&seat| members.iter().all(|m| m.seat != Some(seat)));
        if let (None, Some(seat)) = (members[index].seat, free) {
            (members[index].seat, members[index].seen) = (Some(seat), now);
            self.newly_seated |= 1 << seat;
            self.roster_changed = true;
        }
        members[index].seat.is_some()
    }

    fn unseat(&mut self, index: usize) {
        let member = &mut self.kept.members[index];
        self.roster_changed |= member.seat.take().is_some();
        if let Some(id) = member.connection {
            self.connection(id).inputs.clear();
        }
    }

    pub(super) fn forget(&mut self, now: Time, id: ConnectionId) {
        self.connections.remove(&id);
        let Some(index) = self.member_of(id) else { return };
        let member = &mut self.kept.members[index];
        (member.connection, member.seen) = (None, now);
        if member.seat.is_none() {
            self.kept.members.remove(index);
        }
        self.roster_changed = true;
    }

    pub(super) fn free_unused_seats(&mut self, now: Time) {
        let before = self.kept.members.len();
        self.kept.members.retain(|member| member.connection.is_some() || now < member.seen + SEAT_GRACE);
        self.roster_changed |= self.kept.members.len() != before;
        for index in 0..self.kept.members.len() {
            let member = &self.kept.members[index];
            if member.is_playing() && now >= member.seen + IDLE_TIMEOUT {
                self.announce(News::Idle { name: member.name.clone() });
                self.unseat(index);
            }
        }
    }
}
