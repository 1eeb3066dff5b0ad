//! Taking in a request's body, within a budget of memory.
//!
//! The head of every body is read at once, and for an ordinary review that is all of it. A longer body waits for
//! room in the lane of its size, so that small reviews never wait behind large ones.

use std::mem;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use bytes::{Bytes, BytesMut};
use http_body_util::BodyExt;
use http_body_util::combinators::Fuse;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::task::block_in_place;
use tokio::time::{timeout, timeout_at};

use super::clock::Clock;
use super::lane::{Capacity, Lane};
use super::review::{Refusal, Review};
use crate::engine::builtin;
use crate::json::Document;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// How much of a body is read before it has room. An API server writes the uid first.
const HEAD: usize = 32 * KIB;

/// A review up to this size is parsed on an I/O thread, in well under a millisecond.
const MAX_SMALL: usize = 256 * KIB;

/// Two copies of all that etcd stores of an object.
const MAX_MEDIUM: usize = 4 * MIB;

/// An API server escapes a legal 3 MiB patch, with the old object, to as much as 36 MiB.
const MAX_REVIEW: usize = 40 * MIB;

/// A sender has paused until it has sent this much more, so that a trickle counts for nothing.
const MIN_PROGRESS: usize = 32 * KIB;

/// What a review is told when there is no room or no worker for it in time.
pub const BUSY: &str = "too many reviews of this size are in progress; please retry";

const STALLED: &str = "the review arrived too slowly while others were waiting; please retry";

/// Why there is no review to judge.
#[derive(Debug)]
pub enum Rejection {
    /// It was read to its end.
    Refused(Refusal),
    /// Only its start was read.
    Abandoned(Refusal),
    /// Its time ran out, or its sender went away.
    Incomplete,
}

/// The four lanes. Full, they hold 288 MiB.
pub struct Intake {
    /// For bodies that end within their head.
    ordinary: Lane,
    small: Lane,
    medium: Lane,
    large: Lane,
}

/// A review, and its share of the budget.
pub struct Received<'a> {
    pub review: Review,
    /// Whether any rule would hold up an I/O thread with it.
    pub is_large: bool,
    pub lane: &'a Lane,
    _body_room: Option<SemaphorePermit<'a>>,
    _index_room: SemaphorePermit<'a>,
}

impl Intake {
    pub fn new() -> Self {
        let small = Capacity {
            body_bytes: 32 * MIB,
            index_bytes: 16 * MIB,
            queue: 512,
            max_pause: Duration::from_millis(500),
            workers: 2,
            advisory_workers: 1,
        };
        let medium = Capacity {
            index_bytes: Document::max_index_bytes(MAX_REVIEW),
            queue: 256,
            max_pause: Duration::from_secs(1),
            ..small
        };
        let large = Capacity {
            body_bytes: 2 * MAX_REVIEW,
            queue: 64,
            max_pause: Duration::from_secs(2),
            workers: 1,
            ..medium
        };
        Self {
            ordinary: Lane::new(&Capacity { body_bytes: 0, workers: 8, advisory_workers: 2, ..small }),
            small: Lane::new(&small),
            medium: Lane::new(&medium),
            large: Lane::new(&large),
        }
    }

