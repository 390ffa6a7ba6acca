//! The routes that run the engine.

use doom_core::Engine;
use frame_codec::jpeg;
use frame_codec::layered::{self, Held};
use model::{Image, Outcome, SEATS};
use wire::{Encoding, Frame, FrameRef, Limits, Problem, binary, json};

use crate::timing::{Part, Stopwatch};
use crate::{Clock, Request, Response};

const USUAL_REPLY_BYTES: usize = 24 << 10;

pub(crate) fn step<'a>(
    engine: &'a mut Engine,
    limits: &Limits,
    http: &Request,
    clock: Option<Clock>,
) -> Result<Response<'a>, Problem> {
    let profile = form_urlencoded::parse(http.query.as_bytes()).any(|(name, _)| name == "profile");
    let mut watch = Stopwatch::start(clock, profile);
    http.check_body(limits)?;
    let is_json = http.is_json();
    let decode = if is_json { json::decode_request } else { binary::decode_request };
    let request = decode(http.body, limits)?;
    watch.done(Part::Decode);

    let work = limits.work_left(&request, http.body.len());
    let outcome = engine.step_within(work, &request.step, &mut |stage| watch.done(stage.into()))?;

    let reply = if is_json { json_reply } else { binary_reply };
    let response = reply(engine, &request, &outcome);
    watch.done(Part::Encode);
    Ok(watch.report(response))
}

/// The body is a reply without its frame, and then the palette of any frame, whose pixels are the tail.
pub(crate) fn resident<'a>(
    engine: &'a mut Engine,
    limits: &Limits,
    body: &[u8],
) -> Result<Response<'a>, Problem> {
    let request = binary::decode_request(body, limits)?;
    let outcome = engine.step_resident(limits.work_left(&request, body.len()), &request.step)?;
    let mut body = Vec::with_capacity(outcome.state.len() + 1000);
    binary::write_outcome(&mut body, &outcome);
    let mut tail: &[u8] = &[];
    if request.step.draw {
        let image = engine.image();
        body.extend(image.palette);
        tail = image.pixels;
    }
    Ok(Response { status: 200, head: String::new(), body: body.into(), tail })
}

/// The body is a binary request for each of up to four seats, and the answer has the status and the body of each one's
/// reply.
pub(crate) fn shared(
    engine: &mut Engine,
    limits: &Limits,
    body: &[u8],
) -> Result<Response<'static>, Problem> {
    let bodies = binary::parcels(body).filter(|bodies| bodies.len() <= SEATS);
    let bodies =
        bodies.ok_or_else(|| Problem::new(400, format!("the body is not up to {SEATS} requests")))?;
    let decode = |(_, body): &(u16, &[u8])| {
        binary::decode_request(body, limits).map(|request| (limits.work_left(&request, body.len()), request))
    };
    let requests: Vec<_> = bodies.iter().map(decode).collect();
    let mut out = Vec::with_capacity(bodies.len() * USUAL_REPLY_BYTES);
    let add = |out: &mut Vec<u8>, reply: Response| {
        binary::add_parcel(out, reply.status, &[&reply.body, reply.tail])
    };

    let sound: Option<Vec<_>> = requests.iter().map(|request| request.as_ref().ok()).collect();
    let as_one = sound.and_then(|sound| {
        let steps = Vec::from_iter(sound.iter().map(|(_, request)| &request.step));
        let mut requests = sound.iter().map(|(_, request)| request);
        engine.step_shared(sound.iter().map(|(work, _)| *work).min()?, &steps, &mut |engine, outcome| {
            add(
                &mut out,
                binary_reply(engine, requests.next().expect("each step has one outcome"), &outcome),
            );
        })
    });
    if as_one.is_none() {
        out.clear();
        for request in requests {
            let alone = request.map_err(Problem::from).and_then(|(work, request)| {
                let outcome = engine.step_within(work, &request.step, &mut |_| {})?;
                Ok((request, outcome))
            });
            add(
                &mut out,
                alone.map_or_else(Response::from, |(request, outcome)| {
                    binary_reply(engine, &request, &outcome)
                }),
            );
        }
    }
    Ok(Response { status: 200, head: String::new(), body: out.into(), tail: &[] })
}

fn binary_reply<'a>(engine: &'a Engine, request: &wire::Request, outcome: &Outcome) -> Response<'a> {
    // Room for a usual reply with its palette, so that the buffer does not move.
    let mut body = Vec::with_capacity(outcome.state.len() + 1280);
    binary::write_outcome(&mut body, outcome);
    let mut tail: &[u8] = &[];
    match request.frame {
        Encoding::Indexed => tail = binary::write_frame(&mut body, FrameRef::Indexed(engine.image())),
        Encoding::Coded => {
            binary::write_coded(&mut body, |body| coded(engine, request, body));
        }
        _ => {
            if let Some(frame) = compressed(engine, request) {
                let rest = binary::write_frame(&mut body, frame.lend());
                body.extend(rest);
            }
        }
    }
    Response { tail, ..Response::uncached(200, binary::MEDIA_TYPE, body) }
}

fn json_reply<'a>(engine: &'a Engine, request: &wire::Request, outcome: &Outcome) -> Response<'a> {
    let compressed = compressed(engine, request);
    let indexed = (request.frame == Encoding::Indexed).then(|| FrameRef::Indexed(engine.image()));
    let frame = indexed.or(compressed.as_ref().map(Frame::lend));
    Response::uncached(200, json::MEDIA_TYPE, json::write_reply(outcome, frame))
}

fn compressed(engine: &Engine, request: &wire::Request) -> Option<Frame> {
    Some(match request.frame {
        Encoding::None | Encoding::Indexed => return None,
        Encoding::Png => Frame::Png(png(engine.image())),
        Encoding::Jpeg => {
            Frame::Jpeg(jpeg::encode(engine.image(), request.quality.unwrap_or(wire::USUAL_QUALITY)))
        }
        Encoding::Coded => {
            let mut bytes = Vec::new();
            coded(engine, request, &mut bytes);
            Frame::Coded(bytes)
        }
        Encoding::Layered => {
            let held = Held { tags: &request.held, parts: &request.parts };
            Frame::Layered(layered::encode(&engine.layers(), held, &|lump| engine.cutout(lump)))
        }
    })
}

fn coded(engine: &Engine, request: &wire::Request, out: &mut Vec<u8>) {
    frame_codec::encode(engine.image(), &request.step.screen, &request.held, out);
}

pub(crate) fn png(image: Image) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.size.width, image.size.height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(image.palette.as_slice());
    // Differences between palette indexes mean nothing, so filters only cost time.
    encoder.set_filter(png::Filter::NoFilter);
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(image.pixels));
    written.expect("a frame has the size in its header, and writing to memory cannot fail");
    bytes
}

pub(crate) fn inspect(
    engine: &mut Engine,
    limits: &Limits,
    http: &Request,
) -> Result<Response<'static>, Problem> {
    http.check_body(limits)?;
    let anatomy = serde_json::json!(engine.inspect(wire::without_luggage(http.body))?);
    Ok(Response::uncached(200, json::MEDIA_TYPE, anatomy.to_string().into_bytes()))
}
