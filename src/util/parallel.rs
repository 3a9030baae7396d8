//! Data parallelism. The order of results does not depend on the number of threads.
//!
//! WebAssembly has one thread, so there these are sequential loops and rayon is not linked.

pub use backend::{collect_indexed, for_each, join, map, run_sequentially, thread_count};

#[cfg(not(target_arch = "wasm32"))]
mod backend {
    use std::cell::Cell;

    pub use rayon::current_num_threads as thread_count;
    use rayon::prelude::*;

    /// Below this many values, scheduling a task costs more than it saves.
    const MIN_VALUES_PER_TASK: usize = 1 << 14;

    thread_local! {
        static IS_SEQUENTIAL: Cell<bool> = const { Cell::new(false) };
    }

    /// Runs `operation` with this module's loops on the current thread. Code that holds a lock needs
    /// this: a thread that took one of its tasks could otherwise go on to wait for that lock.
    pub fn run_sequentially<T>(operation: impl FnOnce() -> T) -> T {
        struct RestoreGuard(bool);
        impl Drop for RestoreGuard {
            fn drop(&mut self) {
                IS_SEQUENTIAL.set(self.0);
            }
        }
        let _guard = RestoreGuard(IS_SEQUENTIAL.replace(true));
        operation()
    }

    pub fn join<A: Send, B: Send>(
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if IS_SEQUENTIAL.get() { (first(), second()) } else { rayon::join(first, second) }
    }

    /// Maps `items` in parallel. Each item should be a substantial task.
    pub fn map<I: Send, T: Send>(
        items: impl IntoIterator<Item = I>,
        operation: impl Fn(I) -> T + Sync + Send,
    ) -> Vec<T> {
        if IS_SEQUENTIAL.get() {
            return items.into_iter().map(operation).collect();
        }
        Vec::from_iter(items).into_par_iter().map(operation).collect()
    }

    /// Collects `compute_value(index)` for each index below `count`. Each call should be cheap.
    pub fn collect_indexed<T: Send>(
        count: usize,
        compute_value: impl Fn(usize) -> T + Sync + Send,
    ) -> Vec<T> {
        if IS_SEQUENTIAL.get() {
            return (0..count).map(compute_value).collect();
        }
        (0..count).into_par_iter().with_min_len(MIN_VALUES_PER_TASK).map(compute_value).collect()
    }

    /// Processes lazily produced `items` in parallel, in no particular order.
    pub fn for_each<I: Send>(
        items: impl Iterator<Item = I> + Send,
        operation: impl Fn(I) + Sync + Send,
    ) {
        if IS_SEQUENTIAL.get() {
            return items.for_each(operation);
        }
        items.par_bridge().for_each(operation);
    }
}

#[cfg(target_arch = "wasm32")]
mod backend {
    pub fn thread_count() -> usize {
        1
    }

    pub fn run_sequentially<T>(operation: impl FnOnce() -> T) -> T {
        operation()
    }

    pub fn join<A, B>(first: impl FnOnce() -> A, second: impl FnOnce() -> B) -> (A, B) {
        (first(), second())
    }

    pub fn map<I, T>(items: impl IntoIterator<Item = I>, operation: impl Fn(I) -> T) -> Vec<T> {
        items.into_iter().map(operation).collect()
    }

    pub fn collect_indexed<T>(count: usize, compute_value: impl Fn(usize) -> T) -> Vec<T> {
        map(0..count, compute_value)
    }

    pub fn for_each<I>(items: impl Iterator<Item = I>, operation: impl Fn(I)) {
        items.for_each(operation);
    }
}
