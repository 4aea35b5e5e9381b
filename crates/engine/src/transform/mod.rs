//! TRANSFORM, MAP and REDUCE: rows through a child process, one for each partition.

mod command;
mod workspace;

use std::fs::File;
use std::io;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow::array::RecordBatch;
use datafusion::error::Result;
use futures::{StreamExt, TryStreamExt, future, stream};
use skep_analyzer::plan::{ScriptFormat, Transform};
use skep_base::{Code, Error, Settings};
use skep_formats::classes::LAZY_SIMPLE_SERDE;
use skep_formats::pipe::{self, PipeEncoder};
use skep_types::Field;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdin};
use tokio::sync::mpsc;

use workspace::Workspace;

use crate::operator::{Batches, Operator, Output, Task, generate};
use crate::{RunContext, to_datafusion};

const CANNOT_START: Code = Code::new(20000, "Unable to initialize custom script.");
const BROKEN_PIPE: Code = Code::new(
    20001,
    "An error occurred while reading or writing to your custom script. It may have crashed with an error.",
);
const FAILED: Code =
    Code::new(20003, "An error occurred when trying to close the Operator running your custom script.");

/// So much fits in a pipe. Whether writing it fails for a script that doesn't read is a race, so that is no error.
const PIPE_BYTES: usize = 64 << 10;
/// An error shows this much of the end of the script's standard error.
const TAIL_BYTES: usize = 4 << 10;

/// The scripts of one job.
pub struct Scripts {
    settings: Settings,
    workspace: Arc<Workspace>,
    count: AtomicUsize,
}

impl Scripts {
    pub fn new(context: &RunContext) -> Self {
        let workspace = Arc::new(Workspace::new(context.resources.clone()));
        Self { settings: context.settings.clone(), workspace, count: AtomicUsize::new(0) }
    }

    pub fn skip(&self, numbers: usize) {
        self.count.fetch_add(numbers, Ordering::Relaxed);
    }

    pub fn operator(&self, transform: &Transform) -> skep_base::Result<Script> {
        for class in [&transform.to_script, &transform.from_script].into_iter().flat_map(|pipe| &pipe.record_class) {
            if !class.ends_with(".TextRecordReader") && !class.ends_with(".TextRecordWriter") {
                return Err(Error::unsupported(format_args!("the record reader or writer {class}")));
            }
        }
        Ok(Script {
            number: self.count.fetch_add(1, Ordering::Relaxed),
            command: transform.command.clone(),
            to_script: transform.to_script.clone(),
            from_script: transform.from_script.clone(),
            settings: self.settings.clone(),
            workspace: Arc::clone(&self.workspace),
        })
    }
}

pub struct Script {
    number: usize,
    command: String,
    to_script: ScriptFormat,
    from_script: ScriptFormat,
    settings: Settings,
    workspace: Arc<Workspace>,
}

impl Operator for Script {
    fn name(&self) -> &'static str {
        "Transform"
    }

    fn details(&self) -> String {
        self.command.clone()
    }

    fn run(self: Arc<Self>, task: Task) -> Result<Batches> {
        let mut input = task.input(0)?.try_filter(|batch| future::ready(batch.num_rows() > 0));
        Ok(generate(|mut out| async move {
            // As in Hive, a script that would get no rows is never started.
            let Some(first) = input.try_next().await? else { return Ok(()) };
            self.pipe(stream::iter([Ok(first)]).chain(input).boxed(), &task, &mut out).await
        }))
    }
}

