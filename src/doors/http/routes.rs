//! The routes, and what every request gets around them: an id, a log line and its metrics.

use std::convert::Infallible;
use std::future::poll_fn;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::task::Poll;
use std::time::Instant;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::response::Response;
use axum::routing::{get, post};
use hyper::body::Incoming;
use tower_http::catch_panic::{CatchPanic, ResponseForPanic};
use tower_service::Service;

use super::Settings;
use super::admission::{Admission, GaugeShare};
use super::connections::{Activity, Phase};
use super::encoding::Encoding;
use super::metrics::{self, Metrics};
use crate::api::{self, Cache};
use crate::base::json::Json;
use crate::base::limits;
use crate::base::problem::{Code, ErrorKind, quoted};
use crate::base::work;
use crate::doors::wire::routes::{self, Operation, RequestHead};
use crate::doors::wire::{Media, Outcome, RouteReply};

const PATHS: [&str; 10] = [
    "/validate",
    "/prepare",
    "/compile",
    "/fill",
    "/score",
    "/learn",
    "/healthz",
    "/readyz",
    "/metrics",
    "/openapi.yaml",
];
const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");
const JSON: &str = "application/json";

struct Shared {
    cache: Arc<Cache>,
    admission: Admission,
    metrics: Metrics,
    ready: AtomicBool,
    next_id: AtomicU64,
}

#[derive(Clone)]
pub struct App {
    router: Router,
    shared: Arc<Shared>,
}

impl App {
    pub fn new(settings: &Settings) -> Self {
        let cache = Cache::new(settings.cache_mib);
        let metrics = Metrics::new();
        let admission = Admission::new(settings, &metrics);
        // Ids count up from a random start, so that those of different processes do not meet.
        let next_id = AtomicU64::new(RandomState::new().hash_one(()));
        let shared = Arc::new(Shared { cache, admission, metrics, ready: AtomicBool::new(true), next_id });
        let router = Router::new()
            .route("/compile", post(|State(shared), request| operate(shared, Operation::Compile, request)))
            .route("/prepare", post(|State(shared), request| operate(shared, Operation::Prepare, request)))
            .route("/validate", post(|State(shared), request| operate(shared, Operation::Validate, request)))
            .route("/fill", post(|State(shared), request| operate(shared, Operation::Fill, request)))
            .route("/score", post(|State(shared), request| operate(shared, Operation::Score, request)))
            .route("/learn", post(|State(shared), request| operate(shared, Operation::Learn, request)))
            .merge(monitoring())
            .route("/openapi.yaml", get(async || content("application/yaml", include_str!("../../../openapi.yaml"))))
            .method_not_allowed_fallback(async || {
                let msg = "This route does not take this method. \
                    /compile, /prepare, /validate, /fill, /score and /learn take POST, the others GET.";
                respond(RouteReply::rejection(ErrorKind::MethodNotAllowed, Code::WrongMethod, msg), None)
            })
            .fallback(async || {
                let msg = format!("There is no such route. The routes are {}.", PATHS.join(", "));
                respond(RouteReply::rejection(ErrorKind::NotFound, Code::UnknownRoute, msg), None)
            })
            .with_state(shared.clone());
        Self { router, shared }
    }

    pub fn only_for_monitoring(&self) -> Self {
        let router = monitoring().fallback(async || {
            let msg = "This address has only /healthz, /readyz and /metrics.";
            respond(RouteReply::rejection(ErrorKind::NotFound, Code::UnknownRoute, msg), None)
        });
        Self { router: router.with_state(self.shared.clone()), shared: self.shared.clone() }
    }

    pub fn metrics(&self) -> &Metrics {
        &self.shared.metrics
    }

    pub fn stop_being_ready(&self) {
        self.shared.ready.store(false, Ordering::Relaxed);
    }

