//! Cooperative cancellation of long computations, by unwinding.
//!
//! An interrupt and an exception from a Python function both cancel a computation. The thread that
//! started it keeps the cause and sets the flag, so no loss needs to return a `Result`.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static CANCEL_FLAG: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

/// Registers the flag that [`check_cancelled`] reads on this thread. Later calls have no effect.
#[cfg(feature = "python")]
pub(crate) fn set_cancel_flag(flag: Arc<AtomicBool>) {
    CANCEL_FLAG.with(|cell| cell.set(flag)).ok();
}

/// Unwinds if this thread's cancel flag is set. Long computations call it between chunks.
pub(crate) fn check_cancelled() {
    if CANCEL_FLAG.with(|cell| cell.get().is_some_and(|flag| flag.load(Ordering::Relaxed))) {
        unwind_cancelled();
    }
}

/// Abandons this thread's computation, without running the panic hook.
pub(crate) fn unwind_cancelled() -> ! {
    std::panic::resume_unwind(Box::new("cancelled"))
}
