//! All the objects of a kind, a page at a time.

use std::sync::Arc;

use futures_util::stream::{self, Stream};
use kube::api::ListParams;
use kube::core::ListMeta;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::error::Failure;
use super::{Cluster, Detail, Error};
use crate::engine::Kind;
use crate::field::names::is_dns1123_label;
use crate::json::{Document, Draft};

/// A page is asked for by its number of objects, which is adjusted to give about this many bytes.
const PAGE_BYTES: usize = 512 << 10;
const FIRST_PAGE_OBJECTS: u32 = 100;
const MIN_PAGE_OBJECTS: usize = 10;
const MAX_PAGE_OBJECTS: usize = 1000;

/// Which objects to list or watch.
#[derive(Clone, Debug)]
pub struct Selection {
    /// Their kind.
    pub kind: Kind<'static>,
    /// Their namespace, or `None` for all. It is ignored if the kind is cluster-scoped.
    pub namespace: Option<String>,
    /// The name of the only one.
    pub name: Option<String>,
    /// How much of each.
    pub detail: Detail,
}

impl Selection {
    /// Every object of a kind, whole.
    pub fn all(kind: &Kind<'_>) -> Self {
        Self { kind: kind.to_static(), namespace: None, name: None, detail: Detail::Whole }
    }

    /// Only those in this namespace, if one is given.
    pub fn within(self, namespace: Option<&str>) -> Self {
        Self { namespace: namespace.map(str::to_owned), ..self }
    }

    pub(super) fn field_selector(&self) -> Option<String> {
        self.name.as_ref().map(|name| format!("metadata.name={name}"))
    }
}

/// Some of the objects of a list.
#[derive(Debug, Default)]
pub struct Page {
    /// Each has `apiVersion` and `kind`, and no `managedFields`.
    pub objects: Vec<Arc<Document>>,
    /// About how many follow, if the API server says.
    pub remaining: Option<u64>,
    /// The resourceVersion of the whole list.
    pub(super) version: String,
    /// Whether the list outlasted the API server's memory, and goes on from here with the objects as they are now.
    pub(super) is_after_gap: bool,
}

#[derive(Deserialize)]
struct List<'a> {
    metadata: ListMeta,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

impl Cluster {
    /// The objects of a kind, in one namespace or all. If the kind is not installed, the error says so.
    pub fn list(
        &self,
        kind: &Kind<'_>,
        namespace: Option<&str>,
    ) -> impl Stream<Item = Result<Page, Error>> + Send + use<> {
        self.pages(Selection::all(kind).within(namespace))
    }

    /// The selected objects. If their kind is not installed, the error says so.
    pub fn pages(&self, selection: Selection) -> impl Stream<Item = Result<Page, Error>> + Send + use<> {
        let field_selector = selection.field_selector();
        let first = ListParams { limit: Some(FIRST_PAGE_OBJECTS), field_selector, ..ListParams::default() };
        stream::try_unfold((self.clone(), selection, Some(first)), |(cluster, selection, params)| async {
            let Some(params) = params else { return Ok(None) };
            let (page, next) = match cluster.page(&selection, &params).await {
                // The kind has gone or moved since it was discovered.
                Err(error) if error.failure == Failure::NoPath => cluster.page(&selection, &params).await?,
                Err(Error { failure: Failure::Expired { rest: Some(token) }, .. }) => {
                    let params = ListParams { continue_token: Some(token), ..params };
                    let (page, next) = cluster.page(&selection, &params).await?;
                    (Page { is_after_gap: true, ..page }, next)
                }
                result => result?,
            };
            Ok(Some((page, (cluster, selection, next))))
        })
    }

    /// One page, and what asks for the next.
    async fn page(
        &self,
        selection: &Selection,
        params: &ListParams,
    ) -> Result<(Page, Option<ListParams>), Error> {
        let resource = self.installed("list", &selection.kind).await?;
        let namespace = selection.namespace.as_deref();
        if resource.is_namespaced && namespace.is_some_and(|namespace| !is_dns1123_label(namespace)) {
            return Ok((Page::default(), None));
        }
        let request = match selection.detail {
            Detail::Whole => resource.collection(namespace).list(params),
            Detail::Metadata => resource.collection(namespace).list_metadata(params),
        };
        let text = self.read("list", &resource, request).await?;
        read_page(&text, &selection.kind, params).map_err(|failure| Error::new("list", &resource, failure))
    }
}

fn read_page(
    text: &str,
    kind: &Kind<'_>,
    params: &ListParams,
) -> Result<(Page, Option<ListParams>), Failure> {
    let List { metadata, items } = serde_json::from_str(text).map_err(Failure::unreadable)?;
    let items = items.unwrap_or_default();
    let limit =
        (PAGE_BYTES.saturating_mul(items.len()) / text.len()).clamp(MIN_PAGE_OBJECTS, MAX_PAGE_OBJECTS);
    let next = metadata.continue_.filter(|token| !token.is_empty()).map(|token| ListParams {
        limit: Some(limit as u32),
        continue_token: Some(token),
        ..params.clone()
    });
    let page = Page {
        objects: items.into_iter().map(|item| kept(item, kind)).collect::<Result<_, _>>()?,
        remaining: metadata.remaining_item_count.and_then(|count| count.try_into().ok()),
        version: metadata.resource_version.unwrap_or_default(),
        is_after_gap: false,
    };
    Ok((page, next))
}

/// A copy of an object that is fit to keep. It holds on to no page, lacks `managedFields`, which is often half
/// of it, and names its kind, which the items of a built-in list do not.
pub(super) fn kept(item: &RawValue, kind: &Kind<'_>) -> Result<Arc<Document>, Failure> {
    let whole = Document::parse(item.get()).map_err(Failure::unreadable)?;
    let type_meta = [("apiVersion", kind.api_version().into()), ("kind", kind.name.as_ref().into())];
    let rest = whole.root().members().filter(|member| !matches!(member.key(), "apiVersion" | "kind"));
    let mut object =
        Draft::object(type_meta.into_iter().chain(rest.map(|member| (member.key(), member.into()))));
    if let Some(metadata) = object.get_mut("metadata") {
        metadata.remove("managedFields");
    }
    object.to_document().map(Arc::new).map_err(Failure::unreadable)
}
