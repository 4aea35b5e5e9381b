//! Who gets in, and what the ports refuse.

use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use skep_server::Client;

use super::{PASSWORD, Served, assert_fails, sql};
use crate::sandbox::{Run, Sandbox};

#[tokio::test(flavor = "multi_thread")]
async fn users_have_hashed_passwords_and_can_be_removed() {
    let served = Served::start(&[]);
    let home = served.sandbox.path().join("home");
    assert!(served.urls.iter().all(|url| url.starts_with("jdbc:hive2://127.0.0.1:")));
    let typed = std::fs::File::open(served.sandbox.write("typed", format!("\u{feff}{PASSWORD}\r\n"))).unwrap();
    assert_eq!(Run::of(served.sandbox.command().args(["users", "set", "ann"]).stdin(typed)).code, 0);
    assert_eq!(served.sandbox.run(&["users"]).stdout, "admin\nann\n");
    assert!(std::fs::read_to_string(home.join("users")).unwrap().starts_with("ann:$argon2id$"));
    for (file, mode) in [("", 0o700), ("users", 0o600), ("admin.password", 0o600)] {
        assert_eq!(home.join(file).metadata().unwrap().permissions().mode() & 0o777, mode, "{file}");
    }

    let ann = served.connect("ann").await;
    assert_eq!(sql(&ann, "SELECT current_user()").await, "ann");
    assert_eq!(served.sandbox.run(&["users", "remove", "ann"]).code, 0);
    served.await_metric("sessions", 0);
    assert_fails(ann.call("OpenSession", Default::default()).await, "Error validating the login");
    for url in &served.urls {
        assert_fails(Client::connect(&served.address(url, "ann")).await, "Error validating the login");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn each_wrong_password_makes_the_next_try_wait() {
    let served = Served::start(&[]);
    let (started, mut guess) = (Instant::now(), served.address(&served.urls[0], "admin"));
    for password in ["", "admin", "hive", "anonymous"] {
        guess.password = Some(password.to_owned());
        assert_fails(Client::connect(&guess).await, "Error validating the login");
    }
    served.connect("admin").await;
    assert!(started.elapsed() >= Duration::from_millis(100 + 200 + 400 + 800));
    assert_eq!(served.metric("failed_logins_total"), 4);
}

#[tokio::test(flavor = "multi_thread")]
async fn only_a_server_that_is_told_to_believes_names() {
    let bare = async |served: &Served| {
        Client::connect(&served.address(&format!("{};auth=noSasl", served.urls[0]), "ann")).await
    };
    assert_fails(bare(&Served::start(&[])).await, "The server asks for a password");
    let served = Served::start(&["hive.server2.authentication=NOSASL"]);
    assert_eq!(sql(&bare(&served).await.unwrap(), "SELECT current_user()").await, "ann");
    assert_eq!(sql(&served.connect("bob").await, "SELECT current_user()").await, "bob");
}

const TLS: [&str; 2] = ["skep.server.tls.certificate=cert.pem", "skep.server.tls.key=key.pem"];

fn with_certificate() -> Sandbox {
    let (sandbox, made) = (Sandbox::new(), rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap());
    sandbox.write("cert.pem", made.cert.pem());
    sandbox.write("key.pem", made.signing_key.serialize_pem());
    sandbox
}

#[tokio::test(flavor = "multi_thread")]
async fn tls_covers_both_transports() {
    let (served, stranger) = (Served::within(with_certificate(), &TLS), with_certificate());
    for url in &served.urls {
        let trusting = |owner: &Sandbox| {
            served.address(&format!("{url};sslTrustStore={}", owner.path().join("cert.pem").display()), "admin")
        };
        assert_eq!(sql(&Client::connect(&trusting(&served.sandbox)).await.unwrap(), "SELECT 1").await, "1");
        assert_fails(Client::connect(&trusting(&stranger)).await, "certificate");
        assert_fails(Client::connect(&served.address(&url.replace(";ssl=true", ""), "admin")).await, "Cannot talk to");
    }
}

#[test]
fn a_server_that_would_be_unsafe_does_not_start() {
    // No machine has this address, so nothing could listen on it even if the check were gone.
    const OUTSIDE: &str = "hive.server2.thrift.bind.host=192.0.2.1";
    let sandbox = with_certificate();
    for (settings, words) in [
        (&[OUTSIDE][..], "needs both TLS and passwords"),
        (&[OUTSIDE, TLS[0], TLS[1], "hive.server2.authentication=NONE"], "needs both TLS and passwords"),
        (&[OUTSIDE, "hive.server2.use.SSL=true"], "TLS needs two PEM files"),
        (&[OUTSIDE, "hive.server2.authentication=KERBEROS"], "one of PASSWORD, NONE, NOSASL"),
    ] {
        let run = Run::of(sandbox.command().arg("serve").args(settings.iter().flat_map(|it| ["--hiveconf", it])));
        assert!(run.code == 1 && run.stderr.contains(words), "{run:?}");
    }
}

#[test]
fn the_http_port_takes_nothing_from_web_pages_or_strangers() {
    let served = Served::start(&[]);
    let (admin, thrift) = (served.admin_header(), "Content-Type: application/x-thrift\r\n");
    for (request, headers, status) in [
        ("GET /health", String::new(), 200),
        ("GET /metrics", String::new(), 401),
        ("GET /metrics", admin.clone(), 200),
        ("POST /cliservice", thrift.to_owned(), 401),
        ("POST /cliservice", format!("{admin}{thrift}Origin: null\r\n"), 403),
        ("POST /cliservice", format!("{admin}Content-Type: text/plain\r\n"), 415),
        ("POST /cliservice", format!("{admin}{thrift}Content-Length: 2000000000\r\n"), 413),
        ("POST /cliservice", format!("{admin}{thrift}"), 400),
        ("POST /elsewhere", format!("{admin}{thrift}"), 404),
    ] {
        let response = served.http(request, &headers);
        assert!(response.starts_with(&format!("HTTP/1.1 {status}")), "{request}\n{headers}\n{response}");
    }
}

#[test]
fn a_message_past_a_limit_is_refused_before_it_has_arrived() {
    const CALL: &[u8] = b"\x80\x01\0\x01\0\0\0\x01x\0\0\0\0";
    const LOGIN: &[u8] = b"\x01\0\0\0\x05PLAIN\x02\0\0\0\x04\0a\0b";
    let served = Served::start(&["hive.server2.authentication=NONE"]);
    for (start, rest, words) in [
        (LOGIN, b"\x7f\xff\xff\xff".to_vec(), "exceeds the limit"),
        (CALL, b"\x0b\0\x01\x7f\xff\xff\xff".to_vec(), "too large"),
        (CALL, b"\x0f\0\x01\x02\0\x10\0\0".to_vec(), "too large"),
        (CALL, b"\x0c\0\x01".repeat(66), "nested too deeply"),
    ] {
        let reply = served.exchange(0, &[start, &rest].concat());
        assert!(reply.contains(words), "{reply:?}");
    }
}
