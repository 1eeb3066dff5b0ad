# A claim can grow, up to a limit, and never shrinks.
apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: growing-volumes
spec:
  match:
    kinds:
    - {apiVersion: v1, kind: PersistentVolumeClaim}
  rules:
  - name: size
    field: spec.resources.requests[storage]
    as: Quantity
    maximum: 4Ti
    mayOnly: Increase
