use std::time::Duration;

use model::Cmd;
use room::protocol::{ClientMessage, Hello, News, Reason, Request};
use room::{Host, Rules};

use crate::table::{Table, forward, hello, host, seconds};

#[test]
fn an_hour_has_exactly_its_tics() {
    let mut table = Table::new(Rules::default());
    let ann = table.join("Ann");
    for _ in 0..60 {
        table.input(ann, &[forward(1)]);
        table.wait(seconds(60));
    }
    assert_eq!(table[ann].tic(), 35 * 3600);
}

#[test]
fn a_late_seat_goes_on_without_turning_then_stands_still_and_holds_up_nobody() {
    let mut table = Table::new(Rules::default());
    let (ann, bob) = (table.join("Ann"), table.join("Bob"));
    let last = Cmd { forward: 50, side: -24, turn: 640, buttons: 1 | 4 | 16 };
    table.input(ann, &[last]);
    let start = table.now;
    for tic in 0..175 {
        table.input(bob, &[forward(tic as u8 as i8 % 50)]);
        table.beats(1);
    }
    assert_eq!(table.now - start, seconds(5));
    assert_eq!(table[ann].commands(1), (0..175).map(|tic| forward(tic as u8 as i8 % 50)).collect::<Vec<_>>());
    let repeated = Cmd { turn: 0, buttons: 1, ..last };
    assert_eq!(table[bob].commands(0), [&[last][..], &[repeated; 8], &[Cmd::default(); 166]].concat());
    assert_eq!((table[ann].ack, table[bob].ack), (1, 175));
}

#[test]
fn a_backlog_is_merged_without_losing_a_turn_a_shot_or_a_weapon() {
    let mut table = Table::new(Rules::default());
    let ann = table.join("Ann");
    table.beats(40);
    let mut burst = [Cmd { turn: 80, ..forward(25) }; 48];
    (burst[3].buttons, burst[9].buttons, burst[20].buttons) = (4 | 8, 1, 4 | 16);
    table.input(ann, &burst);
    table.beats(2);
    let merged = Cmd { turn: 47 * 80, buttons: 1 | 4 | 16, ..forward(25) };
    assert_eq!(table[ann].commands(0)[40..], [merged, burst[47]]);
    assert_eq!(table[ann].ack, 48);
}

#[test]
fn a_queue_that_jitter_no_longer_needs_shrinks() {
    let mut table = Table::new(Rules::default());
    let ann = table.join("Ann");
    table.input(ann, &[forward(25); 10]);
    for _ in 0..100 {
        table.input(ann, &[forward(25)]);
        table.beats(1);
    }
    assert_eq!(table[ann].ack, 109);
}

#[test]
fn strict_lockstep_waits_for_a_late_seat_and_then_catches_up() {
    let mut table = Table::new(Rules { lockstep_ms: 500, ..Rules::default() });
    let (ann, bob) = (table.join("Ann"), table.join("Bob"));
    let walk: Vec<_> = (1..=11).map(forward).collect();
    table.input(ann, &walk);
    table.input(bob, &walk[..1]);
    table.wait(Duration::from_millis(320));
    assert_eq!(table[ann].tic(), 1);
    table.input(bob, &walk[1..]);
    assert_eq!((table[ann].commands(0), table[ann].commands(1)), (walk.clone(), walk));
}

#[test]
fn strict_lockstep_waits_only_once_for_a_seat_that_stays_silent() {
    let mut table = Table::new(Rules { lockstep_ms: 500, ..Rules::default() });
    let (ann, bob) = (table.join("Ann"), table.join("Bob"));
    table.input(ann, &[forward(1); 64]);
    table.input(bob, &[forward(1)]);
    table.wait(Duration::from_millis(550));
    assert_eq!(table[ann].tic(), 1);
    table.wait(Duration::from_millis(450));
    assert_eq!(table[ann].tic(), 35);
}

#[test]
fn a_lower_send_rate_batches_tics_and_loses_none_to_a_checkpoint() {
    let mut table = Table::new(Rules { tics_per_message: 3, ..Rules::default() });
    let ann = table.join("Ann");
    table.beats(100);
    let bob = table.join("Bob");
    table.beats(110);
    assert_eq!((table[ann].tic(), table[ann].tic_messages), (210, 70 + 2));
    assert_eq!(table[ann].hash_at(210), table[bob].hash_at(210));
}

#[test]
fn a_late_joiner_reaches_the_same_world_even_where_steps_are_short() {
    let mut table = Table::hosted(Rules::default(), &Host { step_tics: 32, ..host() });
    let ann = table.join("Ann");
    table.input(ann, &[forward(7), forward(9)]);
    table.beats(200);
    let bob = table.join("Bob");
    table.beats(5);
    assert_eq!((table[bob].checkpoints[0].0, table.longest_step), (140, 32));
    assert_eq!((table[bob].beats[60].join, table[bob].beats[60].seats()), (0b10, 0b11));
    assert_eq!(table[ann].hash_at(205), table[bob].hash_at(205));
}

