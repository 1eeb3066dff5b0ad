//! What the operations of one call are judged against, and how each changes it for the next.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::algebra::Resource;
use super::fingerprint::Fingerprint;
use super::framework;
use super::items::{Allocation, Items};
use super::json::{DIALECT, Enumeration};
use super::master::{self, Master};
use super::model::{
    AgentCapability, FrameworkCapability, FrameworkInfo, Message, Registration, Task, TaskState,
    WholeExecutor,
};
use super::names::Roles;
use super::offers::Accepted;
use super::pool::Pool;
use super::usage::VolumesById;
use crate::engine::reader::{Arena, Field, Place, Scratch};
use crate::engine::{Report, Rule};
use crate::json::Document;

/// The framework that makes a call.
pub struct Framework<'a> {
    pub principal: Option<&'a str>,
    pub roles: Roles<'a>,
    pub may_share: bool,
}

impl<'a> Framework<'a> {
    /// `None` if the stored object is too faulty to tell.
    pub fn of(info: &FrameworkInfo<'a>) -> Option<Self> {
        Some(Self {
            principal: info.principal.readable()?,
            roles: framework::roles(info)?,
            may_share: info.has(FrameworkCapability::SHARED_RESOURCES)?,
        })
    }
}

struct Agent {
    object: Arc<Document>,
    capabilities: BTreeSet<AgentCapability>,
}

impl Agent {
    fn new(object: Arc<Document>) -> Self {
        let arena = Arena::new();
        let spec = master::stored_spec::<Registration<'_>>(object.root(), &arena);
        let capabilities = spec.agent_capabilities.values().filter_map(|entry| entry.kind.get()).collect();
        Self { object, capabilities }
    }
}

/// An executor of the calling framework that runs on the agent.
pub struct RunningExecutor {
    /// `None` if it cannot be compared.
    pub fingerprint: Option<Fingerprint>,
    /// The values of `share_cgroups` among its tasks.
    pub share_cgroups: BTreeSet<bool>,
}

/// What is on the agent. Its volumes are unallocated.
#[derive(Default)]
pub struct Workload {
    pub executors: HashMap<String, RunningExecutor>,
    pub checkpointed: VolumesById,
    pub in_use: VolumesById,
}

impl Workload {
    fn of(agent: &Agent, framework_id: Option<&str>, allocation: Allocation<'_>) -> Self {
        let (arena, mut scratch, mut workload) = (Arena::new(), Scratch::new(DIALECT), Self::default());
        let spec = master::stored_spec::<Registration<'_>>(agent.object.root(), &arena);
        for resource in Items::of_fact(&spec.checkpointed_resources, Allocation::Ignored).resources() {
            workload.checkpointed.insert(resource.clone());
        }
        let is_own = |id: Option<&str>| id.is_some() && id == framework_id;

        for (place, _) in spec.executor_infos.placed() {
            let Some(executor) = scratch.read_quietly::<Field<'_, WholeExecutor<'_>>>(*place).get() else {
                continue;
            };
            let items = Items::of_fact(&executor.resources, allocation);
            workload.use_volumes(items.resources());
            if is_own(executor.framework_id.id())
                && let Some(id) = executor.executor_id.id()
            {
                workload.start_executor(id, Fingerprint::of(executor, None, &items));
            }
        }
        for (place, _) in spec.tasks.placed() {
            let Some(task) = scratch.read_quietly::<Message<'_, Task<'_>>>(*place).get() else { continue };
            if task.state.get().is_some_and(TaskState::holds_resources)
                && task.resources.values().any(|resource| resource.disk.is_present())
            {
                workload.use_volumes(Items::of_fact(&task.resources, Allocation::Ignored).resources());
            }
            if is_own(task.framework_id.id())
                && let Some(executor) = task.executor_id.id().and_then(|id| workload.executors.get_mut(id))
            {
                executor.share_cgroups.extend(task.container.shares_cgroups());
            }
        }
        workload
    }

