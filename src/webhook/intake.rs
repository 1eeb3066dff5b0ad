//! Taking in a request's body, within a budget of memory.
//!
//! Reviews travel in lanes by size, so that small ones never wait behind large ones. Each lane bounds the
//! bodies that it holds, their indexes, and how many of them are worked on off the I/O threads.

use axum::body::{Body, HttpBody};
use bytes::{Bytes, BytesMut};
use http_body_util::BodyExt;
use http_body_util::combinators::Fuse;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::task::block_in_place;
use tokio::time::{Instant, timeout_at};

use super::review::{Refusal, Review};
use crate::engine::builtin;
use crate::json::Document;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// An API server escapes a legal 3 MiB patch, with the old object, to as much as 36 MiB.
const MAX_REVIEW: usize = 40 * MIB;

/// A review up to this size is parsed on an I/O thread, in well under a millisecond.
const MAX_SMALL: usize = 256 * KIB;

/// Two copies of all that etcd stores of an object.
const MAX_MEDIUM: usize = 4 * MIB;

/// How much of a large review is read before it has a share. An API server writes the uid first.
const HEAD: usize = 16 * KIB;

/// What a review is told when its time runs out before its turn comes.
pub const BUSY: &str = "too many reviews of this size are in progress; please retry";

/// Why there is no review to judge.
#[derive(Debug)]
pub enum Rejection {
    /// It was received, or enough of it was.
    Refused(Refusal),
    /// Its time ran out, or its sender went away.
    Incomplete,
}

struct Lane {
    body_bytes: Semaphore,
    index_bytes: Semaphore,
    workers: Semaphore,
}

impl Lane {
    fn new(body_bytes: usize, index_bytes: usize, workers: usize) -> Self {
        let [body_bytes, index_bytes, workers] = [body_bytes, index_bytes, workers].map(Semaphore::new);
        Self { body_bytes, index_bytes, workers }
    }
}

/// The three lanes. Full, they hold 288 MiB.
pub struct Intake {
    /// The larger part of the small lane's bodies: those that pay as they arrive.
    arriving_bytes: Semaphore,
    small: Lane,
    medium: Lane,
    large: Lane,
}

/// A review, and its share of the budget.
pub struct Received<'a> {
    pub review: Review,
    /// Whether any rule would hold up an I/O thread with it.
    pub is_large: bool,
    /// The pool that slow rules take turns on.
    pub workers: &'a Semaphore,
    _shares: [SemaphorePermit<'a>; 2],
}

impl Intake {
    pub fn new() -> Self {
        let any_index = Document::max_index_bytes(MAX_REVIEW);
        Self {
            arriving_bytes: Semaphore::new(24 * MIB),
            small: Lane::new(8 * MIB, 32 * MIB, 8),
            medium: Lane::new(32 * MIB, any_index, 2),
            large: Lane::new(2 * MAX_REVIEW, any_index, 1),
        }
    }