    /// Reads and indexes a body, waiting for room for as long as an answer is of use.
    pub async fn receive(&self, body: Body, clock: &Clock) -> Result<Received<'_>, Rejection> {
        let mut incoming = Incoming::new(body);
        match timeout_at(clock.answer_by(), self.read_and_index(&mut incoming, clock)).await {
            Ok(outcome) => outcome,
            Err(_) if incoming.is_waiting => Err(incoming.abandon(BUSY)),
            Err(_) => Err(incoming.refusal.map_or(Rejection::Incomplete, Rejection::Abandoned)),
        }
    }

    async fn read_and_index(
        &self,
        incoming: &mut Incoming,
        clock: &Clock,
    ) -> Result<Received<'_>, Rejection> {
        // Of a body that is known to be longer, the last chunk should still fit in the head's buffer.
        let head = if incoming.declared_length > Some(HEAD) { HEAD / 2 } else { HEAD };
        let (lane, body_room) = if incoming.read_past(head).await? {
            // Boxed, so that an ordinary review does not carry the state of a wait.
            let (lane, room) = Box::pin(self.read_rest(incoming, clock)).await?;
            (lane, Some(room))
        } else {
            (&self.ordinary, None)
        };
        let length = incoming.received.len();
        let is_large = length > MAX_SMALL;
        let mut index_room = incoming.wait_for(&lane.index_bytes, Document::max_index_bytes(length)).await?;
        let parsed = if is_large {
            let _worker = incoming.wait_for(&lane.workers, 1).await?;
            block_in_place(|| Review::parse(mem::take(&mut incoming.received).freeze()))
        } else {
            Review::parse(mem::take(&mut incoming.received).freeze())
        };
        let review = parsed.map_err(Rejection::Refused)?;
        drop(index_room.split(index_room.num_permits().saturating_sub(review.index_bytes())));
        Ok(Received { review, is_large, lane, _body_room: body_room, _index_room: index_room })
    }

    /// Reads what follows the head, and returns the body's lane and its room in that.
    async fn read_rest(
        &self,
        incoming: &mut Incoming,
        clock: &Clock,
    ) -> Result<(&Lane, SemaphorePermit<'_>), Rejection> {
        let attempts: &[(&Lane, usize)] = match incoming.declared_length {
            Some(length) if length <= MAX_SMALL => &[(&self.small, length)],
            Some(length) if length <= MAX_MEDIUM => &[(&self.medium, length)],
            Some(length) if length <= MAX_REVIEW => &[(&self.large, length)],
            Some(_) => &[],
            None => &[(&self.small, MAX_SMALL), (&self.large, MAX_REVIEW)],
        };
        for &(lane, length) in attempts {
            incoming.is_waiting = true;
            let room = lane.room_for(length, clock.patience()).await;
            incoming.is_waiting = false;
            let Some(room) = room else { return Err(incoming.discard_and_refuse(BUSY).await) };
            if !incoming.read_into(lane, length).await? {
                return Ok((lane, room));
            }
        }
        let too_large = format!("the review is larger than the limit of {} MiB", MAX_REVIEW / MIB);
        Err(incoming.discard_and_refuse(&too_large).await)
    }
}

struct Incoming {
    body: Fuse<Body>,
    declared_length: Option<usize>,
    received: BytesMut,
    /// Whether it is we who are slow, and not the sender.
    is_waiting: bool,
    /// The answer to a body whose rest is being discarded.
    refusal: Option<Refusal>,
}

impl Incoming {
    fn new(body: Body) -> Self {
        let declared_length =
            body.size_hint().exact().map(|length| usize::try_from(length).unwrap_or(usize::MAX));
        Self {
            body: body.fuse(),
            declared_length,
            received: BytesMut::new(),
            is_waiting: false,
            refusal: None,
        }
    }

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

    /// Reads until there are more than `length` bytes, and returns whether the body has that many.
    async fn read_past(&mut self, length: usize) -> Result<bool, Rejection> {
        while self.received.len() <= length {
            let Some(chunk) = self.next_chunk().await? else { return Ok(false) };
            if self.received.capacity() == 0 {
                self.received.reserve(self.declared_length.unwrap_or(0).min(HEAD));
            }
            self.received.extend_from_slice(&chunk);
        }
        Ok(true)
    }

