//! What the master knows: frameworks, agents and offers.

use super::{
    Allocation, Attribute, Duration, Id, IdField, Labels, Marker, Message, Messages, Parameter, RequiredId,
    RequiredText, Resources, Scalar, Text, TextValue, Texts,
};
use crate::engine::reader::{Field, List, Map, Unread, model};
use crate::packs::mesos::json::{Choice, Required, enums};

enums! {
    FrameworkCapability {
        UNKNOWN REVOCABLE_RESOURCES TASK_KILLING_STATE GPU_RESOURCES SHARED_RESOURCES PARTITION_AWARE MULTI_ROLE
        RESERVATION_REFINEMENT REGION_AWARE
    }
    AgentCapability {
        UNKNOWN MULTI_ROLE HIERARCHICAL_ROLE RESERVATION_REFINEMENT RESOURCE_PROVIDER RESIZE_VOLUME
        AGENT_OPERATION_FEEDBACK AGENT_DRAINING TASK_RESOURCE_LIMITS
    }
    Pseudoattribute { UNKNOWN HOSTNAME REGION ZONE }
}

model! {
    /// The `spec` of a MesosFramework, and the body of SUBSCRIBE and UPDATE_FRAMEWORK.
    pub struct Subscription<'a> {
        framework_info: Required<'a, &'a FrameworkInfo<'a>>,
        suppressed_roles: Texts<'a>,
        offer_constraints: Message<'a, OfferConstraints<'a>>,
    }
    pub struct FrameworkInfo<'a> {
        user: RequiredText<'a>,
        name: RequiredText<'a>,
        id: IdField<'a>,
        failover_timeout: Field<'a, f64>,
        checkpoint: Field<'a, bool>,
        role: Text<'a>,
        roles: Texts<'a>,
        hostname: Text<'a>,
        principal: Text<'a>,
        webui_url: Text<'a>,
        capabilities: Messages<'a, FrameworkCapabilityEntry<'a>>,
        labels: Message<'a, Labels<'a>>,
        offer_filters: Map<'a, &'a OfferFilter<'a>>,
    }
    pub struct FrameworkCapabilityEntry<'a> { kind: Choice<'a, FrameworkCapability> = "type" }
    pub struct OfferFilter<'a> { min_allocatable_resources: Message<'a, Minimums<'a>> }
    pub struct Minimums<'a> { quantities: Messages<'a, Quantities<'a>> }
    pub struct Quantities<'a> { quantities: Map<'a, &'a Scalar<'a>> }

    pub struct OfferConstraints<'a> { role_constraints: Map<'a, &'a RoleConstraints<'a>> }
    pub struct RoleConstraints<'a> { groups: Messages<'a, ConstraintGroup<'a>> }
    pub struct ConstraintGroup<'a> { attribute_constraints: Messages<'a, Constraint<'a>> }
    pub struct Constraint<'a> { selector: Required<'a, &'a Selector<'a>>, predicate: Required<'a,
        &'a Predicate<'a>> }
    pub struct Selector<'a> { pseudoattribute_type: Choice<'a, Pseudoattribute>, attribute_name: Text<'a> }
    pub struct Predicate<'a> {
        exists: Message<'a, Marker>,
        not_exists: Message<'a, Marker>,
        text_equals: Message<'a, TextValue<'a>>,
        text_not_equals: Message<'a, TextValue<'a>>,
        text_matches: Message<'a, Pattern<'a>>,
        text_not_matches: Message<'a, Pattern<'a>>,
    }
    pub struct Pattern<'a> { regex: RequiredText<'a> }

    /// The `spec` of a MesosAgent.
    pub struct Registration<'a> {
        agent_info: Required<'a, &'a AgentInfo<'a>>,
        agent_capabilities: Messages<'a, AgentCapabilityEntry<'a>>,
        checkpointed_resources: Resources<'a>,
        frameworks: Messages<'a, FrameworkInfo<'a>>,
        /// Each is an [`Executor`](super::Executor).
        executor_infos: List<'a, Unread>,
        /// Each is a [`Task`](super::Task).
        tasks: List<'a, Unread>,
        version: Text<'a>,
    }
    pub struct AgentCapabilityEntry<'a> { kind: Choice<'a, AgentCapability> = "type" }
    pub struct AgentInfo<'a> {
        hostname: RequiredText<'a>,
        port: Field<'a, i32>,
        resources: Resources<'a>,
        attributes: Messages<'a, Attribute<'a>>,
        id: IdField<'a>,
        domain: Message<'a, Domain<'a>>,
        checkpoint: Field<'a, bool>,
    }
    pub struct Domain<'a> { fault_domain: Message<'a, FaultDomain<'a>> }
    pub struct FaultDomain<'a> { region: Required<'a, &'a Named<'a>>, zone: Required<'a, &'a Named<'a>> }
    pub struct Named<'a> { name: RequiredText<'a> }

    /// The `spec` of a MesosOffer.
    pub struct Offering<'a> { offer: Message<'a, Offer<'a>>, inverse_offer: Message<'a, InverseOffer<'a>> }
    pub struct Offer<'a> {
        id: RequiredId<'a>,
        framework_id: RequiredId<'a>,
        agent_id: RequiredId<'a>,
        hostname: RequiredText<'a>,
        url: Message<'a, Url<'a>>,
        domain: Message<'a, Domain<'a>>,
        resources: Resources<'a>,
        attributes: Messages<'a, Attribute<'a>>,
        executor_ids: Messages<'a, Id<'a>>,
        unavailability: Message<'a, Unavailability<'a>>,
        allocation_info: Message<'a, Allocation<'a>>,
    }
    pub struct InverseOffer<'a> {
        id: RequiredId<'a>,
        url: Message<'a, Url<'a>>,
        framework_id: RequiredId<'a>,
        agent_id: IdField<'a>,
        unavailability: Required<'a, &'a Unavailability<'a>>,
        resources: Resources<'a>,
    }
    pub struct Unavailability<'a> { start: Required<'a, &'a Duration<'a>>, duration: Message<'a, Duration<'a>> }
    pub struct Url<'a> {
        scheme: RequiredText<'a>,
        address: Required<'a, &'a Address<'a>>,
        path: Text<'a>,
        query: Messages<'a, Parameter<'a>>,
        fragment: Text<'a>,
    }
    pub struct Address<'a> { hostname: Text<'a>, ip: Text<'a>, port: Required<'a, i32> }
}

impl FrameworkInfo<'_> {
    /// Whether it has a capability. `None` if one that might be it is unreadable.
    pub fn has(&self, capability: FrameworkCapability) -> Option<bool> {
        let mut kinds = self.capabilities.values().map(|entry| &entry.kind);
        let is_listed = kinds.clone().any(|kind| kind.is(capability));
        (is_listed || !self.capabilities.has_gaps() && !kinds.any(|kind| kind.is_unreadable()))
            .then_some(is_listed)
    }
}
