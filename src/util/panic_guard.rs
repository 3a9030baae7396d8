//! Recovery from panics in third-party code, such as a reader that is passed a corrupt file.

use std::cell::Cell;

thread_local! {
    static IS_CATCHING_PANIC: Cell<bool> = const { Cell::new(false) };
}

/// Returns the result of `operation`, or `None` if it panicked.
pub(crate) fn catch_panic<T>(operation: impl FnOnce() -> T) -> Option<T> {
    IS_CATCHING_PANIC.set(true);
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(operation));
    IS_CATCHING_PANIC.set(false);
    result.ok()
}

/// Installs a panic hook that prints nothing inside [`catch_panic`], whose callers report a
/// `Failure` instead.
#[cfg(feature = "cli")]
pub(crate) fn silence_caught_panics() {
    let previous_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic_info| {
        if !IS_CATCHING_PANIC.get() {
            previous_hook(panic_info);
        }
    }));
}
