# What has the label `protected` cannot be deleted until the label is removed.
apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: deletion-protection
spec:
  match:
    kinds:
    - {apiVersion: v1, kind: Namespace}
    - {apiVersion: v1, kind: PersistentVolumeClaim}
    - {apiVersion: apps/v1, kind: StatefulSet}
    operations: [DELETE]
    condition: "!('break-glass' in request.userInfo.groups)"
  rules:
  - name: protected
    field: metadata.labels[protected]
    forbidden: true
    message: remove this label before deleting the object
