//! `skep serve`, through its own client and through bare sockets. `.ci/clients` has other people's clients.

mod beeline;
mod door;
mod history;
mod lifetimes;
mod rights;
mod statements;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::sync::OnceLock;

use rustix::process::{Pid, Signal, kill_process};
use skep_server::{Address, Client, Failure, Statement, Users};

use crate::sandbox::{Sandbox, wait_until};

/// The numbers from 0 to 9,999, in the column `n`.
const NUMBERS: &str = "CREATE TABLE numbers AS SELECT n FROM (SELECT posexplode(split(space(9999), ' ')) AS (n, s)) t";
const ENDLESS: &str = "SELECT count(*) FROM numbers a, numbers b, numbers c WHERE a.n + b.n + c.n < 0";
const ENDLESS_ROWS: &str = "SELECT a.n, b.n, c.n FROM numbers a, numbers b, numbers c";
/// Of every user but `admin`.
const PASSWORD: &str = "open: sésame";

/// A server on free ports, which is killed when this is dropped.
struct Served {
    process: Child,
    sandbox: Sandbox,
    /// The URLs of the binary and the HTTP transport.
    urls: Vec<String>,
    login: OnceLock<String>,
}

impl Served {
    fn start(settings: &[&str]) -> Self {
        Self::within(Sandbox::new(), settings)
    }

    fn with_numbers(settings: &[&str]) -> Self {
        let sandbox = Sandbox::new();
        sandbox.sql(NUMBERS);
        Self::within(sandbox, settings)
    }

    fn within(sandbox: Sandbox, settings: &[&str]) -> Self {
        let ports = ["hive.server2.thrift.port=0", "hive.server2.thrift.http.port=0"];
        let settings = ports.iter().chain(settings).flat_map(|setting| ["--hiveconf", setting]);
        let mut command = sandbox.command();
        command.arg("serve").args(settings).env("SKEP_LOG", "error").env("PRIVATE", "the server's own");
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
        let greeting = lines.take_while(|line| !line.starts_with("Ready"));
        let urls = greeting.filter_map(|line| line.strip_prefix("Listening on ").map(String::from)).collect();
        Self { process, sandbox, urls, login: OnceLock::new() }
    }

    fn add_user(&self, name: &str) {
        Users::new(&self.sandbox.path().join("home")).set(name, PASSWORD).unwrap();
    }

    fn address(&self, url: &str, user: &str) -> Address {
        let generated = std::fs::read_to_string(self.sandbox.path().join("home/admin.password")).unwrap_or_default();
        let mut address = Address::parse(url).unwrap();
        address.user = Some(user.to_owned());
        address.password = Some(if user == "admin" { generated.trim() } else { PASSWORD }.to_owned());
        address
    }

    async fn connect(&self, user: &str) -> Client {
        Client::connect(&self.address(&self.urls[0], user)).await.unwrap()
    }

    async fn connect_over_http(&self) -> Client {
        Client::connect(&self.address(&self.urls[1], "admin")).await.unwrap()
    }

    /// Sends bytes to the port of one of the URLs, and gives all that comes back before the server hangs up.
    fn exchange(&self, transport: usize, bytes: &[u8]) -> String {
        let Address { host, port, .. } = Address::parse(&self.urls[transport]).unwrap();
        let mut socket = TcpStream::connect((host, port)).unwrap();
        socket.write_all(bytes).unwrap();
        let mut reply = Vec::new();
        socket.read_to_end(&mut reply).unwrap();
        String::from_utf8_lossy(&reply).into_owned()
    }

    fn http(&self, request: &str, headers: &str) -> String {
        self.exchange(
            1,
            format!("{request} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n{headers}\r\n").as_bytes(),
        )
    }

    fn admin_header(&self) -> String {
        let password = self.address(&self.urls[1], "admin").password.unwrap();
        let encode = || self.sandbox.sql(&format!("SELECT base64(CAST('admin:{password}' AS BINARY))"));
        format!("Authorization: Basic {}\r\n", self.login.get_or_init(encode).trim())
    }

    fn metric(&self, name: &str) -> u64 {
        let report = self.http("GET /metrics", &self.admin_header());
        report.lines().find_map(|line| line.strip_prefix(&format!("skep_{name} "))?.parse().ok()).expect(&report)
    }

    #[track_caller]
    fn await_metric(&self, name: &str, value: u64) {
        wait_until(&format!("{name} is {value}"), || self.metric(name) == value);
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn signal(process: &Child, signal: Signal) {
    kill_process(Pid::from_child(process), signal).unwrap();
}

/// The rows, a line each, with `|` between the cells.
async fn fetch(client: &Client, statement: &Statement) -> Result<String, Failure> {
    let line =
        |row: Vec<Option<String>>| row.iter().map(|it| it.as_deref().unwrap_or("~")).collect::<Vec<_>>().join("|");
    Ok(client.collect(statement).await?.into_iter().map(line).collect::<Vec<_>>().join("\n"))
}

async fn attempt(client: &Client, text: &str) -> Result<String, Failure> {
    fetch(client, &client.start(text).await?).await
}

/// Runs the statements, and gives the rows of the last.
async fn sql(client: &Client, script: &str) -> String {
    let mut rows = String::new();
    for piece in skep_syntax::split_script(script) {
        rows = attempt(client, piece.text).await.unwrap_or_else(|failure| panic!("{}\n{failure}", piece.text));
    }
    rows
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T, Failure>, words: &str) {
    let failure = outcome.err().unwrap_or_else(|| panic!("it should fail with: {words}")).to_string();
    assert!(failure.contains(words), "{failure}\nshould have: {words}");
}
