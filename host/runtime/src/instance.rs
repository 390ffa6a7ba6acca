//! One running copy of the function, and the little that it needs of its host.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use anyhow::Context;
use http::{Request, Response, header};
use wasmtime::component::{
    Component, ComponentExportIndex, Func, InstancePre, Linker, Resource, Val, WasmList, WasmStr,
};
use wasmtime::{ResourceLimiter, Store, StoreContextMut, WasmBacktrace};

use crate::memory::{Lease, Pool};
use crate::{Error, ThreadClock};

/// A panic's message is cut to this length.
const LAST_WORDS_BYTES: usize = 1024;

/// When a request began, by the wall's clock and by its thread's.
type Began = (Instant, ThreadClock);
/// The status, the headers and the two parts of the body.
type Returned = (u16, WasmStr, WasmList<u8>, WasmList<u8>);

/// What one request may use before it is stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caps {
    /// Processor time, checked between tics and at a request's end. By default a minute.
    pub deadline: Duration,
    /// The size of an instance's memory, game data included. By default 2 GiB.
    pub memory_bytes: usize,
}

impl Default for Caps {
    fn default() -> Self {
        Self { deadline: Duration::from_secs(60), memory_bytes: 2 << 30 }
    }
}

/// What every instance of one game starts from.
#[derive(Clone)]
pub(crate) struct Template {
    linked: InstancePre<Host>,
    call: ComponentExportIndex,
    memories: Arc<Pool>,
    caps: Caps,
}

impl Template {
    pub fn new(component: &Component, memories: Arc<Pool>) -> Result<Self, Error> {
        let call = component.get_export_index(None, "call").context("the guest does not export `call`")?;
        Ok(Self {
            linked: linker(component)?.instantiate_pre(component)?,
            call,
            memories,
            caps: Caps::default(),
        })
    }

    pub fn with_caps(&self, caps: Caps) -> Self {
        Self { caps, ..self.clone() }
    }
}

/// A sandbox that answers requests, one at a time. No reply depends on an earlier request, so one
/// instance can serve any number of games in turn; use one for each thread.
pub struct Instance {
    template: Template,
    /// `None` after a trap: what trapped is dropped, and the next call gets a new sandbox.
    sandbox: Option<Sandbox>,
    must_stop: Option<Arc<AtomicBool>>,
}

struct Sandbox {
    store: Store<Host>,
    call: Func,
    memory: Lease,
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
        self.sandbox.as_ref().map_or(0, |sandbox| sandbox.store.data().memory_bytes)
    }

    fn exchange(&mut self, head: &str, body: &[u8]) -> Result<Response<Vec<u8>>, Error> {
        let answer = self.ask(head, body, Some((Instant::now(), ThreadClock::start())))?;
        Ok(answer.to_response()?)
    }

    /// Calls the guest. The deadline counts from `began`.
    pub(crate) fn ask(&mut self, head: &str, body: &[u8], began: Option<Began>) -> Result<Answer<'_>, Error> {
        let mut sandbox = self.sandbox.take().map_or_else(|| Sandbox::new(&self.template), Ok)?;
        let host = sandbox.store.data_mut();
        host.must_stop.clone_from(&self.must_stop);
        host.began = began;
        let (status, headers, first, second) =
            sandbox.call(head, body).map_err(|trap| sandbox.explain(trap))?;
        let store = &self.sandbox.insert(sandbox).store;
        let body = [first.as_le_slice(store), second.as_le_slice(store)];
        Ok(Answer { status, headers: headers.to_str(store)?, body })
    }
}

/// What the guest returned, where it lies in its memory.
pub(crate) struct Answer<'a> {
    pub status: u16,
    headers: Cow<'a, str>,
    pub body: [&'a [u8]; 2],
}

impl Answer<'_> {
    /// The body is copied once, from the guest's memory to where it is sent from.
    fn to_response(&self) -> anyhow::Result<Response<Vec<u8>>> {
        let mut response = Response::new(self.body.concat());
        *response.status_mut() = self.status.try_into()?;
        for (name, value) in self.headers.lines().filter_map(|line| line.split_once(": ")) {
            response.headers_mut().append(header::HeaderName::try_from(name)?, value.try_into()?);
        }
        Ok(response)
    }
}

