//! Who is drawn what, and when. tests/it/referee.rs has the real function, and what a view may tell.

use std::time::Duration;

use model::{Action, Event, Plate, Preferences};
use room::protocol::{ClientMessage, Hello, Key, Reason, Request, Seen, Wish};
use room::{ConnectionId, MAX_KEYS, Rules, SPECTATOR_DELAY_TICS};

use crate::table::{Link, Table, View, forward, hello, seconds};

fn refereed() -> Table {
    Table::new(Rules { refereed: true, ..Rules::default() })
}

fn enter(table: &mut Table, spectate: bool, round_trip_ms: u64, kbit: u32) -> ConnectionId {
    let id = table.greet(Hello { spectate, views: Some(Preferences::default()), ..hello("") });
    table.clients.get_mut(&id).unwrap().link =
        Link { round_trip: Duration::from_millis(round_trip_ms), kbit };
    id
}

/// Those of the last ten seconds.
fn latest(table: &Table, id: ConnectionId) -> Vec<&View> {
    table[id].views.iter().filter(|view| view.sent_at > table.room.tic() - 350).collect()
}

#[test]
fn a_seat_gets_a_view_of_each_tic_of_the_game_that_an_ordinary_room_plays_and_nothing_else() {
    let [(ordinary, id), (refereed, _)] = [Table::new(Rules::default()), refereed()].map(|mut table| {
        let id = enter(&mut table, false, 0, 0);
        for speed in 0..300 {
            table.input(id, &[forward((speed % 50) as i8)]);
            table.beats(1);
        }
        table.ask(id, Request::Resync);
        (table, id)
    });
    let player = &refereed[id];
    assert_eq!(
        (player.views.len(), player.ack, player.checkpoints.len(), player.tic_messages),
        (300, 300, 0, 0)
    );
    assert_eq!(player.views[299].hash, ordinary[id].hash_at(300));
    assert!(ordinary[id].views.is_empty());
}

#[test]
fn a_client_that_cannot_show_views_is_told_so() {
    let mut table = refereed();
    let old = table.join("Old");
    let odd = table.greet(Hello { views: Some(Preferences { gamma: 9, ..Default::default() }), ..hello("") });
    assert_eq!([old, odd].map(|id| table[id].goodbye()), [Some(Reason::Version), Some(Reason::Invalid)]);
}

#[test]
fn a_spectator_sees_each_tic_ten_seconds_late_even_one_who_has_just_stood_up() {
    let mut table = refereed();
    let [first, second, watcher] = [false, false, true].map(|spectate| enter(&mut table, spectate, 0, 0));
    table.beats(SPECTATOR_DELAY_TICS);
    assert!(table[watcher].views.is_empty());
    table.beats(400);
    table.ask(watcher, Request::Watch { seat: 1 });
    table.ask(second, Request::Stand);
    let played = table[second].views.len();
    table.beats(SPECTATOR_DELAY_TICS + 50);
    for view in table[watcher].views.iter().chain(&table[second].views[played..]) {
        assert_eq!(view.hash, table[first].views[(view.sent_at - SPECTATOR_DELAY_TICS - 1) as usize].hash);
    }
    let seats = Vec::from_iter(table[watcher].views.iter().map(|view| view.seat));
    assert_eq!(seats, [vec![0; 400], vec![1; 350], vec![0; 50]].concat());
}

#[test]
fn whoever_takes_a_seat_sees_nothing_of_its_last_player() {
    let mut table = refereed();
    let [_, leaver, next] = [false, false, true].map(|spectate| enter(&mut table, spectate, 0, 0));
    table.beats(10);
    table.ask(leaver, Request::Leave);
    table.ask(next, Request::Sit);
    assert!(table[next].views.is_empty());
    table.beats(1);
    assert_eq!((table[next].views[0].seat, table.drawn.last().unwrap().tics[10].join), (1, 2));
}

#[test]
fn frames_fit_each_link_and_a_slow_one_holds_up_nobody() {
    let mut table = refereed();
    let [near, far, narrow, dead] =
        [(20, 0), (400, 0), (100, 1500), (600_000, 0)].map(|(ms, kbit)| enter(&mut table, false, ms, kbit));
    table.wait(seconds(100));
    for id in [near, far] {
        assert_eq!(latest(&table, id).iter().filter(|view| view.rows == 200).count(), 350);
    }
    let views = latest(&table, narrow);
    assert_eq!((views.len(), views.iter().filter(|view| view.rows == 100).count()), (350, 350));
    assert!(views.iter().all(|view| view.trip < Duration::from_millis(130)));
    assert_eq!(table[dead].views.len(), 4);

    table.clients.get_mut(&narrow).unwrap().link.kbit = 0;
    table.ask(narrow, Request::Chat { text: "still playing".into() });
    table.wait(seconds(100));
    assert_eq!(table[narrow].views.last().unwrap().rows, 200);
}

