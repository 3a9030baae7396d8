//! The `errsurf` command.

fn main() -> std::process::ExitCode {
    // Windows shells do not expand globs such as `*.csv`, so `wild` does.
    errsurf::run(wild::args_os()).into()
}
