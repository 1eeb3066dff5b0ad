apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: every-check
cases:
- name: it lacks an owner, which this case does not expect
  object: {apiVersion: example.com/v1, kind: Route, metadata: {name: shop, labels: {judged: "yes"}}}
