//! A connection of the binary transport. The sessions that it opens end with it.

use std::io::{self, ErrorKind};
use std::net::IpAddr;
use std::sync::Arc;

use skep_thrift::{Message, MessageKind, Struct};
use tokio::time::timeout;

use super::{BAD_LOGIN, Door, HANDSHAKE};
use crate::protocol::Failure;
use crate::protocol::wire::{Stream, Wire, sasl};
use crate::service::{Caller, exception, refusal};

/// How a message without SASL starts.
const BARE: u8 = 0x80;

pub(super) async fn serve(door: Arc<Door>, stream: Box<dyn Stream>, peer: IpAddr) -> io::Result<()> {
    let mut wire = Wire::new(stream);
    let caller =
        Caller { user: timeout(HANDSHAKE, greet(&door, &mut wire, peer)).await??, connection: Some(crate::random()) };
    let outcome = converse(&door, &mut wire, &caller).await;
    door.service.hang_up(&caller);
    outcome
}

/// Returns the user's name, unless the client doesn't use SASL.
async fn greet(door: &Door, wire: &mut Wire, peer: IpAddr) -> io::Result<Option<String>> {
    let problem = match wire.peek().await? {
        [sasl::START, ..] => match negotiate(door, wire, peer).await? {
            Ok(user) => return wire.send_step(sasl::COMPLETE, b"").await.map(|()| Some(user)),
            Err(problem) => wire.send_step(sasl::BAD, problem.as_bytes()).await.map(|()| problem)?,
        },
        [BARE, ..] if door.login.is_none() => return Ok(None),
        mut arrived @ [BARE, ..] => {
            let problem = "The server asks for a password: connect with SASL PLAIN, which some clients call LDAP";
            let call = Message::read(&mut arrived)?;
            wire.send(&refusal(call, Failure::new(problem, "28000"))).await.map(|()| problem)?
        }
        _ => "the client doesn't speak Thrift's binary transport",
    };
    Err(io::Error::other(problem))
}

async fn negotiate(door: &Door, wire: &mut Wire, peer: IpAddr) -> io::Result<Result<String, &'static str>> {
    let (_, mechanism) = wire.receive_step().await?;
    let (_, response) = wire.receive_step().await?;
    if mechanism != b"PLAIN" {
        return Ok(Err("Unsupported mechanism type: the server has only PLAIN"));
    }
    let response = String::from_utf8_lossy(&response);
    Ok(match response.split('\0').collect::<Vec<_>>()[..] {
        [_, name, password] if door.admits(peer, name, password).await => Ok(name.to_owned()),
        _ => Err(BAD_LOGIN),
    })
}

async fn converse(door: &Door, wire: &mut Wire, caller: &Caller) -> io::Result<()> {
    let (service, options) = (&door.service, &door.service.options);
    loop {
        match timeout(options.idle_session, wire.peek()).await {
            Ok(arrived) if arrived.as_ref().is_ok_and(|bytes| !bytes.is_empty()) => {}
            Err(_) if service.has_sessions(caller) => continue,
            _ => return Ok(()),
        }
        let call = match wire.receive(options.message_limits, options.transfer()).await {
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                let unknown =
                    Message { kind: MessageKind::Call, method: String::new(), sequence: 0, body: Struct::new() };
                timeout(options.transfer(), wire.send(&exception(unknown, &error.to_string(), PROTOCOL_ERROR)))
                    .await??;
                return Err(error);
            }
            call => call?,
        };
        // The sweep ends a removed user's sessions, but their connection could go on opening new ones.
        if call.method == "OpenSession" && !door.still_knows(caller) {
            let reply = refusal(call, Failure::new(BAD_LOGIN, "28000"));
            return timeout(options.transfer(), wire.send(&reply)).await?;
        }
        let reply = tokio::select! {
            biased;
            reply = service.answer(call, caller) => reply,
            () = hung_up(wire) => return Ok(()),
        };
        timeout(options.transfer(), wire.send(&reply)).await??;
    }
}

/// Of `TApplicationException`.
const PROTOCOL_ERROR: i32 = 7;

async fn hung_up(wire: &mut Wire) {
    if wire.peek().await.is_ok_and(|bytes| !bytes.is_empty()) {
        std::future::pending().await
    }
}
