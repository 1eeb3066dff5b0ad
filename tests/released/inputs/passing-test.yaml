apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: every-check
cases:
- name: every key of a case
  object: &route
    apiVersion: example.com/v1
    kind: Route
    metadata: {name: shop, labels: {judged: "yes", team: web}}
    spec: {owner: web, debug: true, legacy: true, settings: routing}
  oldObject: {apiVersion: example.com/v1, kind: Route, metadata: {name: shop}}
  with:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: routing}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: default}}
  userInfo: {username: deployer, uid: "1", groups: [web], extra: {scopes: [all]}}
  causes: [{field: spec.debug, reason: Forbidden, rule: every-check/forbidden, message: Forbidden}]
  warnings: [{field: spec.legacy}]
- name: a deletion
  operation: DELETE
  object: *route
  causes: [{field: spec.debug}, {field: spec.settings}]
