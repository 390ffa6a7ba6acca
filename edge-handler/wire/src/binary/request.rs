use model::{Action, Between, Error, Event, NewGame, Observe, Plate, Screen, Start, Step, Tic};

use super::values::{Reader, Write, flags, seat_flags, unknown};
use crate::limits::Budget;
use crate::{Encoding, Limits, MAX_HELD, MAX_PARTS, Request, malformed};

const MAGIC: &[u8; 3] = b"EDQ";

const NEW: u8 = 1;
const STATE: u8 = 2;
const TICS: u8 = 3;
const OPTIONS: u8 = 4;
const STATE_AT: u8 = 5;
const HELD: u8 = 6;
const SCREEN: u8 = 7;
const BETWEEN: u8 = 8;
const PREFERENCES: u8 = 9;
const LOOK: u8 = 12;
const QUALITY: u8 = 13;
const PLATES: u8 = 14;
const PARTS: u8 = 15;
const BRIEF: u8 = 16;
const SCRIPT: u8 = 20;
const FIRST_OPTIONAL: u8 = 128;

const HAS_REPEAT: u8 = 16;
const HAS_EVENTS: u8 = 32;
const HAS_SEATS: u8 = 64;

/// The format has two bits for an event's seat, so a seat above 3 cannot be written.
pub fn encode_request(request: &Request) -> Vec<u8> {
    let step = &request.step;
    let mut out = Vec::with_capacity(128);
    out.header(MAGIC);
    match &step.start {
        Start::New(game) => {
            out.section_with(NEW, |out| out.game(game));
            game.script.iter().for_each(|script| out.section(SCRIPT, &crate::to_json(script)));
        }
        Start::State(state) => out.section(STATE, state),
    }
    out.section_with(TICS, |out| step.tics.iter().for_each(|tic| write_tic(out, tic)));
    if (step.view, request.frame, step.observe) != (0, Encoding::Indexed, Observe::NOTHING) {
        out.section_with(OPTIONS, |out| {
            out.extend([step.view, request.frame as u8]);
            out.uint(step.observe.bits());
        });
    }
    out.section_with(STATE_AT, |out| step.state_at.into_iter().for_each(|tics| out.uint(tics)));
    out.section_with(HELD, |out| out.extend(request.held.iter().flat_map(|tag| tag.to_le_bytes())));
    if step.screen != Screen::default() {
        let Screen { width, height, aspect: [across, down], hud } = step.screen;
        out.section_with(SCREEN, |out| {
            [width, height, across, down, hud.into()].into_iter().for_each(|n| out.uint(n))
        });
    }
    if step.between != Between::default() {
        out.section_with(BETWEEN, |out| out.uint(step.between.parts()));
    }
    if step.look != 0 {
        out.section(LOOK, &step.look.to_le_bytes());
    }
    out.section_with(QUALITY, |out| out.extend(request.quality));
    out.section_with(PLATES, |out| {
        for &Plate { look, wider, taller, scale, quality } in &step.plates {
            out.extend(look.to_le_bytes().into_iter().chain([wider, taller, scale, quality]));
        }
    });
    out.section_with(PARTS, |out| request.parts.iter().for_each(|&count| out.uint(count)));
    if step.brief {
        out.section(BRIEF, &[]);
    }
    out.section_with(PREFERENCES, |out| step.preferences.iter().for_each(|it| out.preferences(it)));
    out
}

fn write_tic(out: &mut Vec<u8>, tic: &Tic) {
    let seats = tic.join & 15 | tic.leave << 4;
    out.push(seat_flags(&tic.cmds) | flags([tic.repeat != 1, !tic.events.is_empty(), seats != 0]) << 4);
    if tic.repeat != 1 {
        out.uint(tic.repeat);
    }
    out.cmds(&tic.cmds);
    if seats != 0 {
        out.push(seats);
    }
    if !tic.events.is_empty() {
        out.uint(tic.events.len() as u32);
    }
    for (seat, event) in &tic.events {
        let head = |kind: u8| kind << 2 | seat & 3;
        match event {
            Event::Down(action) => out.extend([head(0), *action as u8]),
            Event::Up(action) => out.extend([head(1), *action as u8]),
            Event::Mouse(x, y) | Event::Click(x, y) => {
                out.push(head(if matches!(event, Event::Mouse(..)) { 2 } else { 6 }));
                out.int((*x).into());
                out.int((*y).into());
            }
            Event::Stick(x, y) => out.extend([head(3), *x as u8, *y as u8]),
            Event::Text(text) => {
                out.push(head(4));
                out.str(text);
            }
            Event::Slot(slot, name) => {
                out.extend([head(5), *slot]);
                out.str(name);
            }
        }
    }
}

