apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: disruption-budgets
cases:
- name: one at a time
  object: &good
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: web}
    spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}

- name: none
  object:
    <<: *good
    spec: {maxUnavailable: 0, selector: {matchLabels: {app: web}}}
  causes:
  - {field: spec.maxUnavailable, rule: max-unavailable}

- name: no share
  object:
    <<: *good
    spec: {maxUnavailable: 0%, selector: {matchLabels: {app: web}}}
  causes:
  - {field: spec.maxUnavailable, rule: max-unavailable}

- name: all must stay
  object:
    <<: *good
    spec: {minAvailable: 100%, selector: {matchLabels: {app: web}}}
  causes:
  - {field: spec.minAvailable, rule: min-available}

- name: a hundred must stay
  object:
    <<: *good
    spec: {minAvailable: 100, selector: {matchLabels: {app: web}}}
