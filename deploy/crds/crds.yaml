# Generated from charts/fieldgate. To write it again: FIELDGATE_BLESS=1 tests/e2e/run chart::manifests
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
  name: mesosagents.mesos.fieldgate.dev
spec:
  group: mesos.fieldgate.dev
  names:
    categories:
    - mesos
    kind: MesosAgent
    listKind: MesosAgentList
    plural: mesosagents
    singular: mesosagent
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.agent_info.id.value
      name: Id
      type: string
    - jsonPath: .spec.agent_info.hostname
      name: Hostname
      type: string
    - jsonPath: .spec.version
      name: Version
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An agent that is registered with the Mesos master, and what runs
          on it. Offers and calls find it by its id, or by its name if it has none.
        properties:
          spec:
            description: 'Mesos v1 JSON: agent_info (an AgentInfo, required), agent_capabilities,
              checkpointed_resources, frameworks, executor_infos, tasks and version.'
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
  name: mesosframeworks.mesos.fieldgate.dev
spec:
  group: mesos.fieldgate.dev
  names:
    categories:
    - mesos
    kind: MesosFramework
    listKind: MesosFrameworkList
    plural: mesosframeworks
    singular: mesosframework
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.framework_info.id.value
      name: Id
      type: string
    - jsonPath: .spec.framework_info.name
      name: Framework
      type: string
    - jsonPath: .spec.framework_info.principal
      name: Principal
      type: string
    - jsonPath: .spec.framework_info.roles
      name: Roles
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A framework that is subscribed to the Mesos master. Calls find
          it by its id, or by its name if it has none.
        properties:
          spec:
            description: 'Mesos v1 JSON: framework_info (a FrameworkInfo, required),
              suppressed_roles and offer_constraints.'
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
  name: mesosoffers.mesos.fieldgate.dev
spec:
  group: mesos.fieldgate.dev
  names:
    categories:
    - mesos
    kind: MesosOffer
    listKind: MesosOfferList
    plural: mesosoffers
    singular: mesosoffer
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.offer.id.value
      name: Id
      type: string
    - jsonPath: .spec.offer.framework_id.value
      name: Framework
      type: string
    - jsonPath: .spec.offer.agent_id.value
      name: Agent
      type: string
    - jsonPath: .spec.offer.allocation_info.role
      name: Role
      type: string
    - jsonPath: .spec.inverse_offer.id.value
      name: Inverse
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An outstanding Mesos offer or inverse offer. Calls find it by
          its id, and do not use it up.
        properties:
          spec:
            description: 'Mesos v1 JSON: either offer (an Offer) or inverse_offer
              (an InverseOffer).'
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
  name: mesosoperatorcalls.mesos.fieldgate.dev
spec:
  group: mesos.fieldgate.dev
  names:
    categories:
    - mesos
    kind: MesosOperatorCall
    listKind: MesosOperatorCallList
    plural: mesosoperatorcalls
    singular: mesosoperatorcall
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.type
      name: Type
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A call to the operator API of the Mesos master. It is judged
          against the agents of its namespace, and changes none of them.
        properties:
          spec:
            description: 'Mesos v1 JSON: a master Call, with type, and a body named
              as the type in lower case.'
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
  name: mesosschedulercalls.mesos.fieldgate.dev
spec:
  group: mesos.fieldgate.dev
  names:
    categories:
    - mesos
    kind: MesosSchedulerCall
    listKind: MesosSchedulerCallList
    plural: mesosschedulercalls
    singular: mesosschedulercall
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.type
      name: Type
      type: string
    - jsonPath: .spec.framework_id.value
      name: Framework
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A call to the Mesos scheduler API. It is judged against the frameworks,
          agents and offers of its namespace, and changes none of them.
        properties:
          spec:
            description: 'Mesos v1 JSON: a scheduler Call, with type, framework_id,
              and a body named as the type in lower case.'
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
  name: pacemakerclusters.pacemaker.fieldgate.dev