impl Script {
    async fn pipe(self: Arc<Self>, input: Batches, task: &Task, out: &mut Output) -> Result<()> {
        let cannot_start = |error| self.error(CANNOT_START, format_args!("can't be started: {error}"), "");
        let mut command = command::prepare(&self, task.partition).map_err(cannot_start)?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().map_err(cannot_start)?;
        let (Some(stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are pipes");
        };

        // Each pipe has a task or a thread of its own, so that none can stall another.
        let complaints = task.spawn(tail(stderr));
        let feeding = task.spawn(Arc::clone(&self).feed(input, stdin));
        let mut rows = Arc::clone(&self).read(stdout.into_owned_fd()?.into())?;
        let forward = async {
            while let Some(batch) = rows.recv().await {
                let batch = batch.map_err(to_datafusion)?;
                out.send(task.batch(batch.columns().to_vec(), batch.num_rows())?).await;
            }
            Ok(())
        };
        let (took_all, ()) = future::try_join(feeding, forward).await?;
        let status = child.wait().await?;
        self.judge(status, took_all, &complaints.await?)
    }

    /// Returns whether the script took all of its input.
    async fn feed(self: Arc<Self>, mut input: Batches, mut stdin: ChildStdin) -> Result<bool> {
        let format = &self.to_script;
        let encoder = PipeEncoder::new(serde_of(format), &format.properties, &self.settings, &fields_of(format));
        let (mut encoder, mut offered, mut closed) = (encoder.map_err(to_datafusion)?, 0, false);
        while let Some(batch) = input.try_next().await? {
            let bytes = encoder.encode(&batch).map_err(to_datafusion)?;
            offered += bytes.len();
            match stdin.write_all(bytes).await {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => closed = true,
                written => written?,
            }
            if closed && offered > PIPE_BYTES {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Decodes the script's output on a thread, which ends with the pipe or with the receiver.
    fn read(self: Arc<Self>, stdout: File) -> io::Result<mpsc::Receiver<skep_base::Result<RecordBatch>>> {
        let (sender, receiver) = mpsc::channel(1);
        std::thread::Builder::new().name("script output".to_owned()).spawn(move || {
            let format = &self.from_script;
            let batches = pipe::decode(
                Box::new(stdout),
                serde_of(format),
                &format.properties,
                &self.settings,
                &fields_of(format),
            );
            let mut batches = batches.unwrap_or_else(|error| Box::new(std::iter::once(Err(error))));
            // A panic must not look like the end of the rows.
            let send_all = std::panic::AssertUnwindSafe(|| batches.try_for_each(|batch| sender.blocking_send(batch)));
            if std::panic::catch_unwind(send_all).is_err() {
                let _ = sender.blocking_send(Err(Error::execution("the script's output could not be read")));
            }
        })?;
        Ok(receiver)
    }

    fn judge(&self, status: ExitStatus, took_all: bool, complaints: &str) -> Result<()> {
        const ALLOW_PARTIAL: &str = "hive.exec.script.allow.partial.consumption";
        if !status.success() {
            return Err(self.error(FAILED, format_args!("ended with {status}"), complaints));
        }
        if !took_all && !self.settings.flag(ALLOW_PARTIAL) {
            let what = format_args!("did not read all of its input; set {ALLOW_PARTIAL}=true if it need not");
            return Err(self.error(BROKEN_PIPE, what, complaints));
        }
        Ok(())
    }

    fn error(&self, code: Code, what: std::fmt::Arguments, complaints: &str) -> datafusion::error::DataFusionError {
        let error = Error::coded(code, format_args!("'{}' {what}", self.command));
        to_datafusion(complaints.lines().fold(error, Error::note))
    }
}

async fn tail(mut stderr: ChildStderr) -> Result<String> {
    let mut tail = Vec::with_capacity(4 * TAIL_BYTES);
    while stderr.read_buf(&mut tail).await? > 0 {
        tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
    }
    Ok(String::from_utf8_lossy(&tail).into_owned())
}

fn serde_of(format: &ScriptFormat) -> &str {
    format.serde.as_deref().unwrap_or(LAZY_SIMPLE_SERDE)
}

fn fields_of(format: &ScriptFormat) -> Vec<Field> {
    format.types.iter().enumerate().map(|(at, ty)| Field { name: format!("_col{at}"), ty: ty.clone() }).collect()
}
