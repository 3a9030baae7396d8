//! Deletes partly written output files on SIGINT and SIGTERM.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::output::atomic_write;

pub fn install_cleanup_handler() {
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        for signal in &mut signals {
            // Holding this lock prevents other threads from creating more temporary files.
            let _temp_file_lock = atomic_write::delete_temp_files();
            // Terminating by the signal, and not with an exit code, also stops a shell's loop.
            emulate_default_handler(signal).ok();
        }
    });
}
