//! Runs library calls without the GIL, and cancels them on Ctrl-C.
//!
//! Workers never call a user's function themselves. They send each call to the Python thread that
//! started them, which holds no lock while it waits. The function therefore need not be
//! thread-safe, sees its caller's context, and is interrupted by Ctrl-C as any Python code is.

use std::cell::OnceCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use pyo3::exceptions::{PyOSError, PyRuntimeError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::failure::Result;
use crate::util::cancellation::{check_cancelled, set_cancel_flag, unwind_cancelled};
use crate::util::panic_guard::catch_panic;

const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(50);

type Callback = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// A message from a worker to the calling thread.
enum WorkerEvent {
    Call(Callback),
    Finished,
}

thread_local! {
    static EVENT_SENDER: OnceCell<Sender<WorkerEvent>> = const { OnceCell::new() };
}

fn send_event(event: WorkerEvent) {
    EVENT_SENDER.with(|sender| _ = sender.get().expect("this thread is a worker").send(event));
}

/// A thread pool with its cancellation flag. Each call in progress has its own, so that an
/// interrupt cancels no other call.
struct WorkerPool {
    /// The process that started the threads.
    process_id: u32,
    thread_pool: ThreadPool,
    cancel_flag: Arc<AtomicBool>,
    events: Receiver<WorkerEvent>,
}

static IDLE_POOLS: Mutex<Vec<WorkerPool>> = Mutex::new(Vec::new());

fn lock_idle_pools() -> MutexGuard<'static, Vec<WorkerPool>> {
    IDLE_POOLS.lock().expect("nothing panics while holding the lock")
}

impl WorkerPool {
    /// Takes an idle pool, or starts a new one.
    fn acquire() -> PyResult<Self> {
        let process_id = std::process::id();
        let mut idle_pools = lock_idle_pools();
        // A forked child has none of its parent's threads, so it leaks their pools without joining.
        idle_pools.extract_if(.., |pool| pool.process_id != process_id).for_each(std::mem::forget);
        if let Some(pool) = idle_pools.pop() {
            return Ok(pool);
        }
        let cancel_flag = Arc::new(AtomicBool::new(false));
        let worker_flag = cancel_flag.clone();
        let (event_sender, events) = channel();
        let thread_pool = ThreadPoolBuilder::new()
            .start_handler(move |_| {
                set_cancel_flag(worker_flag.clone());
                EVENT_SENDER.with(|sender| _ = sender.set(event_sender.clone()));
            })
            .build()
            .map_err(|cause| PyOSError::new_err(cause.to_string()))?;
        Ok(Self { process_id, thread_pool, cancel_flag, events })
    }

    /// Runs callbacks and polls for signals until the task ends. The first exception cancels it.
    fn serve_events(&self) -> PyResult<()> {
        let mut status = Ok(());
        loop {
            let callback: Callback = match self.events.recv_timeout(SIGNAL_POLL_INTERVAL) {
                Ok(WorkerEvent::Finished) => return status,
                Ok(WorkerEvent::Call(callback)) => callback,
                Err(_) => Box::new(|python| python.check_signals()),
            };
            // A callback that is dropped unwinds the worker that waits for it.
            status = status.and_then(|()| Python::attach(callback));
            self.cancel_flag.store(status.is_err(), Ordering::Relaxed);
        }
    }
}

/// Runs `task` on a worker pool, while this thread releases the GIL and serves the workers.
///
/// If a signal handler or a callback raises, `task` is cancelled and its pool is dropped. A panic
/// in `task` becomes a `RuntimeError`.
pub fn run_without_gil<T: Send>(
    python: Python,
    task: impl FnOnce() -> Result<T> + Send,
) -> PyResult<T> {
    let pool = WorkerPool::acquire()?;
    let (pool, task_result) = python.detach(move || {
        let mut task_result = None;
        pool.thread_pool.in_place_scope(|scope| {
            scope.spawn(|_| {
                task_result = catch_panic(task);
                send_event(WorkerEvent::Finished);
            });
            pool.serve_events()
        })?;
        PyResult::Ok((pool, task_result))
    })?;
    lock_idle_pools().push(pool);
    match task_result {
        Some(result) => Ok(result?),
        None => Err(PyRuntimeError::new_err("errsurf failed on this input, which is a bug.")),
    }
}

/// From a task of [`run_without_gil`], runs `operation` on the thread that started the task. If it
/// raises, this thread unwinds, and `run_without_gil` returns the exception.
pub fn run_on_calling_thread<T: Send + 'static>(
    operation: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
) -> T {
    check_cancelled();
    let (sender, receiver) = sync_channel(1);
    send_event(WorkerEvent::Call(Box::new(move |python| {
        operation(python).map(|value| _ = sender.send(value))
    })));
    receiver.recv().unwrap_or_else(|_| unwind_cancelled())
}
