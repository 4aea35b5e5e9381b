//! S3 and HDFS. Their clients are asynchronous, and have neither locks nor cheap small reads.

mod hdfs;
mod lease;
mod read_ahead;
mod s3;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use skep_base::{Error, Result, Settings};
use tokio::runtime::{Builder, Handle, Runtime};

use self::lease::Leased;
use crate::{FileSystem, Location};

/// The settings that a client is made from.
const CLIENT_SETTINGS: [&str; 5] = ["fs.", "dfs.", "hadoop.", "ipc.", "skep.lock.lease"];

/// The clients of remote stores, made when first needed. A session keeps them from one statement to the next.
#[derive(Default)]
pub struct Connections(Mutex<HashMap<(Location, Settings), Arc<dyn FileSystem>>>);

impl Connections {
    pub(crate) fn to(&self, location: &Location, settings: &Settings) -> Result<Arc<dyn FileSystem>> {
        let root = Location::new(location.scheme(), location.authority(), "");
        let mut relevant = Settings::new();
        for (key, value) in settings.iter().filter(|(key, _)| CLIENT_SETTINGS.iter().any(|it| key.starts_with(it))) {
            relevant.set(key, value);
        }
        let key = (root, relevant);
        let mut clients = self.0.lock();
        if let Some(client) = clients.get(&key) {
            return Ok(client.clone());
        }
        let client = connect(&key.0, &key.1).map_err(|error| {
            let hint = format!("to keep its files in a local folder: set skep.mounts={}=/some/folder", key.0);
            error.context(format_args!("Cannot reach {location}")).note(hint)
        })?;
        clients.insert(key, client.clone());
        Ok(client)
    }
}

fn connect(root: &Location, settings: &Settings) -> Result<Arc<dyn FileSystem>> {
    let store: Arc<dyn FileSystem> = match root.scheme() {
        "s3" | "s3a" | "s3n" => Arc::new(s3::S3::connect(root.authority(), settings)?),
        "hdfs" | "viewfs" => Arc::new(hdfs::Hdfs::connect(root, settings)?),
        scheme => return Err(Error::execution(format_args!("No FileSystem for scheme \"{scheme}\""))),
    };
    Ok(Arc::new(Leased::new(store, Duration::from_secs(settings.int("skep.lock.lease").clamp(2, 86_400) as u64))))
}

/// The threads that drive one client's connections, so that they don't depend on a thread that waits for them.
struct Network {
    handle: Handle,
    runtime: Option<Runtime>,
}

impl Network {
    fn start() -> Result<Arc<Self>> {
        let runtime = Builder::new_multi_thread().worker_threads(2).thread_name("skep-network").enable_all().build()?;
        Ok(Arc::new(Self { handle: runtime.handle().clone(), runtime: Some(runtime) }))
    }

    /// A caller that is one of a job's workers hands its other tasks to another thread meanwhile.
    fn wait<T>(&self, work: impl Future<Output = T>) -> T {
        tokio::task::block_in_place(|| self.handle.block_on(work))
    }
}

impl Drop for Network {
    /// A plain drop would wait, which Tokio forbids inside another runtime.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
