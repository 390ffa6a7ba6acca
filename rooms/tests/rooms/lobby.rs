use room::{Answer, Call, Host, Listing, Lobby, Time};
use serde_json::{Value, json};

use crate::table::{host, seconds};

struct Desk {
    lobby: Lobby,
    host: Host,
    now: Time,
    address: String,
    random: fastrand::Rng,
}

impl Desk {
    fn new() -> Self {
        let (lobby, random) = (Lobby::default(), fastrand::Rng::with_seed(1));
        Self { lobby, host: host(), now: Time::ZERO, address: "192.0.2.1".into(), random }
    }

    fn ask(&mut self, method: &str, path: &str, region: &str, body: &str) -> Answer {
        let call = Call { method, path, region, body: body.as_bytes(), address: &self.address };
        self.lobby.answer(self.now, &call, &self.host, std::array::from_fn(|_| self.random.u8(..)))
    }

    fn call(&mut self, method: &str, path: &str, region: &str, body: &str) -> (u16, Value) {
        let answer = self.ask(method, path, region, body);
        assert_eq!(answer.open.is_some(), answer.status == 201);
        (answer.status, serde_json::from_str(&answer.body).unwrap())
    }

    fn create(&mut self, body: &str) -> (u16, Value) {
        self.call("POST", "/v1/rooms", "world", body)
    }

    fn fill(&mut self, room: &Value, players: u8) {
        let listing = serde_json::from_value(room.clone()).unwrap();
        self.lobby.update(self.now, Listing { players, connected: players, ..listing });
    }

    /// Somebody enters, and goes a second later. `held` seats stay behind.
    fn visit(&mut self, room: &Value, held: u8) {
        self.fill(room, 1);
        self.now += seconds(1);
        let listing = serde_json::from_value(room.clone()).unwrap();
        self.lobby.update(self.now, Listing { players: held, connected: 0, ..listing });
    }

    fn quick(&mut self, region: &str, mode: &str) -> Value {
        self.call("POST", "/v1/rooms/match", region, &json!({ "mode": mode }).to_string()).1["id"].clone()
    }

    fn names(&mut self, region: &str) -> Vec<Value> {
        let list = self.call("GET", "/v1/rooms", region, "").1;
        list["rooms"].as_array().unwrap().iter().map(|room| room["rules"]["name"].clone()).collect()
    }
}

#[test]
fn the_list_has_a_regions_public_rooms_with_people_in_them_and_full_ones_last() {
    let mut desk = Desk::new();
    for (name, private, players) in
        [("full", false, 4), ("one", false, 1), ("three", false, 3), ("hid", true, 1), ("none", false, 0)]
    {
        let room = desk.create(&json!({ "name": name, "private": private }).to_string()).1;
        desk.fill(&room, players);
    }
    assert_eq!(desk.names("World"), ["three", "one", "full"]);
    assert!(desk.names("eu").is_empty());
    desk.now += seconds(400);
    assert!(desk.names("world").is_empty());
}

