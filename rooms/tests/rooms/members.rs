use model::Cmd;
use room::protocol::{ClientMessage, Frame, Hello, News, Reason, Request};
use room::{MAX_MEMBERS, MAX_MESSAGE_BYTES, MAX_STRANGERS, Rules};

use crate::table::{Table, forward, hello, seconds};

#[test]
fn latecomers_watch_until_a_seat_is_free_and_their_input_moves_nobody() {
    let mut table = Table::new(Rules { seats: 2, ..Rules::default() });
    let [ann, _, cy] = ["Ann", "Bob", "Cy"].map(|name| table.join(name));
    table.input(cy, &[forward(50)]);
    table.ask(cy, Request::Sit);
    table.beats(1);
    assert_eq!(table[cy].news, [News::Refused { detail: "Every seat is taken.".into() }]);
    assert_eq!(table[cy].beats[0].cmds, [Some(Cmd::default()), Some(Cmd::default()), None, None]);

    table.ask(ann, Request::Stand);
    table.ask(cy, Request::Sit);
    table.input(cy, &[forward(7)]);
    table.beats(1);
    assert_eq!(table[ann].seats(), [("Ann", None), ("Bob", Some(1)), ("Cy", Some(0))]);
    let beat = table[ann].beats[1];
    assert_eq!((beat.leave, beat.join, beat.cmds[0], table[cy].ack), (1, 1, Some(forward(7)), 2));
}

#[test]
fn only_its_token_wins_a_seat_back() {
    let mut table = Table::new(Rules::default());
    let (ann, bob) = (table.join("Ann"), table.join("Bob"));
    let token = table[ann].token.clone();
    table.beats(1);
    table.disconnect(ann);
    table.wait(seconds(50));
    for guess in [String::new(), token[..21].into(), format!("{token}A")] {
        let other = table.greet(Hello { token: Some(guess), takeover: true, spectate: true, ..hello("Ann") });
        assert_eq!(table[bob].seats(), [("Ann", Some(0)), ("Bob", Some(1)), ("Ann 2", None)]);
        table.disconnect(other);
    }
    let back = table.greet(Hello { token: Some(token.clone()), ..hello("Ann") });
    table.beats(1);
    assert_eq!((&table[back].token, table[bob].roster[0].connected), (&token, true));
    assert!(table[bob].beats[1..].iter().all(|beat| beat.join | beat.leave == 0));
}

#[test]
fn a_second_page_with_the_same_token_takes_over_only_if_it_asks_to() {
    let mut table = Table::new(Rules::default());
    let ann = table.join("Ann");
    let token = Some(table[ann].token.clone());
    table.greet(Hello { token: token.clone(), ..hello("Ann") });
    let reloaded = table.greet(Hello { token, takeover: true, ..hello("Ann") });
    assert_eq!(table[ann].goodbye(), Some(Reason::Replaced));
    assert_eq!(table[reloaded].seats(), [("Ann", Some(0)), ("Ann 2", Some(1))]);
}

#[test]
fn of_spare_tokens_the_first_whose_member_is_away_wins() {
    let mut table = Table::new(Rules::default());
    let tabs = ["Left", "Here", "Away", "Away too"].map(|name| table.join(name));
    let spare_tokens = tabs.map(|tab| table[tab].token.clone()).to_vec();
    table.ask(tabs[0], Request::Leave);
    table.disconnect(tabs[2]);
    table.disconnect(tabs[3]);
    let back = table.greet(Hello { spare_tokens, takeover: true, ..hello("Back") });
    assert_eq!(table[back].seats(), [("Here", Some(1)), ("Back", Some(2)), ("Away too", Some(3))]);
}

#[test]
fn a_room_retires_only_when_it_holds_nobodys_seat() {
    let mut table = Table::new(Rules::default());
    let ann = table.join("Ann");
    table.disconnect(ann);
    let ended = [59, 1].map(|wait| {
        table.wait(seconds(wait));
        table.room.retire(table.now);
        table.deliver();
        table.over
    });
    assert_eq!(ended, [false, true]);
}

#[test]
fn seats_of_the_absent_and_the_idle_are_freed() {
    let mut table = Table::new(Rules::default());
    let [ann, bob, cy] = ["Ann", "Bob", "Cy"].map(|name| table.join(name));
    table.disconnect(cy);
    table.wait(seconds(61));
    assert_eq!(table[ann].seats(), [("Ann", Some(0)), ("Bob", Some(1))]);
    table.input(ann, &[forward(1)]);
    table.input(bob, &[Cmd::default()]);
    table.wait(seconds(121));
    assert_eq!(table[ann].seats(), [("Ann", Some(0)), ("Bob", None)]);
    assert_eq!(table[bob].news, [News::Idle { name: "Bob".into() }]);
    assert_eq!(table[ann].beats.last().unwrap().seats(), 1);
}

#[test]
fn a_room_lasts_while_someone_has_it_open_though_nobody_plays() {
    let mut table = Table::new(Rules::default());
    let ann = table.join("Ann");
    table.wait(seconds(900));
    assert_eq!((table.over, table[ann].seats()), (false, vec![("Ann", None)]));
    let bob = table.join("Bob");
    assert_eq!(table[bob].seats(), [("Ann", None), ("Bob", Some(0))]);

    table.ask(bob, Request::Leave);
    table.disconnect(ann);
    let ended = [299, 1].map(|wait| {
        table.wait(seconds(wait));
        table.over
    });
    assert_eq!(ended, [false, true]);
}