    /// Reads and indexes a body, waiting for room until `deadline`.
    pub async fn receive(&self, body: Body, deadline: Instant) -> Result<Received<'_>, Rejection> {
        let mut incoming = Incoming { body: body.fuse(), received: BytesMut::new(), is_waiting: false };
        match timeout_at(deadline, self.admit(&mut incoming)).await {
            Ok(outcome) => outcome,
            Err(_) if incoming.is_waiting => {
                Err(Rejection::Refused(Refusal::of(&incoming.received, &builtin::LIMIT, BUSY.to_owned())))
            }
            Err(_) => Err(Rejection::Incomplete),
        }
    }

    async fn admit(&self, incoming: &mut Incoming) -> Result<Received<'_>, Rejection> {
        let (lane, body_share) = self.read(incoming).await?;
        let is_large = incoming.received.len() > MAX_SMALL;
        let mut index_share =
            incoming.wait_for(&lane.index_bytes, Document::max_index_bytes(incoming.received.len())).await?;
        let worker = if is_large { Some(incoming.wait_for(&lane.workers, 1).await?) } else { None };
        let text = std::mem::take(&mut incoming.received).freeze();
        let review = match worker {
            Some(_) => block_in_place(|| Review::parse(text)),
            None => Review::parse(text),
        };
        let review = review.map_err(Rejection::Refused)?;
        drop(index_share.split(index_share.num_permits().saturating_sub(review.index_bytes())));
        Ok(Received { review, is_large, workers: &lane.workers, _shares: [body_share, index_share] })
    }

    /// Reads a whole body, and returns its lane and its share of that.
    async fn read(&self, incoming: &mut Incoming) -> Result<(&Lane, SemaphorePermit<'_>), Rejection> {
        let declared =
            incoming.body.size_hint().exact().map(|length| usize::try_from(length).unwrap_or(usize::MAX));
        let length = declared.unwrap_or(MAX_REVIEW);

        // Small bodies pay as they arrive, so that a sender who stalls holds no more than it has sent.
        let mut share = incoming.wait_for(&self.arriving_bytes, 0).await?;
        if declared.is_none_or(|length| length <= MAX_SMALL) {
            while incoming.received.len() <= MAX_SMALL {
                let Some(added) = incoming.read_chunk().await? else { return Ok((&self.small, share)) };
                let Ok(more) = self.arriving_bytes.try_acquire_many(added.min(MAX_SMALL) as u32) else {
                    break;
                };
                share.merge(more);
            }
        }

        while incoming.received.len() < HEAD && incoming.read_chunk().await?.is_some() {}
        if length > MAX_REVIEW {
            return Err(incoming.refuse_as_too_large().await);
        }
        // A body that must wait asks for its whole length: several that each held a part of one budget could
        // wait for one another for ever.
        let lane = match length {
            _ if length <= MAX_SMALL => &self.small,
            _ if length <= MAX_MEDIUM => &self.medium,
            _ => &self.large,
        };
        share = incoming.wait_for(&lane.body_bytes, length).await?;
        incoming.received.reserve(length.saturating_sub(incoming.received.len()));
        while incoming.read_chunk().await?.is_some() {
            if incoming.received.len() > MAX_REVIEW {
                return Err(incoming.refuse_as_too_large().await);
            }
        }
        Ok((lane, share))
    }
}

struct Incoming {
    body: Fuse<Body>,
    received: BytesMut,
    /// Whether it is we who are slow, and not the sender.
    is_waiting: bool,
}

impl Incoming {
    async fn wait_for<'a>(
        &mut self,
        budget: &'a Semaphore,
        amount: usize,
    ) -> Result<SemaphorePermit<'a>, Rejection> {
        self.is_waiting = true;
        // No amount is past 32 bits, and no budget is ever closed.
        let share = budget.acquire_many(amount as u32).await.map_err(|_| Rejection::Incomplete);
        self.is_waiting = false;
        share
    }

    async fn next_chunk(&mut self) -> Result<Option<Bytes>, Rejection> {
        let frame = self.body.frame().await.transpose().map_err(|_| Rejection::Incomplete)?;
        Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
    }

    /// The length of the chunk that was added, or `None` at the end.
    async fn read_chunk(&mut self) -> Result<Option<usize>, Rejection> {
        let Some(chunk) = self.next_chunk().await? else { return Ok(None) };
        if self.received.capacity() == 0 {
            let rest = usize::try_from(self.body.size_hint().lower()).unwrap_or(usize::MAX);
            self.received.reserve(chunk.len() + rest.min(32 * KIB));
        }
        self.received.extend_from_slice(&chunk);
        Ok(Some(chunk.len()))
    }

    /// Lets the rest go by first: closing a socket with unread data resets it, and the answer would be lost.
    async fn refuse_as_too_large(&mut self) -> Rejection {
        let detail = format!("the review is larger than the limit of {} MiB", MAX_REVIEW / MIB);
        let refusal = Refusal::of(&std::mem::take(&mut self.received), &builtin::LIMIT, detail);
        while let Ok(Some(_)) = self.next_chunk().await {}
        Rejection::Refused(refusal)
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::time::Duration;

    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_review_that_waits_holds_nothing_of_the_small_lane_and_is_told_to_retry() {
        let intake = Intake::new();
        intake.medium.body_bytes.forget_permits(usize::MAX);
        let body = format!(r#"{{"request": {{"uid": "u"}}}}{}"#, " ".repeat(MAX_SMALL));
        let mut waiting = pin!(intake.receive(body.into(), Instant::now() + Duration::from_millis(500)));
        assert!(waiting.as_mut().now_or_never().is_none());
        assert_eq!(intake.arriving_bytes.available_permits(), 24 * MIB);
        assert_eq!(intake.small.body_bytes.available_permits(), 8 * MIB);

        let Err(Rejection::Refused(refusal)) = waiting.await else { panic!("it was not refused") };
        assert!(refusal.uid.as_deref() == Some("u") && refusal.detail.ends_with("please retry"));
    }
}
