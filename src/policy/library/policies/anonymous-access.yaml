apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: anonymous-access
spec:
  description: No role is bound to callers who have not signed in.
  match:
    kinds:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding}
    # The API server keeps Kubernetes' own bindings.
    condition: request.userInfo.username != 'system:apiserver'
  rules:
  - name: no-binding
    summary: no subject is system:anonymous or system:unauthenticated
    description: What these two may do, anybody may do who can reach the API server.
    field: subjects[name=*].name
    notPattern: '^system:(anonymous|unauthenticated)$'
    message: may not be bound to a role