#[test]
fn a_client_that_does_not_read_or_greet_is_dropped_and_costs_the_others_nothing() {
    let mut table = Table::new(Rules::default());
    let (ann, bob, silent) = (table.join("Ann"), table.join("Bob"), table.connect());
    table.clients.get_mut(&bob).unwrap().deaf = true;
    for nonce in 0..17 {
        table.send(bob, &ClientMessage::Pong { nonce }.encode());
        table.wait(seconds(1));
    }
    assert_eq!([bob, silent].map(|id| table[id].goodbye()), [Some(Reason::Timeout); 2]);
    assert_eq!((table[ann].closed, table[ann].tic()), (false, 17 * 35));
}

#[test]
fn chat_reaches_everyone_in_order_until_it_comes_too_fast() {
    let mut table = Table::new(Rules::default());
    let (ann, watcher) = (table.join(" <b>Ann</b>\n"), table.greet(Hello { spectate: true, ..hello("") }));
    (0..9).for_each(|line| table.ask(ann, Request::Chat { text: format!("line\r\n{line}") }));
    let said = |line| News::Chat { name: "<b>Ann</b>".into(), seat: Some(0), text: format!("line {line}") };
    assert_eq!(table[watcher].news, (0..8).map(said).collect::<Vec<_>>());
    assert!(matches!(table[ann].news.last(), Some(News::Refused { .. })));
    assert_eq!(table[ann].seats()[1], ("Player", None));
}

#[test]
fn what_no_honest_client_sends_ends_only_its_own_connection() {
    let input = |first, cmd| ClientMessage::Input { first, cmds: vec![cmd] }.encode();
    let cases = [
        (input(0, forward(51)), "no player can give"),
        (input(0, Cmd { side: -64, ..Cmd::default() }), "no player can give"),
        (input(0, Cmd { buttons: 8, ..Cmd::default() }), "no player can give"),
        (input(1, forward(1)), "command 1 came where 0 was due"),
        (Frame::Binary(vec![1, 0, 0, 65]), "from 1 to 64 commands"),
        (Frame::Binary(vec![2, 0]), "cut short"),
        (Frame::Text("{".into()), "not valid"),
        (Frame::Text(" ".repeat(MAX_MESSAGE_BYTES + 1)), "longer than"),
    ];
    for (frame, cause) in cases {
        let mut table = Table::new(Rules::default());
        let (ann, bob) = (table.join("Ann"), table.join("Bob"));
        table.send(bob, &frame);
        table.beats(1);
        let [News::Goodbye { reason: Reason::Invalid, detail }] = &table[bob].news[..] else {
            panic!("{frame:?}")
        };
        assert!(detail.contains(cause), "{detail}");
        assert_eq!(table[ann].commands(1), [Cmd::default()]);
    }
}

#[test]
fn each_limit_gives_its_reason() {
    let mut table = Table::new(Rules::default());
    let newer = table.greet(Hello { version: 2, ..hello("Ann") });
    let foreign = table.greet(Hello { game: "other".into(), ..hello("Ann") });
    let flooder = table.join("Ann");
    (0..300).for_each(|_| table.ask(flooder, Request::Unknown));
    let strangers: Vec<_> = (0..=MAX_STRANGERS).map(|_| table.connect()).collect();
    assert_eq!(strangers.iter().filter(|&&id| table[id].closed).count(), 1);
    let last = (0..MAX_MEMBERS).map(|_| table.join("Ann")).last().unwrap();
    let reasons = [newer, foreign, flooder, strangers[0], last].map(|id| table[id].goodbye().unwrap());
    assert_eq!(reasons, [Reason::Version, Reason::Game, Reason::Flood, Reason::Busy, Reason::Full]);

    let mut table = Table::new(Rules::default());
    let mut come_and_go = || {
        let id = table.join("Ann");
        table.ask(id, Request::Leave);
        table[id].goodbye()
    };
    assert_eq!((0..40).filter(|_| come_and_go() == Some(Reason::Busy)).count(), 8);
}

/// The table checks that every client gets an unbroken run of tics, and nothing after its close.
#[test]
fn whatever_happens_everyone_ends_in_one_world() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let rules = Rules {
            lockstep_ms: seed as u16 % 2 * 200,
            tics_per_message: random.u8(1..=7),
            ..Rules::default()
        };
        let mut table = Table::new(rules);
        let mut ids = vec![table.join("Ann")];
        for _ in 0..400 {
            let id = ids[ids.len().saturating_sub(random.usize(1..6))];
            match random.u8(..12) {
                0 => ids.push(table.join("Ann")),
                1 => ids.push(table.greet(Hello {
                    token: Some(table[id].token.clone()),
                    takeover: true,
                    ..hello("")
                })),
                2 => table.disconnect(id),
                3 => table.ask(
                    id,
                    random.choice([Request::Sit, Request::Stand, Request::Resync, Request::Leave]).unwrap(),
                ),
                4 => {
                    table.send(id, &ClientMessage::Checksum { tic: random.u32(..40) * 70, hash: 0 }.encode())
                }
                5 => table.busy = random.u8(..4) == 0,
                6..9 => table.input(id, &vec![forward(random.i8(-50..=50)); random.usize(1..20)]),
                _ => table.wait(seconds(1) / random.u32(1..20)),
            }
        }
        // A room that stops sends what is left of its batch.
        ids.retain(|&id| !table[id].closed);
        table.wait(seconds(9));
        ids.iter().for_each(|&id| table.ask(id, Request::Stand));
        let tic = table.room.tic();
        let hashes: Vec<_> = ids.iter().map(|&id| table[id].hash_at(tic)).collect();
        assert!(tic > 70 && hashes.windows(2).all(|pair| pair[0] == pair[1]), "seed {seed}");
    }
}
