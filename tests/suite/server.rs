//! The binary as a server, through its socket.

use std::io::{ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::json;

use crate::support::*;

const SMALL: &str = r#"{"output": "{'secret': 1}", "schema": {"required": ["secret"]}}"#;
const PROBE: &str = "GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n";

fn is_closed(mut stream: &TcpStream) -> bool {
    stream.read(&mut [0]).map_or_else(|error| error.kind() == ErrorKind::ConnectionReset, |length| length == 0)
}

fn await_metric(server: &Server, series: &str, least: u64) {
    eventually(|| server.metric(series).filter(|value| *value >= least));
}

#[test]
fn two_servers_give_the_same_bytes() {
    let server = Server::start(&[]);
    let large = json!({"output": json!(vec!["text"; 50_000]).to_string()}).to_string();
    for request in [SMALL, SMALL, &large, "{", r#"{"output": "no"}"#] {
        assert_eq!(server.post("/validate", request).body, post("/validate", request.as_bytes()).body);
    }
    let schema = r#"{"type": "object", "properties": {"a": {"type": "string"}}}"#;
    assert_eq!(server.post("/compile", schema).body, post("/compile", schema.as_bytes()).body);
    let request = format!(r#"{{"schema": {schema}, "target": "sglang", "context": "Ida"}}"#);
    assert_eq!(server.post("/prepare", &request).body, post("/prepare", request.as_bytes()).body);
    assert_eq!((server.get("/healthz").status, server.get("/readyz").status), (200, 200));
    assert_eq!(server.get("/openapi.yaml").body, project_file("openapi.yaml"));
}

#[test]
fn a_chunked_body_is_read_whole() {
    let head = "POST /validate HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n";
    let server = Server::start(&[]);
    let stream = server.begin(format!("{head}5\r\n{{\"out\r\na\r\nput\": \"7\"}}\r\n0\r\n\r\n"));
    assert_eq!(Response::read(&stream).json()["value"], 7);
}

#[test]
fn a_gzip_body_is_decoded_up_to_the_limit() {
    let server = Server::start(&[]);
    let post = |encoding: &str, body: &[u8]| {
        let head =
            Server::head("/validate", body.len()).replace("Host", &format!("Content-Encoding: {encoding}\r\nHost"));
        Response::read(&server.begin([head.as_bytes(), body].concat()))
    };
    let expected = server.post("/validate", SMALL);
    assert_eq!(post("GZip", &gzip(SMALL)).body, expected.body);
    assert_eq!(post("identity", SMALL.as_bytes()).body, expected.body);
    post("gzip", &gzip(&" ".repeat(9 << 20))).assert_refused(413, "payload_too_large", "body_too_large");
    let (head, tail) = SMALL.split_at(9);
    for empty_members in [0, 1000] {
        let members = [gzip(head), gzip("").repeat(empty_members), gzip(tail)].concat();
        assert_eq!(post("gzip", &members).body, expected.body);
    }
    let whole = gzip(SMALL);
    for broken in [SMALL.as_bytes(), &whole[..whole.len() - 3]] {
        post("gzip", broken).assert_refused(400, "invalid_request", "body_incomplete");
    }
    let other = post("br", SMALL.as_bytes());
    other.assert_refused(400, "invalid_request", "unsupported_encoding");
    assert!(other.body.contains(r#"\"br\""#));
}

#[test]
fn every_refusal_has_the_error_body() {
    let server = Server::start(&[]);
    server.get("/nowhere").assert_refused(404, "not_found", "unknown_route");
    server.get("/compile").assert_refused(405, "method_not_allowed", "wrong_method");
    server.post("/healthz", "").assert_refused(405, "method_not_allowed", "wrong_method");
    server.post("/compile", "").assert_refused(400, "invalid_request", "invalid_json");
    server.post("/compile", r#"{"schema": 1}"#).assert_refused(422, "invalid_schema", "not_a_schema");
    server.post("/validate", &" ".repeat(9 << 20)).assert_refused(413, "payload_too_large", "body_too_large");
}

#[test]
fn a_reference_is_never_fetched() {
    let (server, host) = (Server::start(&[]), TcpListener::bind("127.0.0.1:0").unwrap());
    host.set_nonblocking(true).unwrap();
    let file = format!("file://{}", project_path("tests/cases/invoice.json").display());
    for target in [format!("http://{}/schema.json", host.local_addr().unwrap()), file] {
        let schema = json!({"$ref": target});
        for (route, request) in [
            ("/validate", json!({"schema": schema, "output": "1"})),
            ("/compile", json!({"schema": schema, "profile": "extended"})),
        ] {
            server.post(route, &request.to_string()).assert_refused(422, "invalid_schema", "external_ref");
        }
    }
    assert_eq!(host.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn a_log_line_has_the_request_id_and_none_of_the_body() {
    let server = Server::of(binary().env("FILLPLAN_LISTEN", "127.0.0.1:0").env("FILLPLAN_LOG_FORMAT", "JSON"));
    let id = r#"a","status":"forged"#;
    let head = Server::head("/validate?secret", SMALL.len()).replace("Host:", &format!("X-Request-Id: {id}\r\nHost:"));
    assert_eq!(Response::read(&server.begin(head + SMALL)).headers["x-request-id"], id);
    assert_ne!(server.get("/healthz").headers["x-request-id"], server.get("/healthz").headers["x-request-id"]);
    let log = eventually(|| Some(server.log()).filter(|log| log.contains("forged") && log.ends_with('\n')));
    let line = parse(log.lines().last().unwrap());
    assert_eq!([&line["request_id"], &line["route"], &line["status"]], [&json!(id), &json!("/validate"), &json!(400)]);
    assert!(!log.contains("secret"));
}

#[test]
fn metrics_count_outcomes_repairs_and_cache_hits_under_fixed_labels() {
    let server = Server::start(&[]);
    for (route, body) in [("/validate", SMALL), ("/validate", SMALL), ("/validate", "{"), ("/secret", "")] {
        server.post(route, body);
    }
    for (series, value) in [
        (r#"requests_total{route="/validate",outcome="ok"}"#, 2),
        (r#"requests_total{route="/validate",outcome="invalid_request"}"#, 1),
        (r#"requests_total{route="other",outcome="not_found"}"#, 1),
        (r#"request_duration_seconds_count{route="/validate"}"#, 3),
        (r#"repairs_total{kind="quote_style"}"#, 2),
        ("cache_hits_total", 1),
        ("cache_misses_total", 1),
        ("requests_in_flight", 0),
    ] {
        assert_eq!(server.metric(series), Some(value), "{series}");
    }
    assert!(!server.get("/metrics").body.contains("secret"));
}

#[test]
fn slow_requests_are_ended_and_a_pooled_connection_is_not() {
    let server = Server::start(&["--request-seconds", "1"]);
    let mut pooled = server.begin(PROBE);
    Response::read(&pooled);
    let (in_headers, in_body) = (server.begin("POST /vali"), server.begin(Server::head("/validate", 9)));
    Response::read(&in_body).assert_refused(408, "request_timeout", "body_incomplete");
    assert!(is_closed(&in_headers));
    pooled.write_all(PROBE.as_bytes()).unwrap();
    assert_eq!(Response::read(&pooled).status, 200);
}

#[test]
fn an_idle_connection_is_closed_in_the_end() {
    assert!(is_closed(&Server::start(&["--idle-seconds", "1"]).begin("")));
}

#[test]
fn stalled_clients_cannot_lock_others_out() {
    let server = Server::start(&["--connections", "4", "--request-seconds", "600"]);
    let stalled: Vec<_> = (0..12).map(|_| server.begin("POST /vali")).collect();
    assert_eq!(server.post("/validate", SMALL).status, 200);
    assert!(is_closed(&stalled[0]));
}

#[test]
fn when_the_memory_for_bodies_is_full_only_large_requests_are_refused() {
    let server = Server::start(&["--body-memory-mib", "8", "--request-seconds", "600"]);
    let large = format!("{SMALL}{}", " ".repeat(6 << 20));
    let mut unfinished = server.begin(Server::head("/validate", large.len() + 1) + &large);
    await_metric(&server, "body_memory_bytes", 6 << 20);
    let refused = server.post("/validate", &large);
    refused.assert_refused(503, "overloaded", "memory_full");
    assert_eq!(refused.headers["retry-after"], "1");
    assert_eq!(server.post("/validate", SMALL).status, 200);
    unfinished.write_all(b" ").unwrap();
    assert_eq!(Response::read(&unfinished).status, 200);
    eventually(|| server.metric("body_memory_bytes").filter(|bytes| *bytes == 0));
}

#[test]
fn on_sigterm_readiness_fails_and_a_request_under_way_finishes() {
    let mut server = Server::start(&["--shutdown-seconds", "600"]);
    let (_idle, mut under_way) = (server.begin(""), server.begin(Server::head("/validate", SMALL.len())));
    await_metric(&server, "requests_in_flight", 1);
    server.terminate();
    let readiness = eventually(|| Some(server.get("/readyz")).filter(|response| response.status != 200));
    readiness.assert_refused(503, "overloaded", "shutting_down");
    eventually(|| TcpStream::connect(&server.address).err());
    under_way.write_all(SMALL.as_bytes()).unwrap();
    assert_eq!(Response::read(&under_way).status, 200);
    assert!(server.exit_status().success());
}

#[test]
fn a_stalled_client_does_not_hold_up_the_exit() {
    let mut server = Server::start(&["--shutdown-seconds", "2", "--request-seconds", "600"]);
    let _stalled = server.begin(Server::head("/validate", 9));
    await_metric(&server, "requests_in_flight", 1);
    server.terminate();
    assert!(server.exit_status().success());
}

#[test]
fn a_bad_setting_or_a_taken_port_stops_the_start_with_one_line() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    for (name, value, cause) in [
        ("FILLPLAN_WORKERS", "0", "FILLPLAN_WORKERS"),
        ("FILLPLAN_LOG_FORMAT", "xml", "FILLPLAN_LOG_FORMAT"),
        ("FILLPLAN_LISTEN", "7411", "an address and a port"),
        ("FILLPLAN_LISTEN", &address, "in use"),
    ] {
        let output = binary().env("FILLPLAN_LISTEN", &address).env(name, value).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success() && message.lines().count() == 1 && message.contains(cause), "{message}");
    }
}

#[test]
fn health_says_whether_the_server_is_live() {
    let server = Server::start(&[]);
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let health = |address: &str| binary().args(["health", "--listen", address]).output().unwrap().status.code();
    assert_eq!(health(&server.address), Some(0));
    assert_eq!(health(&silent.local_addr().unwrap().to_string()), Some(1));
}

#[test]
fn a_reply_during_shutdown_closes_its_connection_and_the_log_has_the_trace() {
    const TRACE: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
    let mut server = Server::start(&[]);
    let mut stream = server
        .begin(format!("POST /validate HTTP/1.1\r\nHost: a\r\ntraceparent: {TRACE}\r\nContent-Length: 16\r\n\r\n{{"));
    assert!(!server.get("/healthz").headers.contains_key("connection"));
    server.terminate();
    eventually(|| server.log().contains("stopping").then_some(()));
    std::io::Write::write_all(&mut stream, br#""output":"[1]"}"#).unwrap();
    assert_eq!(Response::read(&stream).headers["connection"], "close");
    assert!(server.exit_status().success() && server.log().contains(&format!("traceparent=\"{TRACE}\"")));
}

#[test]
fn an_option_in_the_query_is_refused() {
    let server = Server::start(&[]);
    server.post("/validate?repair=false", r#"{"output": "{a: 1}"}"#).assert_refused(
        400,
        "invalid_request",
        "unknown_member",
    );
    assert!(server.post("/compile?profile=extended", r#"{"type": "string"}"#).is_success());
}

#[test]
fn the_address_for_metrics_takes_no_work() {
    let server = Server::start(&["--metrics-listen", "127.0.0.1:0"]);
    let line = eventually(|| server.log().lines().find(|line| line.contains("for metrics")).map(str::to_owned));
    let address = line.split('"').find(|text| text.starts_with("127.0.0.1:")).unwrap().to_owned();
    let ask = |start: &str| {
        let mut stream = std::net::TcpStream::connect(&address).unwrap();
        std::io::Write::write_all(
            &mut stream,
            format!("{start} HTTP/1.1\r\nHost: a\r\nContent-Length: 0\r\n\r\n").as_bytes(),
        )
        .unwrap();
        Response::read(&stream)
    };
    assert!(ask("GET /metrics").body.contains("fillplan_build_info{version="));
    ask("POST /validate").assert_refused(404, "not_found", "unknown_route");
}

#[test]
fn a_conversation_counts_once_and_is_ok_only_if_it_ends_well() {
    let server = Server::start(&[]);
    let mut job = serde_json::json!({"schema": object(&serde_json::json!({"n": "integer"})), "target": "openai", "context": "7", "replies": []});
    while let Some(requests) = server.post("/fill", &job.to_string()).json()["requests"].as_array() {
        job["replies"]
            .as_array_mut()
            .unwrap()
            .push(serde_json::json!({"id": requests[0]["id"], "output": "{\"n\": []}"}));
    }
    let requests = |outcome: &str| server.metric(&format!("requests_total{{route=\"/fill\",outcome=\"{outcome}\"}}"));
    assert_eq!(["ok", "asking", "schema_violation"].map(requests), [None, Some(3), Some(1)]);
    assert_eq!(server.metric("retries_total{code=\"wrong_type\"}"), Some(2));
    eventually(|| server.log().contains("wrong_type").then_some(()));
}

#[test]
fn a_refused_tool_call_does_not_count_as_ok() {
    let server = Server::start(&[]);
    let tool = serde_json::json!([{"name": "add", "input_schema": {"type": "object", "required": ["n"]}}]);
    let output = r#"<tool_call>{"name": "add", "arguments": {}}</tool_call>"#;
    let body = serde_json::json!({"schema": tool, "pick": "all", "output": output});
    assert_eq!(server.post("/validate", &body.to_string()).json()["valid"], false);
    assert_eq!(server.metric(r#"requests_total{route="/validate",outcome="call_refused"}"#), Some(1));
}
