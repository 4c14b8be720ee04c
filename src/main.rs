//! The `fillplan` binary.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    fillplan::run(std::env::args_os().collect()).into()
}
