# Every check and every key that a policy of 0.1.0 could have.
apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata: {name: every-check}
spec:
  action: Deny
  match:
    kinds: [{apiVersion: example.com/v1, kind: Route}]
    operations: [CREATE, UPDATE, DELETE]
    objectSelector: {matchLabels: {judged: "yes"}}
    namespaceSelector:
      matchExpressions: [{key: exempt, operator: DoesNotExist}]
    condition: request.userInfo.username != 'repair'
  rules:
  - {name: required, fields: [spec.owner, "metadata.labels[team]"], required: true, message: say who runs it}
  - {name: forbidden, field: spec.debug, forbidden: true}
  - {name: one-of, field: spec.protocol, oneOf: [HTTP, GRPC]}
  - {name: pattern, field: spec.owner, pattern: '^\w+$', notPattern: '^root$'}
  - {name: bounds, field: spec.weight, minimum: 1, maximum: 100}
  - {name: immutable, field: spec.class, immutable: true}
  - {name: set, field: spec.address, mayOnly: Set}
  - {name: increase, field: spec.version, as: Version, mayOnly: Increase}
  - {name: decrease, field: spec.timeout, as: Duration, mayOnly: Decrease}
  - {name: quantity, field: spec.buffer, as: Quantity, maximum: 1Gi}
  - {name: append, field: spec.zones, mayOnly: Append}
  - {name: in, field: spec.entry, in: "spec.steps[*].name"}
  - {name: reference, field: spec.settings, reference: {apiVersion: v1, kind: ConfigMap}}
  - {name: unique-in-object, field: "spec.steps[*].name", unique: Object}
  - {name: unique-in-namespace, field: spec.path, unique: Namespace}
  - {name: unique-in-cluster, field: spec.address, unique: Cluster}
  - {name: unique-across-namespaces, field: spec.host, unique: AcrossNamespaces}
  - {name: acyclic, field: spec.steps, acyclic: {key: name, edges: after}}
  - name: expression
    field: spec
    expression: self.?buffer.orValue('0') == '0' || quantity(self.buffer).isGreaterThan(quantity('1Ki'))
  - {name: transition, field: spec.weight, expression: self <= oldSelf * 2}
  - field: spec.steps[name=*]
    when: self.name.startsWith('retry')
    rules:
    - {name: nested, field: attempts, required: true}
  - {name: warned, field: spec.legacy, forbidden: true, action: Warn}
  - {name: audited, field: spec.trace, forbidden: true, action: Audit}
