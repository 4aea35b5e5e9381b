//! How events leave the process: appended to a file, or over HTTP.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, RequestBuilder, StatusCode, Url, redirect};
use serde_json::Value;
use skep_base::{Error, Result, Settings};

/// How much of a server's or a program's complaint is passed on.
const MAX_COMPLAINT: usize = 500;

/// Adds whole lines, whoever else is adding theirs. A new file is its owner's alone, since it will hold statements.
pub(crate) fn append(path: &Path, lines: &str) -> Result<File> {
    let append = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = File::options().append(true).create(true).mode(0o600).open(path)?;
        file.lock()?;
        file.write_all(format!("{lines}\n").as_bytes())?;
        Ok(file)
    };
    append().map_err(|error: std::io::Error| Error::execution(format_args!("{}: {error}", path.display())))
}

/// Runs `work` on a runtime of its own, so that it can be waited for from anywhere.
pub(super) fn wait_for<T: Send>(work: impl Future<Output = Result<T>> + Send) -> Result<T> {
    let run = move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outcome = runtime.block_on(work);
        // A lookup of a host's name can't be cancelled.
        runtime.shutdown_background();
        outcome
    };
    std::thread::scope(|scope| scope.spawn(run).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

pub(super) async fn in_time<T>(settings: &Settings, work: impl Future<Output = Result<T>>) -> Result<T> {
    let seconds = settings.int("skep.hooks.timeout").max(1).unsigned_abs();
    let outcome = tokio::time::timeout(Duration::from_secs(seconds), work).await;
    outcome.map_err(|_| Error::execution(format_args!("no answer within skep.hooks.timeout, {seconds} s")))?
}

/// It follows no redirect, which could take credentials and statements elsewhere.
pub(super) fn client(url: &str) -> Result<Client> {
    let is_plain = match Url::parse(url).as_ref().map(Url::scheme) {
        Ok("http") => true,
        Ok("https") => false,
        _ => return Err(Error::execution(format_args!("{url} is no http or https URL"))),
    };
    Client::builder().redirect(redirect::Policy::none()).tls_built_in_root_certs(!is_plain).build().map_err(failure)
}

pub(super) fn with_json(request: RequestBuilder, body: &Value) -> RequestBuilder {
    request.header(CONTENT_TYPE, "application/json").body(body.to_string())
}

/// Any answer but success or the `tolerated` one is an error.
pub(super) async fn send(request: RequestBuilder, tolerated: Option<StatusCode>) -> Result<()> {
    let mut response = request.send().await.map_err(failure)?;
    let status = response.status();
    if status.is_success() || Some(status) == tolerated {
        return Ok(());
    }
    let body = response.chunk().await.ok().flatten().unwrap_or_default();
    Err(Error::execution(format_args!("the server answered {status}{}", complaint(&body))))
}

/// What to put after a failure, if its cause had anything to say.
pub(super) fn complaint(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_COMPLAINT)]);
    if text.trim().is_empty() { String::new() } else { format!(": {}", text.trim().replace(char::is_control, " ")) }
}

fn failure(error: reqwest::Error) -> Error {
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    Error::execution(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
}
