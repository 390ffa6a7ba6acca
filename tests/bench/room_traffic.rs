//! What a room costs one player in bytes: a real room, in which four seats play the demos' commands.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use edgedoom::{Data, Game};
use model::{Cmd, Step, TIC_RATE};
use room::protocol::{ClientMessage, Hello, Request as RoomRequest, RoomMessage, VERSION};
use room::{CHECKPOINT_TICS, Checkpoint, Host, Listing, Output, Region, Room, RoomId, Rules};
use wire::{Encoding, Request};

const SECONDS: u32 = 60;

/// Every message to and from the first seat in a room's first minute, its joining included, by the second.
pub fn bytes_per_second() -> Result<f64> {
    let data = Data::default();
    let bundle = data.load()?.bundle;
    let bundle = wad::Bundle::parse(&bundle)?;
    let lumps = (1..=4).filter_map(|number| bundle.lump(&format!("DEMO{number}")));
    let demos =
        lumps.map(|lump| wad::demo::Demo::parse(lump, bundle.rules.mode)).collect::<Result<Vec<_>, _>>()?;
    ensure!(!demos.is_empty(), "the game has no demos");
    let mut instance = Game::load(&data)?.instance()?;
    let mut step = |step: Step| -> Result<Checkpoint> {
        Ok(instance.step(&Request::new(step, Encoding::None))?.outcome.into())
    };

    let rules = Rules { map: "E1M1".into(), ..Rules::default() };
    let host = Host { game: "0".repeat(32), ..Host::default() };
    let first = step(rules.first_step([0; 24]))?;
    let id = RoomId::parse(&"0".repeat(16)).expect("sixteen digits are an id");
    let listing =
        Listing { id, region: Region::World, map: rules.map.clone(), rules, players: 0, connected: 0 };
    let mut room = Room::new(Duration::ZERO, listing, &host, first);
    let seats = [0, 1, 2, 3].map(|seat| room.connect(Duration::ZERO, [seat; 24]));
    let hello = Hello { version: VERSION, game: host.game, name: "Player".into(), ..Hello::default() };

    let mut bytes = 0;
    let mut said = seats.map(|id| (id, ClientMessage::Request(RoomRequest::Hello(hello.clone())))).to_vec();
    for tic in 0..=SECONDS * TIC_RATE {
        let now = Duration::from_secs(tic.into()) / TIC_RATE;
        room.advance(now);
        for (&id, demo) in seats.iter().zip(demos.iter().cycle()) {
            let cmd = demo.tics[tic as usize % demo.tics.len()][0].unwrap_or_default();
            // A recorded pause or save has no place in a room.
            let cmd = if room::protocol::is_possible(cmd) { cmd } else { Cmd { buttons: 0, ..cmd } };
            said.push((id, ClientMessage::Input { first: tic as u16, cmds: vec![cmd] }));
        }
        for (from, message) in std::mem::take(&mut said) {
            let frame = message.encode();
            bytes += if from == seats[0] { frame.bytes().len() } else { 0 };
            room.receive(now, from, &frame);
        }
        while let Some(output) = room.poll() {
            match output {
                Output::Send(to, frame) => {
                    bytes += if to == seats[0] { frame.bytes().len() } else { 0 };
                    if let RoomMessage::Ping { nonce, .. } = RoomMessage::decode(&frame)? {
                        said.push((to, ClientMessage::Pong { nonce }));
                    }
                }
                Output::Step(due) => {
                    let checkpoint = step(due)?;
                    let (tic, hash) = (tic - tic % CHECKPOINT_TICS, checkpoint.world_hash);
                    said.extend(seats.map(|id| (id, ClientMessage::Checksum { tic, hash })));
                    room.checkpointed(now, Ok(checkpoint));
                }
                Output::Close(_) | Output::Over => bail!("the room threw a player out at tic {tic}"),
                Output::Store | Output::List(_) | Output::Draw(..) => {}
            }
        }
    }
    ensure!(room.tic() == SECONDS * TIC_RATE, "the room ran {} tics in {SECONDS} seconds", room.tic());
    Ok(bytes as f64 / f64::from(SECONDS))
}
