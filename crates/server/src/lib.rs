//! HiveServer2, and a client for it.
//!
//! `listen` takes connections and has `login` say who is on them. `service` answers their calls, and runs each statement
//! in a driver session that belongs to the user. `protocol` has what [`Server`] and [`Client`] both speak.

mod client;
mod listen;
mod login;
mod options;
mod protocol;
mod service;

pub use client::{Address, Client, Row, Statement, Status};
pub use listen::Server;
pub use login::Users;
pub use protocol::{Failure, State};
pub use service::is_result;

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has random numbers");
    bytes
}