#[test]
fn quick_matches_at_one_moment_fill_one_room_and_then_open_another() {
    let mut desk = Desk::new();
    let private = desk.call("POST", "/v1/rooms", "eu", r#"{"private": true}"#).1;
    desk.fill(&private, 1);
    let ids: Vec<_> = (0..5).map(|_| desk.quick("eu", "coop")).collect();
    assert!(ids[..4].iter().all(|id| *id == ids[0]) && ids[4] != ids[0]);
    for other in [private["id"].clone(), desk.quick("na", "coop"), desk.quick("eu", "deathmatch")] {
        assert!(!ids.contains(&other));
    }
}

#[test]
fn rules_are_completed_however_they_were_typed() {
    let mut desk = Desk::new();
    assert_eq!(desk.create("").1["rules"]["map"], "E1M1");
    let rules = &desk.create("\u{feff}{\"map\": \" e1m2 \", \"seed\": 7}\r\n").1["rules"];
    assert_eq!([&rules["name"], &rules["map"], &rules["seed"]], [&json!("E1M2"), &json!("E1M2"), &json!(7)]);
}

#[test]
fn a_refusal_names_its_cause() {
    let mut desk = Desk::new();
    let cases = [
        (desk.create(r#"{"map": "MAP99"}"#), 400, "no map \"MAP99\""),
        (desk.create(r#"{"seats": 5}"#), 400, "seats is 5, but must be from 2 to 4"),
        (desk.create(r#"{"tics_per_message": 0}"#), 400, "tics_per_message is 0"),
        (desk.create(r#"{"privat": true}"#), 400, "unknown field `privat`"),
        (desk.create(&" ".repeat(2049)), 413, "2048 bytes"),
        (desk.call("GET", "/v1/rooms", "mars", ""), 400, "`mars`"),
        (desk.call("GET", "/v1/rooms/match", "eu", ""), 405, "does not take GET"),
        (desk.call("GET", "/v1/rooms/0123456789abcdef", "eu", ""), 404, "WebSocket"),
    ];
    for ((status, body), expected, cause) in cases {
        assert!(status == expected && body["detail"].as_str().unwrap().contains(cause), "{status} {body}");
    }
}

#[test]
fn rooms_are_limited_in_all_and_for_each_subscriber() {
    let mut desk = Desk::new();
    desk.host.max_rooms = 10;
    let mut create_from = |address: String| {
        desk.address = address;
        desk.create("").0
    };
    let statuses: Vec<_> = (0..6).map(|host| create_from(format!("2001:db8::{host}"))).collect();
    assert_eq!(statuses, [201, 201, 201, 201, 201, 429]);
    let others = [1, 2, 3, 4, 5, 6].map(|host| create_from(format!("192.0.2.{host}")));
    assert_eq!(others, [201, 201, 201, 201, 201, 503]);
}

#[test]
fn a_classroom_behind_one_address_gets_a_room_each_and_leaves_most_for_others() {
    let mut desk = Desk::new();
    for _ in 0..2 {
        let rooms: Vec<_> = (0..32).map(|_| desk.create("")).collect();
        assert!(rooms.iter().all(|room| room.0 == 201) && desk.create("").0 == 429);
        rooms.iter().for_each(|room| desk.fill(&room.1, 1));
    }
    assert!(desk.create("").1["detail"].as_str().unwrap().contains("its share of 64 rooms"));
    desk.address = "198.51.100.7".into();
    assert_eq!(desk.create("").0, 201);
}

#[test]
fn a_quick_match_reuses_its_empty_room_unless_another_has_a_player_or_it_is_about_to_end() {
    let mut desk = Desk::new();
    let custom = desk.create(r#"{"skill": 5}"#).1;
    desk.visit(&custom, 0);
    let first = desk.call("POST", "/v1/rooms/match", "world", "").1;
    assert_ne!(first["id"], custom["id"]);
    for _ in 0..9 {
        desk.visit(&first, 0);
        assert_eq!(desk.quick("world", "coop"), first["id"]);
    }
    desk.visit(&first, 2);
    desk.fill(&custom, 1);
    desk.now += seconds(20);
    assert_eq!(desk.quick("world", "coop"), custom["id"]);

    desk.visit(&custom, 0);
    desk.now += seconds(275);
    assert_eq!(desk.call("POST", "/v1/rooms/match", "world", "").0, 201);
}

#[test]
fn at_the_limit_the_room_deserted_longest_gives_way_but_none_that_holds_a_seat() {
    let mut desk = Desk::new();
    let rooms: Vec<_> = (0..room::MAX_VACANT_PER_ADDRESS).map(|_| desk.create("").1).collect();
    for (room, held) in [(2, 1), (5, 0), (3, 0)] {
        desk.visit(&rooms[room], held);
    }
    let create = |desk: &mut Desk| {
        let answer = desk.ask("POST", "/v1/rooms", "world", "");
        (answer.status, rooms.iter().position(|room| room["id"] == json!(answer.retire)))
    };
    assert_eq!([(); 3].map(|()| create(&mut desk)), [(201, Some(5)), (201, Some(3)), (429, None)]);
    desk.now += seconds(60);
    assert_eq!(create(&mut desk), (201, Some(2)));
}

#[test]
fn head_is_answered_as_get_and_a_wrong_method_is_told_the_right_ones() {
    let mut desk = Desk::new();
    assert_eq!(desk.ask("HEAD", "/v1/rooms", "eu", ""), desk.ask("GET", "/v1/rooms", "eu", ""));
    for (path, allowed) in [("/v1/rooms", "GET, HEAD, POST, OPTIONS"), ("/v1/rooms/match", "POST, OPTIONS")] {
        let answer = desk.ask("PUT", path, "eu", "");
        assert!(answer.status == 405 && answer.headers.contains(&("allow", allowed)), "{answer:?}");
    }
}

#[test]
fn a_lobby_stored_by_the_first_release_opens() {
    let mut desk = Desk::new();
    let room = desk.create(r#"{"name": "old"}"#).1;
    let entry = json!({ "listing": room, "heard": { "secs": 0, "nanos": 0 }, "maker": 7, "promises": [] });
    desk.lobby = serde_json::from_value(json!({ "rooms": { room["id"].as_str().unwrap(): entry } })).unwrap();
    desk.fill(&room, 1);
    assert_eq!(desk.names("world"), ["old"]);
}
