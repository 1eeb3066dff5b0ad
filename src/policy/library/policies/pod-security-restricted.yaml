apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: pod-security-restricted
spec:
  description: >-
    Pods meet the restricted level of the Pod Security Standards of Kubernetes 1.34, which includes the baseline.
  match:
    pods: true
  rules:
  - field: spec.volumes[name=*]
    rules:
    - name: volume-types
      summary: storage outside the Pod is reached only through claims and CSI
      description: A volume that names a disk or a share itself goes around the checks on who may use which storage.
      fields: [awsElasticBlockStore, azureDisk, azureFile, cephfs, cinder, fc, flexVolume, flocker, gcePersistentDisk, gitRepo,
        glusterfs, iscsi, nfs, photonPersistentDisk, portworxVolume, quobyte, rbd, scaleIO, storageos, vsphereVolume]
      forbidden: true
      message: use a PersistentVolumeClaim in place of this type of volume
  - fields: [spec.securityContext, "spec.allContainers[name=*].securityContext"]
    rules:
    - name: run-as-non-root
      summary: nothing asks to be allowed to run as root
      description: Root in a container is one fault away from root on the node.
      field: runAsNonRoot
      oneOf: [true]
      message: must be true
    - name: run-as-user
      summary: nothing asks to run as user 0
      description: Root in a container is one fault away from root on the node.
      field: runAsUser
      minimum: 1
      message: may not be 0, which is root
  - name: run-as-non-root-set
    summary: each container, or its Pod, sets runAsNonRoot
    description: Otherwise the image chooses the user, and most images choose root.
    field: spec.allContainers[name=*].securityContext.runAsNonRoot
    when: "!object.spec.?securityContext.?runAsNonRoot.hasValue()"
    required: true
    message: must be true, here or in the Pod's securityContext
  - field: spec.allContainers[name=*]
    when: object.spec.?os.?name.orValue('') != 'windows'
    rules:
    - name: seccomp-set
      summary: each Linux container, or its Pod, has a seccomp profile
      description: >-
        Unless the kubelet is told otherwise, a container without a profile has no filter on its system calls.
      field: securityContext.seccompProfile.type
      when: "!object.spec.?securityContext.?seccompProfile.?type.hasValue()"
      required: true
      message: must be RuntimeDefault or Localhost, here or in the Pod's securityContext
    - name: privilege-escalation
      summary: no process of a Linux container can gain privileges
      description: Otherwise a setuid program in the image makes its caller root.
      field: securityContext.allowPrivilegeEscalation
      required: true
      oneOf: [false]
      message: must be false
    - name: capabilities-dropped
      summary: each Linux container drops all capabilities
      description: Few programs use the capabilities that a runtime grants, and each is of use to an intruder.
      field: securityContext.capabilities.drop
      required: true
      expression: "'ALL' in self"
      message: must include ALL
    - name: capabilities-added
      summary: a Linux container takes back no common capability but NET_BIND_SERVICE
      description: >-
        These are the capabilities that the baseline level allows. Its rule `capabilities` refuses all others.
      field: securityContext.capabilities.add[*]
      notPattern: '^(AUDIT_WRITE|CHOWN|DAC_OVERRIDE|FOWNER|FSETID|KILL|MKNOD|SETFCAP|SETGID|SETPCAP|SETUID|SYS_CHROOT)$'
      message: may not be added; only NET_BIND_SERVICE may
  # The rules of pod-security-baseline follow.
