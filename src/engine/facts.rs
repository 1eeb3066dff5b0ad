//! What rules may know of other objects.
//!
//! A rule simply asks. What a [`Store`] holds is answered at once. Anything else is noted as a [`Query`] and is
//! unknown for now; the caller fetches the answers, and the rules run again.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::wanted::{MAX_LOOKUPS, Wanted};
use super::{
    Answer, Confirm, Fact, Hit, Index, IndexQuery, Kind, NamedQuery, Query, Request, Scope, Store, Unknown,
    WorkLimit,
};
use crate::json::Document;

/// A call, its offers, their agent: no rule follows a longer chain than this.
const MAX_ROUNDS: u8 = 5;

/// The facts of one request, and what its rules may spend on lookups and on work.
pub struct Facts<'a> {
    store: &'a dyn Store,
    fetched: BTreeMap<Query, Answer>,
    wanted: RefCell<Wanted>,
    /// What a watch has answered in place of the API server.
    unconfirmed: RefCell<BTreeSet<Query>>,
    /// The last answer of [`watched`](Self::watched) for each index, as many policies read the same objects.
    last_watched: RefCell<BTreeMap<Arc<Index>, Watched>>,
    rounds_left: Cell<u8>,
    work: WorkLimit,
}

struct Watched {
    namespace: String,
    name: String,
    object: Fact<Arc<Document>>,
}

impl<'a> Facts<'a> {
    /// Facts that start from what `store` holds.
    pub fn new(store: &'a dyn Store) -> Self {
        Self {
            store,
            fetched: BTreeMap::new(),
            wanted: RefCell::default(),
            unconfirmed: RefCell::default(),
            last_watched: RefCell::default(),
            rounds_left: Cell::new(MAX_ROUNDS),
            work: WorkLimit::default(),
        }
    }

    /// Whether an object exists. Only its metadata is ever read.
    pub fn exists(&self, kind: &Kind<'_>, namespace: &str, name: &str) -> Fact<()> {
        self.ask(by_name(kind, namespace, name, false)).and_then(|_| Fact::Present(()))
    }

    /// An object, by name. A Secret cannot be read.
    pub fn object(&self, kind: &Kind<'_>, namespace: &str, name: &str) -> Fact<Arc<Document>> {
        if *kind == Kind::SECRET {
            return Fact::Unknown(Unknown::Disabled("the data of a Secret is never read".into()));
        }
        self.ask(by_name(kind, namespace, name, true)).and_then(first_object)
    }

    /// Whether [`object`](Self::object) can be answered without a call.
    pub fn has_object_at_hand(&self, kind: &Kind<'_>, namespace: &str, name: &str) -> bool {
        let query = by_name(kind, namespace, name, true);
        self.fetched.contains_key(&query) || self.store.answer(&query).is_some()
    }

    /// An object of an index that keeps objects under their names. If a watch has the answer, a write that
    /// is allowed costs no call.
    pub fn watched(&self, index: &Arc<Index>, namespace: &str, name: &str) -> Fact<Arc<Document>> {
        if let Some(last) = self.last_watched.borrow().get(index)
            && last.namespace == namespace
            && last.name == name
        {
            return last.object.clone();
        }
        let Some(answer) = self.ask_without_call(index, namespace, name) else {
            return self.object(&index.kind, namespace, name);
        };
        let object = answer.and_then(first_object);
        let last = Watched { namespace: namespace.to_owned(), name: name.to_owned(), object: object.clone() };
        self.last_watched.borrow_mut().insert(index.clone(), last);
        object
    }

    /// The object that a reference by `key` means: of several, the one with the lowest name.
    pub fn referenced(&self, index: &Arc<Index>, scope: Scope, key: &str) -> Fact<Hit> {
        self.indexed(IndexQuery {
            index: index.clone(),
            scope,
            key: key.to_owned(),
            except: None,
            confirm: Confirm::Miss,
        })
    }

    /// Another object that holds `key` already. The object of `request` is never its own duplicate.
    pub fn duplicate(&self, index: &Arc<Index>, scope: Scope, key: &str, request: &Request<'_>) -> Fact<Hit> {
        let is_indexed = index.kind.group == request.kind.group && index.kind.name == request.kind.name;
        let except = is_indexed.then(|| (request.namespace.to_owned(), request.name.to_owned()));
        self.indexed(IndexQuery {
            index: index.clone(),
            scope,
            key: key.to_owned(),
            except,
            confirm: Confirm::Hit,
        })
    }

    /// Whether something has to be fetched for the running validator, so that what it reports will be thrown away.
    pub fn are_pending(&self) -> bool {
        self.wanted.borrow().is_asker_waiting()
    }

    /// Whether a rule may start on work of about this many steps. If not, what it reports will be thrown away.
    pub fn may_spend(&self, steps: usize) -> bool {
        self.work.allows(steps)
    }

