apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: read-only-root
spec:
  description: Linux containers cannot write to their images' files.
  match:
    pods: true
    condition: object.spec.?os.?name.orValue('') != 'windows'
  rules:
  - name: read-only
    summary: each Linux container has a read-only root filesystem
    description: An intruder then cannot replace its programs. Mount an emptyDir wherever the container has to write.
    field: spec.allContainers[name=*].securityContext.readOnlyRootFilesystem
    required: true
    oneOf: [true]
    message: must be true
