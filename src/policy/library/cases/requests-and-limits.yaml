apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: requests-and-limits
cases:
- name: a request and a limit
  object: &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec: &spec
      containers:
      - &web
        name: web
        image: registry.example.com/web:1.4
        resources: {requests: {cpu: 100m}, limits: {memory: 256Mi}}

- name: no CPU
  object:
    <<: *pod
    spec:
      <<: *spec
      containers:
      - {<<: *web, resources: {limits: {memory: 256Mi}}}
  causes:
  - {field: "spec.containers[0].resources.requests[cpu]", rule: cpu-request}

- name: memory is only requested
  object:
    <<: *pod
    spec:
      <<: *spec
      containers:
      - {<<: *web, resources: {requests: {cpu: 100m, memory: 256Mi}}}
  causes:
  - {field: "spec.containers[0].resources.limits[memory]", rule: memory-limit}

- name: limits alone
  object:
    <<: *pod
    spec:
      <<: *spec
      containers:
      - {<<: *web, resources: {limits: {cpu: "1", memory: 256Mi}}}

- name: the Pod has them for all its containers
  object:
    <<: *pod
    spec:
      <<: *spec
      resources: {requests: {cpu: 100m}, limits: {memory: 256Mi}}
      containers: [{name: web, image: "web:1.4"}]
