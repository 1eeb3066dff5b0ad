apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: image-tags
spec:
  description: Each image has a tag other than latest, or a digest.
  match:
    pods: true
  rules:
  - name: tagged
    summary: each image has a tag or a digest
    description: >-
      An image without either is latest, so two replicas may run different code, and a rollback changes nothing.
    field: spec.allContainers[name=*].image
    pattern: ':[^/]+$'
    message: must have a tag or a digest
  - name: not-latest
    summary: no image is just latest
    description: The tag latest moves, so two replicas may run different code, and a rollback changes nothing.
    field: spec.allContainers[name=*].image
    notPattern: ':latest$'
    message: must have a digest, or a tag other than latest
