apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: probes
spec:
  description: The containers of Pods that keep running have probes.
  match:
    pods: true
    condition: object.spec.?restartPolicy.orValue('Always') == 'Always'
  rules:
  - name: readiness
    summary: each container that keeps running has a readiness probe
    description: Without one, a Pod gets traffic as soon as it starts, and a rollout goes on though no new Pod works.
    field: spec.containers[name=*].readinessProbe
    required: true
  - name: liveness
    summary: each container that keeps running has a liveness probe
    description: >-
      Without one, a container that hangs is never restarted. It only warns, as a hasty liveness probe does more harm
      than none.
    field: spec.containers[name=*].livenessProbe
    required: true
    action: Warn