#[test]
fn a_wrong_checksum_is_named_once_and_mended_even_if_it_comes_before_the_rooms() {
    let mut table = Table::new(Rules::default());
    let (ann, bob) = (table.join("Ann"), table.join("Bob"));
    table.busy = true;
    table.beats(145);
    let report = |table: &mut Table, from, tic, hash| {
        table.send(from, &ClientMessage::Checksum { tic, hash }.encode())
    };
    let right = table[ann].hash_at(70);
    report(&mut table, ann, 70, right);
    report(&mut table, bob, 70, right ^ 1);
    assert_eq!(table[ann].news, []);
    table.busy = false;
    table.deliver();
    // This one left before Bob had the checkpoint.
    report(&mut table, bob, 140, 0);
    assert_eq!(table[ann].news, [News::Desync { name: "Bob".into(), seat: Some(1), tic: 70 }]);
    assert_eq!((table[ann].checkpoints.len(), table[bob].checkpoints.len()), (1, 2));
    assert_eq!(table[ann].hash_at(145), table[bob].hash_at(145));
}

#[test]
fn a_restarted_room_resumes_from_its_checkpoint_with_its_seats() {
    let mut table = Table::new(Rules::default());
    let (ann, bob) = (table.join("Ann"), table.join("Bob"));
    table.beats(150);
    let cy = table.join("Cy");
    table.ask(ann, Request::Leave);
    table.beats(10);

    let mut again = Table::restored(&table.stored, table.now + seconds(2));
    let [cy_again, bob_again] = [(cy, "Cy"), (bob, "Bob")]
        .map(|(id, name)| again.greet(Hello { token: Some(table[id].token.clone()), ..hello(name) }));
    again.beats(1);
    assert_eq!(again[cy_again].seats(), [("Bob", Some(1)), ("Cy", Some(2))]);
    assert_eq!(again[bob_again].hash_at(140), table[bob].hash_at(140));
    // The checkpoint is older than Ann's going and Cy's coming, so both happen again.
    assert_eq!((again[bob_again].beats[0].join, again[bob_again].beats[0].leave), (0b100, 0b001));
}

#[test]
fn a_room_that_was_suspended_resumes_from_its_last_tic() {
    for (tics, most_tics) in [(0, 70), (1, 70), (70, 70), (101, 70), (200, 70), (139, 9)] {
        let mut table = Table::new(Rules::default());
        let ann = table.join("Ann");
        (table.busy, table.most_tics) = (true, most_tics);
        table.input(ann, &[forward(25); 3]);
        table.beats(tics);
        table.room.suspend(table.now);
        table.wait(seconds(1));
        assert_eq!((table.room.tic(), table.room.is_at_rest()), (tics, tics == 0));
        table.busy = false;
        table.deliver();
        assert!(table.room.is_at_rest());

        let mut again = Table::restored(&table.stored, table.now + seconds(2));
        let back = again.greet(Hello { token: Some(table[ann].token.clone()), ..hello("Ann") });
        assert_eq!((again[back].tic(), again[back].hash_at(tics)), (tics, table[ann].hash_at(tics)));
        again.beats(140);
        assert_eq!(again[back].goodbye(), None);
    }
}

#[test]
fn an_empty_room_stops_beating_and_ends_on_time_across_restarts() {
    let mut table = Table::new(Rules::default());
    let ann = table.join("Ann");
    table.beats(10);
    table.disconnect(ann);
    assert_eq!((table.room.next_beat(), table.room.deadline()), (None, table.now + seconds(300)));

    let mut again = Table::restored(&table.stored, table.now + seconds(299));
    assert!(!again.over);
    again.wait(seconds(1));
    assert!(again.over);
}

#[test]
fn a_room_ends_with_the_cause_when_its_checkpoints_fail() {
    let mut table = Table::new(Rules::default());
    let ann = table.join("Ann");
    table.room.checkpointed(table.now, Err(wire::Problem::new(422, "too many things")));
    table.deliver();
    let goodbye =
        News::Goodbye { reason: Reason::Over, detail: "The game cannot go on: too many things".into() };
    assert_eq!((table.over, &table[ann].news[..]), (true, &[goodbye][..]));
}

#[test]
fn a_room_waits_for_a_host_that_is_a_minute_behind_and_then_goes_on() {
    let mut table = Table::new(Rules::default());
    let ann = table.join("Ann");
    table.busy = true;
    table.wait(seconds(90));
    assert_eq!((table.over, table[ann].tic()), (false, 60 * 35));
    table.busy = false;
    table.deliver();
    table.wait(seconds(2));
    assert!((62 * 35 - 1..=62 * 35 + 1).contains(&table[ann].tic()), "{}", table[ann].tic());
}

#[test]
fn a_checkpoint_that_is_too_much_work_is_made_in_parts_and_comes_out_the_same() {
    let play = |most_tics| {
        let mut table = Table::new(Rules::default());
        table.most_tics = most_tics;
        table.join("Ann");
        table.wait(seconds(9));
        (table.over, table.longest_step, table.stored)
    };
    let (over, longest, whole) = play(usize::MAX);
    assert_eq!((over, longest), (false, 70));
    let (over, longest, parted) = play(22);
    assert!(!over && (17..=22).contains(&longest) && parted == whole, "{longest}");
    assert_eq!(play(1), (false, 1, whole));
    assert!(play(0).0);
}
