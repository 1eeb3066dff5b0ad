//! Following the objects of a kind: a list, then its changes, through every failure.
//!
//! kube's own watcher tells neither how far it has got nor when it has recovered, and an index needs both.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::TryStreamExt;
use kube::api::{WatchEvent, WatchParams};
use serde_json::value::RawValue;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::backoff::{Backoff, LONGEST_PAUSE};
use super::error::Failure;
use super::list::kept;
use super::{Cluster, Detail, Error, Resource, Selection, resource_version};
use crate::json::Document;

/// The API server is asked to end each watch after this long, so one that lasts longer has stalled. It sends
/// a bookmark just before, which keeps the position of a quiet watch from expiring.
const WATCH_SECONDS: u32 = 25;

/// How long the API server may take to start a watch, and how late it may be in ending it.
const GRACE: Duration = Duration::from_secs(5);

/// What a watch reports.
#[derive(Debug)]
pub enum Event<'a> {
    /// A list begins. What was reported before no longer counts.
    Reset,
    /// An object is listed, made or changed.
    Applied(Arc<Document>),
    /// An object is deleted.
    Deleted(Arc<Document>),
    /// Everything up to this resourceVersion has been reported, and changes are being followed.
    Current(&'a str),
    /// Changes go unseen until the next [`Event::Current`].
    Failed(&'a Error),
}

impl Cluster {
    /// Reports the selected objects and their changes, for as long as it is polled. It logs each new failure.
    pub async fn watch(&self, selection: Selection, mut report: impl FnMut(Event<'_>) + Send) -> Infallible {
        let mut position = None;
        let mut backoff = Backoff::default();
        let mut last_failure = None;
        loop {
            let started = Instant::now();
            let result = self.resume(&selection, &mut position, &mut report).await;
            if started.elapsed() > 2 * LONGEST_PAUSE {
                backoff = Backoff::default();
            }
            let Err(error) = result else {
                last_failure = None;
                // A server that ends every watch at once must not make this spin.
                sleep_until(started + backoff.pause()).await;
                continue;
            };
            if matches!(error.failure, Failure::Expired { .. } | Failure::NoPath | Failure::NotInstalled) {
                position = None;
            }
            report(Event::Failed(&error));
            match (&error.failure, last_failure.as_ref() == Some(&error)) {
                (_, true) | (Failure::Expired { .. }, _) => tracing::debug!(%error, "a watch starts again"),
                (Failure::NotInstalled, _) => tracing::info!(kind = %selection.kind, "waiting for a kind"),
                _ => tracing::warn!(%error, "a watch failed, and will be retried"),
            }
            last_failure = Some(error);
            sleep(backoff.pause()).await;
        }
    }

    /// Lists if there is no position to go on from, then follows changes until the API server ends the watch.
    async fn resume(
        &self,
        selection: &Selection,
        position: &mut Option<String>,
        report: &mut (impl FnMut(Event<'_>) + Send),
    ) -> Result<(), Error> {
        let version = match position {
            Some(version) => version,
            None => position.insert(self.relist(selection, report).await?),
        };
        let resource = self.installed("watch", &selection.kind).await?;
        let limit = Duration::from_secs(WATCH_SECONDS.into()) + GRACE;
        let result = timeout(limit, self.follow(selection, &resource, version, report)).await;
        result.unwrap_or(Err(Failure::Late)).map_err(|failure| Error::new("watch", &resource, failure))
    }

    async fn relist(
        &self,
        selection: &Selection,
        report: &mut (impl FnMut(Event<'_>) + Send),
    ) -> Result<String, Error> {
        let mut pages = pin!(self.pages(selection.clone()));
        let mut version = None;
        while let Some(page) = pages.try_next().await? {
            // A watch can follow only a list of one moment.
            if page.is_after_gap {
                return Err(Error::new("list", &selection.kind, Failure::Expired { rest: None }));
            }
            if version.replace(page.version).is_none() {
                report(Event::Reset);
            }
            page.objects.into_iter().map(Event::Applied).for_each(&mut *report);
        }
        Ok(version.unwrap_or_default())
    }

    async fn follow(
        &self,
        selection: &Selection,
        resource: &Resource,
        version: &mut String,
        report: &mut (impl FnMut(Event<'_>) + Send),
    ) -> Result<(), Failure> {
        let field_selector = selection.field_selector();
        let params = WatchParams { timeout: Some(WATCH_SECONDS), field_selector, ..WatchParams::default() };
        let collection = resource.collection(selection.namespace.as_deref());
        let request = match selection.detail {
            Detail::Whole => collection.watch(&params, version),
            Detail::Metadata => collection.watch_metadata(&params, version),
        };
        let start = self.client.request_events::<Box<RawValue>>(request.map_err(kube::Error::BuildRequest)?);
        let mut changes = pin!(timeout(GRACE, start).await.map_err(|_| Failure::Late)??);
        loop {
            report(Event::Current(version));
            let (item, event): (_, fn(_) -> _) = match changes.try_next().await? {
                Some(WatchEvent::Added(item) | WatchEvent::Modified(item)) => (item, Event::Applied),
                Some(WatchEvent::Deleted(item)) => (item, Event::Deleted),
                Some(WatchEvent::Bookmark(bookmark)) => {
                    *version = bookmark.metadata.resource_version;
                    continue;
                }
                Some(WatchEvent::Error(status)) => return Err(kube::Error::Api(status).into()),
                None => return Ok(()),
            };
            let object = kept(&item, &selection.kind)?;
            resource_version(object.root()).clone_into(version);
            report(event(object));
        }
    }
}