    pub fn use_volumes<'r>(&mut self, resources: impl Iterator<Item = &'r Resource>) {
        resources
            .filter(|volume| volume.identity.is_volume())
            .for_each(|volume| self.in_use.insert(volume.unallocated()));
    }

    /// The executor with this id, which is started unless it runs already.
    pub fn start_executor(&mut self, id: &str, fingerprint: Option<Fingerprint>) -> &mut RunningExecutor {
        self.executors
            .entry(id.to_owned())
            .or_insert(RunningExecutor { fingerprint, share_cgroups: BTreeSet::new() })
    }
}

/// Whatever is `None` here is unknown, and the rules that need it do not run.
pub struct Ledger<'a> {
    pub master: &'a Master<'a>,
    pub is_operator: bool,
    /// Whom reservations and volumes must name.
    pub principal: Option<&'a str>,
    pub framework_id: Option<&'a str>,
    pub framework: Option<Framework<'a>>,
    /// The agent that the offers name.
    pub agent_id: Option<String>,
    pub pool: Option<Pool>,
    /// The ids of the tasks that this call has named so far.
    pub task_ids: HashSet<String>,
    role: Option<String>,
    agent: Option<Agent>,
    /// Read when it is first needed, as most calls do not need it and an agent may run much.
    workload: Option<Workload>,
}

impl<'a> Ledger<'a> {
    /// For what a framework sends, with nothing known around it.
    pub fn blank(master: &'a Master<'a>) -> Self {
        Self {
            master,
            is_operator: false,
            principal: None,
            framework_id: None,
            framework: None,
            agent_id: None,
            pool: None,
            task_ids: HashSet::new(),
            role: None,
            agent: None,
            workload: None,
        }
    }

    pub fn of_operator(master: &'a Master<'a>, agent: Option<Arc<Document>>) -> Self {
        Self {
            is_operator: true,
            principal: master.caller,
            agent: agent.map(Agent::new),
            ..Self::blank(master)
        }
    }

    pub fn of_accept(
        master: &'a Master<'a>,
        framework_id: Option<&'a str>,
        framework: Option<Framework<'a>>,
        offers: Accepted,
    ) -> Self {
        let role = if framework.is_some() && offers.agent.is_some() { offers.role } else { None };
        Self {
            // A framework that named no principal was given the caller's when it subscribed.
            principal: framework.as_ref().and_then(|framework| framework.principal.or(master.caller)),
            framework_id,
            framework,
            agent_id: offers.agent_id,
            pool: if role.is_some() { offers.resources.map(Pool::new) } else { None },
            role,
            agent: offers.agent.map(Agent::new),
            ..Self::blank(master)
        }
    }

    pub fn allocation(&self) -> Allocation<'_> {
        match &self.role {
            Some(role) => Allocation::Offered(role),
            None if self.is_operator => Allocation::AsWritten,
            None => Allocation::Ignored,
        }
    }

    pub fn knows_agent(&self) -> bool {
        self.agent.is_some()
    }

    /// Whether the agent is known to lack a capability.
    pub fn agent_lacks(&self, capability: AgentCapability) -> bool {
        self.agent.as_ref().is_some_and(|agent| !agent.capabilities.contains(&capability))
    }

    /// Reports an agent that is known to lack a capability.
    pub fn check_capability(
        &self,
        rule: &'static Rule,
        at: &Place<'_>,
        capability: AgentCapability,
        report: &mut Report,
    ) {
        if self.agent_lacks(capability) {
            report.forbidden(rule, at, format!("needs an agent with the capability {}", capability.name()));
        }
    }

    /// What is on the agent. If that is unknown, only what this call has put there.
    pub fn workload(&mut self) -> &mut Workload {
        if let (None, Some(agent)) = (&self.workload, &self.agent) {
            self.workload = Some(Workload::of(agent, self.framework_id, self.allocation()));
        }
        self.workload.get_or_insert_default()
    }
}
