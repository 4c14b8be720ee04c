//! The server's settings. Each is a flag and a `FILLPLAN_*` variable.

use std::net::{SocketAddr, ToSocketAddrs};

use clap::{Args, ValueEnum, value_parser};
use tracing::level_filters::LevelFilter;

use crate::base::limits;

#[derive(Args)]
pub struct Listen {
    /// The server's address and port
    #[arg(long = "listen", env = "FILLPLAN_LISTEN", default_value = "127.0.0.1:7411", value_parser = address)]
    pub address: SocketAddr,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let found = text.trim().to_socket_addrs().ok().and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("expected an address and a port, such as 0.0.0.0:7411")
}

#[derive(Args)]
pub struct Settings {
    #[command(flatten)]
    pub listen: Listen,
    /// A second address, with only the health and the metrics. It lets Prometheus reach a sidecar that is on loopback
    #[arg(long, env = "FILLPLAN_METRICS_LISTEN", value_parser = address, value_name = "ADDRESS")]
    pub metrics_listen: Option<SocketAddr>,
    /// The form of log lines, which go to standard error
    #[arg(long, env = "FILLPLAN_LOG_FORMAT", default_value = "text", ignore_case = true, value_name = "FORMAT")]
    pub log_format: LogFormat,
    /// off, error, warn, info (a line for each request) or debug (for probes too)
    #[arg(long, env = "FILLPLAN_LOG_LEVEL", default_value = "info", value_name = "LEVEL")]
    pub log_level: LevelFilter,
    /// Threads for large requests, and as many again for the network [default: the cores, at most 2]
    #[arg(long, env = "FILLPLAN_WORKERS", value_parser = value_parser!(u32).range(1..=256), value_name = "N")]
    workers: Option<u32>,
    /// Requests that may wait for a worker
    #[arg(long, env = "FILLPLAN_QUEUE", default_value_t = limits::QUEUE, value_name = "N")]
    pub queue: u32,
    /// Open connections; past it, the one that has waited longest is closed
    #[arg(long, env = "FILLPLAN_CONNECTIONS", default_value_t = limits::CONNECTIONS, value_parser = value_parser!(u32).range(1..), value_name = "N")]
    pub connections: u32,
    /// Memory for cached validators and plans
    #[arg(long, env = "FILLPLAN_CACHE_MIB", default_value_t = limits::CACHE_MIB, value_name = "MIB")]
    pub cache_mib: u32,
    /// Memory for large bodies and replies under way
    #[arg(long, env = "FILLPLAN_BODY_MEMORY_MIB", default_value_t = limits::BODY_MEMORY_MIB, value_parser = value_parser!(u32).range(8..), value_name = "MIB")]
    pub body_memory_mib: u32,
    /// Time to send a request's headers, and again its body
    #[arg(long, env = "FILLPLAN_REQUEST_SECONDS", default_value_t = limits::REQUEST_SECONDS, value_parser = value_parser!(u32).range(1..), value_name = "SECONDS")]
    pub request_seconds: u32,
    /// Time that a keep-alive connection may idle
    #[arg(long, env = "FILLPLAN_IDLE_SECONDS", default_value_t = limits::IDLE_SECONDS, value_parser = value_parser!(u32).range(1..), value_name = "SECONDS")]
    pub idle_seconds: u32,
    /// Time from SIGTERM to exit, at most
    #[arg(long, env = "FILLPLAN_SHUTDOWN_SECONDS", default_value_t = limits::SHUTDOWN_SECONDS, value_name = "SECONDS")]
    pub shutdown_seconds: u32,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

impl Settings {
    pub fn workers(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get().min(limits::DEFAULT_WORKERS));
        self.workers.map_or_else(cores, |workers| workers as usize)
    }
}