spec:
  group: pacemaker.fieldgate.dev
  names:
    kind: PacemakerCluster
    listKind: PacemakerClusterList
    plural: pacemakerclusters
    singular: pacemakercluster
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A Pacemaker configuration. It is admitted only if the scheduler
          would start every resource.
        properties:
          spec:
            description: The nodes, resources and constraints.
            properties:
              constraints:
                description: Each names a primitive or group outside a clone, or a
                  clone.id.
                properties:
                  colocations:
                    description: Which resources run together, or apart.
                    items:
                      properties:
                        id:
                          description: The constraint's name in messages. Required.
                          type: string
                        nodeAttribute:
                          description: 'Nodes count as the same if they agree in this
                            attribute. Default: #uname.'
                          type: string
                        resource:
                          description: The dependent, which is placed second. Required
                            without resourceSets.
                          type: string
                        resourceSets:
                          description: Each set is placed with the next one.
                          items:
                            properties:
                              ordering:
                                description: 'With Group each follows the previous
                                  one, and with Listed the next. Default: Group.'
                                type: string
                              resources:
                                description: The ids of its resources. Required.
                                items:
                                  type: string
                                type: array
                              role:
                                description: 'The role of its resources: Started,
                                  Promoted or Unpromoted. Default: Started.'
                                type: string
                              score:
                                description: 'An integer, INFINITY or -INFINITY. The
                                  score within the set. Default: the colocation''s.'
                                x-kubernetes-int-or-string: true
                              sequential:
                                description: 'Whether the resources of the set are
                                  also colocated with each other. Default: true.'
                                type: boolean
                            type: object
                          type: array
                        role:
                          description: 'The dependent''s role: Started, Promoted or
                            Unpromoted. Default: Started, which is any.'
                          type: string
                        score:
                          description: An integer, INFINITY or -INFINITY. Positive
                            keeps them together, and negative apart. Required.
                          x-kubernetes-int-or-string: true
                        with:
                          description: The primary, which is placed first. Required
                            without resourceSets.
                          type: string
                        withRole:
                          description: 'The primary''s role: Started, Promoted or
                            Unpromoted. Default: Started, which is any.'
                          type: string
                      type: object
                    type: array
                  locations:
                    description: Where resources prefer to run.
                    items:
                      properties:
                        id:
                          description: The constraint's name in messages. Required.
                          type: string
                        node:
                          description: The node that the score is for. Either this
                            or rule is required.
                          type: string
                        resource:
                          description: The resource that gets the score. Either this
                            or resourceSets is required.
                          type: string
                        resourceSets:
                          description: The resources that get the score.
                          items:
                            properties:
                              resources:
                                description: The ids of its resources. Required.
                                items:
                                  type: string
                                type: array
                              role:
                                description: 'The role, for this set. Default: the
                                  location''s.'
                                type: string
                              score:
                                description: 'An integer, INFINITY or -INFINITY. The
                                  score, for this set. Default: the location''s.'
                                x-kubernetes-int-or-string: true
                            type: object
                          type: array
                        role:
                          description: 'Promoted makes it a score for where to promote.
                            Also Started or Unpromoted. Default: Started.'
                          type: string
                        rule:
                          description: Selects the nodes that the score is for.
                          properties:
                            expressions:
                              description: Tests of a node's attributes. Required.
                              items:
                                properties:
                                  attribute:
                                    description: 'A node attribute, or #uname. Required.'
                                    type: string
                                  operator:
                                    description: Eq, Ne, Defined or NotDefined. Required.
                                    type: string
                                  value:
                                    description: What Eq and Ne compare with, ignoring
                                      ASCII case.
                                    type: string
                                type: object
                              type: array
                            match:
                              description: 'Whether All expressions must hold, or
                                Any. Default: All.'
                              type: string
                          type: object
                        score:
                          description: An integer, INFINITY or -INFINITY. Any negative
                            total forbids a node. Required.
                          x-kubernetes-int-or-string: true
                      type: object
                    type: array
                  orders:
                    description: Which resources start before which.
                    items:
                      properties:
                        first:
                          description: The resource that acts first. Required without
                            resourceSets.
                          type: string
                        firstAction:
                          description: 'Start, Stop, Promote or Demote. Default: Start.'
                          type: string
                        id:
                          description: The constraint's name in messages. Required.
                          type: string
                        kind:
                          description: 'Mandatory, or Optional or Serialize to apply
                            only when both act. Default: Mandatory.'
                          type: string
                        requireAll:
                          description: 'If false, one instance of a clone in first
                            is enough. Default: true.'
                          type: boolean
                        resourceSets:
                          description: Each set acts before the next one.
                          items:
                            properties:
                              action:
                                description: 'Start, Stop, Promote or Demote. Default:
                                  Start.'
                                type: string
                              kind:
                                description: 'The kind within the set. Default: the
                                  order''s.'
                                type: string
                              requireAll:
                                description: 'If false, one resource of the set is
                                  enough for the next set. Default: true.'
                                type: boolean
                              resources:
                                description: The ids of its resources. Required.
                                items:
                                  type: string
                                type: array
                              sequential:
                                description: 'Whether the resources of the set also
                                  act one after another. Default: true.'
                                type: boolean
                            type: object
                          type: array
                        symmetrical:
                          description: 'Whether they also stop in the reverse order.
                            Default: true.'
                          type: boolean
                        then:
                          description: The resource that acts after it. Required without
                            resourceSets.
                          type: string
                        thenAction:
                          description: 'Start, Stop, Promote or Demote. Default: firstAction.'
                          type: string
                      type: object
                    type: array
                type: object
              nodes:
                description: The cluster's nodes. Required.
                items:
                  properties:
                    attributes:
                      additionalProperties:
                        type: string
                      description: 'What rules and colocations compare. #uname, the
                        node''s name, is built in, and master-<id> is a promotion
                        score.'
                      type: object
                    name:
                      description: The node's name. Required.
                      type: string
                    standby:
                      description: 'Whether the node runs nothing. Default: false.'
                      type: boolean
                    utilization:
                      additionalProperties:
                        type: integer
                      description: The node's capacity. A missing name is 0.
                      type: object
                  type: object
                type: array
              options:
                description: Cluster options.
                properties:
                  placementStrategy:
                    description: Default, which ignores utilization, or Utilization,
                      Minimal or Balanced.
                    type: string
                  stonithEnabled:
                    description: 'Whether fencing is enabled, which takes a stonith
                      resource. Default: false.'
                    type: boolean
                  symmetricCluster:
                    description: 'If false, a resource runs only where a location
                      names it. Default: true.'
                    type: boolean
                type: object
              resources:
                description: Groups, which have members, and primitives. Their order
                  matters.
                items:
                  properties:
                    agent:
                      description: ocf:<provider>:<type> or <class>:<type>. Required
                        of a primitive.
                      type: string
                    clone:
                      description: Makes this a clone, which runs on several nodes.
                      properties:
                        globallyUnique:
                          description: 'Whether instances differ, so that several
                            can share a node. Default: false.'
                          type: boolean
                        id:
                          description: The id that constraints use. Required.
                          type: string
                        interleave:
                          description: 'Whether to depend only on the same node''s
                            instance of another clone. Default: false.'
                          type: boolean
                        max:
                          description: 'The number of instances. Default: the number
                            of nodes.'
                          type: integer
                        min:
                          description: 'How many instances must be able to run before
                            what is ordered after the clone. Default: 0.'
                          type: integer
                        nodeMax:
                          description: 'The most instances of a globally unique clone
                            on one node. Default: 1.'
                          type: integer
                        ordered:
                          description: 'Whether instances start, and are promoted,
                            one after another. Default: false.'
                          type: boolean
                        promotable:
                          description: 'Whether instances can be promoted. Default:
                            false.'
                          type: boolean
                        promotedMax:
                          description: 'The most promoted instances. Default: 1.'
                          type: integer
                        promotedNodeMax:
                          description: 'The most promoted instances on one node. Default:
                            1.'
                          type: integer
                      type: object
                    colocated:
                      description: 'Whether each member runs with the previous one.
                        Default: true.'
                      type: boolean
                    id:
                      description: Unique among resources, clones, members and constraints.
                        Required.
                      type: string
                    members:
                      description: The primitives of a group.
                      items:
                        properties:
                          agent:
                            description: ocf:<provider>:<type> or <class>:<type>.
                              Required of a primitive.
                            type: string
                          id:
                            description: Unique among resources, clones, members and
                              constraints. Required.
                            type: string
                          priority:
                            description: 'Higher is placed first. Default: the group''s,
                              or 0.'
                            type: integer
                          runningOn:
                            description: The node that a primitive outside a clone
                              runs on now.
                            type: string
                          stickiness:
                            description: 'An integer, INFINITY or -INFINITY. The preference
                              for runningOn. Default: the group''s, or 0.'
                            x-kubernetes-int-or-string: true
                          targetRole:
                            description: 'Started or Stopped, and in a promotable
                              clone also Promoted or Unpromoted. Default: the group''s,
                              or Started.'
                            type: string
                          utilization:
                            additionalProperties:
                              type: integer
                            description: A primitive's demand.
                            type: object
                        type: object
                      type: array
                    ordered:
                      description: 'Whether each member starts after the previous
                        one. Default: true.'
                      type: boolean
                    priority:
                      description: 'Higher is placed first. Default: the group''s,
                        or 0.'
                      type: integer
                    runningOn:
                      description: The node that a primitive outside a clone runs
                        on now.
                      type: string
                    stickiness:
                      description: 'An integer, INFINITY or -INFINITY. The preference
                        for runningOn. Default: the group''s, or 0.'
                      x-kubernetes-int-or-string: true
                    targetRole:
                      description: 'Started or Stopped, and in a promotable clone
                        also Promoted or Unpromoted. Default: the group''s, or Started.'
                      type: string
                    utilization:
                      additionalProperties:
                        type: integer
                      description: A primitive's demand.
                      type: object
                  type: object
                type: array
            type: object
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
  name: fieldpolicies.fieldgate.dev
