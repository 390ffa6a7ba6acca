use room::{Call, Host, Listing, Lobby, Time};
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

    fn call(&mut self, method: &str, path: &str, region: &str, body: &str) -> (u16, Value) {
        let call = Call { method, path, region, body: body.as_bytes(), address: &self.address };
        let answer =
            self.lobby.answer(self.now, &call, &self.host, std::array::from_fn(|_| self.random.u8(..)));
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
fn rooms_are_limited_in_all_and_empty_ones_for_each_subscriber() {
    let mut desk = Desk::new();
    desk.host.max_rooms = 10;
    let mut create_from = |address: String| {
        desk.address = address;
        desk.create("").0
    };
    let statuses: Vec<_> = (0..9).map(|host| create_from(format!("2001:db8::{host}"))).collect();
    assert_eq!(statuses, [201, 201, 201, 201, 201, 201, 201, 201, 429]);
    assert_eq!([1, 2, 3].map(|host| create_from(format!("192.0.2.{host}"))), [201, 201, 503]);
}
