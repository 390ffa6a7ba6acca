//! One member's view of a refereed room.
//!
//! The room keeps a copy of the game for each member, and steps it as their page would in an ordinary room. So a menu
//! or an automap stays that member's own, and one who is slow is stepped less often and holds up nobody.

mod gauge;
mod secrecy;

use model::{Event, Observe, Plate, Preferences, SEATS, Start, Step, TIC_RATE, Tic};
use wire::{Encoding, Problem, Reply, Request};

use crate::history::History;
use crate::protocol::{Beat, Key, RoomMessage, Seen, Wish};
use crate::{CHECKPOINT_TICS, Host, MAX_KEYS, SPECTATOR_DELAY_TICS, Time};
use gauge::Gauge;

/// A copy of which no frame is wanted is still stepped this often, so that its automap is not lost.
const KEEP_UP: u32 = TIC_RATE;
/// A sound this many tics before its frame is of no more use.
const STALE: u32 = 18;

/// Of a second plate, which only fills in where the first does not reach.
const GLANCE_SCALE: u8 = 40;
const GLANCE_QUALITY: u8 = 40;

/// The most that a member is sent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Caps {
    /// The fewest tics between two frames.
    pub stride: u32,
    pixels: u32,
}

impl Caps {
    pub fn of(host: &Host) -> Self {
        Self { stride: TIC_RATE.div_ceil(host.max_fps.max(1)), pixels: host.frame_pixels }
    }
}

#[derive(Debug)]
struct Copy {
    tic: u32,
    /// The tic of its last frame, or at which it was made.
    shown: u32,
    state: Vec<u8>,
    /// The seat that has been given the member's preferences.
    own: Option<u8>,
    /// It has been stepped for this member, so what follows is theirs to hear.
    is_heard: bool,
}

/// A step that the host is running.
#[derive(Debug)]
struct Running {
    tics: u32,
    view: u8,
    ack: u16,
    keys: usize,
    /// One player has the viewing seat before and through its tics.
    keeps_seat: bool,
    /// Of the gauge's ladder, if it draws.
    rung: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct Viewer {
    /// A spectator looks through the first taken seat from this one on.
    pub watching: u8,
    preferences: Preferences,
    secret: u64,
    caps: Caps,
    /// In one step.
    most_tics: u32,
    seat: Option<u8>,
    /// No step begins before the room has run this many tics.
    not_before: u32,
    copy: Option<Copy>,
    keys: Vec<Event>,
    /// The last frame was of a menu or another screen of text.
    shows_text: bool,
    running: Option<Running>,
    gauge: Gauge,
    wish: Wish,
}

impl Viewer {
    pub fn new(preferences: Preferences, secret: u64, caps: Caps, step_tics: u32) -> Self {
        Self {
            watching: 0,
            preferences,
            secret,
            caps,
            most_tics: step_tics.clamp(1, CHECKPOINT_TICS),
            seat: None,
            not_before: 0,
            copy: None,
            keys: Vec::new(),
            shows_text: false,
            running: None,
            gauge: Gauge::default(),
            wish: Wish::default(),
        }
    }

    pub fn press(&mut self, keys: Vec<Key>) {
        self.keys.extend(keys.into_iter().filter_map(secrecy::harmless));
        self.keys.truncate(MAX_KEYS);
    }

    pub fn seen(&mut self, now: Time, seen: Seen) {
        self.gauge.seen(now, seen);
    }

    pub fn wish(&mut self, wish: Wish) {
        self.wish = Wish { parts: wish.parts.or(self.wish.parts.take()), ..wish };
    }

    /// Those of the next frame, if it is layered.
    fn plates(&mut self, rung: usize) -> Vec<Plate> {
        let mut plates = secrecy::by_turning(self.wish.plates.clone(), self.seat.is_some());
        self.wish.plates.truncate(1);
        for (at, plate) in plates.iter_mut().enumerate() {
            *plate = match at {
                0 => Plate { quality: Gauge::quality(rung), ..*plate },
                _ => Plate { quality: GLANCE_QUALITY, scale: plate.scale.min(GLANCE_SCALE), ..*plate },
            };
        }
        plates
    }

