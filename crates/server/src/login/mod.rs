//! Checking passwords, slowly for those who guess.

mod users;

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use argon2::Argon2;
use argon2::password_hash::PasswordVerifier;
use argon2::password_hash::phc::PasswordHash;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use skep_base::Result;
use subtle::ConstantTimeEq;
use tokio::sync::Semaphore;
use tokio::time::Instant;

use users::Secret;
pub use users::Users;
pub(crate) use users::check_name;

/// Each pair of an address and a name waits in one of so many lines, which bounds their memory.
const LINES: usize = 4096;
/// The wait after a wrong password. It doubles with each further one, six times.
const PENALTY: Duration = Duration::from_millis(100);
/// Argon2 takes 19 MB and a core.
const CHECKS_AT_ONCE: usize = 2;

pub(crate) struct Login {
    pub users: Users,
    lines: Vec<Arc<tokio::sync::Mutex<Line>>>,
    hasher: RandomState,
    checks: Arc<Semaphore>,
    /// Over HTTP every call has the password, so one that has passed is known again by a salted digest.
    passed: Mutex<HashMap<String, (Secret, [u8; 32])>>,
    salt: [u8; 32],
}

#[derive(Default)]
struct Line {
    failures: u32,
    closed_until: Option<Instant>,
}

impl Login {
    pub fn new(users: Users) -> Self {
        Self {
            users,
            lines: (0..LINES).map(|_| Arc::default()).collect(),
            hasher: RandomState::new(),
            checks: Arc::new(Semaphore::new(CHECKS_AT_ONCE)),
            passed: Mutex::default(),
            salt: crate::random(),
        }
    }

    /// The right password waits out a penalty too, or a quick answer would give it away.
    pub async fn admits(self: &Arc<Self>, peer: IpAddr, name: &str, password: &str) -> Result<bool> {
        let mut line = self.lines[self.hasher.hash_one((peer, name)) as usize % LINES].clone().lock_owned().await;
        if let Some(instant) = line.closed_until {
            tokio::time::sleep_until(instant).await;
        }
        let (secret, digest) = (self.users.secrets()?.remove(name), self.digest(password));
        let known = match &secret {
            Some(Secret::Plain(expected)) => Some(self.digest(expected)),
            Some(hash) => self.passed.lock().get(name).filter(|(then, _)| then == hash).map(|(_, digest)| *digest),
            None => None,
        };
        if known.is_some_and(|known| known[..].ct_eq(&digest).into()) {
            *line = Line::default();
            return Ok(true);
        }
        // From here on the guess counts, even if its client hangs up.
        line.closed_until = Some(Instant::now() + PENALTY * (1 << line.failures.min(6)));
        line.failures = line.failures.saturating_add(1);
        let turn = self.checks.clone().acquire_owned().await;
        let (login, name, password) = (self.clone(), name.to_owned(), password.to_owned());
        let check = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            let passes = verify(&password, secret.as_ref());
            if let (true, Some(secret)) = (passes, secret) {
                login.passed.lock().insert(name, (secret, digest));
                *line = Line::default();
            }
            passes
        });
        Ok(check.await.unwrap_or(false))
    }

    fn digest(&self, password: &str) -> [u8; 32] {
        Sha256::new().chain_update(self.salt).chain_update(password).finalize().into()
    }
}

fn verify(password: &str, secret: Option<&Secret>) -> bool {
    let Some(Secret::Hash(hash)) = secret else {
        // The same work, so that its time doesn't tell which users exist.
        let _ = std::hint::black_box(users::hash(password));
        return false;
    };
    PasswordHash::new(hash).is_ok_and(|hash| Argon2::default().verify_password(password.as_bytes(), &hash).is_ok())
}
