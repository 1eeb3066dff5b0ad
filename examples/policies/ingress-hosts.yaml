# A host belongs to the namespace that used it first. The server needs to get, list and watch Ingresses.
apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: ingress-hosts
spec:
  match:
    kinds:
    - {apiVersion: networking.k8s.io/v1, kind: Ingress}
  rules:
  - name: own-host
    field: spec.rules[host=*].host
    unique: AcrossNamespaces
  # These two would take requests for hosts that they do not spell out.
  - name: named-host
    field: spec.rules[*].host
    required: true
  - name: no-wildcard
    field: spec.rules[host=*].host
    notPattern: '^\*'
    message: may not be a wildcard
