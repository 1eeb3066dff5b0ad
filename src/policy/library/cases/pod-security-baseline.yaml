apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: pod-security-baseline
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

- name: the node's namespaces
  object:
    <<: *pod
    spec:
      <<: *spec
      hostNetwork: true
      hostPID: true
      hostIPC: true
  causes:
  - {field: spec.hostNetwork, rule: host-namespaces}
  - {field: spec.hostPID, rule: host-namespaces}
  - {field: spec.hostIPC, rule: host-namespaces}

- name: a path of the node
  object:
    <<: *pod
    spec:
      <<: *spec
      volumes: [{name: logs, hostPath: {path: /var/log}}]
  causes:
  - {field: "spec.volumes[0].hostPath", rule: host-path}

- name: AppArmor is turned off by annotation
  object:
    <<: *pod
    metadata:
      name: web
      annotations: {container.apparmor.security.beta.kubernetes.io/web: unconfined, example.com/mood: unconfined}
  causes:
  - {field: "metadata.annotations[container.apparmor.security.beta.kubernetes.io/web]", rule: apparmor-annotations}

- name: a kernel parameter of the node
  object:
    <<: *pod
    spec:
      <<: *spec
      securityContext:
        <<: *shared
        sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}, {name: net.core.somaxconn, value: "1024"}]
  causes:
  - {field: "spec.securityContext.sysctls[1].name", rule: sysctls}

- name: a port of the node
  object:
    <<: *pod
    spec:
      <<: *spec
      containers:
      - {<<: *web, ports: [{containerPort: 8080, hostPort: 80}]}
  causes:
  - {field: "spec.containers[0].ports[0].hostPort", rule: host-ports}

- name: a probe of another host
  object:
    <<: *pod
    spec:
      <<: *spec
      containers:
      - {<<: *web, readinessProbe: {httpGet: {host: db.example.com, port: 80}}}
  causes:
  - {field: "spec.containers[0].readinessProbe.httpGet.host", rule: host-probes}

- name: a privileged init container
  object:
    <<: *pod
    spec:
      <<: *spec
      initContainers:
      - {<<: *web, name: setup, securityContext: {<<: *own, privileged: true}}
  causes:
  - {field: "spec.initContainers[0].securityContext.privileged", rule: privileged}

- name: a process of a Windows node
  object:
    <<: *pod
    spec:
      <<: *spec
      securityContext: {<<: *shared, windowsOptions: {hostProcess: true}}
  causes:
  - {field: spec.securityContext.windowsOptions.hostProcess, rule: host-process}

- name: a dangerous capability
  object:
    <<: *pod
    spec:
      <<: *spec
      containers:
      - {<<: *web, securityContext: {<<: *own, capabilities: {drop: [ALL], add: [NET_BIND_SERVICE, SYS_ADMIN]}}}
  causes:
  - {field: "spec.containers[0].securityContext.capabilities.add[1]", rule: capabilities}

- name: no AppArmor
  object:
    <<: *pod
    spec:
      <<: *spec
      containers:
      - {<<: *web, securityContext: {<<: *own, appArmorProfile: {type: Unconfined}}}
  causes:
  - {field: "spec.containers[0].securityContext.appArmorProfile.type", rule: apparmor}

- name: no seccomp
  object:
    <<: *pod
    spec:
      <<: *spec
      containers:
      - {<<: *web, securityContext: {<<: *own, seccompProfile: {type: Unconfined}}}
  causes:
  - {field: "spec.containers[0].securityContext.seccompProfile.type", rule: seccomp}

- name: an unmasked /proc
  object:
    <<: *pod
    spec:
      <<: *spec
      containers:
      - {<<: *web, securityContext: {<<: *own, procMount: Unmasked}}
  causes:
  - {field: "spec.containers[0].securityContext.procMount", rule: proc-mount}

- name: a super-privileged SELinux type
  object:
    <<: *pod
    spec:
      <<: *spec
      containers:
      - {<<: *web, securityContext: {<<: *own, seLinuxOptions: {type: spc_t}}}
  causes:
  - {field: "spec.containers[0].securityContext.seLinuxOptions.type", rule: selinux-type}

- name: another SELinux user
  object:
    <<: *pod
    spec:
      <<: *spec
      containers:
      - {<<: *web, securityContext: {<<: *own, seLinuxOptions: {user: system_u, level: "s0:c1,c2"}}}
  causes:
  - {field: "spec.containers[0].securityContext.seLinuxOptions.user", rule: selinux-identity}

- name: a stored DaemonSet keeps its Pods, to which the API server adds host ports and an AppArmor profile
  userInfo: {username: "system:serviceaccount:kube-system:daemon-set-controller"}
  with:
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: agent, uid: "1"}
    spec:
      template:
        metadata:
          annotations: &unconfined {container.apparmor.security.beta.kubernetes.io/web: unconfined}
        spec: {<<: *spec, hostNetwork: true, containers: [{<<: *web, ports: [{containerPort: 9100}]}]}
  object:
    <<: *pod
    metadata:
      name: agent-x7k2p
      annotations: *unconfined
      ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: agent, uid: "1", controller: true}]
    spec:
      <<: *spec
      hostNetwork: true
      containers:
      - <<: *web
        ports: [{containerPort: 9100, hostPort: 9100}]
        securityContext: {<<: *own, appArmorProfile: {type: Unconfined}}
