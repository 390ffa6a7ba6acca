//! What a refereed room tells a seat: the real room and the real function, on a clock that jumps.

use edgedoom::{Data, Game};
use model::{Action, Cmd, Player, Preferences};
use room::protocol::{ClientMessage, Frame, Hello, Key, Request, RoomMessage, Seen, VERSION};
use room::{Call, Host, Lobby, Output, Room, Time};
use wad::builder::{Plan, Wad};
use wire::{Encoding, Reply};

use crate::game_data::{Files, bake};

const TICS: u16 = 160;
const STILL: Cmd = Cmd { forward: 0, side: 0, turn: 0, buttons: 0 };
const WALK: Cmd = Cmd { forward: 25, turn: 512, ..STILL };
const FIRE: Cmd = Cmd { buttons: 1, ..STILL };

/// The first player is in the west of a hall and faces east. The second is at `second`.
fn game(hall: &str, second: (i16, i16)) -> Game {
    let plan = Plan::new(&[hall; 3]).thing(1, (0, 1), 0).thing(2, second, 180);
    let files = Files::new();
    let map = files.put("hall.wad", Wad::new().map("E1M1", &plan).to_bytes());
    bake(&Data::iwad("freedoom1.wad").file(map), &["E1M1"])
}

/// Every message that the first seat is sent, while it presses these keys and the second plays `theirs`.
fn first_seat(game: &Game, refereed: bool, keys: &[Key], theirs: Cmd) -> Vec<Frame> {
    let mut instance = game.instance().unwrap();
    let host = Host { maps: vec!["E1M1".into()], ..Host::default() };
    let rules = format!(r#"{{"refereed": {refereed}}}"#);
    let call =
        Call { method: "POST", path: "/v1/rooms", region: "world", body: rules.as_bytes(), address: "" };
    let mut now = Time::ZERO;
    let listing = Lobby::default().answer(now, &call, &host, [1; 24]).open.unwrap();
    assert_eq!(listing.rules.seed.is_none(), refereed);
    let first = instance.step(&wire::Request::new(listing.rules.first_step([2; 24]), Encoding::None));
    let mut room = Room::new(now, listing, &host, first.unwrap().outcome.into());
    let seats = [3, 4].map(|entropy| room.connect(now, [entropy; 24]));
    let hello = Hello { version: VERSION, views: Some(Preferences::default()), ..Hello::default() };
    for seat in seats {
        room.receive(now, seat, &ClientMessage::Request(Request::Hello(hello.clone())).encode());
    }
    let mut heard = Vec::new();
    for first in 0..TICS {
        let own = Cmd { turn: if first % 40 < 20 { 64 } else { -64 }, ..STILL };
        for (seat, cmd) in seats.into_iter().zip([own, theirs]) {
            room.receive(now, seat, &ClientMessage::Input { first, cmds: vec![cmd] }.encode());
        }
        if first == 10 {
            room.receive(
                now,
                seats[0],
                &ClientMessage::Request(Request::Keys { keys: keys.into() }).encode(),
            );
        }
        now = room.next_beat().unwrap();
        room.advance(now);
        while let Some(output) = room.poll() {
            match output {
                Output::Step(step) => {
                    let reply = instance.step(&wire::Request::new(step, Encoding::None)).unwrap();
                    room.checkpointed(now, Ok(reply.outcome.into()));
                }
                Output::Draw(id, request) => room.drawn(now, id, Ok(instance.step(&request).unwrap())),
                Output::Send(to, frame) => {
                    if let Ok(RoomMessage::View { serial, .. }) = RoomMessage::decode(&frame) {
                        room.receive(
                            now,
                            to,
                            &ClientMessage::Seen(Seen { serial, more: true, held: None }).encode(),
                        );
                    }
                    heard.extend((to == seats[0]).then_some(frame));
                }
                _ => {}
            }
        }
    }
    heard
}

fn views(messages: &[Frame]) -> Vec<Reply> {
    let view = |frame| match RoomMessage::decode(frame).unwrap() {
        RoomMessage::View { reply, .. } => Some(wire::binary::decode_reply(&reply).unwrap()),
        _ => None,
    };
    messages.iter().filter_map(view).collect()
}

#[test]
fn a_seat_gets_the_same_bytes_wherever_an_unseen_and_unheard_player_walks() {
    let tells = |game: &Game, refereed| {
        let [stands, walks] = [STILL, WALK].map(|theirs| first_seat(game, refereed, &[], theirs));
        assert_eq!(views(&stands).len(), if refereed { TICS.into() } else { 0 });
        stands != walks
    };
    let walled = game("aaaa#bbb", (6, 1));
    assert!(!tells(&walled, true), "a refereed room");
    assert!(tells(&walled, false), "an ordinary room");
    assert!(tells(&game("aaaaaaaa", (6, 1)), true), "a refereed room, with the player in sight");
}

#[test]
fn shots_are_told_only_within_earshot_and_a_score_is_all_that_is_told_of_the_shooter() {
    let far = game("aaaa##########bbb", (15, 1));
    assert!(first_seat(&far, true, &[], STILL) == first_seat(&far, true, &[], FIRE));

    let views = views(&first_seat(&game("aaaa#bbb", (6, 1)), true, &[], FIRE));
    let sounds = views.iter().flat_map(|view| &view.outcome.sounds);
    let shots = Vec::from_iter(sounds.filter(|sound| sound.name == "pistol"));
    assert!(shots.len() > 5 && shots.windows(2).all(|pair| pair[1].tic == pair[0].tic + 14), "{shots:?}");
    assert!(shots.iter().all(|shot| shot.source == shots[0].source && shot.source > 4), "{shots:?}");
    let last = &views.last().unwrap().outcome;
    assert_eq!((last.players[0].as_ref().unwrap().health, &last.players[1]), (100, &Some(Player::default())));
    assert_eq!((last.state.len(), last.world_hash, last.cmds.len(), last.happenings.len()), (0, 0, 0, 0));
}

#[test]
fn the_automap_opens_but_its_cheat_does_not_work() {
    let walled = game("aaaa#bbb", (6, 1));
    let open = [Key::Down(Action::Automap), Key::Up(Action::Automap)];
    let cheat =
        Vec::from_iter(open.clone().into_iter().chain("iddtiddt".chars().map(|it| Key::Text(it.into()))));
    let [honest, cheating] = [&open[..], &cheat].map(|keys| first_seat(&walled, true, keys, WALK));
    assert!(views(&honest).last().unwrap().outcome.interface.automap && honest == cheating);
}
