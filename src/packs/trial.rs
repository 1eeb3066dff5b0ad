//! Judging an example.

use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser};

use super::{ALL, Example, Options};
use crate::engine::{
    ActionOverride, Actions, Engine, Facts, Inventory, NoSource, Request, Settings, Standing, Store,
    Validator, Verdict,
};
use crate::json::Document;

/// The options of `check` that an example may have.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct Flags {
    #[command(flatten)]
    options: Options,
    #[arg(long)]
    action: Vec<ActionOverride>,
}

/// An example, ready to be judged.
pub struct Trial {
    engine: Engine,
    object: Arc<Document>,
    old: Option<Arc<Document>>,
    user: String,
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
        let mut inventory = Inventory::new(true);
        for object in example.with.iter().chain([&example.object]) {
            let object = document(object)?;
            inventory.insert(namespace(&object), object.clone());
        }
        Ok(Self {
            engine: Engine::new(
                validators,
                Settings { actions: Actions(flags.action), ..Settings::default() },
            ),
            object: document(&example.object)?,
            old: example.old.as_ref().map(document).transpose()?,
            user: example.user.clone(),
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
        let mut request = Request::write(self.object.root(), old, namespace(&self.object));
        request.user.name = &self.user;
        self.engine.judge_offline(&request, &Facts::new(store))
    }
}

fn namespace(object: &Document) -> &str {
    object.root().descend(&["metadata", "namespace"]).and_then(|name| name.as_str()).unwrap_or("default")
}
