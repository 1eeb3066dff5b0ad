//! Judging an example.

use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::apiserver::Submission;
use crate::engine::{
    ActionOverride, Actions, Engine, Facts, Inventory, NoSource, Settings, Standing, Store, Validator,
    Verdict,
};
use crate::json::Document;
use crate::kinds::{DEFAULT_NAMESPACE, Kinds, Scopes};
use crate::packs::{ALL, Example, Options};

/// The options of `check` that an example may have.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct Flags {
    #[command(flatten)]
    options: Options,
    #[arg(long)]
    action: Vec<ActionOverride>,
    #[arg(long)]
    delete: bool,
}

/// An example, ready to be judged.
pub struct Trial {
    engine: Engine,
    object: Arc<Document>,
    old: Option<Arc<Document>>,
    deletes: bool,
    user: String,
    kinds: Kinds,
    inventory: Inventory,
}

impl Trial {
    /// A trial before all packs, and then these policies. Only a malformed example fails.
    pub fn new(
        example: &Example,
        policies: Vec<Arc<dyn Validator>>,
    ) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        // The reader's own FIELDGATE_* variables must not change what the catalogue says.
        let parser = Flags::command().mut_args(|option| option.env(None));
        let flags = Flags::from_arg_matches(&parser.try_get_matches_from(&example.flags)?)?;
        let validators = ALL.iter().map(|pack| pack.validator(&flags.options)).chain(policies).collect();

        let document = |object: &serde_json::Value| Document::parse(object.to_string()).map(Arc::new);
        let existing = example.with.iter().chain([&example.object]).map(document);
        let existing: Vec<Arc<Document>> = existing.collect::<Result<_, _>>()?;
        let kinds = Kinds::with_definitions(&existing);
        let inventory = scopes(&kinds).inventory(&existing, true).seen_through(Submission::as_stored);
        Ok(Self {
            engine: Engine::new(
                validators,
                Settings { actions: Actions(flags.action), ..Settings::default() },
            ),
            object: document(&example.object)?,
            old: example.old.as_ref().map(document).transpose()?,
            user: example.user.clone(),
            deletes: flags.delete,
            kinds,
            inventory,
        })
    }

    /// The verdict, where the example's objects are all that exist.
    pub fn verdict(&self) -> Verdict {
        self.judge(&self.inventory)
    }

    /// Whether a rule asks for another object.
    pub fn looks_objects_up(&self) -> bool {
        self.judge(&NoSource).warnings.iter().any(|warning| warning.standing == Standing::Unchecked)
    }

    fn judge(&self, store: &dyn Store) -> Verdict {
        let old = self.old.as_deref().map(Document::root);
        let submission = Submission::new(scopes(&self.kinds), self.object.root(), old);
        let mut request = submission.request();
        if self.deletes {
            request = request.into_deletion();
        }
        request.user.name = &self.user;
        self.engine.judge_offline(&request, &Facts::new(store))
    }
}

fn scopes(kinds: &Kinds) -> Scopes<'_> {
    Scopes { kinds, default_namespace: DEFAULT_NAMESPACE }
}
