//! Plays a demo against a deployment, and checks every reply against the local engine.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use http::Response;
use model::{Start, Step, TIC_RATE, Tic};
use runtime::{Data, Game};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use wad::demo::Demo;
use wire::{Encoding, Frame, Reply, Request, binary};

/// Of `/v1/info`, what every release has.
#[derive(Deserialize)]
struct Info {
    version: String,
    game: Value,
    maps: Vec<String>,
    settings: Value,
}

/// Times are in milliseconds, and bytes are those of bodies.
#[derive(Serialize)]
pub struct Report {
    pub demo: String,
    pub requests: usize,
    /// `/v1/info`, with connecting and any cold start.
    pub first_request_ms: f64,
    pub latency_ms: Percentiles,
    /// From `Server-Timing`, where the host has a clock.
    pub function_ms: Option<Percentiles>,
    pub bytes_up: u64,
    pub bytes_down: u64,
    pub hour: Hour,
}

#[derive(Serialize)]
pub struct Hour {
    pub fps: u32,
    pub requests: u64,
    pub bytes_up: u64,
    pub bytes_down: u64,
}

#[derive(Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p90: f64,
    pub p99: f64,
    pub max: f64,
}

/// Plays at most `tics` of a demo, or without one of the first of the game's own that is on a deployed map.
pub fn probe(url: &str, data: &Data, demo: Option<&str>, tics: usize) -> Result<Report> {
    let loaded = data.load()?;
    let game = wad::Bundle::parse(&loaded.bundle)?;
    let remote = Remote::new(url);
    let (info, first_request_ms) = remote.info()?;
    let identity = format!("{:032x}", u128::from_be_bytes(game.identity));
    if info.game["identity"] != identity {
        bail!(
            "{url} runs other game data, {} ({}), than {:?} ({identity}); give the --iwad, --file and --deh \
             that it was packed with",
            info.game["title"],
            info.game["identity"].as_str().unwrap_or_default().escape_debug(),
            game.title,
        );
    }
    let (name, mut demo) = choose_demo(demo, &game, &info.maps)?;
    demo.tics.truncate(tics);
    // A deployment of fewer maps ends the game where the whole one goes on.
    let local = match info.maps.len() == game.maps.len() {
        true => Game::load(data)?,
        false => Game::from_bundle(&game.only_maps(&info.maps)?)?,
    };
    let samples =
        play(&remote, &local, &demo).map_err(|error| match info.version == env!("CARGO_PKG_VERSION") {
            true => error,
            false => error.context(format!("the deployment runs another release, {:?}", info.version)),
        })?;

    let requests = samples.len();
    let mean =
        |bytes: fn(&Sample) -> usize| (samples.iter().map(bytes).sum::<usize>() / requests.max(1)) as u64;
    let (bytes_up, bytes_down) = (mean(|sample| sample.up), mean(|sample| sample.down));
    let fps = u32::deserialize(&info.settings["max_fps"])?.min(TIC_RATE);
    let hourly = u64::from(fps) * 3600;
    Ok(Report {
        latency_ms: Percentiles::of(samples.iter().map(|sample| sample.latency_ms))
            .with_context(|| format!("{name} has no tics"))?,
        function_ms: Percentiles::of(samples.iter().filter_map(|sample| sample.function_ms)),
        demo: name,
        requests,
        first_request_ms,
        bytes_up,
        bytes_down,
        hour: Hour { fps, requests: hourly, bytes_up: hourly * bytes_up, bytes_down: hourly * bytes_down },
    })
}

fn choose_demo(name: Option<&str>, game: &wad::Bundle, maps: &[String]) -> Result<(String, Demo)> {
    let parse = |bytes: &[u8]| {
        let mut demo = Demo::parse(bytes, game.rules.mode)?;
        // A deployment of an older release takes no complevel.
        demo.game
            .complevel
            .take_if(|level| *level == model::Complevel::Vanilla && !game.complevel.is_later());
        Ok::<_, wad::Error>(demo)
    };
    if let Some(name) = name {
        let bytes = crate::demo_file::read(Path::new(name), game)?;
        return Ok((name.into(), parse(&bytes).context(name.to_owned())?));
    }
    let own = ["DEMO1", "DEMO2", "DEMO3", "DEMO4"].into_iter();
    let mut own = own.filter_map(|name| Some((name.to_owned(), parse(game.lump(name)?).ok()?)));
    let deployed = |demo: &Demo| demo.game.map.as_ref().is_some_and(|map| maps.contains(map));
    if let Some(found) = own.find(|(_, demo)| demo.seats == 1 && deployed(demo)) {
        return Ok(found);
    }
    let map = maps.first().context("the deployment has no maps")?;
    let walk = (0..60 * TIC_RATE).map(|tic| {
        let turn = if tic % 70 < 50 { 0 } else { 1024 };
        [Some(model::Cmd { forward: 25, side: 0, turn, buttons: (tic % 35 == 0).into() }), None, None, None]
    });
    let new = model::NewGame { map: Some(map.clone()), ..Default::default() };
    Ok((format!("a walk through {}", map.escape_debug()), Demo::new(new, walk.collect())))
}

struct Sample {
    latency_ms: f64,
    function_ms: Option<f64>,
    up: usize,
    down: usize,
}

