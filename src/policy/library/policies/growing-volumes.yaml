apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: growing-volumes
spec:
  description: A PersistentVolumeClaim never asks for less than it did.
  match:
    kinds:
    - {apiVersion: v1, kind: PersistentVolumeClaim}
  rules:
  - name: size
    summary: the claim's size does not fall
    description: >-
      No volume can shrink. To go back from an expansion that failed, which Kubernetes allows, give the claim an
      exception.
    field: spec.resources.requests[storage]
    as: Quantity
    mayOnly: Increase
