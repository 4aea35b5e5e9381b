//! `skep serve`.

use super::Kind::{Choice, Flag, Int, Size, Text};
use super::Setting;

#[rustfmt::skip]
pub const SETTINGS: &[Setting] = &[
    Setting::new("hive.server2.thrift.bind.host", Text, "127.0.0.1", "The server's address. Any but loopback needs TLS and passwords."),
    Setting::new("hive.server2.thrift.port", Int, "10000", "The port of the binary transport; 0 takes a free one."),
    Setting::new("hive.server2.thrift.http.port", Int, "10001", "The port of the HTTP transport, the health check and the metrics; 0 takes a free one."),
    Setting::new("hive.server2.thrift.http.path", Text, "cliservice", "The path of the HTTP transport."),
    Setting::new("hive.server2.transport.mode", Choice(&["binary", "http", "all"]), "all", "The transports that the server answers on."),
    Setting::new("hive.server2.authentication", Choice(&["PASSWORD", "NONE", "NOSASL"]), "PASSWORD", "Whether the server checks passwords, or believes any name."),
    Setting::new("hive.server2.use.SSL", Flag, "false", "The server refuses to start without a certificate."),
    Setting::new("skep.server.tls.certificate", Text, "", "A PEM file with the server's certificate chain. It turns TLS on."),
    Setting::new("skep.server.tls.key", Text, "", "A PEM file with the certificate's private key."),
    Setting::new("hive.server2.thrift.max.message.size", Size, "16m", "The largest request that the server reads."),
    Setting::new("hive.server2.long.polling.timeout", Text, "1000ms", "How long a call waits for a running statement before it answers."),
    Setting::new("hive.server2.idle.session.timeout", Text, "4h", "The server closes a session that is unused for so long; 0 never does."),
    Setting::new("hive.server2.idle.operation.timeout", Text, "2h", "The server forgets a result that is unused for so long; 0 never does."),
    Setting::new("hive.server2.graceful.stop.timeout", Text, "1800s", "How long statements may go on after SIGTERM."),
    Setting::new("hive.query.timeout.seconds", Text, "0s", "The server stops a statement that takes longer; 0 is no limit."),
    Setting::new("skep.server.max.sessions", Int, "1000", "The most sessions that the server keeps. It takes twice as many connections."),
    Setting::new("skep.server.max.statements", Int, "32", "The most statements that the server runs at once. Others queue."),
    Setting::new("skep.server.spool.size", Size, "1g", "How much of one result goes to disk when its client is slow."),
    Setting::new("skep.server.stall.timeout", Text, "5m", "How long a silent client may hold up a query or keep a transaction open."),
];