    pub fn handle(
        &self,
        mut request: Request<Incoming>,
        activity: Activity,
    ) -> impl Future<Output = Result<Response, Infallible>> + use<> {
        let started = Instant::now();
        activity.enter(Phase::Body, started);
        let route = PATHS.into_iter().find(|path| *path == request.uri().path()).unwrap_or("other");
        let id = self.request_id(request.headers().get(REQUEST_ID));
        let trace = request.headers().get(TRACEPARENT).filter(|trace| is_loggable(trace)).cloned();
        request.extensions_mut().insert(activity.clone());
        let routed = match unknown_parameter(route, request.uri().query()) {
            Some(refusal) => Err(refusal),
            None => Ok(guarded(self.router.clone()).call(request)),
        };
        let shared = self.shared.clone();
        async move {
            let mut response = match routed {
                Ok(routed) => routed.await?.map(Body::new),
                Err(refusal) => {
                    shared.metrics.count_reply(&refusal);
                    respond(refusal, None)
                }
            };
            let finished = Instant::now();
            activity.enter(Phase::Idle, finished);
            let outcome = response.extensions().get::<Outcome>().copied().unwrap_or_default();
            let code = if let Outcome::Refused(_, code) = outcome { code.map(<&str>::from) } else { None };
            let outcome = outcome.name();
            let (status, took) = (response.status().as_u16(), finished - started);
            shared.metrics.count_request(route, outcome, took.as_secs_f64());
            let (micros, request_id) = (took.as_micros() as u64, id.to_str().unwrap_or_default());
            let traceparent = trace.as_ref().and_then(|trace| trace.to_str().ok());
            if matches!(route, "/healthz" | "/readyz" | "/metrics") {
                tracing::debug!(route, status, outcome, code, micros, request_id, traceparent);
            } else if response.status().is_server_error() {
                tracing::warn!(route, status, outcome, code, micros, request_id, traceparent);
            } else {
                tracing::info!(route, status, outcome, code, micros, request_id, traceparent);
            }
            response.headers_mut().insert(REQUEST_ID, id);
            // A pooled client then leaves now, and not by sending its next request into a closing connection.
            if !shared.ready.load(Ordering::Relaxed) {
                response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
            }
            Ok(response)
        }
    }

    fn request_id(&self, sent: Option<&HeaderValue>) -> HeaderValue {
        sent.filter(|id| is_loggable(id))
            .cloned()
            .unwrap_or_else(|| self.shared.next_id.fetch_add(1, Ordering::Relaxed).into())
    }
}

