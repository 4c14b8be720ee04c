//! The real binary as a server on a free loopback port, and a client that sends exactly what it is told.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::NamedTempFile;

/// Only there to turn a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

pub fn binary() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fillplan"));
    command.env_clear();
    command
}

#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(result) = attempt() {
            return result;
        }
        assert!(started.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Sends a request to the one server that all tests share.
pub fn post(path: &str, body: impl AsRef<[u8]>) -> Response {
    // A static is never dropped, so a shell ends the server when its input, a pipe from this process, closes.
    const UNTIL_INPUT_ENDS: &str = r#""$0" serve --listen 127.0.0.1:0 --workers 4 & read -r _; kill -9 $!"#;
    static SERVER: LazyLock<Server> = LazyLock::new(|| {
        let mut shell = Command::new("/bin/sh");
        shell.env_clear().args(["-c", UNTIL_INPUT_ENDS, env!("CARGO_BIN_EXE_fillplan")]);
        Server::of(shell.stdin(Stdio::piped()).stdout(Stdio::null()))
    });
    thread_local! {
        // One for each request would use up the ports in a property test.
        static CONNECTION: RefCell<Option<TcpStream>> = const { RefCell::new(None) };
    }
    let body = body.as_ref();
    let mut stream = CONNECTION.take().unwrap_or_else(|| SERVER.begin(""));
    stream.write_all(&[Server::head(path, body.len()).as_bytes(), body].concat()).unwrap();
    let response = Response::read(&stream);
    if !response.headers.contains_key("connection") {
        CONNECTION.set(Some(stream));
    }
    response
}

pub struct Server {
    pub address: String,
    process: Child,
    log: NamedTempFile,
}

impl Server {
    pub fn start(flags: &[&str]) -> Self {
        Self::of(binary().args(["serve", "--listen", "127.0.0.1:0"]).args(flags))
    }

    pub fn of(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let process = command.stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut server = Self { address: String::new(), process, log };
        server.address =
            eventually(|| server.log().split('"').find(|text| text.starts_with("127.0.0.1:")).map(str::to_owned));
        server
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// Opens a connection and sends these bytes.
    pub fn begin(&self, bytes: impl AsRef<[u8]>) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(bytes.as_ref()).unwrap();
        stream
    }

    pub fn get(&self, path: &str) -> Response {
        Response::read(&self.begin(format!("GET {path} HTTP/1.1\r\nHost: x\r\n\r\n")))
    }

    pub fn post(&self, path: &str, body: &str) -> Response {
        Response::read(&self.begin(Self::head(path, body.len()) + body))
    }

    /// With the Content-Type that `curl -d` sends.
    pub fn head(path: &str, length: usize) -> String {
        let kind = "application/x-www-form-urlencoded";
        format!("POST {path} HTTP/1.1\r\nHost: x\r\nContent-Type: {kind}\r\nContent-Length: {length}\r\n\r\n")
    }

    /// The value of a series, named with its labels and without the prefix.
    pub fn metric(&self, series: &str) -> Option<u64> {
        self.get("/metrics")
            .body
            .lines()
            .find_map(|line| line.strip_prefix(&format!("fillplan_{series} "))?.parse().ok())
    }

    pub fn terminate(&self) {
        assert!(Command::new("sh").arg("-c").arg(format!("kill {}", self.process.id())).status().unwrap().success());
    }

    pub fn exit_status(&mut self) -> ExitStatus {
        eventually(|| self.process.try_wait().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub struct Response {
    pub status: u16,
    pub headers: HashMap<String, String>,
    pub body: String,
}

impl Response {
    pub fn is_success(&self) -> bool {
        self.status == 200
    }

    pub fn read(stream: &TcpStream) -> Self {
        let mut reader = BufReader::new(stream);
        let mut lines = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let status = lines.next().expect("a reply").split(' ').nth(1).unwrap().parse().unwrap();
        let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_owned(), value.to_owned()));
        let headers: HashMap<_, _> = lines.filter_map(header).collect();
        let mut body = String::new();
        reader.take(headers["content-length"].parse().unwrap()).read_to_string(&mut body).unwrap();
        Self { status, headers, body }
    }

    pub fn json(&self) -> Value {
        assert_eq!(self.headers["content-type"], "application/json");
        super::parse(&self.body)
    }

    #[track_caller]
    pub fn assert_refused(&self, status: u16, kind: &str, code: &str) {
        let body = self.json();
        super::assert_described("Refusal", &body);
        assert_eq!((self.status, super::refusal(&body)), (status, (kind, code)));
        assert_eq!(body["error"]["status"], status);
    }
}
