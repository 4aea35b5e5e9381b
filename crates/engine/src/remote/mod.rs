//! Running a job on a cluster.
//!
//! The driver cuts the optimized plan into stages, and gives each task a stage's program and a share of its files.
//! An executor turns the program into operators for its own threads, with the planner that serves one machine.

mod codec;
mod cut;
mod joins;
mod received;
mod resources;
mod stage;
mod submission;
mod worker;

use std::collections::HashSet;
use std::sync::Arc;

use datafusion::logical_expr::LogicalPlan;
use parking_lot::Mutex;
use skep_analyzer::plan::walk::nodes;
use skep_analyzer::plan::{Shared, extension};
use skep_base::Result;
use skep_cluster::{Certificates, Client};

pub use self::received::Received;
pub use self::submission::{Submission, Ticket};
pub use self::worker::worker;
use crate::JobContext;
use crate::planner::{Sequence, Sources};
use crate::scan::{Scans, table_of};
use crate::write::WriteSpec;

/// What a job is to give.
pub enum Goal {
    Rows(Sequence),
    /// The executors write them, and the job's rows list them.
    Files(Box<WriteSpec>),
}

impl Goal {
    pub fn sequence(&self) -> Sequence {
        match self {
            Self::Rows(sequence) => *sequence,
            Self::Files(_) => Sequence::Partitions,
        }
    }
}

/// The connection that was used last.
#[derive(Default)]
pub struct Connections(Mutex<Option<(String, Certificates, Arc<Client>)>>);

#[derive(Clone)]
pub struct Cluster {
    client: Arc<Client>,
    executors: usize,
    /// Of each task.
    threads: usize,
}

impl Connections {
    /// `None` if the plan is to run here.
    pub fn cluster_for(&self, plan: &LogicalPlan, scans: &Scans, context: &JobContext) -> Result<Option<Cluster>> {
        let (settings, address) = (&context.settings, context.settings.text("skep.cluster").trim());
        if address.is_empty() {
            return Ok(None);
        }
        let is_large = settings.flag("skep.cluster.force")
            || bytes_read(plan, scans, &mut HashSet::new())? >= settings.size("skep.cluster.min.size").max(1);
        let shares_rows = nodes(plan).filter_map(extension::<Shared>).any(|shared| shared.pinned);
        if !(if shares_rows { context.submission.agree(is_large) } else { is_large }) {
            return Ok(None);
        }
        let certificates =
            Certificates::locate(settings.text("skep.cluster.certificates"), context.file_systems.home());
        let client = self.client(address, certificates)?;
        let capacity = client.capacity()?;
        let threads = context.threads_with(|| capacity.cores as usize);
        Ok(Some(Cluster { client, executors: capacity.executors as usize, threads }))
    }

    fn client(&self, address: &str, certificates: Certificates) -> Result<Arc<Client>> {
        let mut last = self.0.lock();
        if let Some((.., client)) = last.as_ref().filter(|known| known.0 == address && known.1 == certificates) {
            return Ok(Arc::clone(client));
        }
        let client = Arc::new(Client::new(address, &certificates)?);
        *last = Some((address.to_owned(), certificates, Arc::clone(&client)));
        Ok(client)
    }
}

/// The first rows of a table count for nothing, however large it is.
fn bytes_read(plan: &LogicalPlan, scans: &Scans, seen: &mut HashSet<usize>) -> Result<u64> {
    let bytes = |node: &LogicalPlan| match node {
        LogicalPlan::TableScan(scan) => {
            let table = table_of(scan)?;
            let ends_early =
                scan.fetch.is_some() && scan.filters.iter().all(|filter| table.is_partition_filter(filter));
            Ok(if ends_early { 0 } else { scans.files(scan)?.bytes() })
        }
        _ if let Some(shared) = extension::<Shared>(node).filter(|shared| seen.insert(shared.id)) => {
            bytes_read(&shared.input, scans, seen)
        }
        _ => Ok(0),
    };
    nodes(plan).map(bytes).sum()
}
