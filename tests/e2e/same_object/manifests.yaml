# Manifests with choices. `$pick` stands for one of its items, and `$absent` leaves the field or item out.
# Most choices are a default, a zero value or another spelling, which the API server does not pass on as written.
parts:
  - &labels {app: web}
  - &metadata
    labels: {$pick: [$absent, {}, null, {team: shop}, {team: ""}]}
    finalizers: {$pick: [$absent, [], [example.com/a], [example.com/b, example.com/a]]}
  - &cpu {$pick: [$absent, 1, "1", 0.5, 500m, 1000m, "0.0001", 1e0, "+1", "0"]}
  - &memory {$pick: [$absent, 1Gi, 1024Mi, 0.5Gi, 1.5G, 1500M, 1073741824, 129e6, "12Ki"]}
  - &probe
    $pick:
      - $absent
      - {httpGet: {port: 80}}
      - {httpGet: {port: http, path: "", scheme: "", httpHeaders: []}, timeoutSeconds: 0, initialDelaySeconds: 0}
      - {tcpSocket: {port: 80, host: ""}, periodSeconds: 5}
      - {grpc: {port: 9000}}
      - {exec: {command: [ok]}, failureThreshold: 0}
  - &container
    image: {$pick: [web, "web:1", "web:latest", "registry.example:5000/web", "Web", "registry.example/a/web:2"]}
    imagePullPolicy: {$pick: [$absent, $absent, "", Never]}
    args: {$pick: [$absent, [], null, [a, ""]]}
    stdin: {$pick: [$absent, false, true]}
    workingDir: {$pick: [$absent, "", /srv]}
    ports:
      $pick:
        - $absent
        - []
        - [{containerPort: 80, name: http, hostPort: {$pick: [$absent, 0, 80]}}]
        - [{containerPort: 53, protocol: UDP}, {containerPort: 8080, protocol: ""}]
    env:
      - {$pick: [$absent, {name: A, value: {$pick: [$absent, "", null, a]}}]}
      - {$pick: [$absent, {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}
      - {$pick: [$absent, {name: C, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]}
      - {$pick: [$absent, {name: D, valueFrom: {secretKeyRef: {name: s, key: k, optional: false}}}]}
    resources:
      $pick:
        - $absent
        - {}
        - {limits: {cpu: *cpu, memory: *memory}}
        - {requests: {cpu: *cpu, memory: *memory}, limits: {}}
        - {requests: {cpu: *cpu}, limits: {cpu: 2, memory: *memory}}
    securityContext:
      $pick: [$absent, {}, {privileged: false, runAsUser: 0, capabilities: {add: [], drop: [ALL]}}]
    volumeMounts:
      - {$pick: [$absent, {name: data, mountPath: /data, readOnly: {$pick: [$absent, false, true]}, subPath: ""}]}
  - &pod
    containers:
      - {<<: *container, name: web, readinessProbe: *probe, livenessProbe: *probe}
      - {$pick: [$absent, {name: helper, image: "helper:1", lifecycle: {preStop: {httpGet: {port: 81}}}}]}
    initContainers:
      - {$pick: [$absent, $absent, {name: init, image: init, resources: {limits: {cpu: *cpu}}, restartPolicy: {$pick: [$absent, Always]}}]}
    volumes:
      - $pick:
          - {name: data}
          - {name: data, emptyDir: {medium: "", sizeLimit: *memory}}
          - {name: data, configMap: {name: c, defaultMode: {$pick: [$absent, 0, 256]}, items: []}}
          - {name: data, secret: {secretName: s}}
          - {name: data, hostPath: {path: /srv}}
          - {name: data, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}
          - {name: data, projected: {sources: [{serviceAccountToken: {path: token}}]}}
          - {name: data, persistentVolumeClaim: {claimName: c, readOnly: false}}
          - {name: data, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}}}
          - {name: data, rbd: {monitors: ["10.0.0.1:6789"], image: i}}
          - {name: data, iscsi: {targetPortal: "10.0.0.1:3260", iqn: "iqn.2001-04.com.example:a"}}
          - {name: data, azureDisk: {diskName: d, diskURI: "https://disks.example/d.vhd"}}
    hostNetwork: {$pick: [$absent, false, false, true]}
    dnsPolicy: {$pick: [$absent, "", Default]}
    nodeSelector: {$pick: [$absent, {}, {pool: web}]}
    affinity: {$pick: [$absent, {}, null]}
    securityContext: {$pick: [$absent, {}, {runAsNonRoot: false, fsGroup: 0, sysctls: []}]}
    terminationGracePeriodSeconds: {$pick: [$absent, 0, 60]}
    automountServiceAccountToken: false
    enableServiceLinks: {$pick: [$absent, false]}
    imagePullSecrets: {$pick: [$absent, [], [{name: pull}]]}
  - &template
    metadata: {labels: *labels, annotations: {$pick: [$absent, {}, {note: a}]}, creationTimestamp: {$pick: [$absent, null]}}
    spec:
      <<: *pod
      serviceAccountName: {$pick: [$absent, "", web]}
      serviceAccount: {$pick: [$absent, $absent, old]}
      tolerations: {$pick: [$absent, [], [{operator: Exists, key: "", value: ""}]]}
  - &job
    template: {metadata: {$pick: [$absent, {labels: *labels}]}, spec: {<<: *pod, restartPolicy: Never}}
    parallelism: {$pick: [$absent, 0, 2]}
    completions: {$pick: [$absent, $absent, 2]}
    backoffLimit: {$pick: [$absent, 0]}
    suspend: {$pick: [$absent, false, true]}
    podFailurePolicy: {$pick: [$absent, $absent, {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}]}
  - &claim
    accessModes: [ReadWriteOnce]
    resources: {requests: {storage: {$pick: [1Gi, 1024Mi, 1.5G]}}}
    storageClassName: {$pick: [$absent, "", fast]}
    volumeName: {$pick: [$absent, ""]}
    volumeMode: {$pick: [$absent, Block]}
  - &replicas {$pick: [$absent, null, 0, 3]}
  - &subjects
    - {$pick: [$absent, {kind: User, name: a}]}
    - {$pick: [$absent, {kind: Group, name: b, apiGroup: ""}]}
    - {$pick: [$absent, {kind: ServiceAccount, name: c, namespace: d, apiGroup: ""}]}

kinds:
  - apiVersion: v1
    kind: Pod
    metadata: *metadata
    spec:
      <<: *pod
      serviceAccountName: default
      resources: {$pick: [$absent, $absent, {limits: {cpu: 8, memory: 8Gi}}]}
    status: {$pick: [$absent, {phase: Running}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: *metadata
    spec:
      selector: {matchLabels: *labels, matchExpressions: {$pick: [$absent, []]}}
      template: *template
      replicas: *replicas
      paused: {$pick: [$absent, false, true]}
      minReadySeconds: {$pick: [$absent, 0, 5]}
      strategy: {$pick: [$absent, {}, {type: Recreate}, {type: RollingUpdate}, {rollingUpdate: {maxUnavailable: 0}}]}
    status: {$pick: [$absent, {}, {replicas: 2}]}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: *metadata
    spec:
      selector: {matchLabels: *labels}
      template: *template
      replicas: *replicas
      serviceName: {$pick: [$absent, web]}
      updateStrategy: {$pick: [$absent, {type: OnDelete}, {type: RollingUpdate}, {rollingUpdate: {}}, {rollingUpdate: {partition: 1}}]}
      persistentVolumeClaimRetentionPolicy: {$pick: [$absent, {whenScaled: Delete}]}
      volumeClaimTemplates: {$pick: [$absent, [{metadata: {name: claim}, spec: *claim}]]}
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: *metadata
    spec:
      selector: {matchLabels: *labels}
      template: *template
      updateStrategy: {$pick: [$absent, {type: OnDelete}, {rollingUpdate: {maxUnavailable: 2}}, {rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}]}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: *metadata
    spec: {selector: {matchLabels: *labels}, template: *template, replicas: *replicas}
  - apiVersion: v1
    kind: ReplicationController
    metadata: *metadata
    spec: {selector: {$pick: [$absent, *labels]}, template: *template, replicas: *replicas}
  - {apiVersion: batch/v1, kind: Job, metadata: *metadata, spec: *job}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: *metadata
    spec:
      schedule: "0 * * * *"
      jobTemplate: {spec: *job}
      concurrencyPolicy: {$pick: [$absent, "", Forbid]}
      failedJobsHistoryLimit: {$pick: [$absent, 0]}
  - apiVersion: v1
    kind: Service
    metadata: *metadata
    spec:
      type: {$pick: [$absent, ClusterIP, NodePort, LoadBalancer]}
      clusterIP: {$pick: [$absent, $absent, "", None]}
      selector: {$pick: [$absent, {}, *labels]}
      sessionAffinity: {$pick: [$absent, None, ClientIP]}
      publishNotReadyAddresses: {$pick: [$absent, false, true]}
      ports:
        - {name: http, port: 80, targetPort: {$pick: [$absent, 0, "", http, 8080]}}
        - {$pick: [$absent, {name: https, port: 443, nodePort: 0}]}
  - apiVersion: v1
    kind: Service
    metadata: *metadata
    spec:
      ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}]
      type: {$pick: [$absent, NodePort, ExternalName]}
      externalName: {$pick: [$absent, dns.example]}
  - apiVersion: v1
    kind: Secret
    metadata: *metadata
    type: {$pick: [$absent, "", Opaque]}
    immutable: {$pick: [$absent, false]}
    data: {$pick: [$absent, {}, {a: eA==}, {a: "eHh4\neA==", b: ""}]}
    stringData: {$pick: [$absent, {}, {a: é}, {c: ""}]}
  - apiVersion: v1
    kind: ConfigMap
    metadata: *metadata
    data: {$pick: [$absent, {}, {a: ""}, {a: b, c: d}]}
    binaryData: {$pick: [$absent, {}, {e: eA==}]}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: *metadata
    spec:
      <<: *claim
      dataSource: {$pick: [$absent, {kind: PersistentVolumeClaim, name: other}]}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: *metadata
    spec:
      accessModes: [ReadWriteOnce]
      capacity: {storage: {$pick: [1024Mi, 5000000000]}}
      hostPath: {path: /srv}
      storageClassName: {$pick: [$absent, "", fast]}
      persistentVolumeReclaimPolicy: {$pick: [$absent, Delete]}
  - apiVersion: v1
    kind: ServiceAccount
    metadata: *metadata
    automountServiceAccountToken: {$pick: [$absent, false]}
    imagePullSecrets: {$pick: [$absent, [], [{name: pull}]]}
  - {apiVersion: v1, kind: Namespace, metadata: *metadata, spec: {$pick: [$absent, {}]}}
  - apiVersion: v1
    kind: LimitRange
    metadata: {namespace: same-object-limits}
    spec:
      limits:
        - {type: Container, max: {$pick: [$absent, {cpu: 2, memory: 4096Mi}]}, min: {$pick: [$absent, {cpu: 0.1}]}, default: {$pick: [$absent, {cpu: 1}]}}
  - apiVersion: v1
    kind: ResourceQuota
    metadata: {namespace: same-object-limits}
    spec: {hard: {cpu: *cpu, memory: *memory}, scopes: {$pick: [$absent, []]}}
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: *metadata
    spec:
      tls: {$pick: [$absent, [], [{hosts: [], secretName: ""}]]}
      rules:
        - host: {$pick: [$absent, "", shop.example]}
          http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80, name: ""}}}}]}
  - apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: *metadata
    spec:
      podSelector: {$pick: [$absent, {}, {matchLabels: *labels}]}
      ingress: {$pick: [$absent, [], [{}], [{ports: [{port: 80}], from: [{podSelector: {}}]}]]}
      egress: {$pick: [$absent, [], [{}]]}
      policyTypes: {$pick: [$absent, [], [Egress]]}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: *metadata
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
      maxReplicas: 5
      metrics: {$pick: [$absent, [], [{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1024Mi}}}]]}
      behavior: {$pick: [$absent, {}, {scaleDown: {stabilizationWindowSeconds: 0}}, {scaleUp: {selectPolicy: Min}}]}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: *metadata
    spec:
      selector: {$pick: [{}, {matchLabels: *labels}, {matchLabels: {tier: front}}]}
      minAvailable: {$pick: [$absent, 0, "50%"]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: *metadata
    roleRef: {kind: Role, name: reader, apiGroup: {$pick: [$absent, rbac.authorization.k8s.io]}}
    subjects: *subjects
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: *metadata
    rules: {$pick: [$absent, [{apiGroups: [""], resources: [pods], verbs: [get], resourceNames: []}]]}
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: *metadata
    provisioner: example.com/disk
    allowVolumeExpansion: {$pick: [$absent, false]}
    mountOptions: {$pick: [$absent, [], [ro]]}
  - apiVersion: scheduling.k8s.io/v1
    kind: PriorityClass
    metadata: *metadata
    value: {$pick: [$absent, 0]}
    globalDefault: {$pick: [$absent, false]}
    description: {$pick: [$absent, "", low]}