    /// As [`read_past`](Self::read_past), with room in `lane`, which a sender that stalls may lose.
    async fn read_into(&mut self, lane: &Lane, length: usize) -> Result<bool, Rejection> {
        self.received.reserve(length.saturating_sub(self.received.len()));
        while self.received.len() <= length {
            let next_mark = (self.received.len() + MIN_PROGRESS).min(length);
            match timeout(lane.max_pause, self.read_past(next_mark)).await {
                Ok(Ok(true)) => {}
                Ok(ended) => return ended,
                Err(_) if lane.is_anyone_overdue() => return Err(self.abandon(STALLED)),
                Err(_) => {}
            }
        }
        Ok(true)
    }

    fn abandon(&self, detail: &str) -> Rejection {
        Rejection::Abandoned(Refusal::of(&self.received, &builtin::LIMIT, detail.to_owned()))
    }

    /// Lets the rest go by first: closing a socket with unread data resets it, and the answer would be lost.
    async fn discard_and_refuse(&mut self, detail: &str) -> Rejection {
        self.refusal = Some(Refusal::of(&mem::take(&mut self.received), &builtin::LIMIT, detail.to_owned()));
        while let Ok(Some(_)) = self.next_chunk().await {}
        self.refusal.take().map_or(Rejection::Incomplete, Rejection::Refused)
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;
    use std::pin::pin;

    use futures_util::{FutureExt, StreamExt, stream};

    use super::*;

    const AMPLE: Option<&str> = Some("timeout=30s");

    fn text(length: usize) -> String {
        let review = r#"{"request": {"uid": "u"}}"#;
        review.to_owned() + &" ".repeat(length - review.len())
    }

    /// A body that takes its room in the small lane, and never ends.
    fn stalled() -> Body {
        Body::from_stream(stream::iter([Ok::<_, Infallible>(text(2 * HEAD))]).chain(stream::pending()))
    }

    fn intake_for_one_small_body(queue: usize) -> Intake {
        let max_pause = Duration::from_millis(10);
        let (body_bytes, index_bytes) = (MAX_SMALL, 16 * MIB);
        let small = Capacity { body_bytes, index_bytes, queue, max_pause, workers: 1, advisory_workers: 1 };
        Intake { small: Lane::new(&small), ..Intake::new() }
    }

    fn refusal(outcome: Result<Received<'_>, Rejection>) -> String {
        let Err(Rejection::Refused(refusal) | Rejection::Abandoned(refusal)) = outcome else {
            panic!("it was not refused")
        };
        assert_eq!(refusal.uid.as_deref(), Some("u"));
        refusal.detail
    }

    #[tokio::test]
    async fn a_review_whose_turn_never_comes_is_told_to_retry() {
        let intake = intake_for_one_small_body(1);
        let _judged = intake.receive(text(MAX_SMALL).into(), &Clock::start(AMPLE)).await.unwrap();
        let clock = Clock::start(Some("timeout=1s"));
        assert_eq!(refusal(intake.receive(text(HEAD + 1).into(), &clock).await), BUSY);
    }

    #[tokio::test]
    async fn a_full_queue_refuses_at_once_but_never_an_ordinary_review() {
        let (intake, clock) = (intake_for_one_small_body(0), Clock::start(AMPLE));
        let _judged = intake.receive(text(MAX_SMALL).into(), &clock).await.unwrap();
        assert_eq!(refusal(intake.receive(text(HEAD + 1).into(), &clock).now_or_never().unwrap()), BUSY);
        assert!(intake.receive(text(HEAD).into(), &clock).now_or_never().unwrap().is_ok());
    }

    #[tokio::test]
    async fn a_sender_that_stalls_loses_its_room_only_to_a_review_that_is_overdue() {
        let (intake, clock) = (intake_for_one_small_body(1), Clock::start(AMPLE));
        let mut stalling = pin!(intake.receive(stalled(), &clock));
        assert!(timeout(10 * intake.small.max_pause, &mut stalling).await.is_err());

        let clock = Clock::start(None);
        let (stalling, waiting) = tokio::join!(stalling, intake.receive(text(MAX_SMALL).into(), &clock));
        assert_eq!(refusal(stalling), STALLED);
        assert!(waiting.is_ok());
    }
}
