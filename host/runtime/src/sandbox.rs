//! One instantiation of the baked module, and the little that it needs of its host.
//!
//! It is the module inside the `wasi:http` component, called as docs/guests.md says. The component's wrapping would
//! only be instantiated again for every request.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use anyhow::Context;
use wasmtime::{
    Caller, Extern, InstancePre, Linker, Memory, Module, ModuleExport, ResourceLimiter, Store, TypedFunc,
    WasmBacktrace, format_err,
};

use crate::memory::{Lease, Pool};
use crate::{Error, ThreadClock};

/// A panic's message is cut to this length.
const LAST_WORDS_BYTES: usize = 1024;

/// When a request began, by the wall's clock and by its thread's.
pub type Began = (Instant, ThreadClock);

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

/// What every sandbox of one game starts from.
#[derive(Clone)]
pub struct Template {
    linked: InstancePre<Host>,
    /// `memory`, `alloc` and `call`.
    exports: [ModuleExport; 3],
    memories: Arc<Pool>,
    caps: Caps,
}

impl Template {
    pub fn new(module: &Module, memories: Arc<Pool>) -> Result<Self, Error> {
        let export = |name| {
            module.get_export_index(name).with_context(|| format!("the guest does not export `{name}`"))
        };
        Ok(Self {
            linked: linker(module)?.instantiate_pre(module)?,
            exports: [export("memory")?, export("alloc")?, export("call")?],
            memories,
            caps: Caps::default(),
        })
    }

    pub fn with_caps(&self, caps: Caps) -> Self {
        Self { caps, ..self.clone() }
    }
}

pub struct Sandbox {
    store: Store<Host>,
    memory: Memory,
    alloc: TypedFunc<u32, u32>,
    call: TypedFunc<(u32, u32, u32, u32), u32>,
    lease: Lease,
}

/// A status, and where in the guest's memory the headers and the two parts of the body lie.
pub struct Returned(u16, [Range<usize>; 3]);

/// What the guest returned, where it lies in its memory.
pub struct Answer<'a> {
    pub status: u16,
    pub headers: &'a [u8],
    pub body: [&'a [u8]; 2],
}

impl Sandbox {
    pub fn new(template: &Template) -> Result<Self, Error> {
        let host = Host {
            caps: template.caps,
            began: None,
            must_stop: None,
            memory_bytes: 0,
            last_words: Vec::new(),
        };
        let mut store = Store::new(template.linked.module().engine(), host);
        store.limiter(|host| host);
        let lease = template.memories.lease();
        let instance = lease.supply(|| template.linked.instantiate(&mut store))?;
        let [memory, alloc, call] = template.exports.map(|it| instance.get_module_export(&mut store, &it));
        let function = |export: Option<Extern>| export?.into_func();
        Ok(Self {
            memory: memory.and_then(Extern::into_memory).context("`memory` is not a memory")?,
            alloc: function(alloc).context("`alloc` is not a function")?.typed(&store)?,
            call: function(call).context("`call` is not a function")?.typed(&store)?,
            store,
            lease,
        })
    }

    /// The deadline counts from `began`. After an error the sandbox must be dropped.
    pub fn call(
        &mut self,
        head: &str,
        body: &[u8],
        began: Option<Began>,
        must_stop: &Option<Arc<AtomicBool>>,
    ) -> Result<Returned, Error> {
        let Self { store, memory, alloc, call, lease } = self;
        store.data_mut().began = began;
        store.data_mut().must_stop.clone_from(must_stop);
        let returned = lease.watch(|| {
            let mut pass = |bytes: &[u8]| -> wasmtime::Result<(u32, u32)> {
                let len = bytes.len().try_into()?;
                let at = alloc.call(&mut *store, len)?;
                memory.write(&mut *store, at as usize, bytes)?;
                Ok((at, len))
            };
            let (head, body) = (pass(head.as_bytes())?, pass(body)?);
            let at = call.call(&mut *store, (head.0, head.1, body.0, body.1))?;
            Returned::read(memory.data(&*store), at).ok_or_else(|| format_err!("its answer is out of bounds"))
        });
        returned.map_err(|trap| self.explain(trap))
    }

