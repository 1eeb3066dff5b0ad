apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: pipeline-order
cases:
- name: a diamond is no cycle
  object: &release
    apiVersion: tekton.dev/v1
    kind: Pipeline
    metadata: {name: release}
    spec:
      tasks:
      - {name: build}
      - {name: test, runAfter: [build]}
      - {name: scan, runAfter: [build]}
      - {name: deploy, runAfter: [test, scan]}

- name: each edge of a cycle is named, and no other
  object:
    <<: *release
    spec:
      tasks:
      - {name: build, runAfter: [test]}
      - {name: test, runAfter: [build]}
      - {name: deploy, runAfter: [test]}
  causes:
  - {field: "spec.tasks[0].runAfter[0]", message: build -> test -> build}
  - {field: "spec.tasks[1].runAfter[0]", message: test -> build -> test}

- name: an unknown task, and a name used twice
  object:
    <<: *release
    spec:
      tasks: [{name: build, runAfter: [fetch]}]
      finally: [{name: build}]
  causes:
  - {field: "spec.tasks[0].runAfter[0]", reason: NotFound}
  - {field: "spec.finally[0].name", reason: Duplicate}
