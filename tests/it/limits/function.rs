//! The limits that the function keeps on every host.

use std::time::{Duration, Instant};

use doom_core::{Crowd, MAX_STATE_BYTES, MAX_THINKERS};
use edgedoom::{Caps, Instance};
use http::{Request, Response};
use model::{Action, Event, NewGame, Observe, Start, Step, Tic};
use serde_json::json;
use wire::{Encoding, Limits, Problem, binary};

use crate::support::{freedoom2, native};

/// What `pack` leaves for a request when it checks a host's limit on memory.
const WORKING_MEMORY: usize = (48 << 20) + 24 * (1280 * 800 - 320 * 200);
/// For what is refused as it is read.
const MOMENT: Duration = Duration::from_secs(1);
/// For what must be run to be found too much. The deadline counts only processor time.
const WHILE: Duration = Duration::from_secs(10);

fn capped(deadline: Duration) -> Instance {
    let memory_bytes = freedoom2().instance().unwrap().memory_bytes() + WORKING_MEMORY;
    freedoom2().with_caps(Caps { deadline, memory_bytes }).instance().unwrap()
}

/// Panics if a cap stops the request.
fn post(instance: &mut Instance, media_type: &str, body: &[u8]) -> Response<Vec<u8>> {
    instance.call(&Request::post("/v1/step").header("content-type", media_type).body(body).unwrap()).unwrap()
}

fn request(start: Start, tics: impl Into<Vec<Tic>>) -> wire::Request {
    wire::Request::new(Step { start, tics: tics.into(), ..Step::default() }, Encoding::Indexed)
}

fn wait(repeat: u32) -> Tic {
    Tic { repeat, ..Tic::default() }
}

fn doing(events: impl IntoIterator<Item = Event>) -> Tic {
    Tic { events: events.into_iter().map(|event| (0, event)).collect(), ..Tic::default() }
}

/// An immortal player, on the largest of Freedoom's maps.
fn known_game() -> wire::Request {
    let rules = NewGame { map: Some("MAP12".into()), skill: 4, fast: true, ..NewGame::default() };
    request(Start::New(rules), [doing([Event::Text("iddqd".into())]), wait(20)])
}

fn known_state() -> Vec<u8> {
    capped(WHILE).step(&known_game()).unwrap().outcome.state
}

fn crowded(thing: &'static str, total: usize, reach: i32, is_solid: bool) -> Vec<u8> {
    native().crowded(&known_state(), Crowd { thing, total, reach, is_solid, tics: 29 })
}

/// In both formats, and then the instance must answer as a new one does. Returns the refusal's words.
#[track_caller]
fn assert_refused(
    what: &str,
    request: &wire::Request,
    deadline: Duration,
    status: u16,
    cause: &str,
) -> String {
    let usual = capped(WHILE).step(&known_game()).unwrap();
    let bodies = [
        (binary::MEDIA_TYPE, binary::encode_request(request)),
        (wire::json::MEDIA_TYPE, crate::json_client::encode_request(request)),
    ];
    let (mut slowest, mut most, mut detail) = (Duration::ZERO, 0, String::new());
    for (media_type, body) in bodies {
        let mut instance = capped(deadline);
        let (at_first, started) = (instance.memory_bytes(), Instant::now());
        let response = post(&mut instance, media_type, &body);
        (slowest, most) = (slowest.max(started.elapsed()), most.max(instance.memory_bytes() - at_first));
        assert_eq!(response.status(), status, "{what}");
        detail = serde_json::from_slice::<Problem>(response.body()).unwrap().detail;
        assert!(detail.contains(cause), "{what}: {detail}");
        assert!(instance.step(&known_game()).unwrap() == usual, "{what} left a mark");
    }
    println!("| {what} | {:.1} | {:.1} |", slowest.as_secs_f64() * 1e3, most as f64 / f64::from(1 << 20));
    detail
}

