//! The way from `tracing` to standard error, on which no review ever waits or fails.
//!
//! Lines are queued, and one thread writes them. A line that finds the queue full, or that cannot be written, is
//! dropped and counted.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{mem, panic, thread};

use prometheus_client::metrics::counter::Counter;
use prometheus_client::registry::Registry;
use tracing_subscriber::EnvFilter;

/// About ten thousand denials, which carries a busy server over the rotation of a log file.
const MAX_QUEUED_BYTES: usize = 4 << 20;

/// How long lines gather after a write. Waking the writer for each would cost more than judging its review.
const GATHER_TIME: Duration = Duration::from_millis(2);

/// How long a reader that has stalled may hold up the end of the process.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(2);

/// How and what the server logs.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct LogArgs {
    /// The format of the log on standard error [default: text on a terminal, else json]
    #[arg(long, env = "FIELDGATE_LOG_FORMAT", value_name = "FORMAT")]
    log_format: Option<Format>,

    /// What to log: a level, or a filter such as warn,fieldgate=debug
    #[arg(long, env = "FIELDGATE_LOG_LEVEL", value_name = "FILTER", default_value = "info")]
    log_level: String,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Json,
    Text,
}

/// The log of this process. Dropping it writes out what is still queued.
pub struct Log(Arc<Queue>);

impl Log {
    /// Sends every event and panic of the process to standard error.
    pub fn start(args: &LogArgs) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        // The client logs every failed call, which in an outage is one for each write. We log each fault once.
        let filter = EnvFilter::try_new(format!("kube_client=off,{}", args.log_level))
            .map_err(|error| format!("--log-level: {error}"))?;
        let queue = Arc::new(Queue::default());
        let writing = queue.clone();
        thread::Builder::new().name("log".to_owned()).spawn(move || writing.write_to(io::stderr()))?;

        let log = tracing_subscriber::fmt().with_env_filter(filter).with_target(false);
        let log = log.with_writer(queue.clone()).log_internal_errors(false);
        let has_color = anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never;
        let default_format = if io::stderr().is_terminal() { Format::Text } else { Format::Json };
        match args.log_format.unwrap_or(default_format) {
            Format::Json => log.json().flatten_event(true).try_init()?,
            Format::Text => log.with_ansi(has_color).try_init()?,
        }
        panic::set_hook(Box::new(log_panic));
        Ok(Self(queue))
    }

    /// Adds the count of dropped lines.
    pub fn register(&self, registry: &mut Registry) {
        let help = "Log lines that standard error did not take";
        registry.register("log_lines_dropped", help, self.0.dropped.clone());
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        let has_work = |state: &mut State| state.is_writing || !state.lines.is_empty();
        drop(self.0.changed.wait_timeout_while(self.0.state(), FLUSH_TIMEOUT, has_work));
    }
}

/// A message that is put together at run time may quote the object, so only a fixed one is logged.
fn log_panic(panic: &panic::PanicHookInfo<'_>) {
    let location = panic.location().map(tracing::field::display);
    let cause = panic.payload().downcast_ref::<&str>().copied();
    tracing::error!(location, cause, "panicked, which is a bug in fieldgate");
}

#[derive(Default)]
struct Queue {
    state: Mutex<State>,
    /// Lines have come for a writer that is idle, or the writer has run out of them.
    changed: Condvar,
    dropped: Counter,
}

#[derive(Default)]
struct State {
    lines: Vec<u8>,
    is_writing: bool,
}

impl Queue {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write_to(&self, mut out: impl Write) {
        let mut reported = 0;
        loop {
            let lost = write_lines(&mut out, &self.take_lines());
            self.dropped.inc_by(lost);
            let dropped = self.dropped.get();
            if lost == 0 && dropped > reported {
                tracing::warn!(count = dropped - reported, "log lines were dropped, as nothing read them");
                reported = dropped;
            }
            thread::sleep(GATHER_TIME);
        }
    }

    /// Waits until there are some.
    fn take_lines(&self) -> Vec<u8> {
        let mut state = self.state();
        if state.lines.is_empty() {
            state.is_writing = false;
            self.changed.notify_all();
            let woken = self.changed.wait_while(state, |state| state.lines.is_empty());
            state = woken.unwrap_or_else(PoisonError::into_inner);
        }
        state.is_writing = true;
        mem::take(&mut state.lines)
    }
}

/// Writes the lines in as few calls as `out` allows, and counts those that it did not take whole.
fn write_lines(out: &mut impl Write, mut lines: &[u8]) -> u64 {
    while !lines.is_empty() {
        match out.write(lines) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => break,
            Ok(written) => lines = &lines[written..],
        }
    }
    memchr::memchr_iter(b'\n', lines).count() as u64
}

/// `tracing` writes each event with one call.
impl Write for &Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut state = self.state();
        if state.lines.len() + line.len() > MAX_QUEUED_BYTES {
            self.dropped.inc();
            return Ok(line.len());
        }
        let is_idle = !state.is_writing && state.lines.is_empty();
        state.lines.extend_from_slice(line);
        drop(state);
        if is_idle {
            self.changed.notify_all();
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lines_that_were_not_written_whole_count_as_lost() {
        for (room, lost) in [(0, 3), (4, 2), (7, 2), (8, 1), (14, 0)] {
            let mut out = vec![0; room];
            assert_eq!(write_lines(&mut out.as_mut_slice(), b"one\ntwo\nthree\n"), lost, "{room}");
        }
    }
}