pub fn decode_request(bytes: &[u8], limits: &Limits) -> Result<Request, Error> {
    limits.check_body(bytes.len() as u64)?;
    let (mut start, mut script) = (None, None);
    let mut step = Step::default();
    let mut frame = Encoding::default();
    let (mut held, mut parts, mut quality) = (Vec::new(), Vec::new(), None);
    Reader::new(bytes, "request").sections(MAGIC, |tag, bytes| {
        match tag {
            NEW | STATE if start.is_some() => return Err(malformed(crate::BOTH_STARTS)),
            NEW => start = Some(Start::New(Reader::all(bytes, "section `new`", Reader::game)?)),
            STATE => start = Some(Start::State(crate::without_luggage(bytes).to_vec())),
            TICS => step.tics = read_tics(Reader::new(bytes, "section `tics`"), limits)?,
            OPTIONS => {
                (step.view, frame, step.observe) = Reader::all(bytes, "section `options`", read_options)?;
            }
            STATE_AT => step.state_at = Some(Reader::all(bytes, "section `state_at`", Reader::uint)?),
            HELD => match bytes.as_chunks() {
                (tags, []) if tags.len() <= MAX_HELD => {
                    held = tags.iter().map(|&tag| u32::from_le_bytes(tag)).collect();
                }
                _ => return Err(malformed("the section `held` has up to 16 tags of four bytes")),
            },
            SCREEN => {
                step.screen = Reader::all(bytes, "section `screen`", read_screen)?;
                limits.check_screen(&step.screen)?;
            }
            BETWEEN => {
                let parts = Reader::all(bytes, "section `between`", Reader::uint)?;
                step.between = Between::new(f64::from(parts) / f64::from(Between::PARTS))?;
            }
            LOOK => {
                let turn = bytes.try_into().map_err(|_| malformed("the section `look` has two bytes"))?;
                step.look = i16::from_le_bytes(turn);
            }
            PREFERENCES => {
                step.preferences = Some(Reader::all(bytes, "section `preferences`", Reader::preferences)?)
            }
            QUALITY => quality = Some(Reader::all(bytes, "section `quality`", Reader::u8)?),
            PLATES => step.plates = read_plates(bytes)?,
            PARTS => parts = read_parts(Reader::new(bytes, "section `parts`"))?,
            BRIEF => step.brief = Reader::all(bytes, "section `brief`", |_| Ok(true))?,
            SCRIPT => script = Some(crate::json::decode_script(bytes)?),
            FIRST_OPTIONAL.. => {}
            _ => return Err(unknown("section", tag)),
        }
        Ok(())
    })?;
    step.start = match (start.ok_or_else(|| malformed(crate::NO_START))?, script) {
        (Start::New(game), script) => Start::New(NewGame { script, ..game }),
        (_, Some(_)) => return Err(malformed("a script goes with `new`: a state has its own")),
        (state, None) => state,
    };
    Request { held, parts, quality, ..Request::new(step, frame) }.checked()
}

fn read_plates(bytes: &[u8]) -> Result<Vec<Plate>, Error> {
    let (plates, []) = bytes.as_chunks() else { return Err(malformed("a plate has six bytes")) };
    let plate = |&[low, high, wider, taller, scale, quality]: &[u8; 6]| Plate {
        look: i16::from_le_bytes([low, high]),
        wider,
        taller,
        scale,
        quality,
    };
    // One too many is enough for the refusal.
    Ok(plates.iter().take(Plate::MOST + 1).map(plate).collect())
}

fn read_parts(mut reader: Reader) -> Result<Vec<u32>, Error> {
    let mut parts = Vec::new();
    while reader.more() {
        if parts.len() == MAX_PARTS {
            return Err(malformed(crate::TOO_MANY_PARTS));
        }
        parts.push(reader.uint()?);
    }
    Ok(parts)
}

fn read_options(reader: &mut Reader) -> Result<(u8, Encoding, Observe), Error> {
    let ([view, frame], observe) = (reader.array()?, reader.uint()?);
    let frame = *Encoding::ALL.get(usize::from(frame)).ok_or_else(|| unknown("frame encoding", frame))?;
    match observe & !Observe::EVERYTHING.bits() {
        0 => Ok((view, frame, Observe::from_bits(observe))),
        others => Err(unknown("observation", others)),
    }
}

fn read_screen(reader: &mut Reader) -> Result<Screen, Error> {
    let (width, height, aspect) = (reader.uint()?, reader.uint()?, [reader.uint()?, reader.uint()?]);
    match reader.uint()? {
        flags @ 2.. => Err(unknown("a screen's flag", flags & !1)),
        flags => Ok(Screen { width, height, aspect, hud: flags == 1 }),
    }
}

fn read_tics(mut reader: Reader, limits: &Limits) -> Result<Vec<Tic>, Error> {
    let mut budget = Budget::new(limits);
    let mut tics = Vec::new();
    while reader.more() {
        let flags = reader.u8()?;
        if flags >= 128 {
            return Err(unknown("a tic's flag", 128));
        }
        let repeat = if flags & HAS_REPEAT != 0 { reader.uint()? } else { 1 };
        let cmds = reader.cmds(flags)?;
        let seats = if flags & HAS_SEATS != 0 { reader.u8()? } else { 0 };
        let mut events = Vec::new();
        for _ in 0..if flags & HAS_EVENTS != 0 { reader.uint()? } else { 0 } {
            let head = reader.u8()?;
            budget.push_event(&mut events, head & 3, read_event(&mut reader, head >> 2)?)?;
        }
        budget.push_tic(&mut tics, Tic { repeat, events, cmds, join: seats & 15, leave: seats >> 4 })?;
    }
    Ok(tics)
}

fn read_event(reader: &mut Reader, kind: u8) -> Result<Event, Error> {
    let action =
        |code: u8| Action::ALL.get(usize::from(code)).copied().ok_or_else(|| unknown("action", code));
    Ok(match kind {
        0 => Event::Down(action(reader.u8()?)?),
        1 => Event::Up(action(reader.u8()?)?),
        2 | 6 => {
            let (x, y) = (reader.int()?, reader.int()?);
            (if kind == 2 { Event::Mouse } else { Event::Click })(reader.narrow(x)?, reader.narrow(y)?)
        }
        3 => Event::Stick(reader.u8()? as i8, reader.u8()? as i8),
        4 => Event::Text(reader.str()?),
        5 => Event::Slot(reader.u8()?, reader.str()?),
        _ => return Err(unknown("event", kind)),
    })
}