    pub fn answer(&self, Returned(status, parts): Returned) -> Answer<'_> {
        let [headers, first, second] = parts.map(|part| &self.memory.data(&self.store)[part]);
        Answer { status, headers, body: [first, second] }
    }

    pub fn memory_bytes(&self) -> usize {
        self.store.data().memory_bytes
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

impl Returned {
    /// `None` unless it all lies in the memory.
    fn read(memory: &[u8], at: u32) -> Option<Self> {
        let words: &[_; 7] = memory.get(at as usize..)?.as_chunks().0.first_chunk()?;
        let [status, parts @ ..] = words.map(|word| u32::from_le_bytes(word) as usize);
        let part = |first: usize| {
            let end = parts[first].checked_add(parts[first + 1]).filter(|&end| end <= memory.len())?;
            Some(parts[first]..end)
        };
        Some(Self(status.try_into().ok()?, [part(0)?, part(2)?, part(4)?]))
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
fn linker(module: &Module) -> wasmtime::Result<Linker<Host>> {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let now = |guest: Caller<Host>| -> wasmtime::Result<u64> {
        guest.data().check_deadline()?;
        Ok(START.elapsed().as_nanos() as u64)
    };
    let mut linker = Linker::new(module.engine());
    for (interface, name) in module.imports().map(|import| (import.module(), import.name())) {
        match name {
            "now" => linker.func_wrap(interface, name, now)?,
            "get-stderr" => linker.func_wrap(interface, name, || 0u32)?,
            "[method]output-stream.blocking-write-and-flush" => linker.func_wrap(interface, name, note)?,
            "[resource-drop]output-stream" => linker.func_wrap(interface, name, |_: u32| ())?,
            _ => continue,
        };
    }
    linker.define_unknown_imports_as_traps(module)?;
    Ok(linker)
}

/// Keeps what the guest writes to standard error, and tells it that all went well.
fn note(mut guest: Caller<Host>, _stream: u32, at: u32, len: u32, outcome: u32) -> wasmtime::Result<()> {
    let memory = guest.get_export("memory").and_then(Extern::into_memory);
    let memory = memory.ok_or_else(|| format_err!("the guest has no memory"))?;
    let mut words = vec![0; (len as usize).min(LAST_WORDS_BYTES - guest.data().last_words.len())];
    memory.read(&guest, at as usize, &mut words)?;
    guest.data_mut().last_words.extend(words);
    Ok(memory.write(&mut guest, outcome as usize, &[0])?)
}

#[cfg(test)]
mod tests {
    use wasm_encoder::{
        CodeSection, EntityType, ExportKind, ExportSection, Function, FunctionSection, ImportSection,
        MemorySection, MemoryType, TypeSection, ValType::I32,
    };

    use super::*;
    use crate::{engine, memory};

    /// Its `call` writes the body to standard error twice, and traps.
    fn complainer() -> Vec<u8> {
        let (mut types, mut imports) = (TypeSection::new(), ImportSection::new());
        types.ty().function([I32; 4], []);
        types.ty().function([I32], [I32]);
        types.ty().function([I32; 4], [I32]);
        let write = "[method]output-stream.blocking-write-and-flush";
        imports.import("wasi:io/streams", write, EntityType::Function(0));
        let (mut functions, mut memories) = (FunctionSection::new(), MemorySection::new());
        functions.function(1).function(2);
        let (minimum, maximum) = (1, None);
        memories.memory(MemoryType {
            minimum,
            maximum,
            memory64: false,
            shared: false,
            page_size_log2: None,
        });
        let (mut exports, mut code) = (ExportSection::new(), CodeSection::new());
        exports.export("memory", ExportKind::Memory, 0);
        exports.export("alloc", ExportKind::Func, 1).export("call", ExportKind::Func, 2);
        let (mut alloc, mut call) = (Function::new([]), Function::new([]));
        alloc.instructions().i32_const(16).end();
        for _ in 0..2 {
            call.instructions().i32_const(0).local_get(2).local_get(3).i32_const(0).call(0);
        }
        call.instructions().unreachable().end();
        code.function(&alloc).function(&call);
        let mut module = wasm_encoder::Module::new();
        module.section(&types).section(&imports).section(&functions).section(&memories);
        module.section(&exports).section(&code);
        module.finish()
    }

    #[test]
    fn a_trap_is_told_in_the_guest_s_last_words() {
        let module = Module::new(engine::shared().unwrap(), complainer()).unwrap();
        let memories = Pool::new(memory::unnamed_file(&[0; 1 << 16]).unwrap(), 1 << 16).unwrap();
        let template = Template::new(&module, memories).unwrap();
        let told = |body: &[u8]| match Sandbox::new(&template).unwrap().call("", body, None, &None) {
            Err(Error::Trapped { message, .. }) => message,
            _ => panic!("it did not trap"),
        };
        assert_eq!(told(b"oh no\n"), "oh no\noh no");
        assert_eq!(told(&[b'a'; 1000]), "a".repeat(LAST_WORDS_BYTES));
        assert!(told(b"").contains("unreachable"));
        assert!(told(&[b'a'; 1 << 16]).contains("out of bounds"));
    }

    #[test]
    fn an_answer_must_lie_in_the_memory() {
        let read = |words: [u32; 7], at| {
            let memory = [&[0; 4][..], words.map(u32::to_le_bytes).as_flattened()].concat();
            Returned::read(&memory, at).map(|Returned(status, parts)| (status, parts))
        };
        assert_eq!(read([200, 0, 4, 4, 28, 32, 0], 4), Some((200, [0..4, 4..32, 32..32])));
        assert_eq!(read([200, 0, 4, 4, 28, 32, 0], 8), None);
        assert_eq!(read([200, 0, 4, 4, 28, 32, 0], u32::MAX), None);
        assert_eq!(read([200, 0, 4, 4, 29, 32, 0], 4), None);
        assert_eq!(read([200, 0, 4, 4, 28, u32::MAX, 2], 4), None);
        assert_eq!(read([1 << 16, 0, 4, 4, 28, 32, 0], 4), None);
    }
}