/// Sends what the page would on a fast network: one tic a request, for a coded frame.
fn play(remote: &Remote, local: &Game, demo: &Demo) -> Result<Vec<Sample>> {
    let mut local = local.instance()?;
    let mut decoder = frame_codec::Decoder::default();
    let mut start = Start::New(demo.game.clone());
    let mut samples = Vec::new();
    for (number, &cmds) in (1..).zip(&demo.tics) {
        let step =
            Step { start, tics: vec![Tic { cmds, ..Tic::default() }], view: demo.view, ..Step::default() };
        let request = Request { held: decoder.held(), ..Request::new(step.clone(), Encoding::Coded) };
        let (reply, sample) = remote.step(&request).with_context(|| format!("tic {number}"))?;
        let expected = local.step(&Request::new(step, Encoding::Indexed))?;
        if let Some(what) = difference(&reply, &expected, &mut decoder) {
            bail!("tic {number}: the deployment's {what} differs from the local engine's");
        }
        samples.push(sample);
        start = Start::State(reply.outcome.state);
    }
    Ok(samples)
}

fn difference(reply: &Reply, expected: &Reply, decoder: &mut frame_codec::Decoder) -> Option<&'static str> {
    let picture = match &reply.frame {
        Some(Frame::Coded(bytes)) => decoder.decode(bytes).ok(),
        _ => None,
    };
    let pictures = picture.zip(expected.frame.as_ref().and_then(Frame::image));
    if reply.outcome.state != expected.outcome.state {
        Some("state")
    } else if pictures.is_none_or(|(one, other)| one != other) {
        Some("frame")
    } else {
        (reply.outcome != expected.outcome).then_some("description of the game")
    }
}

struct Remote<'a> {
    url: &'a str,
    agent: ureq::Agent,
}

impl<'a> Remote<'a> {
    fn new(url: &'a str) -> Self {
        // The system's authorities, or those in SSL_CERT_FILE.
        let roots = rustls_native_certs::load_native_certs().certs;
        let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
        #[expect(
            deprecated,
            reason = "the other provider takes minutes to build, and a probe sends no secret"
        )]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::new_with_certs(&roots))
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let mut config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(Duration::from_secs(30)));
        if ["//localhost", "//127.", "//[::1]"].iter().any(|host| url.contains(host)) {
            config = config.proxy(None);
        }
        Self { url, agent: config.build().into() }
    }

    fn info(&self) -> Result<(Info, f64)> {
        let (response, ms) = self.send("GET", "/v1/info", ())?;
        let info = serde_json::from_slice(response.body());
        Ok((info.with_context(|| format!("{} is not an edgedoom deployment: /v1/info", self.url))?, ms))
    }

    fn step(&self, request: &Request) -> Result<(Reply, Sample)> {
        let body = binary::encode_request(request);
        let (response, latency_ms) = self.send("POST", "/v1/step", body.as_slice())?;
        let timings =
            response.headers().get_all("server-timing").iter().filter_map(|value| value.to_str().ok());
        let function_ms = (timings.flat_map(|list| list.split(',')))
            .find_map(|timing| timing.trim().strip_prefix("step;dur=")?.parse().ok());
        let sample = Sample { latency_ms, function_ms, up: body.len(), down: response.body().len() };
        Ok((binary::decode_reply(response.body())?, sample))
    }

    fn send(
        &self,
        method: &str,
        path: &str,
        body: impl ureq::AsSendBody,
    ) -> Result<(Response<Vec<u8>>, f64)> {
        let url = format!("{}{path}", self.url);
        let request =
            http::Request::builder().method(method).uri(&url).header("content-type", binary::MEDIA_TYPE);
        let started = Instant::now();
        let response = self.agent.run(request.body(body)?).and_then(|response| {
            let (head, mut body) = response.into_parts();
            Ok(Response::from_parts(head, body.read_to_vec()?))
        });
        let ms = started.elapsed().as_secs_f64() * 1000.0;
        let response = response.map_err(|error| anyhow!("cannot reach {url}: {error}"))?;
        if response.status().is_success() {
            return Ok((response, ms));
        }
        let problem = serde_json::from_slice::<wire::Problem>(response.body());
        let why = match (problem, response.headers().get("location")) {
            (Ok(problem), _) => format!(": {}", problem.detail.replace(char::is_control, " ")),
            (_, Some(location)) => format!(", pointing to {location:?}"),
            _ => String::new(),
        };
        bail!("{url} answered {}{why}", response.status())
    }
}

impl Percentiles {
    fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<_> = values.collect();
        values.sort_by(f64::total_cmp);
        let max = *values.last()?;
        let at = |percent: usize| values[(values.len() * percent).div_ceil(100) - 1];
        Some(Self { p50: at(50), p90: at(90), p99: at(99), max })
    }
}

#[test]
fn percentiles_are_by_nearest_rank() {
    let of_200 = Percentiles::of((1..=200).rev().map(f64::from)).unwrap();
    assert_eq!([of_200.p50, of_200.p90, of_200.p99, of_200.max], [100.0, 180.0, 198.0, 200.0]);
    assert_eq!(Percentiles::of([7.0].into_iter()).unwrap().p50, 7.0);
    assert!(Percentiles::of([].into_iter()).is_none());
}
