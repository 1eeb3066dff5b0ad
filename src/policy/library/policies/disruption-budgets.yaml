apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: disruption-budgets
spec:
  description: No PodDisruptionBudget forbids every eviction by its own terms.
  match:
    kinds:
    - {apiVersion: policy/v1, kind: PodDisruptionBudget}
  rules:
  - name: max-unavailable
    summary: maxUnavailable is above zero
    description: >-
      With none allowed to be unavailable, no node that runs one of the Pods can be drained, so upgrades hang.
    field: spec.maxUnavailable
    expression: "!string(self).matches('^0+%?$')"
    message: must let at least one Pod be evicted
  - name: min-available
    summary: minAvailable is below 100%
    description: >-
      With all required to be available, no node that runs one of the Pods can be drained, so upgrades hang. A number is
      not compared with the workload's replicas.
    field: spec.minAvailable
    expression: string(self) != '100%'
    message: must let at least one Pod be evicted
