//! The memory and the threads that reviews of about one size share.

use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

/// What a lane has to share out.
pub struct Capacity {
    pub body_bytes: usize,
    pub index_bytes: usize,
    /// How many reviews may wait for room. Each holds the head of its body, and its connection's buffers.
    pub queue: usize,
    /// How long a sender may pause and keep its room, while another review is overdue.
    pub max_pause: Duration,
    pub workers: usize,
    pub advisory_workers: usize,
}

/// Reviews wait only for those in their own lane.
pub struct Lane {
    body_bytes: Semaphore,
    queue: Semaphore,
    /// How many in the queue have waited for longer than their patience.
    overdue: AtomicUsize,
    pub max_pause: Duration,
    pub index_bytes: Semaphore,
    /// Turns at working off the I/O threads.
    pub workers: Semaphore,
    /// The same for rules that cannot deny, so that those never take the turn of one that can.
    pub advisory_workers: Semaphore,
}

impl Lane {
    pub fn new(capacity: &Capacity) -> Self {
        Self {
            body_bytes: Semaphore::new(capacity.body_bytes),
            queue: Semaphore::new(capacity.queue),
            overdue: AtomicUsize::new(0),
            max_pause: capacity.max_pause,
            index_bytes: Semaphore::new(capacity.index_bytes),
            workers: Semaphore::new(capacity.workers),
            advisory_workers: Semaphore::new(capacity.advisory_workers),
        }
    }

    /// Waits for room for a whole body, and counts as overdue after `patience`. There is none if the queue is full.
    ///
    /// Bodies that each held a part of what they need could wait for one another for ever.
    pub async fn room_for(&self, length: usize, patience: Duration) -> Option<SemaphorePermit<'_>> {
        let length = u32::try_from(length).ok()?;
        if let Ok(room) = self.body_bytes.try_acquire_many(length) {
            return Some(room);
        }
        let _place_in_queue = self.queue.try_acquire().ok()?;
        let mut room = pin!(self.body_bytes.acquire_many(length));
        if let Ok(room) = timeout(patience, &mut room).await {
            return room.ok();
        }
        let _overdue = Counted::new(&self.overdue);
        room.await.ok()
    }

    /// Whether senders that have stalled must give up their room.
    pub fn is_anyone_overdue(&self) -> bool {
        self.overdue.load(Ordering::Relaxed) > 0
    }
}

/// Counts for as long as it lives, as a wait may be cancelled.
struct Counted<'a>(&'a AtomicUsize);

impl<'a> Counted<'a> {
    fn new(count: &'a AtomicUsize) -> Self {
        count.fetch_add(1, Ordering::Relaxed);
        Self(count)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}
