//! The command's loader and its reader of demos, for the page. `docs/guests.md` specifies the interface, which has
//! the shape of the other guests'.

#![cfg(target_family = "wasm")]
#![allow(unsafe_code, reason = "the host passes addresses")]

mod desk;

use std::cell::RefCell;

use desk::Desk;

#[link(wasm_import_module = "edgedoom")]
unsafe extern "C" {
    safe fn failed(message: *const u8, message_len: usize);
    /// Runs a binary request. Gives the reply's length, or less than zero for a refusal's text of that length.
    safe fn step(request: *const u8, request_len: usize) -> isize;
    /// Writes what the last `step` gave.
    fn take_reply(room: *mut u8);
}

unsafe extern "C" {
    /// Unless something calls this, the linker wraps every export in the C library's start-up and shutdown.
    safe fn __wasm_call_ctors();
}

#[derive(Default)]
struct Instance {
    desk: Desk,
    /// What the last `call` returned, and the body that it points to.
    answer: [usize; 7],
    body: Vec<u8>,
}

thread_local! {
    static INSTANCE: RefCell<Instance> = {
        __wasm_call_ctors();
        std::panic::set_hook(Box::new(|panic| {
            let message = panic.payload_as_str().unwrap_or("the loader panicked");
            failed(message.as_ptr(), message.len());
        }));
        RefCell::default()
    };
}

/// The engine, which is another instance.
fn engine(request: &[u8]) -> Result<Vec<u8>, String> {
    let length = step(request.as_ptr(), request.len());
    let mut reply = vec![0; length.unsigned_abs()];
    // SAFETY: the host writes as many bytes as it has just announced.
    unsafe { take_reply(reply.as_mut_ptr()) };
    if length < 0 { Err(String::from_utf8_lossy(&reply).into()) } else { Ok(reply) }
}

#[unsafe(no_mangle)]
extern "C" fn alloc(len: usize) -> *mut u8 {
    Box::into_raw(Box::<[u8]>::new_uninit_slice(len)).cast()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn call(head: *mut u8, head_len: usize, body: *mut u8, body_len: usize) -> usize {
    // SAFETY: the host has filled both from `alloc`, and gives each once.
    let [head, body] = [(head, head_len), (body, body_len)]
        .map(|(start, len)| unsafe { Vec::from_raw_parts(start, len, len) });
    INSTANCE.with_borrow_mut(|instance| {
        let head = String::from_utf8_lossy(&head);
        let (verb, argument) = head.split_once(' ').unwrap_or((&head, ""));
        let status;
        (status, instance.body) = match instance.desk.obey(verb, argument, body) {
            Ok(body) => (200, body),
            Err(refusal) => (422, refusal.to_string().into()),
        };
        instance.answer =
            [status, 0, 0, instance.body.as_ptr().expose_provenance(), instance.body.len(), 0, 0];
        instance.answer.as_ptr().expose_provenance()
    })
}
