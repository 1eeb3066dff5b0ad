apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: deletion-protection
spec:
  description: A Namespace, claim, volume, StatefulSet or CRD with the label protected cannot be deleted.
  match:
    kinds:
    - {apiVersion: v1, kind: Namespace}
    - {apiVersion: v1, kind: PersistentVolume}
    - {apiVersion: v1, kind: PersistentVolumeClaim}
    - {apiVersion: apps/v1, kind: StatefulSet}
    - {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}
    operations: [DELETE]
    objectSelector:
      matchExpressions: [{key: protected, operator: Exists}]
  rules:
  - name: protected
    summary: what is deleted does not have the label protected
    description: >-
      Deleting such an object loses data, and one slip or one pruned folder is enough. With the label it takes two
      deliberate steps. Label a claim's Namespace too, or that can be left terminating with only the claim in it.
    field: metadata.labels[protected]
    forbidden: true
    message: remove this label before deleting the object
