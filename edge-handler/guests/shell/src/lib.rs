//! What all guests share: the one handler of an instance, the exports that bake and call it, and the heap.
//! `docs/guests.md` specifies the interface.

#![cfg(target_family = "wasm")]
#![allow(unsafe_code, reason = "the host passes addresses, and the heap is ours")]

mod heap;

use std::borrow::Cow;
use std::cell::RefCell;

use edge_handler::{Clock, Handler, Request};

#[link(wasm_import_module = "edgedoom")]
unsafe extern "C" {
    safe fn progress(what: *const u8, what_len: usize, done: usize, total: usize);
    safe fn failed(message: *const u8, message_len: usize);
}

unsafe extern "C" {
    /// Unless something calls this, the linker wraps every export in the C library's start-up and shutdown.
    safe fn __wasm_call_ctors();
}

struct Instance {
    handler: Handler,
    /// What the last `call` returned, and the parts of it that nothing else owns.
    answer: [usize; 7],
    owned: (String, Vec<u8>),
}

thread_local! {
    // A trap unwinds nothing, so it leaves this borrowed and every later request traps too. A host that
    // wrongly keeps a broken instance can thus never get an answer from it.
    static INSTANCE: RefCell<Option<Instance>> = const { RefCell::new(None) };
}

fn with_instance<T>(work: impl FnOnce(&mut Instance) -> T) -> T {
    INSTANCE.with(|instance| {
        let mut instance = instance.try_borrow_mut().expect("this instance trapped and must be replaced");
        work(instance.as_mut().expect("this guest was not baked"))
    })
}

/// Lends the handler for one request.
pub fn with_handler<T>(work: impl FnOnce(&mut Handler) -> T) -> T {
    with_instance(|instance| work(&mut instance.handler))
}

/// Defines the exports `boot` and `call`, for a guest with this clock and this log for panics.
#[macro_export]
macro_rules! export {
    (clock: $clock:expr, log: $log:expr) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn boot(bundle: *mut u8, len: usize, site: *mut u8, site_len: usize) -> bool {
            // SAFETY: the host's side of the interface.
            let (bundle, site) = unsafe { ($crate::take(bundle, len), $crate::take(site, site_len)) };
            $crate::boot(bundle, site, $log)
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn call(head: *mut u8, len: usize, body: *mut u8, body_len: usize) -> usize {
            // SAFETY: the host's side of the interface, which the canonical ABI also keeps.
            let (head, body) = unsafe { ($crate::take(head, len), $crate::take(body, body_len)) };
            $crate::call(&head, &body, $clock)
        }
    };
}

/// Tells the host why the guest cannot go on.
pub fn fail(message: &str) {
    failed(message.as_ptr(), message.len());
}

/// The heap aligns everything to eight bytes, which is more than a bundle needs.
#[unsafe(no_mangle)]
extern "C" fn alloc(len: usize) -> *mut u8 {
    Box::into_raw(Box::<[u8]>::new_uninit_slice(len)).cast()
}

/// # Safety
/// The bytes come from `alloc(len)` or the component model's equivalent, are filled, and are taken once.
pub unsafe fn take(start: *mut u8, len: usize) -> Box<[u8]> {
    // SAFETY: by this function's contract, that is an allocated and initialised `[u8]` of this length.
    unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(start, len)) }
}

#[doc(hidden)]
pub fn boot(bundle: Box<[u8]>, site: Box<[u8]>, log: fn(&str)) -> bool {
    __wasm_call_ctors();
    std::panic::set_hook(Box::new(|panic| fail(panic.payload_as_str().unwrap_or("the guest panicked"))));
    let report = &mut |what: &str, done, total| progress(what.as_ptr(), what.len(), done, total);
    match Handler::boot(Box::leak(bundle), Box::leak(site), report) {
        Ok(handler) => INSTANCE.set(Some(Instance { handler, answer: [0; 7], owned: Default::default() })),
        Err(message) => {
            fail(&message);
            return false;
        }
    }
    std::panic::set_hook(Box::new(move |panic| log(&format!("edgedoom {panic}"))));
    heap::start_serving();
    true
}

#[doc(hidden)]
pub fn call(head: &[u8], body: &[u8], clock: Option<Clock>) -> usize {
    with_instance(|instance| {
        instance.owned = Default::default();
        let response = match str::from_utf8(head).unwrap_or_default() {
            // The head of every HTTP request has a space in it.
            "resident" => instance.handler.step_resident(body),
            "shared" => instance.handler.step_shared(body),
            head => instance.handler.handle(&Request::from_head(head, body), clock),
        };
        let [head, body, tail] = [response.head.as_bytes(), &response.body, response.tail];
        let at = |bytes: &[u8]| bytes.as_ptr().expose_provenance();
        instance.answer =
            [response.status.into(), at(head), head.len(), at(body), body.len(), at(tail), tail.len()];
        // What is borrowed lies in the handler, which nothing touches before the next call.
        let body = if let Cow::Owned(body) = response.body { body } else { Vec::new() };
        instance.owned = (response.head, body);
        instance.answer.as_ptr().expose_provenance()
    })
}
