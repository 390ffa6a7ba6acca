//! Steps and rooms over real QUIC, and their limits there.

use std::collections::VecDeque;
use std::net::UdpSocket;
use std::time::Instant;

use base64::Engine as _;
use http::header::ORIGIN;
use model::{Cmd, NewGame, Start, Step};
use room::channel::Channel;
use room::protocol::{ClientMessage, Frame, Hello, News, Reason, Request, RoomMessage, VERSION};
use web_transport_quinn::proto::ConnectRequest;
use web_transport_quinn::{ClientBuilder, ClientError, RecvStream, SendStream, Session};
use wire::{Encoding, binary};

use super::{Raw, assert_serves_as_usual, parse};
use crate::support::{Server, edgedoom, freedoom1, refusal};

pub async fn session(
    server: &Server,
    hash: Vec<u8>,
    path: &str,
    origin: Option<&str>,
) -> Result<Session, ClientError> {
    let mut request =
        ConnectRequest::new(url::Url::parse(&format!("https://{}{path}", server.address())).unwrap());
    request.headers.extend(origin.map(|origin| (ORIGIN, origin.parse().unwrap())));
    ClientBuilder::new().with_server_certificate_hashes(vec![hash])?.connect(request).await
}

fn offered_hash(server: &Server) -> Vec<u8> {
    let offer = parse(server.get("/v1/webtransport").body());
    assert!(server.url.ends_with(&format!(":{}", offer["port"])));
    base64::engine::general_purpose::STANDARD.decode(offer["certificate_sha256"].as_str().unwrap()).unwrap()
}

async fn answer(mut stream: RecvStream) -> (u16, Vec<u8>) {
    let bytes = stream.read_to_end(1 << 24).await.unwrap();
    let (status, body) = bytes.split_first_chunk().unwrap();
    (u16::from_le_bytes(*status), body.into())
}

pub async fn step(session: &Session, request: &[u8]) -> (u16, Vec<u8>) {
    let (mut up, down) = session.open_bi().await.unwrap();
    // A refusal may come before the request is through.
    let _ = up.write_all(request).await.map(|()| up.finish());
    answer(down).await
}

fn new_game() -> wire::Request {
    let game = NewGame { map: Some("E1M1".into()), ..NewGame::default() };
    wire::Request::new(Step { start: Start::New(game), ..Step::default() }, Encoding::Coded)
}

#[tokio::test]
async fn a_step_is_answered_as_its_post_is_and_one_that_is_stuck_or_cancelled_holds_up_no_other() {
    let expected = freedoom1().instance().unwrap().step(&new_game()).unwrap();
    let server = Server::confined(&["--client-timeout", "3000"]);
    let session = session(&server, offered_hash(&server), "/v1/steps", None).await.unwrap();
    let request = binary::encode_request(&new_game());
    let (mut stuck, too_slow) = session.open_bi().await.unwrap();
    stuck.write_all(&request[..4]).await.unwrap();
    // More than a session may have open, so each must have been let go.
    for _ in 0..200 {
        let (mut up, mut down) = session.open_bi().await.unwrap();
        up.write_all(&request).await.unwrap();
        down.stop(0).unwrap();
    }
    let (status, body) = step(&session, &request).await;
    assert!(binary::decode_response(status, &body) == Ok(expected));

    let (status, body) = step(&session, &vec![0; 3 << 20]).await;
    assert!(status == 413 && parse(&body)["detail"].as_str().unwrap().contains("larger than"));
    assert_eq!(answer(too_slow).await.0, 408);
    session.closed().await;
    assert_serves_as_usual(&server);
}