impl Sandbox {
    fn new(template: &Template) -> Result<Self, Error> {
        let host = Host {
            caps: template.caps,
            began: None,
            must_stop: None,
            memory_bytes: 0,
            last_words: Vec::new(),
        };
        let mut store = Store::new(template.linked.engine(), host);
        store.limiter(|host| host);
        let memory = template.memories.lease();
        let instance = memory.supply(|| template.linked.instantiate(&mut store))?;
        let call = instance.get_func(&mut store, template.call).context("`call` is not a function")?;
        Ok(Self { store, call, memory })
    }

    fn call(&mut self, head: &str, body: &[u8]) -> wasmtime::Result<Returned> {
        let call = self.call.typed::<(&str, &[u8]), (Returned,)>(&self.store)?;
        Ok(self.memory.watch(|| call.call(&mut self.store, (head, body)))?.0)
    }

    fn explain(&self, trap: wasmtime::Error) -> Error {
        trap.downcast().unwrap_or_else(|trap| {
            let last_words = String::from_utf8_lossy(&self.store.data().last_words);
            Error::Trapped {
                message: match last_words.trim() {
                    "" => trap.root_cause().to_string(),
                    words => words.into(),
                },
                backtrace: trap.downcast_ref().map(WasmBacktrace::to_string).unwrap_or_default(),
            }
        })
    }
}

struct Host {
    caps: Caps,
    began: Option<Began>,
    must_stop: Option<Arc<AtomicBool>>,
    memory_bytes: usize,
    last_words: Vec<u8>,
}

impl Host {
    /// Only this thread's processor time counts, so a starved or suspended machine stops nothing.
    fn check_deadline(&self) -> Result<(), Error> {
        let deadline = self.caps.deadline;
        // The second takes a system call, and cannot be true without the first.
        let is_late =
            self.began.is_some_and(|(wall, own)| wall.elapsed() > deadline && own.elapsed() > deadline);
        let is_stopped = self.must_stop.as_ref().is_some_and(|flag| flag.load(Relaxed));
        if is_late || is_stopped { Err(Error::Deadline(deadline)) } else { Ok(()) }
    }
}

impl ResourceLimiter for Host {
    fn memory_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        if desired > self.caps.memory_bytes {
            return Err(Error::Memory(self.caps.memory_bytes).into());
        }
        self.memory_bytes = desired;
        Ok(true)
    }

    /// Wizer admits no module that can grow a table.
    fn table_growing(&mut self, _: usize, _: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(true)
    }
}

/// `call` reads the clock, and writes to standard error if it panics. All other imports serve `wasi:http`,
/// which is not used here, and trap.
fn linker(component: &Component) -> wasmtime::Result<Linker<Host>> {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let mut linker = Linker::<Host>::new(component.engine());
    for (name, _) in component.component_type().imports(component.engine()) {
        let mut interface = linker.instance(name)?;
        match name.split('@').next() {
            Some("wasi:clocks/monotonic-clock") => {
                interface.func_wrap("now", |store: StoreContextMut<Host>, ()| {
                    store.data().check_deadline()?;
                    Ok((START.elapsed().as_nanos() as u64,))
                })?;
            }
            Some("wasi:cli/stderr") => {
                interface.func_wrap("get-stderr", |_, ()| Ok((Resource::<()>::new_own(0),)))?;
            }
            Some("wasi:io/streams") => {
                let write = "[method]output-stream.blocking-write-and-flush";
                interface.func_new(write, |mut store, _, arguments, results| {
                    if let [Val::Resource(stream), Val::List(bytes)] = arguments {
                        let words = &mut store.data_mut().last_words;
                        words.extend(bytes.iter().filter_map(|byte| match byte {
                            Val::U8(byte) => Some(byte),
                            _ => None,
                        }));
                        words.truncate(LAST_WORDS_BYTES);
                        stream.resource_drop(&mut store)?;
                    }
                    results.fill(Val::Result(Ok(None)));
                    Ok(())
                })?;
            }
            _ => {}
        }
    }
    linker.define_unknown_imports_as_traps(component)?;
    Ok(linker)
}