    /// Whether this round runs on an I/O thread. If it asks for too much work, it is run again on a worker.
    pub fn is_round_brief(&self) -> bool {
        self.work.is_brief()
    }

    /// Limits the work of the next round. At first there is no limit.
    pub fn limit_work(&mut self, limit: WorkLimit) {
        self.work = limit;
    }

    /// Whether the last round was cut short by its limit.
    pub fn is_out_of_time(&self) -> bool {
        self.work.is_reached()
    }

    /// Takes in a fetched answer.
    pub fn learn(&mut self, query: Query, answer: Answer) {
        self.fetched.insert(query, answer);
        self.last_watched.get_mut().clear();
    }

    /// Ends a round, and returns what it lacked.
    pub(super) fn take_wanted(&self) -> Vec<Query> {
        let (queries, is_all) = self.wanted.borrow_mut().take_round();
        if is_all {
            self.rounds_left.set(self.rounds_left.get().saturating_sub(1));
        }
        queries
    }

    /// Charges what is asked from here on to the validator at this position, or else to the engine.
    pub(super) fn ask_as(&self, validator: Option<usize>) {
        self.wanted.borrow_mut().asker = validator;
    }

    /// Whether the round needs something fetched, for whichever validator.
    pub(super) fn is_anyone_waiting(&self) -> bool {
        self.wanted.borrow().is_anyone_waiting()
    }

    /// Runs rules that must do with what is at hand.
    pub(super) fn without_fetching(&self, rules: impl FnOnce()) {
        let rounds_left = self.rounds_left.replace(0);
        rules();
        self.rounds_left.set(rounds_left);
    }

    /// Whether a rule has read something that only a watch vouches for.
    pub(super) fn are_unconfirmed(&self) -> bool {
        !self.unconfirmed.borrow().is_empty()
    }

    /// The queries that confirm what watches have said. Other answers may lead to other lookups, so the rounds
    /// start anew. That happens once for each query, as a fetched answer takes the place of the watch's.
    pub(super) fn take_unconfirmed(&self) -> Vec<Query> {
        self.rounds_left.set(MAX_ROUNDS);
        self.unconfirmed.take().into_iter().collect()
    }

    /// Fetches nothing more from here on.
    pub(super) fn close(&self) {
        self.rounds_left.set(0);
    }

    /// What the store or its watch says of an object, unless the API server has been asked.
    fn ask_without_call(&self, index: &Arc<Index>, namespace: &str, name: &str) -> Option<Answer> {
        let query = by_name(&index.kind, namespace, name, true);
        if self.fetched.contains_key(&query) {
            return None;
        }
        self.store.answer(&query).or_else(|| {
            let answer = self.ask_watch(index, namespace, name)?;
            self.unconfirmed.borrow_mut().insert(query);
            Some(answer)
        })
    }

    fn ask_watch(&self, index: &Arc<Index>, namespace: &str, name: &str) -> Option<Answer> {
        let (scope, key) = (Scope::Namespace(namespace.to_owned()), name.to_owned());
        let query = IndexQuery { index: index.clone(), scope, key, except: None, confirm: Confirm::OnDenial };
        match self.store.answer(&Query::Indexed(query))? {
            // The kind may be cluster-scoped.
            Fact::Absent if !namespace.is_empty() => self.ask_watch(index, "", name),
            answer => Some(answer),
        }
    }

    fn indexed(&self, query: IndexQuery) -> Fact<Hit> {
        self.ask(Query::Indexed(query))
            .and_then(|hits| hits.into_iter().next().map_or(Fact::Absent, Fact::Present))
    }

    fn ask(&self, query: Query) -> Answer {
        let failed = |why: String| Fact::Unknown(Unknown::Failed(why.into()));
        let fetched = self.fetched.get(&query);
        if fetched.is_none() {
            if let Some(answer) = self.store.answer(&query) {
                return answer;
            }
            if self.rounds_left.get() == 0 {
                return failed(format!("lookups took more than {MAX_ROUNDS} rounds"));
            }
        }
        let mut wanted = self.wanted.borrow_mut();
        if query.takes_own_call() && !wanted.charge(&query) {
            return failed(format!("a pack or policy may make at most {MAX_LOOKUPS} lookups in a review"));
        }
        fetched.cloned().unwrap_or_else(|| {
            wanted.add(query);
            Fact::Unknown(Unknown::Pending)
        })
    }
}

fn by_name(kind: &Kind<'_>, namespace: &str, name: &str, reads_object: bool) -> Query {
    let (kind, namespace, name) = (kind.to_static(), namespace.to_owned(), name.to_owned());
    Query::Named(NamedQuery { kind, namespace, name, reads_object })
}

fn first_object(hits: Vec<Hit>) -> Fact<Arc<Document>> {
    hits.into_iter().find_map(|hit| hit.object).map_or(Fact::Absent, Fact::Present)
}