spec:
  group: fieldgate.dev
  names:
    kind: FieldPolicy
    listKind: FieldPolicyList
    plural: fieldpolicies
    singular: fieldpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - description: The first kind that the policy judges.
      jsonPath: .spec.match.kinds[0].kind
      name: Kind
      type: string
    - description: Whether it judges Pods and the workloads that make them.
      jsonPath: .spec.match.pods
      name: Pods
      type: boolean
    - jsonPath: .status.action
      name: Action
      type: string
    - jsonPath: .status.violators
      name: Violators
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: FieldPolicy holds the fields of any kind to rules. fieldgate
          reports every violation at its field, and only warns of one that the stored
          object has too.
        properties:
          spec:
            description: Which writes are judged, and by which rules.
            properties:
              action:
                default: Deny
                description: What a violation leads to, unless its rule says otherwise.
                enum:
                - Deny
                - Warn
                - Audit
                type: string
              description:
                description: What the policy asks for, in a sentence.
                type: string
              failurePolicy:
                description: Whether a write that the policy could deny fails, or
                  is admitted unchecked, while the webhook cannot be called. The default
                  is Fail, unless the registration says Ignore for all policies.
                enum:
                - Fail
                - Ignore
                type: string
              match:
                description: Which writes the policy judges. It needs kinds or pods.
                properties:
                  condition:
                    description: CEL without self. The policy applies when it is true
                      or fails to evaluate. Use it to exempt users.
                    type: string
                  kinds:
                    description: The kinds that are judged. There are no wildcards.
                    items:
                      description: A kind.
                      properties:
                        apiVersion:
                          description: The group and version, as in apps/v1.
                          type: string
                        kind:
                          description: The kind, as in Deployment.
                          type: string
                      required:
                      - apiVersion
                      - kind
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  namespaceSelector:
                    description: Selects by the labels of the object's Namespace.
                      It is ignored for cluster-scoped kinds.
                    properties:
                      matchExpressions:
                        description: Requirements that must all hold.
                        items:
                          description: A requirement on one label.
                          properties:
                            key:
                              description: The label's key.
                              type: string
                            operator:
                              description: How the label is tested.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: The values, for In and NotIn.
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: Labels that must have these values.
                        type: object
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  objectSelector:
                    description: Selects by the object's labels. It matches if the
                      new or the old object does.
                    properties:
                      matchExpressions:
                        description: Requirements that must all hold.
                        items:
                          description: A requirement on one label.
                          properties:
                            key:
                              description: The label's key.
                              type: string
                            operator:
                              description: How the label is tested.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: The values, for In and NotIn.
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: Labels that must have these values.
                        type: object
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  operations:
                    description: The operations that are judged; by default CREATE
                      and UPDATE. On DELETE, fields are read from the stored object.
                    items:
                      description: An operation.
                      enum:
                      - CREATE
                      - UPDATE
                      - DELETE
                      type: string
                    type: array
                  pods:
                    description: 'In place of kinds and operations: the policy is
                      written for a Pod, and judges each CREATE and UPDATE of a Pod
                      and of the Pod template of a workload. A stored workload keeps
                      its Pods.'
                    type: boolean
                type: object
                x-kubernetes-preserve-unknown-fields: true
              params:
                description: The object that is params in CEL. If it is not there,
                  params is null.
                properties:
                  apiVersion:
                    description: The group and version, as in v1.
                    type: string
                  kind:
                    description: The kind, as in ConfigMap. It may not be Secret.
                    type: string
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace; by default that of the judged object.
                    type: string
                required:
                - apiVersion
                - kind
                - name
                type: object
                x-kubernetes-preserve-unknown-fields: true
              rules:
                description: The rules. All of them run, and each reports for itself.
                items:
                  description: A field, and the checks on it.
                  properties:
                    action:
                      description: What a violation of this rule, or of its nested
                        rules, leads to.
                      enum:
                      - Deny
                      - Warn
                      - Audit
                      type: string
                    acyclic:
                      description: The value is a list whose items name one another
                        in no cycle.
                      properties:
                        edges:
                          description: The field of an item that lists the names of
                            other items.
                          type: string
                        key:
                          description: The field that names an item.
                          type: string
                      required:
                      - key
                      - edges
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    as:
                      description: Parses the value, so that checks compare by meaning.
                      enum:
                      - Quantity
                      - Duration
                      - Version
                      type: string
                    description:
                      description: What goes wrong otherwise, for reports.
                      type: string
                    expression:
                      description: CEL over self, oldSelf, object, oldObject, request,
                        namespaceObject and params, which must be true. If it mentions
                        oldSelf, it runs only when there is an old value.
                      type: string
                    field:
                      description: The path of the values to check. a.b steps into
                        an object, [key] into a map and [0] into a list. [*] visits
                        every item or map value; [name=*] visits every item, and pairs
                        it with the old one of the same name. Under match.pods, spec.allContainers
                        stands for the three lists of containers.
                      type: string
                    fields:
                      description: Several paths, in place of field.
                      items:
                        type: string
                      type: array
                    forbidden:
                      description: The value must be absent.
                      type: boolean
                    immutable:
                      description: An update may not change, add or remove the value.
                      type: boolean
                    in:
                      description: A path from the object's root. The value must equal
                        one of the values there.
                      type: string
                    maximum:
                      description: 'The highest value allowed: a number, or a value
                        of the type in as.'
                      x-kubernetes-preserve-unknown-fields: true
                    mayOnly:
                      description: 'What an update may do beside adding the value:
                        nothing (Set), raise it, lower it, or add items to it.'
                      enum:
                      - Set
                      - Increase
                      - Decrease
                      - Append
                      type: string
                    message:
                      description: Replaces the detail of the rule's causes.
                      type: string
                    messageExpression:
                      description: CEL that gives the detail of the rule's causes.
                        If it fails, message stands.
                      type: string
                    minimum:
                      description: 'The lowest value allowed: a number, or a value
                        of the type in as.'
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: Gives the rule the id <policy>/<name>. By default
                        its position stands for the name.
                      type: string
                    notPattern:
                      description: An RE2 expression that must match nowhere in the
                        string.
                      type: string
                    oneOf:
                      description: The value must be one of these.
                      items:
                        description: An allowed value.
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    pattern:
                      description: An RE2 expression that must match somewhere in
                        the string.
                      type: string
                    reference:
                      description: The value must name an object of this kind, in
                        the same namespace if the kind has any.
                      properties:
                        apiVersion:
                          description: The group and version, as in apps/v1.
                          type: string
                        kind:
                          description: The kind, as in Deployment.
                          type: string
                      required:
                      - apiVersion
                      - kind
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    required:
                      description: The value must be there, and be no empty string,
                        list or map.
                      type: boolean
                    rules:
                      description: Rules whose fields are relative to each value of
                        this one.
                      items:
                        description: A field, and the checks on it.
                        properties:
                          action:
                            description: What a violation of this rule, or of its
                              nested rules, leads to.
                            enum:
                            - Deny
                            - Warn
                            - Audit
                            type: string
                          acyclic:
                            description: The value is a list whose items name one
                              another in no cycle.
                            properties:
                              edges:
                                description: The field of an item that lists the names
                                  of other items.
                                type: string
                              key:
                                description: The field that names an item.
                                type: string
                            required:
                            - key
                            - edges
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          as:
                            description: Parses the value, so that checks compare
                              by meaning.
                            enum:
                            - Quantity
                            - Duration
                            - Version
                            type: string
                          description:
                            description: What goes wrong otherwise, for reports.
                            type: string
                          expression:
                            description: CEL over self, oldSelf, object, oldObject,
                              request, namespaceObject and params, which must be true.
                              If it mentions oldSelf, it runs only when there is an
                              old value.
                            type: string
                          field:
                            description: The path of the values to check. a.b steps
                              into an object, [key] into a map and [0] into a list.
                              [*] visits every item or map value; [name=*] visits
                              every item, and pairs it with the old one of the same
                              name. Under match.pods, spec.allContainers stands for
                              the three lists of containers.
                            type: string
                          fields:
                            description: Several paths, in place of field.
                            items:
                              type: string
                            type: array
                          forbidden:
                            description: The value must be absent.
                            type: boolean
                          immutable:
                            description: An update may not change, add or remove the
                              value.
                            type: boolean
                          in:
                            description: A path from the object's root. The value
                              must equal one of the values there.
                            type: string
                          maximum:
                            description: 'The highest value allowed: a number, or
                              a value of the type in as.'
                            x-kubernetes-preserve-unknown-fields: true
                          mayOnly:
                            description: 'What an update may do beside adding the
                              value: nothing (Set), raise it, lower it, or add items
                              to it.'
                            enum:
                            - Set
                            - Increase
                            - Decrease
                            - Append
                            type: string
                          message:
                            description: Replaces the detail of the rule's causes.
                            type: string
                          messageExpression:
                            description: CEL that gives the detail of the rule's causes.
                              If it fails, message stands.
                            type: string
                          minimum:
                            description: 'The lowest value allowed: a number, or a
                              value of the type in as.'
                            x-kubernetes-preserve-unknown-fields: true
                          name:
                            description: Gives the rule the id <policy>/<name>. By
                              default its position stands for the name.
                            type: string
                          notPattern:
                            description: An RE2 expression that must match nowhere
                              in the string.
                            type: string
                          oneOf:
                            description: The value must be one of these.
                            items:
                              description: An allowed value.
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          pattern:
                            description: An RE2 expression that must match somewhere
                              in the string.
                            type: string
                          reference:
                            description: The value must name an object of this kind,
                              in the same namespace if the kind has any.
                            properties:
                              apiVersion:
                                description: The group and version, as in apps/v1.
                                type: string
                              kind:
                                description: The kind, as in Deployment.
                                type: string
                            required:
                            - apiVersion
                            - kind
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          required:
                            description: The value must be there, and be no empty
                              string, list or map.
                            type: boolean
                          rules:
                            description: Rules whose fields are relative to each value
                              of this one.
                            items:
                              description: A field, and the checks on it.
                              properties:
                                action:
                                  description: What a violation of this rule, or of
                                    its nested rules, leads to.
                                  enum:
                                  - Deny
                                  - Warn
                                  - Audit
                                  type: string
                                acyclic:
                                  description: The value is a list whose items name
                                    one another in no cycle.
                                  properties:
                                    edges:
                                      description: The field of an item that lists
                                        the names of other items.
                                      type: string
                                    key:
                                      description: The field that names an item.
                                      type: string
                                  required:
                                  - key
                                  - edges
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                as:
                                  description: Parses the value, so that checks compare
                                    by meaning.
                                  enum:
                                  - Quantity
                                  - Duration
                                  - Version
                                  type: string
                                description:
                                  description: What goes wrong otherwise, for reports.
                                  type: string
                                expression:
                                  description: CEL over self, oldSelf, object, oldObject,
                                    request, namespaceObject and params, which must
                                    be true. If it mentions oldSelf, it runs only
                                    when there is an old value.
                                  type: string
                                field:
                                  description: The path of the values to check. a.b
                                    steps into an object, [key] into a map and [0]
                                    into a list. [*] visits every item or map value;
                                    [name=*] visits every item, and pairs it with
                                    the old one of the same name. Under match.pods,
                                    spec.allContainers stands for the three lists
                                    of containers.
                                  type: string
                                fields:
                                  description: Several paths, in place of field.
                                  items:
                                    type: string
                                  type: array
                                forbidden:
                                  description: The value must be absent.
                                  type: boolean
                                immutable:
                                  description: An update may not change, add or remove
                                    the value.
                                  type: boolean
                                in:
                                  description: A path from the object's root. The
                                    value must equal one of the values there.
                                  type: string
                                maximum:
                                  description: 'The highest value allowed: a number,
                                    or a value of the type in as.'
                                  x-kubernetes-preserve-unknown-fields: true
                                mayOnly:
                                  description: 'What an update may do beside adding
                                    the value: nothing (Set), raise it, lower it,
                                    or add items to it.'
                                  enum:
                                  - Set
                                  - Increase
                                  - Decrease
                                  - Append
                                  type: string
                                message:
                                  description: Replaces the detail of the rule's causes.
                                  type: string
                                messageExpression:
                                  description: CEL that gives the detail of the rule's
                                    causes. If it fails, message stands.
                                  type: string
                                minimum:
                                  description: 'The lowest value allowed: a number,
                                    or a value of the type in as.'
                                  x-kubernetes-preserve-unknown-fields: true
                                name:
                                  description: Gives the rule the id <policy>/<name>.
                                    By default its position stands for the name.
                                  type: string
                                notPattern:
                                  description: An RE2 expression that must match nowhere
                                    in the string.
                                  type: string
                                oneOf:
                                  description: The value must be one of these.
                                  items:
                                    description: An allowed value.
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                pattern:
                                  description: An RE2 expression that must match somewhere
                                    in the string.
                                  type: string
                                reference:
                                  description: The value must name an object of this
                                    kind, in the same namespace if the kind has any.
                                  properties:
                                    apiVersion:
                                      description: The group and version, as in apps/v1.
                                      type: string
                                    kind:
                                      description: The kind, as in Deployment.
                                      type: string
                                  required:
                                  - apiVersion
                                  - kind
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                required:
                                  description: The value must be there, and be no
                                    empty string, list or map.
                                  type: boolean
                                rules:
                                  description: Rules whose fields are relative to
                                    each value of this one.
                                  items:
                                    description: A field, and the checks on it.
                                    properties:
                                      action:
                                        description: What a violation of this rule,
                                          or of its nested rules, leads to.
                                        enum:
                                        - Deny
                                        - Warn
                                        - Audit
                                        type: string
                                      acyclic:
                                        description: The value is a list whose items
                                          name one another in no cycle.
                                        properties:
                                          edges:
                                            description: The field of an item that
                                              lists the names of other items.
                                            type: string
                                          key:
                                            description: The field that names an item.
                                            type: string
                                        required:
                                        - key
                                        - edges
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      as:
                                        description: Parses the value, so that checks
                                          compare by meaning.
                                        enum:
                                        - Quantity
                                        - Duration
                                        - Version
                                        type: string
                                      description:
                                        description: What goes wrong otherwise, for
                                          reports.
                                        type: string
                                      expression:
                                        description: CEL over self, oldSelf, object,
                                          oldObject, request, namespaceObject and
                                          params, which must be true. If it mentions
                                          oldSelf, it runs only when there is an old
                                          value.
                                        type: string
                                      field:
                                        description: The path of the values to check.
                                          a.b steps into an object, [key] into a map
                                          and [0] into a list. [*] visits every item
                                          or map value; [name=*] visits every item,
                                          and pairs it with the old one of the same
                                          name. Under match.pods, spec.allContainers
                                          stands for the three lists of containers.
                                        type: string
                                      fields:
                                        description: Several paths, in place of field.
                                        items:
                                          type: string
                                        type: array
                                      forbidden:
                                        description: The value must be absent.
                                        type: boolean
                                      immutable:
                                        description: An update may not change, add
                                          or remove the value.
                                        type: boolean
                                      in:
                                        description: A path from the object's root.
                                          The value must equal one of the values there.
                                        type: string
                                      maximum:
                                        description: 'The highest value allowed: a
                                          number, or a value of the type in as.'
                                        x-kubernetes-preserve-unknown-fields: true
                                      mayOnly:
                                        description: 'What an update may do beside
                                          adding the value: nothing (Set), raise it,
                                          lower it, or add items to it.'
                                        enum:
                                        - Set
                                        - Increase
                                        - Decrease
                                        - Append
                                        type: string
                                      message:
                                        description: Replaces the detail of the rule's
                                          causes.
                                        type: string
                                      messageExpression:
                                        description: CEL that gives the detail of
                                          the rule's causes. If it fails, message
                                          stands.
                                        type: string
                                      minimum:
                                        description: 'The lowest value allowed: a
                                          number, or a value of the type in as.'
                                        x-kubernetes-preserve-unknown-fields: true
                                      name:
                                        description: Gives the rule the id <policy>/<name>.
                                          By default its position stands for the name.
                                        type: string
                                      notPattern:
                                        description: An RE2 expression that must match
                                          nowhere in the string.
                                        type: string
                                      oneOf:
                                        description: The value must be one of these.
                                        items:
                                          description: An allowed value.
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      pattern:
                                        description: An RE2 expression that must match
                                          somewhere in the string.
                                        type: string
                                      reference:
                                        description: The value must name an object
                                          of this kind, in the same namespace if the
                                          kind has any.
                                        properties:
                                          apiVersion:
                                            description: The group and version, as
                                              in apps/v1.
                                            type: string
                                          kind:
                                            description: The kind, as in Deployment.
                                            type: string
                                        required:
                                        - apiVersion
                                        - kind
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      required:
                                        description: The value must be there, and
                                          be no empty string, list or map.
                                        type: boolean
                                      rules:
                                        description: Rules whose fields are relative
                                          to each value of this one.
                                        items:
                                          description: A field, and the checks on
                                            it.
                                          properties:
                                            action:
                                              description: What a violation of this
                                                rule, or of its nested rules, leads
                                                to.
                                              enum:
                                              - Deny
                                              - Warn
                                              - Audit
                                              type: string
                                            acyclic:
                                              description: The value is a list whose
                                                items name one another in no cycle.
                                              properties:
                                                edges:
                                                  description: The field of an item
                                                    that lists the names of other
                                                    items.
                                                  type: string
                                                key:
                                                  description: The field that names
                                                    an item.
                                                  type: string
                                              required:
                                              - key
                                              - edges
                                              type: object
                                              x-kubernetes-preserve-unknown-fields: true
                                            as:
                                              description: Parses the value, so that
                                                checks compare by meaning.
                                              enum:
                                              - Quantity
                                              - Duration
                                              - Version
                                              type: string
                                            description:
                                              description: What goes wrong otherwise,
                                                for reports.
                                              type: string
                                            expression:
                                              description: CEL over self, oldSelf,
                                                object, oldObject, request, namespaceObject
                                                and params, which must be true. If
                                                it mentions oldSelf, it runs only
                                                when there is an old value.
                                              type: string
                                            field:
                                              description: The path of the values
                                                to check. a.b steps into an object,
                                                [key] into a map and [0] into a list.
                                                [*] visits every item or map value;
                                                [name=*] visits every item, and pairs
                                                it with the old one of the same name.
                                                Under match.pods, spec.allContainers
                                                stands for the three lists of containers.
                                              type: string
                                            fields:
                                              description: Several paths, in place
                                                of field.
                                              items:
                                                type: string
                                              type: array
                                            forbidden:
                                              description: The value must be absent.
                                              type: boolean
                                            immutable:
                                              description: An update may not change,
                                                add or remove the value.
                                              type: boolean
                                            in:
                                              description: A path from the object's
                                                root. The value must equal one of
                                                the values there.
                                              type: string
                                            maximum:
                                              description: 'The highest value allowed:
                                                a number, or a value of the type in
                                                as.'
                                              x-kubernetes-preserve-unknown-fields: true
                                            mayOnly:
                                              description: 'What an update may do
                                                beside adding the value: nothing (Set),
                                                raise it, lower it, or add items to
                                                it.'
                                              enum:
                                              - Set
                                              - Increase
                                              - Decrease
                                              - Append
                                              type: string
                                            message:
                                              description: Replaces the detail of
                                                the rule's causes.
                                              type: string
                                            messageExpression:
                                              description: CEL that gives the detail
                                                of the rule's causes. If it fails,
                                                message stands.
                                              type: string
                                            minimum:
                                              description: 'The lowest value allowed:
                                                a number, or a value of the type in
                                                as.'
                                              x-kubernetes-preserve-unknown-fields: true
                                            name:
                                              description: Gives the rule the id <policy>/<name>.
                                                By default its position stands for
                                                the name.
                                              type: string
                                            notPattern:
                                              description: An RE2 expression that
                                                must match nowhere in the string.
                                              type: string
                                            oneOf:
                                              description: The value must be one of
                                                these.
                                              items:
                                                description: An allowed value.
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                            pattern:
                                              description: An RE2 expression that
                                                must match somewhere in the string.
                                              type: string
                                            reference:
                                              description: The value must name an
                                                object of this kind, in the same namespace
                                                if the kind has any.
                                              properties:
                                                apiVersion:
                                                  description: The group and version,
                                                    as in apps/v1.
                                                  type: string
                                                kind:
                                                  description: The kind, as in Deployment.
                                                  type: string
                                              required:
                                              - apiVersion
                                              - kind
                                              type: object
                                              x-kubernetes-preserve-unknown-fields: true
                                            required:
                                              description: The value must be there,
                                                and be no empty string, list or map.
                                              type: boolean
                                            summary:
                                              description: What holds when the rule
                                                passes, in one line, for reports.
                                              type: string
                                            unique:
                                              description: 'Where the value may not
                                                repeat: within the object, or in another
                                                object of the kind that is in the
                                                same namespace, anywhere, or in another
                                                namespace.'
                                              enum:
                                              - Object
                                              - Namespace
                                              - Cluster
                                              - AcrossNamespaces
                                              type: string
                                            when:
                                              description: CEL. The rule and its nested
                                                rules apply only to values for which
                                                it is true.
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      summary:
                                        description: What holds when the rule passes,
                                          in one line, for reports.
                                        type: string
                                      unique:
                                        description: 'Where the value may not repeat:
                                          within the object, or in another object
                                          of the kind that is in the same namespace,
                                          anywhere, or in another namespace.'
                                        enum:
                                        - Object
                                        - Namespace
                                        - Cluster
                                        - AcrossNamespaces
                                        type: string
                                      when:
                                        description: CEL. The rule and its nested
                                          rules apply only to values for which it
                                          is true.
                                        type: string
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                summary:
                                  description: What holds when the rule passes, in
                                    one line, for reports.
                                  type: string
                                unique:
                                  description: 'Where the value may not repeat: within
                                    the object, or in another object of the kind that
                                    is in the same namespace, anywhere, or in another
                                    namespace.'
                                  enum:
                                  - Object
                                  - Namespace
                                  - Cluster
                                  - AcrossNamespaces
                                  type: string
                                when:
                                  description: CEL. The rule and its nested rules
                                    apply only to values for which it is true.
                                  type: string
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          summary:
                            description: What holds when the rule passes, in one line,
                              for reports.
                            type: string
                          unique:
                            description: 'Where the value may not repeat: within the
                              object, or in another object of the kind that is in
                              the same namespace, anywhere, or in another namespace.'
                            enum:
                            - Object
                            - Namespace
                            - Cluster
                            - AcrossNamespaces
                            type: string
                          when:
                            description: CEL. The rule and its nested rules apply
                              only to values for which it is true.
                            type: string
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    summary:
                      description: What holds when the rule passes, in one line, for
                        reports.
                      type: string
                    unique:
                      description: 'Where the value may not repeat: within the object,
                        or in another object of the kind that is in the same namespace,
                        anywhere, or in another namespace.'
                      enum:
                      - Object
                      - Namespace
                      - Cluster
                      - AcrossNamespaces
                      type: string
                    when:
                      description: CEL. The rule and its nested rules apply only to
                        values for which it is true.
                      type: string
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            required:
            - match
            - rules
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: What the server made of it.
            properties:
              action:
                description: The strongest action among the rules in force, after
                  the server's --action.
                enum:
                - Deny
                - Warn
                - Audit
                - "Off"
                type: string
              conditions:
                description: Ready says whether all of it is in force, and if not,
                  what is wrong.
                items:
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, in full.
                      type: string
                    observedGeneration:
                      description: The generation that was last read.
                      format: int64
                      type: integer
                    reason:
                      description: Why, in one word.
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The condition's name.
                      type: string
                  required:
                  - type
                  - status
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The generation that was last read.
                format: int64
                type: integer
              violators:
                description: How many stored objects broke the policy at the last
                  scheduled audit.
                format: int64
                type: integer
              warnings:
                description: What looks like a mistake, but does not stop it.
                items:
                  type: string
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
  name: fieldpolicyexceptions.fieldgate.dev
