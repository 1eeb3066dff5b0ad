//! Steady writes in the background, to show that none fails while something else happens.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde_json::json;

use super::{Cluster, PATIENCE, Service, until, yaml};

/// The pause after each write, which leaves some CPU to the scenario.
const PAUSE: Duration = Duration::from_millis(10);

/// How the writes went.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub writes: usize,
    /// What the API server said of each write that failed.
    pub failures: Vec<String>,
}

/// Writers that each keep updating an object of their own. They stop when dropped, or after some minutes.
pub struct Traffic {
    tally: Arc<Mutex<Tally>>,
    stopped: Arc<AtomicBool>,
    writers: Vec<JoinHandle<()>>,
}

impl Traffic {
    /// So many writers, on copies of a valid object of a kind that is judged. Their first writes are made on return.
    #[track_caller]
    pub fn start(cluster: &Cluster, manifest: &str, writers: usize) -> Self {
        Self::spawn(cluster, manifest, writers, None)
    }

    /// One writer, whose every call needs a new connection: an open one would hide a bad certificate.
    /// Meanwhile, any other call to this Service may be cut off.
    #[track_caller]
    pub fn on_new_connections(cluster: &Cluster, manifest: &str, service: &Service) -> Self {
        Self::spawn(cluster, manifest, 1, Some(service))
    }

    /// Waits for so many more writes.
    #[track_caller]
    pub fn wait_for(&self, more: usize) {
        let writes = || self.tally.lock().unwrap().writes;
        let goal = writes() + more;
        until("more writes are made", || writes() >= goal);
    }

    /// Stops after a few more writes.
    #[track_caller]
    pub fn stop(mut self) -> Tally {
        self.wait_for(5);
        self.stopped.store(true, Ordering::Relaxed);
        self.writers.drain(..).for_each(|writer| writer.join().unwrap());
        self.tally.lock().unwrap().clone()
    }

    /// Stops, asserts that no write failed, and gives their number.
    #[track_caller]
    pub fn assert_none_failed(self) -> usize {
        let Tally { writes, failures } = self.stop();
        assert!(
            failures.is_empty(),
            "{} of {writes} writes failed, first with {}",
            failures.len(),
            failures[0]
        );
        writes
    }

    #[track_caller]
    fn spawn(cluster: &Cluster, manifest: &str, writers: usize, disconnect: Option<&Service>) -> Self {
        let mut traffic = Self { tally: Arc::default(), stopped: Arc::default(), writers: Vec::new() };
        let mut object = yaml(manifest);
        let collection = cluster.api().collection(&object, cluster.namespace());
        for _ in 0..writers {
            let name = format!("traffic-{:x}", fastrand::u32(..));
            object["metadata"]["name"] = json!(name);
            cluster.api().post(&collection, &object).ok();

            let path = format!("{collection}/{name}");
            let (api, disconnect) = (cluster.api().clone(), disconnect.cloned());
            let (tally, stopped) = (traffic.tally.clone(), traffic.stopped.clone());
            let end = Instant::now() + 3 * PATIENCE;
            traffic.writers.push(thread::spawn(move || {
                for serial in
                    (0_u64..).take_while(|_| !stopped.load(Ordering::Relaxed) && Instant::now() < end)
                {
                    if let Some(service) = &disconnect {
                        service.disconnect();
                    }
                    let patch =
                        json!({"metadata": {"annotations": {"example.com/write": serial.to_string()}}});
                    let failure = api.merge_patch(&path, &patch).result().err();
                    {
                        let mut tally = tally.lock().unwrap();
                        tally.writes += 1;
                        tally.failures.extend(failure.map(|response| response.to_string()));
                    }
                    thread::sleep(PAUSE);
                }
            }));
        }
        traffic.wait_for(writers);
        traffic
    }
}

impl Drop for Traffic {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::Relaxed);
    }
}
