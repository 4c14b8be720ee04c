//! The server: listening, serving each connection, and stopping.

mod admission;
mod connections;
mod encoding;
mod logging;
mod metrics;
mod routes;
mod settings;

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Builder;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

pub use settings::{Listen, Settings};

use crate::base::limits;
use connections::{Connections, Tracked};
use routes::App;

/// Tasks that may run before the sockets are looked at again. With tokio's 61, new requests would join a batch that
/// is half done, and mix the stages that `routes` keeps apart.
const POLLS_BETWEEN_EVENTS: u32 = 255;

/// Serves until SIGTERM or SIGINT. An error is one line for the operator.
pub fn serve(settings: &Settings) -> Result<(), String> {
    let log = logging::start(settings);
    let threads = settings.workers();
    let mut builder = if threads == 1 { Builder::new_current_thread() } else { Builder::new_multi_thread() };
    builder
        .worker_threads(threads)
        .max_blocking_threads(threads + limits::SMALL_WORKERS)
        .thread_stack_size(limits::THREAD_STACK_BYTES)
        .event_interval(POLLS_BETWEEN_EVENTS)
        .enable_all();
    let runtime = builder.build().map_err(|error| format!("cannot start threads: {error}"))?;
    let served = runtime.block_on(run(settings)).map_err(|error| error.to_string());
    runtime.shutdown_background();
    log.finish();
    served
}

/// Ends with the time for which new connections are still taken.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = Duration>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => limits::SHUTDOWN_NOTICE,
            _ = interrupt.recv() => Duration::ZERO,
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = Duration>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
        Duration::ZERO
    })
}

async fn bind(address: std::net::SocketAddr, flag: &str) -> io::Result<TcpListener> {
    let bound = TcpListener::bind(address).await;
    bound.map_err(|error| io::Error::other(format!("cannot listen on {address} ({flag}): {error}")))
}

async fn run(settings: &Settings) -> io::Result<()> {
    let stop = stop_signal()?;
    let listener = bind(settings.listen.address, "--listen").await?;
    let for_metrics = match settings.metrics_listen {
        Some(address) => Some(bind(address, "--metrics-listen").await?),
        None => None,
    };
    tracing::info!(address = %listener.local_addr()?, version = env!("CARGO_PKG_VERSION"), "listening");
    let app = App::new(settings);
    let connections = Arc::new(Connections::new(settings, app.metrics().connections.clone()));
    let (closing, _) = watch::channel(false);
    tokio::spawn(connections.clone().sweep());
    if let Some(listener) = for_metrics {
        tracing::info!(address = %listener.local_addr()?, "listening for metrics");
        tokio::spawn(accept(listener, app.only_for_monitoring(), connections.clone(), closing.clone()));
    }
    let accepting = tokio::spawn(accept(listener, app.clone(), connections, closing.clone()));

    let notice = stop.await;
    tracing::info!("stopping");
    app.stop_being_ready();
    let drain = async {
        sleep(notice).await;
        accepting.abort();
        closing.send_replace(true);
        closing.closed().await;
    };
    if timeout(Duration::from_secs(settings.shutdown_seconds.into()), drain).await.is_err() {
        tracing::warn!(connections = closing.receiver_count(), "closing connections that did not finish in time");
    }
    Ok(())
}

async fn accept(listener: TcpListener, app: App, connections: Arc<Connections>, closing: watch::Sender<bool>) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                while !connections.make_room() {
                    sleep(Duration::from_millis(10)).await;
                }
                _ = stream.set_nodelay(true);
                connections.spawn(stream, |stream| serve_connection(stream, app.clone(), closing.subscribe()));
            }
            Err(error) => {
                // Most likely out of file descriptors, below the configured number of connections.
                tracing::warn!(%error, "cannot accept a connection");
                connections.evict_one();
                sleep(Duration::from_millis(10)).await;
            }
        }
    }
}

async fn serve_connection(stream: Tracked<TcpStream>, app: App, mut closing: watch::Receiver<bool>) {
    let activity = stream.activity();
    let service = service_fn(move |request| app.handle(request, activity.clone()));
    let mut builder = http1::Builder::new();
    builder.max_buf_size(limits::HEADER_BYTES).half_close(true);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        biased;
        _ = connection.as_mut() => return,
        _ = closing.wait_for(|closing| *closing) => {}
    }
    if timeout(limits::SHUTDOWN_LINGER, connection.as_mut()).await.is_ok() {
        return;
    }
    connection.as_mut().graceful_shutdown();
    _ = connection.await;
}
