//! An index that a watch keeps up to date.

use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use tokio::sync::watch;
use tokio::task::AbortHandle;

use super::identity;
use crate::cluster::{Cluster, Event, Selection};
use crate::engine::{Index, IndexTable};

/// What the watch has seen.
#[derive(Default)]
pub(super) struct Contents {
    pub table: IndexTable,
    is_current: bool,
    /// The resourceVersion that it has reached. Only an aggregated API server may use one that is no number.
    version: Option<u128>,
}

impl Contents {
    /// Whether the write with this resourceVersion is known to be in the table.
    pub(super) fn has_seen(&self, version: &str) -> bool {
        self.version.zip(version.parse::<u128>().ok()).is_some_and(|(reached, written)| written <= reached)
    }
}

/// The watch stops when this is dropped.
pub(super) struct Mirror {
    contents: Arc<RwLock<Contents>>,
    is_listing: watch::Receiver<bool>,
    task: AbortHandle,
}

impl Mirror {
    pub(super) fn start(cluster: Cluster, index: Arc<Index>) -> Self {
        let contents = Arc::<RwLock<Contents>>::default();
        let (listing, is_listing) = watch::channel(true);
        let (mut selection, shared) = (Selection::all(&index.kind), contents.clone());
        if let Some(only) = &index.only {
            (selection.namespace, selection.name) = (only.namespace.clone(), Some(only.name.clone()));
        }
        let mut is_refilling = false;
        let apply = move |event: Event<'_>| {
            let mut contents = shared.write().unwrap_or_else(PoisonError::into_inner);
            match event {
                Event::Reset => {
                    (contents.is_current, is_refilling) = (false, true);
                    contents.table.mark_all_stale();
                    listing.send_replace(true);
                }
                Event::Applied(object) => {
                    let (namespace, name) = identity(object.root());
                    contents.table.insert(&index, namespace, name, &object);
                }
                Event::Deleted(object) => {
                    let (namespace, name) = identity(object.root());
                    contents.table.remove(namespace, name);
                }
                Event::Current(version) => {
                    if std::mem::take(&mut is_refilling) {
                        contents.table.remove_stale();
                    }
                    (contents.is_current, contents.version) = (true, version.parse().ok());
                    listing.send_replace(false);
                }
                Event::Failed(_) => {
                    contents.is_current = false;
                    listing.send_replace(false);
                }
            }
        };
        let task = tokio::spawn(async move { cluster.watch(selection, apply).await }).abort_handle();
        Self { contents, is_listing, task }
    }

    /// The contents, unless they are incomplete or changes are going unseen.
    pub(super) fn current(&self) -> Option<RwLockReadGuard<'_, Contents>> {
        // A poisoned lock means that the watch has died.
        self.contents.read().ok().filter(|contents| contents.is_current)
    }

    /// Waits until a list that is under way has ended, well or badly.
    pub(super) async fn listed(&self) {
        let _ = self.is_listing.clone().wait_for(|is_listing| !is_listing).await;
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        self.task.abort();
    }
}