#[test]
fn too_much_input_is_refused_as_it_is_read() {
    let Limits { tics, events, body_bytes, .. } = Limits::default();
    let (events, body_bytes) = (events as usize, body_bytes as usize);
    let new = |tics: Vec<Tic>| request(Start::default(), tics);
    let from = |bytes| request(Start::State(vec![0; bytes]), []);
    let taps = |count| doing(vec![Event::Up(Action::Use); count]);
    for (what, request, cause) in [
        ("A body of 2 MiB and a little", from(body_bytes), "body"),
        ("1,025 tics", new(vec![wait(1); tics as usize + 1]), "tics"),
        ("600,000 tics", new(vec![wait(1); 600_000]), "tics"),
        ("A tic repeated four billion times", new(vec![wait(u32::MAX)]), "tics"),
        ("16,385 events", new(vec![taps(events + 1)]), "events"),
        ("150,000 events", new(vec![taps(150_000)]), "events"),
        ("A text of 2 MB", new(vec![doing([Event::Text("x".repeat(2_000_000))])]), "events"),
        ("A state of 1 MiB and a byte", from(MAX_STATE_BYTES + 1), "state"),
    ] {
        assert_refused(what, &request, MOMENT, 413, cause);
    }
    for at_the_limit in [vec![wait(1); tics as usize], vec![taps(events)]] {
        capped(WHILE).step(&new(at_the_limit)).unwrap();
    }
}

#[test]
fn too_many_things_are_refused_in_a_state_and_when_play_would_make_them() {
    let full = crowded("candle", MAX_THINKERS, 3000, true);
    capped(WHILE).step(&request(Start::State(full.clone()), [wait(1)])).unwrap();

    // No state past the limit can be written, so look for a bit of the count.
    let flipped = (0..8 * 200).map(|bit| {
        let mut state = full.clone();
        state[bit / 8] ^= 1 << (bit % 8);
        doom_core::reseal(&mut state);
        state
    });
    let mut flipped = flipped.filter(|state| {
        native().inspect(state).is_err_and(|error| error.to_string().contains("has 16385 things"))
    });
    let overfull = request(Start::State(flipped.next().unwrap()), []);
    assert_refused("A state of 16,385 things", &overfull, MOMENT, 413, "the limit is 16384");

    let shooting = request(Start::State(crowded("revenant", 16_000, 3000, true)), [wait(100)]);
    assert_refused("16,000 revenants, who shoot", &shooting, WHILE, 413, "the limit is 16384");
}

/// Each crowd makes another of the engine's loops long: over all thinkers, lines, blocks or nodes.
#[test]
fn too_much_work_is_refused_with_the_count_of_tics_that_is_not() {
    for (what, thing, reach, is_solid) in [
        ("14,000 pain elementals, 1,024 tics", "pain_elemental", 100, false),
        ("14,000 demons all over the map, 1,024 tics", "demon", 3000, true),
        ("14,000 lost souls outside the blockmap, 1,024 tics", "lost_soul", 3000, false),
    ] {
        let start = Start::State(crowded(thing, 14_000, reach, is_solid));
        let detail = assert_refused(what, &request(start.clone(), [wait(1024)]), WHILE, 413, "work");
        let fewer = detail.split(' ').find_map(|word| word.parse().ok()).unwrap();
        capped(WHILE).step(&request(start, [wait(fewer)])).unwrap();
    }
}

/// Of the order of what Cloudflare's free plan gets.
const LITTLE_WORK: u64 = 450_000;

fn within(work: u64, step: &Step) -> Result<model::Outcome, model::Error> {
    native().step_within(work, step, &mut |_| {})
}

#[test]
fn a_lower_limit_on_work_refuses_more_and_changes_nothing_that_it_accepts() {
    let mut random = fastrand::Rng::with_seed(15);
    let start = Start::State(known_state());
    let mut refusals = 0;
    for _ in 0..30 {
        let work = random.u64(LITTLE_WORK / 2..2 * LITTLE_WORK);
        let observe = Observe { world: random.bool(), things: random.bool(), ..Observe::default() };
        let draw = random.bool();
        let step = |tics| Step {
            start: start.clone(),
            tics: vec![Tic { repeat: tics, ..doing([Event::Down(Action::Fire)]) }],
            observe,
            draw,
            ..Step::default()
        };
        let Err(model::Error::TooLarge(detail)) = within(work, &step(1024)) else {
            panic!("{work} is enough")
        };
        let Some(fitting) = detail.split(' ').find_map(|word| word.parse().ok()) else { continue };
        refusals += 1;
        assert!(within(work, &step(fitting)).unwrap() == within(u64::MAX, &step(fitting)).unwrap());
        assert!(matches!(within(work, &step(fitting + 1)), Err(model::Error::TooLarge(_))));
    }
    assert!(refusals >= 20);
}

