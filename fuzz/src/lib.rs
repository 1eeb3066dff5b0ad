//! What the fuzz targets share. libFuzzer aborts on any panic, also on one that the engine would contain.

mod api_server;

use std::hint::black_box;
use std::sync::{Arc, LazyLock};

use fieldgate::internals::apiserver::Submission;
use fieldgate::internals::engine::{Engine, Facts, Inventory, Request, Settings, Validator, Verdict};
use fieldgate::internals::json::{Document, Value};
use fieldgate::internals::kinds::{Kinds, Scopes};
use fieldgate::internals::policy::{self, Policy};
use fieldgate::internals::{packs, webhook};

pub use self::api_server::judge_as_api_server;

/// Every pack, and the check of policies themselves.
pub static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let of_packs = packs::ALL.iter().map(|pack| pack.validator(&packs::Options::default()));
    Engine::new(of_packs.chain([policy::validator()]).collect(), Settings::default())
});

/// Judges `request`, and asserts that the answer is JSON that carries `uid` and the verdict.
pub fn answer(engine: &Engine, uid: &str, request: &Request<'_>, existing: &Inventory) -> Verdict {
    let verdict = engine.judge_offline(request, &Facts::new(existing));
    let body = webhook::answer(uid, Some(request), &verdict);
    let review: serde_json::Value = serde_json::from_slice(&body).unwrap();
    assert_eq!(review["response"]["uid"], uid);
    assert_eq!(review["response"]["allowed"], verdict.is_allowed());
    verdict
}

/// Judges a text in the form of a conformance case: `object`, and perhaps `oldObject`, `cluster`, `policy` and `user`.
/// It returns the verdict, if there are rules for the object.
pub fn judge_case(text: &str) -> Option<Verdict> {
    let case = Document::parse(text).ok()?;
    let (case, mut existing, mut kinds) = (case.root(), Inventory::new(true), Kinds::default());
    let object = case.get("object")?;
    for other in case.get("cluster").into_iter().flat_map(Value::items) {
        let document = Arc::new(Document::parse(other.raw()).unwrap());
        kinds.insert(document.clone());
        existing.insert(namespace(other), document);
    }
    black_box(Submission::new(
        Scopes { kinds: &kinds, default_namespace: "default" },
        object,
        case.get("oldObject"),
    ));

    let mut request = Request::write(object, case.get("oldObject"), namespace(object));
    request.user.name = case.text_at(&["user"]);
    let verdict = match case.get("policy") {
        Some(policy) => {
            answer(&Engine::new(compile(policy, &kinds), Settings::default()), "uid", &request, &existing)
        }
        None => answer(&ENGINE, "uid", &request, &existing),
    };
    verdict.judged_as.is_some().then_some(verdict)
}

/// The policies that load, of one or a `List`.
fn compile(policy: Value<'_>, kinds: &Kinds) -> Vec<Arc<dyn Validator>> {
    let policies = policy.get("items").map_or(vec![policy], |list| list.items().collect());
    let loaded = policies.into_iter().filter_map(|policy| Policy::compile(policy).ok());
    loaded.inspect(|policy| drop(black_box(policy.warnings(kinds)))).map(Policy::into_validator).collect()
}

fn namespace(object: Value<'_>) -> &str {
    object.descend(&["metadata", "namespace"]).and_then(Value::as_str).unwrap_or("default")
}
