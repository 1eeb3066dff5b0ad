apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: cluster-admin
spec:
  description: Nobody new is bound to the role cluster-admin.
  match:
    kinds:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding}
    # The API server keeps Kubernetes' own bindings.
    condition: request.userInfo.username != 'system:apiserver'
  rules:
  - name: no-binding
    summary: the binding grants cluster-admin to nobody
    description: >-
      That role may do anything, and so can also remove every policy. A stored binding keeps its subjects, and gains
      none.
    field: subjects[name=*]
    when: object.roleRef.kind == 'ClusterRole' && object.roleRef.name == 'cluster-admin'
    forbidden: true
    message: may not be bound to cluster-admin
