apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: ingress-hosts
spec:
  description: An Ingress host belongs to the namespace that used it first.
  match:
    kinds:
    - {apiVersion: networking.k8s.io/v1, kind: Ingress}
  rules:
  - name: own-host
    summary: no Ingress of another namespace has the host
    description: Most ingress controllers merge the Ingresses of a host, so one team could take the requests of another.
    field: spec.rules[host=*].host
    unique: AcrossNamespaces
  - name: named-host
    summary: each rule names its host
    description: A rule without a host takes the requests for every host that has no rule of its own.
    field: spec.rules[*].host
    required: true
  - name: no-wildcard
    summary: no host is a wildcard
    description: A wildcard takes the requests for hosts that it does not spell out, and so is unique in name only.
    field: spec.rules[host=*].host
    notPattern: '^\*'
    message: may not be a wildcard
