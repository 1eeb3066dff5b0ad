//! `--kubernetes`: the API server's own verdict, beside that of the packs and policies.

use std::sync::Arc;

use clap::Parser;

use super::connection::Connection;
use crate::apiserver::{Given, ListInCluster, Release, Server, Submission, Write, is_recreated};
use crate::engine::{ActionOverride, Actions, Kind, Settings, Verdict};
use crate::json::Document;
use crate::kinds::{DEFAULT_NAMESPACE, Kinds, Scopes};
use crate::manifest::Object;
use crate::packs::Example;

/// Whether the API server's verdict is asked for, and of which release.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct KubernetesArgs {
    /// Add what the API server itself would refuse; the release decides which API versions are removed
    /// [default: 1.34, or the cluster's]
    #[arg(long, value_name = "RELEASE", require_equals = true, help_heading = "Rules")]
    #[allow(clippy::option_option, reason = "this is how clap tells an option without its value from none")]
    kubernetes: Option<Option<Release>>,
}

impl KubernetesArgs {
    pub fn is_on(&self) -> bool {
        self.kubernetes.is_some()
    }

    /// The API server that these objects and the cluster configure, if it is asked for.
    pub fn server(
        &self,
        objects: &[&Object],
        scopes: Scopes<'_>,
        is_complete: bool,
        connection: Option<&Connection<'_>>,
    ) -> Option<Server> {
        let release = self.kubernetes?.or_else(|| connection?.release()).unwrap_or(Release::KNOWN);
        let list = connection.map(|connection| move |kind: &Kind<'static>| connection.list(kind));
        let cluster = list.as_ref().map(|list| list as &ListInCluster<'_>);
        Some(Server::new(release, &Given { objects, scopes, is_complete, cluster }))
    }
}

/// The options of `check` that the example of one of the API server's rules may have.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct ExampleFlags {
    #[command(flatten)]
    kubernetes: KubernetesArgs,
    #[arg(long)]
    action: Vec<ActionOverride>,
}

/// The API server's verdict on an example, whose other objects are definitions. Only a malformed example fails.
pub fn judge_example(example: &Example) -> Result<Verdict, Box<dyn std::error::Error + Send + Sync>> {
    let flags = ExampleFlags::try_parse_from(&example.flags)?;
    let document = |object: &serde_json::Value| Document::parse(object.to_string());
    let (object, old) = (document(&example.object)?, example.old.as_ref().map(document).transpose()?);
    let manifest = object.root();
    let old_manifest = if is_recreated(manifest) { None } else { old.as_ref().map(Document::root) };

    let definitions: Vec<Arc<Document>> =
        example.with.iter().map(|object| document(object).map(Arc::new)).collect::<Result<_, _>>()?;
    let kinds = Kinds::with_definitions(&definitions);
    let scopes = Scopes { kinds: &kinds, default_namespace: DEFAULT_NAMESPACE };
    let server = flags.kubernetes.server(&[], scopes, true, None).ok_or("the example lacks --kubernetes")?;
    let submission = Submission::new(scopes, manifest, old_manifest);
    let report =
        server.check(&Write { request: &submission.request(), manifest, old_manifest, kinds: &kinds });
    let settings = Settings { actions: Actions(flags.action), ..Settings::default() };
    let verdict = settings.unexcused_verdict(report);
    let has_defaults = server.reads_defaults(&Kind::of(manifest), old_manifest.is_some());
    Ok(if has_defaults { submission.in_terms_of_manifest(verdict) } else { verdict })
}