spec:
  group: fieldgate.dev
  names:
    kind: FieldPolicyException
    listKind: FieldPolicyExceptionList
    plural: fieldpolicyexceptions
    singular: fieldpolicyexception
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.rules
      name: Rules
      type: string
    - jsonPath: .spec.expires
      name: Expires
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: FieldPolicyException lets some objects break some rules. A violation
          that it covers is a warning. It is cluster-scoped, so that a team cannot
          excuse itself.
        properties:
          spec:
            description: Which objects may break which rules, and until when.
            properties:
              expires:
                description: When it ends, in RFC 3339. A bare date is the start of
                  that day in UTC.
                type: string
              objects:
                description: The objects that may break them.
                items:
                  description: Globs that the written object must all match. There
                    is at least one.
                  properties:
                    kind:
                      description: A glob over the kind.
                      type: string
                    name:
                      description: A glob over the name. Writers choose names, so
                        give the namespace too.
                      type: string
                    namespace:
                      description: A glob over the namespace. A cluster-scoped object
                        matches none, not even *.
                      type: string
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              reason:
                description: Why the exception is made, and where that is tracked.
                type: string
              rules:
                description: Globs over the ids of the rules that may be broken, as
                  in images/*.
                items:
                  type: string
                type: array
            required:
            - rules
            - objects
            - reason
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: What the server made of it.
            properties:
              conditions:
                description: Ready says whether all of it is in force, and if not,
                  what is wrong.
                items:
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, in full.
                      type: string
                    observedGeneration:
                      description: The generation that was last read.
                      format: int64
                      type: integer
                    reason:
                      description: Why, in one word.
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The condition's name.
                      type: string
                  required:
                  - type
                  - status
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The generation that was last read.
                format: int64
                type: integer
              warnings:
                description: What looks like a mistake, but does not stop it.
                items:
                  type: string
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
