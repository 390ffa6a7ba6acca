//! Steps over a WebSocket.

use std::net::TcpStream;

use model::{NewGame, Observe, Screen, Start, Step, Tic};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, HandshakeError, Message, WebSocket};
use wire::Encoding;

use crate::support::{Server, eventually};

type Socket = WebSocket<TcpStream>;

/// The socket, or the status that refused it.
fn connect(server: &Server, origin: Option<&str>) -> Result<Socket, u16> {
    let mut request = format!("ws://{}/v1/steps", server.address()).into_client_request().unwrap();
    request.headers_mut().extend(origin.map(|origin| (http::header::ORIGIN, origin.parse().unwrap())));
    let stream = TcpStream::connect(server.address()).unwrap();
    stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    match tungstenite::client(request, stream) {
        Ok((socket, _)) => Ok(socket),
        Err(HandshakeError::Failure(tungstenite::Error::Http(response))) => Err(response.status().as_u16()),
        Err(error) => panic!("{error}"),
    }
}

fn walk(repeat: u32) -> Vec<u8> {
    let start = Start::New(NewGame { map: Some("E1M1".into()), ..NewGame::default() });
    let step = Step { start, tics: vec![Tic { repeat, ..Tic::default() }], ..Step::default() };
    wire::binary::encode_request(&wire::Request::new(step, Encoding::Coded))
}

fn send(socket: &mut Socket, id: u32, body: &[u8]) {
    socket.send(Message::binary([&id.to_le_bytes(), body].concat())).unwrap();
}

fn close_code(socket: &mut Socket) -> u16 {
    match socket.read().unwrap() {
        Message::Close(Some(frame)) => frame.code.into(),
        other => panic!("the socket said {other:?}"),
    }
}

#[test]
fn each_message_is_answered_as_its_post_is() {
    for flags in [&[][..], &["--net", "rtt=40,jitter=30,loss=30,reorder=30"]] {
        let (server, plain) = (Server::start(flags), Server::start(&[]));
        // More than may be under way at once, among them one of too many tics and one of nonsense.
        let bodies: Vec<_> = (1..=40).chain([1025]).map(walk).chain([b"nonsense".into(), walk(3)]).collect();
        let mut socket = connect(&server, None).unwrap();
        bodies.iter().zip(7..).for_each(|(body, id)| send(&mut socket, id, body));
        for (body, id) in bodies.iter().zip(7u32..) {
            let posted = plain.post("/v1/step", wire::binary::MEDIA_TYPE, body);
            let expected =
                [&id.to_le_bytes()[..], &posted.status().as_u16().to_le_bytes(), posted.body()].concat();
            assert!(socket.read().unwrap().into_data() == expected, "message {id}");
        }
        assert_eq!(server.metric(r#"edgedoom_requests_total{status="413"}"#), 1.0);
    }
}

#[test]
fn a_socket_is_for_the_pages_that_may_post() {
    let server = Server::start(&["--cors", "https://friend.example"]);
    for origin in [&*server.url, "https://friend.example"] {
        assert!(connect(&server, Some(origin)).is_ok(), "{origin}");
    }
    for origin in ["https://friend.example.org", "http://127.0.0.1:1", "null"] {
        assert_eq!(connect(&server, Some(origin)).err(), Some(403), "{origin}");
    }
    super::assert_problem(&server.get("/v1/steps"), 400, "WebSocket handshake");
}

#[test]
fn a_socket_closes_with_a_code_that_says_why() {
    let server = Server::start(&["--client-timeout", "500"]);
    for message in [Message::text("{}"), Message::binary(vec![1, 2, 3])] {
        let mut socket = connect(&server, None).unwrap();
        // What came before it is still answered.
        send(&mut socket, 1, &walk(1));
        socket.send(message).unwrap();
        assert!(socket.read().unwrap().is_binary());
        assert_eq!(close_code(&mut socket), 1003);
    }
    let mut socket = connect(&server, None).unwrap();
    // Only the head of a binary frame of 16 MiB.
    std::io::Write::write_all(socket.get_mut(), &[0x82, 0xff, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0]).unwrap();
    assert_eq!(close_code(&mut socket), 1009);
    assert_eq!(close_code(&mut connect(&server, None).unwrap()), 1000, "an idle socket");
    eventually("the sockets are gone", || server.metric("edgedoom_connections") == 0.0);
}

#[test]
fn shutting_down_closes_sockets_without_waiting_for_them() {
    let mut server = Server::start(&[]);
    let mut socket = connect(&server, None).unwrap();
    server.signal(rustix::process::Signal::TERM);
    assert_eq!(close_code(&mut socket), 1001);
    drop(socket);
    assert!(server.wait().success() && !server.log().contains("still open"), "{}", server.log());
}

#[test]
fn sockets_that_have_read_a_large_reply_hold_none_of_it() {
    let server = Server::start(&["--workers", "2", "--client-timeout", "600000"]);
    let step = Step {
        start: Start::New(NewGame { map: Some("E1M1".into()), ..NewGame::default() }),
        screen: Screen { width: 1920, height: 1200, ..Screen::default() },
        observe: Observe { depth: true, labels: true, ..Observe::NOTHING },
        ..Step::default()
    };
    let request = wire::binary::encode_request(&wire::Request::new(step, Encoding::Indexed));
    let posted = server.post("/v1/step", wire::binary::MEDIA_TYPE, &request).into_body();
    assert!(posted.len() > 10_000_000);
    let memory = || server.metric("edgedoom_private_memory_bytes");
    let before = memory();
    let mut sockets = Vec::new();
    for id in 0..60 {
        let mut socket = connect(&server, None).unwrap();
        send(&mut socket, id, &request);
        assert!(socket.read().unwrap().into_data()[6..] == posted, "socket {id}");
        sockets.push(socket);
    }
    // Less than a tenth of what they have read.
    let grown = memory() - before;
    assert!(grown < 64e6, "it grew by {grown} bytes");
    assert!(server.metric("edgedoom_connections") >= 60.0);
}
