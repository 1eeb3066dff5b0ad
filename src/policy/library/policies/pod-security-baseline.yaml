apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: pod-security-baseline
spec:
  description: Pods meet the baseline level of the Pod Security Standards of Kubernetes 1.34.
  match:
    pods: true
  rules:
  - name: host-namespaces
    summary: the Pod shares no namespace with its node
    description: >-
      In the node's network, process or IPC namespace, a container reaches what the node and its other Pods keep
      private.
    fields: [spec.hostNetwork, spec.hostPID, spec.hostIPC]
    oneOf: [false]
    message: may not be true
  - name: host-path
    summary: no volume is a path of the node
    description: >-
      A hostPath volume can lead to the kubelet's credentials and to the data of other Pods, whether or not it is
      mounted yet.
    field: spec.volumes[name=*].hostPath
    forbidden: true
    message: may not mount a path of the node
  - name: apparmor-annotations
    summary: no annotation turns AppArmor off
    description: These annotations are the older way to choose an AppArmor profile, and the kubelet still obeys them.
    field: metadata.annotations[container.apparmor.security.beta.kubernetes.io/*]
    pattern: '^$|^runtime/default$|^localhost/'
    message: must be runtime/default or start with localhost/
  - name: sysctls
    summary: the Pod sets only the kernel parameters that are isolated to it
    description: Other parameters affect the node, or other Pods on it.
    field: spec.securityContext.sysctls[name=*].name
    oneOf:
    - kernel.shm_rmid_forced
    - net.ipv4.ip_local_port_range
    - net.ipv4.ip_local_reserved_ports
    - net.ipv4.ip_unprivileged_port_start
    - net.ipv4.ping_group_range
    - net.ipv4.tcp_fin_timeout
    - net.ipv4.tcp_keepalive_intvl
    - net.ipv4.tcp_keepalive_probes
    - net.ipv4.tcp_keepalive_time
    - net.ipv4.tcp_rmem
    - net.ipv4.tcp_syncookies
    - net.ipv4.tcp_wmem
  - field: spec.allContainers[name=*]
    rules:
    - name: host-ports
      summary: no container listens on a port of the node
      description: >-
        A host port goes around Services and NetworkPolicies, and can take the traffic that was meant for the node.
      field: ports[containerPort=*].hostPort
      # With hostNetwork a Pod gets host ports that its template lacks, and host-namespaces has the fault.
      when: "!(object.spec.?hostNetwork.orValue(false) && object.?metadata.?ownerReferences.hasValue())"
      oneOf: [0]
      message: may not be set; expose the port with a Service
    - fields: [livenessProbe, readinessProbe, startupProbe, lifecycle.postStart, lifecycle.preStop]
      rules:
      - name: host-probes
        summary: probes and hooks call only the Pod itself
        description: >-
          The kubelet makes these calls from the node, so with a host they reach addresses that the Pod may not.
        fields: [httpGet.host, tcpSocket.host]
        oneOf: [""]
        message: may not be set, so that the Pod's own address is called
  - fields: [spec.securityContext, "spec.allContainers[name=*].securityContext"]
    rules:
    - name: privileged
      summary: no container is privileged
      description: A privileged container has every capability and every device, and so is root on its node.
      field: privileged
      oneOf: [false]
      message: may not be true
    - name: host-process
      summary: no Windows container runs as a process of the node
      description: A HostProcess container is to Windows what a privileged one is to Linux.
      field: windowsOptions.hostProcess
      oneOf: [false]
      message: may not be true
    - name: capabilities
      summary: containers add only the capabilities that runtimes commonly grant
      description: >-
        Capabilities such as SYS_ADMIN, NET_ADMIN and NET_RAW let a container escape, or take the traffic of others.
      field: capabilities.add[*]
      oneOf: [AUDIT_WRITE, CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, MKNOD, NET_BIND_SERVICE, SETFCAP, SETGID, SETPCAP, SETUID, SYS_CHROOT]
      message: may not be added
    - name: apparmor
      summary: AppArmor is not turned off
      description: Without a profile, a container may write to parts of /proc and /sys that lead out of it.
      field: appArmorProfile.type
      # A Pod gets this field from its template's annotation, and apparmor-annotations has the fault.
      when: >-
        !(object.?metadata.?ownerReferences.hasValue() && object.metadata.?annotations.orValue({}).exists(key,
        key.startsWith('container.apparmor.security.beta.kubernetes.io/') && object.metadata.annotations[key] == 'unconfined'))
      oneOf: [RuntimeDefault, Localhost]
    - name: seccomp
      summary: seccomp is not turned off
      description: Without a filter, a container may make the system calls through which most kernel faults are reached.
      field: seccompProfile.type
      oneOf: [RuntimeDefault, Localhost]
    - name: proc-mount
      summary: /proc keeps its masks
      description: The masked paths show the node's memory and let its kernel be configured.
      field: procMount
      oneOf: [Default]
    - field: seLinuxOptions
      rules:
      - name: selinux-type
        summary: the SELinux type is one for containers
        description: Another type, such as spc_t, lifts the confinement that SELinux gives.
        field: type
        oneOf: ["", container_t, container_init_t, container_kvm_t, container_engine_t]
      - name: selinux-identity
        summary: no SELinux user or role is chosen
        description: Another user or role can lead to types that no container should have.
        fields: [user, role]
        oneOf: [""]
        message: may not be set