#[tokio::test]
async fn a_session_counts_as_a_connection_and_obeys_cors() {
    let server = Server::start(&["--cors", "https://friend.example"]);
    let hash = offered_hash(&server);
    for (path, origin, opens) in [
        ("/v1/steps", &*server.url, true),
        ("/v1/steps", "https://friend.example", true),
        ("/v1/steps", "https://stranger.example", false),
        ("/v1/rooms/0000000000000000", &server.url, true),
        ("/v1/rooms/0000000000000000", "https://friend.example", true),
        ("/v1/rooms/0000000000000000", "https://stranger.example", false),
        ("/v1/step", &server.url, false),
    ] {
        assert_eq!(
            session(&server, hash.clone(), path, Some(origin)).await.is_ok(),
            opens,
            "{path} {origin}"
        );
    }

    let small = Server::start(&["--max-connections", "1", "--client-timeout", "60000"]);
    let mut only = Raw::established(&small);
    let offer = parse(only.send("GET /v1/webtransport HTTP/1.1\r\nhost: test\r\n\r\n").response().body());
    let hash =
        base64::engine::general_purpose::STANDARD.decode(offer["certificate_sha256"].as_str().unwrap());
    assert!(session(&small, hash.unwrap(), "/v1/steps", None).await.is_err());
    assert_eq!(small.metric(r#"edgedoom_refusals_total{cause="connections"}"#), 1.0);
}

#[test]
fn a_runner_goes_on_without_its_udp_port_unless_that_was_asked_for() {
    assert_eq!(Server::start(&["--webtransport", "off"]).get("/v1/webtransport").status(), 404);
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let said = refusal(edgedoom().args(["serve", "--addr", &address, "--webtransport", "on"]));
    assert!(said.contains("cannot listen for WebTransport"), "{said}");
    let server = Server::start_at(edgedoom(), &address, &[""; 0]);
    assert!(server.get("/v1/webtransport").status() == 404 && server.log().contains("going on without it"));
}

struct Member {
    session: Session,
    stream: (SendStream, RecvStream),
    channel: Channel,
    began: Instant,
    heard: VecDeque<Frame>,
}

impl Member {
    async fn join(server: &Server, room: &str) -> Self {
        let game = parse(server.get("/v1/info").body())["game"]["identity"].as_str().unwrap().into();
        let session =
            session(server, offered_hash(server), &format!("/v1/rooms/{room}"), None).await.unwrap();
        let (stream, channel) = (session.open_bi().await.unwrap(), Channel::new(1 << 20));
        let mut member = Self { session, stream, channel, began: Instant::now(), heard: VecDeque::new() };
        let hello = Hello { version: VERSION, game, views: Some(Default::default()), ..Hello::default() };
        member.send(ClientMessage::Request(Request::Hello(hello)).encode()).await;
        member
    }

    async fn send(&mut self, frame: Frame) {
        if let Some(record) = self.channel.send(self.began.elapsed(), frame).unwrap() {
            self.stream.0.write_all(&record).await.unwrap();
        }
    }

    async fn until<T>(&mut self, mut wanted: impl FnMut(RoomMessage) -> Option<T>) -> T {
        let mut buffer = [0; 4096];
        loop {
            self.heard.extend(std::iter::from_fn(|| self.channel.poll()));
            while let Some(frame) = self.heard.pop_front() {
                if let Some(found) = wanted(RoomMessage::decode(&frame).unwrap()) {
                    return found;
                }
            }
            let now = self.began.elapsed();
            while let Some(datagram) = self.channel.next_datagram(now) {
                self.session.send_datagram(datagram.into()).unwrap();
            }
            tokio::select! {
                biased;
                read = self.stream.1.read(&mut buffer) => self.channel.receive_stream(&buffer[..read.unwrap().unwrap()]).unwrap(),
                datagram = self.session.read_datagram() => self.channel.receive_datagram(now, &datagram.unwrap()).unwrap(),
                view = self.session.accept_uni() => self.heard.push_back(Frame::Binary(view.unwrap().read_to_end(1 << 20).await.unwrap())),
            }
        }
    }

    async fn goodbye(&mut self) -> Reason {
        let reason = |message| match message {
            RoomMessage::News(News::Goodbye { reason, .. }) => Some(reason),
            _ => None,
        };
        self.until(reason).await
    }
}

fn create(server: &Server, rules: &str) -> String {
    parse(server.post("/v1/rooms", "text/plain", rules).body())["id"].as_str().unwrap().into()
}

#[tokio::test]
async fn a_room_takes_commands_in_datagrams_and_refuses_what_is_past_a_limit() {
    let server = Server::confined(&[]);
    let room = create(&server, "");
    assert_eq!(Member::join(&server, "0000000000000000").await.goodbye().await, Reason::Over);

    let mut talker = Member::join(&server, &room).await;
    talker.send(Frame::Text("x".repeat(4000))).await;
    assert_eq!(talker.goodbye().await, Reason::Invalid);

    let mut flooder = Member::join(&server, &room).await;
    for _ in 0..1000 {
        flooder.send(ClientMessage::Request(Request::Unknown).encode()).await;
    }
    assert_eq!(flooder.goodbye().await, Reason::Flood);

    let mut player = Member::join(&server, &room).await;
    player.until(|message| matches!(message, RoomMessage::Checkpoint { .. }).then_some(())).await;
    let walk = Cmd { forward: 50, side: 0, turn: 256, buttons: 1 };
    player.send(ClientMessage::Input { first: 0, cmds: vec![walk] }.encode()).await;
    let confirmed = |message| match message {
        RoomMessage::Tics { ack: 1, beats, .. } => Some(beats.last()?.cmds),
        _ => None,
    };
    assert!(player.until(confirmed).await.contains(&Some(walk)));
}

#[tokio::test]
async fn a_refereed_room_sends_each_view_on_a_stream_of_its_own() {
    let server = Server::start(&[]);
    let mut player = Member::join(&server, &create(&server, r#"{"refereed": true}"#)).await;
    let view = |message| match message {
        RoomMessage::View { reply, .. } => Some(binary::decode_reply(&reply).unwrap()),
        _ => None,
    };
    let reply = player.until(view).await;
    assert!(reply.outcome.state.is_empty() && matches!(reply.frame, Some(wire::Frame::Coded(_))));
}
