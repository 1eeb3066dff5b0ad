apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: rbac-wildcards
spec:
  description: Roles and ClusterRoles name each verb, resource and API group.
  match:
    kinds:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole}
    # These two keep Kubernetes' own roles, and copy rules that were judged where they are written.
    condition: >-
      !(request.userInfo.username in
      ['system:apiserver', 'system:serviceaccount:kube-system:clusterrole-aggregation-controller'])
  rules:
  - name: verbs
    summary: no verb is a wildcard
    description: All verbs include escalate, bind and impersonate, with which a subject grants itself the rest.
    field: rules[*].verbs[*]
    notPattern: '^\*$'
    message: must name a verb
  - name: resources
    summary: no resource or API group is a wildcard
    description: A wildcard includes Secrets, and every kind that is installed later.
    fields: ["rules[*].apiGroups[*]", "rules[*].resources[*]"]
    notPattern: '^\*$'
    message: may not be a wildcard
