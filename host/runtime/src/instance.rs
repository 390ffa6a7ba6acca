//! One running copy of the function.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use anyhow::Context;
use http::{Request, Response, header};

use crate::sandbox::{Answer, Began, Sandbox, Template};
use crate::{Error, ThreadClock};

/// A sandbox that answers requests, one at a time. No reply depends on an earlier request, so one
/// instance can serve any number of games in turn; use one for each thread.
pub struct Instance {
    template: Template,
    /// `None` after a trap: what trapped is dropped, and the next call gets a new sandbox.
    sandbox: Option<Sandbox>,
    must_stop: Option<Arc<AtomicBool>>,
}

impl Instance {
    pub(crate) fn new(template: Template) -> Result<Self, Error> {
        Ok(Self { sandbox: Some(Sandbox::new(&template)?), template, must_stop: None })
    }

    /// Runs tics on a state or a new game.
    pub fn step(&mut self, request: &wire::Request) -> Result<wire::Reply, Error> {
        let head = format!("POST /v1/step\ncontent-type: {}", wire::binary::MEDIA_TYPE);
        let response = self.exchange(&head, &wire::binary::encode_request(request))?;
        if response.status().is_success() {
            return Ok(wire::binary::decode_reply(response.body()).context("the reply is damaged")?);
        }
        Err(Error::refusal(response.body()))
    }

    /// Runs steps for up to four seats. Those that [share their tics](model::Step::shares_tics_with) and their world
    /// are run as one, and then each reply's state has all their seats.
    #[doc(hidden)]
    pub fn step_shared(
        &mut self,
        requests: &[wire::Request],
    ) -> Result<Vec<Result<wire::Reply, wire::Problem>>, Error> {
        let mut body = Vec::new();
        requests
            .iter()
            .for_each(|it| wire::binary::add_parcel(&mut body, 0, &[&wire::binary::encode_request(it)]));
        let answer = self.ask("shared", &body, Some((Instant::now(), ThreadClock::start())))?;
        if answer.status != 200 {
            return Err(Error::refusal(answer.body[0]));
        }
        let replies = wire::binary::parcels(answer.body[0]).context("the replies are cut short")?;
        Ok(replies.into_iter().map(|(status, body)| wire::binary::decode_response(status, body)).collect())
    }

    /// Answers a request to any of the function's routes, as it would over HTTP. A refusal is a response
    /// like any other.
    pub fn call(&mut self, request: &Request<impl AsRef<[u8]>>) -> Result<Response<Vec<u8>>, Error> {
        let mut head = String::with_capacity(1024);
        head.extend([
            request.method().as_str(),
            " ",
            request.uri().path_and_query().map_or("/", |it| it.as_str()),
        ]);
        for (name, value) in request.headers() {
            head.extend(["\n", name.as_str(), ": ", &String::from_utf8_lossy(value.as_bytes())]);
        }
        self.exchange(&head, request.body().as_ref())
    }

    /// While `flag` is set, from any thread, a call ends at its next check of the deadline as if it had passed.
    pub fn stop_when(&mut self, flag: Arc<AtomicBool>) {
        self.must_stop = Some(flag);
    }

    /// The size of the sandbox's memory, which never shrinks. Most of it is shared with other instances.
    pub fn memory_bytes(&self) -> usize {
        self.sandbox.as_ref().map_or(0, Sandbox::memory_bytes)
    }

    fn exchange(&mut self, head: &str, body: &[u8]) -> Result<Response<Vec<u8>>, Error> {
        let answer = self.ask(head, body, Some((Instant::now(), ThreadClock::start())))?;
        Ok(answer.to_response()?)
    }

    /// Calls the guest. The deadline counts from `began`.
    pub(crate) fn ask(&mut self, head: &str, body: &[u8], began: Option<Began>) -> Result<Answer<'_>, Error> {
        let mut sandbox = self.sandbox.take().map_or_else(|| Sandbox::new(&self.template), Ok)?;
        let returned = sandbox.call(head, body, began, &self.must_stop)?;
        Ok(self.sandbox.insert(sandbox).answer(returned))
    }
}

impl Answer<'_> {
    /// The body is copied once, from the guest's memory to where it is sent from.
    fn to_response(&self) -> anyhow::Result<Response<Vec<u8>>> {
        let mut response = Response::new(self.body.concat());
        *response.status_mut() = self.status.try_into()?;
        for (name, value) in str::from_utf8(self.headers)?.lines().filter_map(|line| line.split_once(": ")) {
            response.headers_mut().append(header::HeaderName::try_from(name)?, value.try_into()?);
        }
        Ok(response)
    }
}
