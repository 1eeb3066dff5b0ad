apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: pod-security-restricted
cases:
- name: a confined Pod
  object: &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec: &spec
      securityContext: &shared {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
      - &web
        name: web
        image: registry.example.com/web:1.4
        securityContext: &own {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}

- name: a share that the Pod names itself
  object:
    <<: *pod
    spec:
      <<: *spec
      volumes: [{name: cache, emptyDir: {}}, {name: data, nfs: {server: nas.example.com, path: /data}}]
  causes:
  - {field: "spec.volumes[1].nfs", rule: volume-types}

- name: a container may be root
  object:
    <<: *pod
    spec:
      <<: *spec
      containers:
      - {<<: *web, securityContext: {<<: *own, runAsNonRoot: false}}
  causes:
  - {field: "spec.containers[0].securityContext.runAsNonRoot", rule: run-as-non-root}

- name: the Pod runs as user 0
  object:
    <<: *pod
    spec:
      <<: *spec
      securityContext: {<<: *shared, runAsUser: 0}
  causes:
  - {field: spec.securityContext.runAsUser, rule: run-as-user}

- name: the image chooses the user
  object:
    <<: *pod
    spec:
      <<: *spec
      securityContext: {seccompProfile: {type: RuntimeDefault}}
  causes:
  - {field: "spec.containers[0].securityContext.runAsNonRoot", rule: run-as-non-root-set}

- name: there is no seccomp profile
  object:
    <<: *pod
    spec:
      <<: *spec
      securityContext: {runAsNonRoot: true}
  causes:
  - {field: "spec.containers[0].securityContext.seccompProfile.type", rule: seccomp-set}

- name: privileges can be gained
  object:
    <<: *pod
    spec:
      <<: *spec
      containers:
      - {<<: *web, securityContext: {capabilities: {drop: [ALL]}}}
  causes:
  - {field: "spec.containers[0].securityContext.allowPrivilegeEscalation", rule: privilege-escalation}

- name: only some capabilities are dropped
  object:
    <<: *pod
    spec:
      <<: *spec
      containers:
      - {<<: *web, securityContext: {<<: *own, capabilities: {drop: [NET_RAW]}}}
  causes:
  - {field: "spec.containers[0].securityContext.capabilities.drop", rule: capabilities-dropped}

- name: a capability is taken back
  object:
    <<: *pod
    spec:
      <<: *spec
      containers:
      - {<<: *web, securityContext: {<<: *own, capabilities: {drop: [ALL], add: [CHOWN]}}}
  causes:
  - {field: "spec.containers[0].securityContext.capabilities.add[0]", rule: capabilities-added}

- name: the container can speak for itself
  object:
    <<: *pod
    spec:
      <<: *spec
      securityContext: {}
      containers:
      - {<<: *web, securityContext: {<<: *own, runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}}

- name: a Windows Pod needs none of Linux's settings
  object:
    <<: *pod
    spec:
      <<: *spec
      os: {name: windows}
      securityContext: {runAsNonRoot: true}
      containers: [{name: web, image: "registry.example.com/web:1.4"}]

# The cases of pod-security-baseline follow.