fn monitoring() -> Router<Arc<Shared>> {
    Router::new()
        .route("/healthz", get(async || content(JSON, r#"{"status":"ok"}"#)))
        .route("/readyz", get(readiness))
        .route(
            "/metrics",
            get(async |State(shared): State<Arc<Shared>>| {
                content(metrics::CONTENT_TYPE, shared.metrics.text(&shared.cache))
            }),
        )
}

fn is_loggable(value: &HeaderValue) -> bool {
    (1..=limits::REQUEST_ID_BYTES).contains(&value.len()) && value.to_str().is_ok()
}

/// An option in the query would else be ignored in silence.
fn unknown_parameter(route: &str, query: Option<&str>) -> Option<RouteReply> {
    let mut names = query.filter(|_| route != "other")?.split('&').filter_map(|pair| pair.split('=').next());
    let name = names.find(|name| !name.is_empty() && (route, *name) != ("/compile", "profile"))?;
    let msg = format!(
        "The query parameter {} is unknown. Options are members of the body, and only /compile takes ?profile=.",
        quoted(name)
    );
    Some(RouteReply::rejection(ErrorKind::InvalidRequest, Code::UnknownMember, msg))
}

fn head_of(operation: Operation, parts: &Parts) -> RequestHead {
    let accepted = parts.headers.get(header::ACCEPT).and_then(|types| types.to_str().ok()).unwrap_or_default();
    // Java's own client accepts "text/html, image/gif, image/jpeg, */*" unless told otherwise, and wants JSON.
    let wants_page = accepted.split(';').next().is_some_and(|only| only.trim().eq_ignore_ascii_case("text/html"));
    let profile = parts.uri.query().and_then(|query| query.split('&').find_map(|pair| pair.strip_prefix("profile=")));
    RequestHead {
        operation,
        media: if wants_page { Media::Html } else { Media::Json },
        profile: profile.map(|name| Json::from(name).to_string()),
    }
}

/// Turns a panic into the error body. Cheaper around the whole router than as a layer of each route.
fn guarded(router: Router) -> CatchPanic<Router, impl ResponseForPanic<ResponseBody = Body>> {
    CatchPanic::custom(router, |_| respond(RouteReply::internal_error(), None))
}

async fn operate(shared: Arc<Shared>, operation: Operation, request: Request) -> Response {
    let _in_flight = GaugeShare::new(&shared.metrics.in_flight, 1);
    let (parts, body) = request.into_parts();
    let encoding = Encoding::of(&parts.headers);
    let received = match shared.admission.receive(body, &encoding, operation.most_bytes()).await {
        Ok(received) => received,
        Err(refusal) => {
            let mut response = respond(refusal, None);
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
            return response;
        }
    };
    let is_alone = shared.metrics.in_flight.get() == 1;
    if !is_alone {
        let_others_work().await;
    }
    let head = head_of(operation, &parts);
    let inline = match encoding.decode_inline(received.bytes()) {
        Some(body) if head.media == Media::Json => {
            work::inline(body.len(), || routes::answer(&shared.cache, &head, &body))
        }
        _ => None,
    };
    let reply = match inline {
        Some(reply) => {
            drop(received);
            let_others_work().await;
            reply
        }
        None => {
            if let Some(activity) = parts.extensions.get::<Activity>() {
                activity.enter(Phase::Working, Instant::now());
            }
            let (worker, bytes) = (shared.clone(), encoding.decoded_length(received.bytes()));
            let work = move || match encoding.decode(received.bytes(), operation.most_bytes()) {
                Ok(body) => {
                    api::in_full(|| Ok(routes::answer(&worker.cache, &head, &body))).unwrap_or_else(RouteReply::from)
                }
                Err(refusal) => refusal,
            };
            shared.admission.on_worker(bytes, work).await
        }
    };
    shared.metrics.count_reply(&reply);
    match shared.admission.hold_reply(reply.body.len()) {
        Ok(memory) => respond(reply, memory),
        Err(refusal) => respond(refusal, None),
    }
}

/// Goes to the back of the thread's queue once. Under load, the requests that are ready are then all
/// read, all worked out and all answered, in that order. That keeps each stage's code in the processor's
/// caches and wakes a client less often. tokio's `yield_now` would add a system call.
async fn let_others_work() {
    let mut has_waited = false;
    poll_fn(|context| {
        if std::mem::replace(&mut has_waited, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

async fn readiness(State(shared): State<Arc<Shared>>) -> Response {
    if shared.ready.load(Ordering::Relaxed) {
        return content(JSON, r#"{"status":"ready"}"#);
    }
    respond(
        RouteReply::rejection(ErrorKind::Overloaded, Code::ShuttingDown, "The server is stopping. Use another."),
        None,
    )
}

fn content(media_type: &'static str, body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

/// Keeps a reply, and its share of memory, until the last byte is sent.
struct Sending {
    reply: RouteReply,
    _memory: Option<GaugeShare>,
}

impl AsRef<[u8]> for Sending {
    fn as_ref(&self) -> &[u8] {
        self.reply.body.as_bytes()
    }
}

fn respond(reply: RouteReply, memory: Option<GaugeShare>) -> Response {
    let outcome = reply.outcome;
    let media_type = if reply.media == Media::Html { "text/html; charset=utf-8" } else { JSON };
    let mut response = content(media_type, Bytes::from_owner(Sending { reply, _memory: memory }));
    if outcome != Outcome::Ok {
        response.extensions_mut().insert(outcome);
    }
    if let Outcome::Refused(error, _) = outcome {
        *response.status_mut() = StatusCode::from_u16(error.status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        if error == ErrorKind::Overloaded {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
        }
    }
    response
}

#[cfg(test)]
mod tests {
    use http_body_util::BodyExt;

    use super::*;

    #[tokio::test]
    async fn a_panic_on_a_network_thread_is_a_json_500() {
        async fn buggy() -> Response {
            panic!("a bug")
        }
        let response = guarded(Router::new().fallback(buggy)).call(Request::new(Body::empty())).await.unwrap();
        assert_eq!(response.status(), 500);
        assert_eq!(response.into_body().collect().await.unwrap().to_bytes(), *RouteReply::internal_error().body);
    }
}
