# The tasks of a Tekton Pipeline can run in some order: their names are unique, and runAfter has no cycle.
apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: pipeline-order
spec:
  match:
    kinds:
    - {apiVersion: tekton.dev/v1, kind: Pipeline}
  rules:
  - name: unique-names
    fields: ["spec.tasks[*].name", "spec.finally[*].name"]
    unique: Object
  - name: known-tasks
    field: spec.tasks[name=*].runAfter[*]
    in: spec.tasks[*].name
  - name: no-cycles
    field: spec.tasks
    acyclic: {key: name, edges: runAfter}
