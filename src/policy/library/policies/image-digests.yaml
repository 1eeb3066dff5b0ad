apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: image-digests
spec:
  description: Each image is named by its digest.
  match:
    pods: true
  rules:
  - name: pinned
    summary: each image has a digest
    description: Whoever may push to the registry can move a tag. A digest names one image for ever.
    field: spec.allContainers[name=*].image
    pattern: '@sha(256:[0-9a-f]{64}|512:[0-9a-f]{128})$'
    message: must end in a digest, as in @sha256:...