    /// The next step, if one is due and none is running.
    pub fn plan(&mut self, now: Time, history: &History, seat: Option<u8>, ack: u16) -> Option<Request> {
        if self.running.is_some() {
            return None;
        }
        if seat != self.seat {
            // Until the next tic, the seat is still that of whoever had it before.
            (self.seat, self.copy, self.not_before) = (seat, None, history.tic() + 1);
            self.keys.clear();
        }
        let delay = if seat.is_some() { 0 } else { SPECTATOR_DELAY_TICS };
        let goal = history.tic().checked_sub(delay).filter(|_| history.tic() >= self.not_before)?;
        let taken = history.beat(goal.checked_sub(1)?)?.seats();
        let mut seats = (0..SEATS as u8).map(|step| (seat.unwrap_or(self.watching) + step) % SEATS as u8);
        let view = seats.find(|&it| taken >> it & 1 == 1 && seat.is_none_or(|own| own == it))?;

        let is_layered = !self.wish.plates.is_empty();
        let is_still = is_layered && self.wish.is_still && self.gauge.rung(false) > 0;
        let wanted = self.gauge.admits(now, goal, is_still);
        self.copy.take_if(|copy| history.beat(copy.tic).is_none() && copy.tic < goal);
        if wanted && self.copy.is_none() {
            let (tic, state) = history.state_before(goal)?;
            self.copy = Some(Copy { tic, shown: tic, state: state.to_vec(), own: None, is_heard: false });
        }
        let copy = self.copy.as_ref()?;
        let is_due = if wanted { goal - copy.shown >= self.caps.stride } else { goal - copy.tic >= KEEP_UP };
        let behind = Some(goal - copy.tic).filter(|&behind| is_due && behind > 0)?;
        let count = behind.min(self.most_tics);
        let beats: Vec<_> =
            (copy.tic..copy.tic + count).map(|tic| history.beat(tic)).collect::<Option<_>>()?;
        let keeps = |beat: &&Beat| (beat.seats() & !beat.join) >> view & 1 == 1;
        let keeps_seat = beats.iter().all(keeps);
        let rung = if is_still { gauge::STILL } else { self.gauge.rung(self.shows_text && !is_layered) };
        let rung = (wanted && count == behind).then_some(rung);

        let mut tics: Vec<Tic> = beats.into_iter().map(Into::into).collect();
        if seat.is_none() {
            self.keys.clear();
        }
        let keys = if rung.is_some() && copy.own == Some(view) { self.keys.len() } else { 0 };
        tics.last_mut()?.events = self.keys[..keys].iter().map(|event| (view, event.clone())).collect();
        let step = Step {
            start: Start::State(copy.state.clone()),
            tics,
            view,
            screen: rung
                .map(|rung| Gauge::screen(if is_layered { 0 } else { rung }, self.caps.pixels))
                .unwrap_or_default(),
            observe: Observe { preferences: true, ..Observe::NOTHING },
            preferences: (copy.own != Some(view)).then_some(self.preferences),
            ..Step::default()
        };
        self.running = Some(Running { tics: count, view, ack, keys, keeps_seat, rung });
        let step = Step { plates: rung.map(|rung| self.plates(rung)).unwrap_or_default(), ..step };
        let frame = match rung {
            None => Encoding::None,
            Some(_) if is_layered => Encoding::Layered,
            Some(_) => Encoding::Coded,
        };
        let parts = self.wish.parts.clone().unwrap_or_default();
        Some(Request { held: self.gauge.held.clone(), parts, ..Request::new(step, frame) })
    }

    /// Takes the result of the last plan, and gives what the member is to be sent. An error is for good.
    pub fn finish(
        &mut self,
        now: Time,
        tic: u32,
        result: Result<Reply, Problem>,
    ) -> Result<Option<RoomMessage>, String> {
        let (Some(step), Some(copy)) = (self.running.take(), &mut self.copy) else { return Ok(None) };
        let Reply { mut outcome, frame } = match result {
            Ok(reply) => reply,
            Err(Problem { status: 503, .. }) => {
                self.not_before = tic + 1;
                return Ok(None);
            }
            Err(Problem { status: 413, .. }) if step.tics > 1 => {
                self.most_tics = step.tics / 2;
                return Ok(None);
            }
            Err(problem) => return Err(problem.detail),
        };
        self.keys.drain(..step.keys);
        let is_own = step.keeps_seat && copy.own == Some(step.view) && self.seat.is_some();
        outcome.observation.preferences.take_if(|_| !is_own);
        self.preferences = outcome.observation.preferences.unwrap_or(self.preferences);
        let heard_for = if copy.is_heard && step.keeps_seat { STALE } else { 1 };
        *copy = Copy {
            tic: copy.tic + step.tics,
            shown: if step.rung.is_some() { copy.tic + step.tics } else { copy.shown },
            state: std::mem::take(&mut outcome.state),
            own: step.keeps_seat.then_some(step.view),
            is_heard: step.rung.is_some() || copy.is_heard,
        };
        let Some(rung) = step.rung else { return Ok(None) };
        self.shows_text = outcome.interface.menu || outcome.phase != model::Phase::Level;
        let outcome = secrecy::known_to(step.view, outcome, heard_for, self.secret);
        let reply = wire::binary::encode_reply(&Reply { outcome, frame });
        Ok(Some(RoomMessage::View {
            serial: self.gauge.sent(now, rung),
            ack: step.ack,
            seat: step.view,
            reply,
        }))
    }
}