#[test]
fn a_page_that_is_busy_for_a_moment_keeps_its_frames_size() {
    let mut table = refereed();
    let id = enter(&mut table, false, 20, 0);
    for round_trip_ms in [20, 900, 20, 20, 20, 20, 900, 20, 20, 20] {
        table.clients.get_mut(&id).unwrap().link.round_trip = Duration::from_millis(round_trip_ms);
        table.beats(if round_trip_ms == 20 { 40 } else { 1 });
    }
    assert!(table[id].views.len() < 300 && table[id].views.iter().all(|view| view.rows == 200));
}

#[test]
fn nothing_is_drawn_for_a_member_who_is_not_looking() {
    let mut table = refereed();
    let id = enter(&mut table, false, 600_000, 0);
    let seen = |serial, more| ClientMessage::Seen(Seen { serial, more, held: Some(vec![9]) }).encode();
    table.beats(2);
    table.send(id, &seen(2, false));
    table.beats(1000);
    assert_eq!((table[id].views.len(), table.drawn.len()), (2, 2 + 1000 / 35));
    table.send(id, &seen(2, true));
    assert_eq!((table[id].views.len(), table.drawn.last().unwrap().preferences), (3, None));
}

#[test]
fn keys_reach_only_their_own_copy_and_spell_no_cheat() {
    let mut table = refereed();
    let [_, typist] = [(); 2].map(|()| enter(&mut table, false, 0, 0));
    table.beats(3);
    let texts = ["i", "d", "t", "iddt", "F", ""].map(|text| Key::Text(text.into()));
    table.ask(typist, Request::Keys { keys: [&texts[..], &vec![Key::Down(Action::Automap); 70]].concat() });
    table.beats(2);
    let events = table.drawn.iter().flat_map(|step| step.tics.iter().flat_map(|tic| tic.events.clone()));
    let expected =
        [vec![(1, Event::Text("F".into()))], vec![(1, Event::Down(Action::Automap)); MAX_KEYS - 1]];
    assert_eq!(Vec::from_iter(events), expected.concat());
}

#[test]
fn a_busy_host_costs_frames_and_one_that_takes_little_work_gets_it_in_parts() {
    let mut table = refereed();
    let [steady, id] = [(); 2].map(|()| enter(&mut table, false, 0, 0));
    table.refuses = |step| (step.view == 1).then_some(503);
    table.beats(600);
    assert_eq!((table[id].views.len(), table.drawn.len()), (0, 2 * 600));
    table.refuses = |step| (step.tics.len() > 3).then_some(413);
    table.beats(1);
    assert_eq!(table[id].views[0].hash, table[steady].views[600].hash);
    table.refuses = |step| (step.view == 1).then_some(422);
    table.beats(1);
    assert_eq!([steady, id].map(|id| table[id].goodbye()), [None, Some(Reason::Over)]);
}

fn wish(table: &mut Table, id: ConnectionId, plates: &[Plate], is_still: bool) {
    let wish = Wish { plates: plates.into(), is_still, parts: Some(vec![3, 70_000]) };
    // A serial that is long acknowledged.
    let message = ClientMessage::Wish(Seen { serial: 0, more: true, held: None }, wish);
    assert_eq!(ClientMessage::decode(&message.encode()), Ok(message.clone()));
    table.send(id, &message.encode());
}

#[test]
fn a_player_may_look_a_quarter_circle_aside_and_a_spectator_not_at_all() {
    let mut table = refereed();
    let [player, watcher] = [false, true].map(|spectate| enter(&mut table, spectate, 0, 0));
    table.beats(SPECTATOR_DELAY_TICS + 5);
    let ahead = Plate { look: 900, wider: 30, taller: 8, ..Plate::default() };
    for id in [player, watcher] {
        wish(&mut table, id, &[ahead, Plate { look: -32_768, ..Plate::default() }], false);
    }
    table.drawn.clear();
    table.beats(2);
    let glance = Plate { look: -16_384, scale: 40, quality: 40, ..Plate::default() };
    let drawn = Vec::from_iter(table.drawn.iter().map(|step| step.plates.clone()));
    assert_eq!(drawn, [vec![ahead, glance], vec![Plate::default()], vec![ahead], vec![Plate::default()]]);
    wish(&mut table, player, &[], false);
    table.beats(1);
    assert_eq!(table.drawn[4].plates, []);
}

#[test]
fn layered_frames_lose_quality_and_not_size_and_are_exact_for_a_player_who_is_still() {
    let mut table = refereed();
    let id = enter(&mut table, false, 100, 750);
    table.beats(1);
    wish(&mut table, id, &[Plate::default()], false);
    table.wait(seconds(40));
    let views = latest(&table, id);
    assert!(views.len() > 330 && views.iter().all(|view| view.rows == 200), "{}", views.len());
    assert!(table.drawn.last().unwrap().plates[0].quality > 0);

    wish(&mut table, id, &[Plate::default()], true);
    table.wait(seconds(12));
    let views = latest(&table, id);
    assert!(
        views.len() > 25 && views.iter().all(|view| view.trip < Duration::from_millis(300)),
        "{}",
        views.len()
    );
    assert_eq!(table.drawn.iter().rfind(|step| step.draw).unwrap().plates, [Plate::default()]);
}