#[test]
fn a_frame_its_sprites_and_observations_are_work_too() {
    let plain = Step { start: Start::State(known_state()), draw: true, ..Step::default() };
    within(LITTLE_WORK, &plain).unwrap();
    let large = model::Screen { width: 1920, height: 1200, ..Default::default() };
    let volley = Crowd { thing: "pain_elemental", total: 4000, reach: 100, is_solid: false, tics: 1 };
    let from = |state| Step { start: Start::State(state), ..plain.clone() };
    let (heap, state) = (from(crowded("spectre", 4000, 30, false)), known_state());
    let volley = from(native().crowded(&state, volley));
    for (step, cause) in [
        (Step { screen: large, ..plain.clone() }, "smaller screen"),
        (Step { observe: Observe::EVERYTHING, ..plain.clone() }, "fewer observations"),
        (heap, "the things in view"),
        // The limit stops a tic in the middle, and that is not the engine's being stuck.
        (Step { tics: vec![wait(30)], draw: false, ..volley }, "send at most"),
    ] {
        let refusal = within(LITTLE_WORK, &step).map(drop).expect_err(cause);
        assert!(matches!(&refusal, model::Error::TooLarge(detail) if detail.contains(cause)), "{refusal}");
        within(Limits::default().work.into(), &step).unwrap();
    }
}

#[test]
fn a_tic_of_too_much_work_is_refused_wherever_in_a_request_it_stands() {
    let looks = doing(vec![Event::Down(Action::Automap); Limits::default().events as usize]);
    let crowd = Crowd { thing: "pain_elemental", total: 16_000, reach: 100, is_solid: false, tics: 1 };
    let volley = request(Start::State(native().crowded(&known_state(), crowd)), [wait(100)]);
    let whole = assert_refused("16,000 pain elementals who attack at once", &volley, WHILE, 422, "one tic");

    let (mut instance, mut one_tic) = (capped(WHILE), request(volley.step.start, [wait(1)]));
    let refusal = loop {
        match instance.step(&one_tic) {
            Ok(reply) => one_tic = request(Start::State(reply.outcome.state), [wait(1)]),
            Err(refusal) => break refusal,
        }
    };
    assert_eq!(refusal.to_string(), whole);
    // The most work that events alone can make is within the limit.
    instance.step(&request(Start::State(known_state()), [looks])).unwrap();
}

#[test]
fn the_largest_requests_fit_in_the_working_memory_and_leak_nothing() {
    let limits = Limits::default();
    let filler = "x".repeat(limits.body_bytes as usize - 100);
    let busy = vec![doing(vec![Event::Down(Action::Fire); 16]); limits.tics as usize];
    let observed = |start, tics: Vec<Tic>| {
        let mut request = request(start, tics);
        request.step.observe = Observe::EVERYTHING;
        request.step.screen = model::Screen { width: 1280, height: 800, ..Default::default() };
        let mut body = crate::json_client::encode_request(&request);
        body.resize(limits.body_bytes as usize, b' ');
        body
    };
    let party = NewGame { map: Some("MAP12".into()), players: 4, skill: 5, ..NewGame::default() };
    let refused = [
        json!({"new": {"map": filler}}),
        json!({"new": {}, filler.clone(): 1}),
        json!({"new": {}, "tics": [{"events": [{"down": filler}]}]}),
        json!({"state": filler[..MAX_STATE_BYTES]}),
    ];
    let requests = refused.map(|it| (400, it.to_string().into_bytes())).into_iter().chain([
        (200, observed(Start::New(party), busy)),
        (200, observed(Start::State(crowded("demon", MAX_THINKERS, 3000, false)), vec![wait(1)])),
        // The most that can be drawn: thousands of sprites that each fill the view.
        (200, observed(Start::State(crowded("spectre", MAX_THINKERS, 30, false)), vec![])),
        // Their puffs use up the engine's slots, and their shots fill the list of sounds.
        (200, observed(Start::State(crowded("zombieman", 9000, 3000, false)), vec![wait(200)])),
        (413, observed(Start::State(crowded("spider_mastermind", 16_000, 100, false)), vec![wait(1024)])),
    ]);
    let requests: Vec<_> = requests.collect();

    let instance = &mut capped(WHILE);
    let at_first = instance.memory_bytes();
    let sizes = [(); 3].map(|()| {
        for (status, body) in &requests {
            assert_eq!(post(instance, wire::json::MEDIA_TYPE, body).status(), *status);
        }
        instance.memory_bytes()
    });
    println!("The largest requests add {:.1} MiB.", (sizes[2] - at_first) as f64 / f64::from(1 << 20));
    assert_eq!(sizes[1], sizes[2]);
    assert!(sizes[2] < 120 << 20);
}
