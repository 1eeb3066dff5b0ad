# Generated from charts/fieldgate. To write it again: FIELDGATE_BLESS=1 tests/e2e/run chart::manifests
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "fieldgate"
  namespace: "fieldgate-system"
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
spec:
  replicas: 2
  # An old replica goes only when the API servers have had time to learn of the new one.
  minReadySeconds: 5
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: "fieldgate"
      app.kubernetes.io/instance: "fieldgate"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: fieldgate
        app.kubernetes.io/name: fieldgate
        app.kubernetes.io/version: 0.2.0
    spec:
      serviceAccountName: "fieldgate"
      automountServiceAccountToken: true
      # The links of a Service named fieldgate would be FIELDGATE_* variables, which the server reads as options.
      enableServiceLinks: false
      # The delay, the 20 s for which the server drains, and a margin.
      terminationGracePeriodSeconds: 30
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: "fieldgate"
              app.kubernetes.io/instance: "fieldgate"
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: fieldgate
          image: "registry.example.com/fieldgate:0.2.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --listen=0.0.0.0:10250
            - --ops-listen=0.0.0.0:8080
            - --shutdown-delay=5
            - --log-format=json
            - "--log-level=info"
            - --cluster
            - --registration=fieldgate
            - --own-user=system:serviceaccount:fieldgate-system:fieldgate
            - --certificate-secret=fieldgate-system/fieldgate-certificates
            - --certificate-lifetime=2160h
            - --ca-lifetime=26280h
            - --ca-overlap=1h
            - --pack=gardener
            - --pack=hazelcast
            - --pack=mesos
            - --pack=pacemaker
            - --pack=polardbx
            - --hazelcast-node-discovery=true
            - "--mesos-principal-prefix=mesos:"
            - --cluster-policies
            - --on-lookup-error=warn
            - --secret-lookups=none
          ports:
            - name: webhook
              containerPort: 10250
            - name: ops
              containerPort: 8080
          readinessProbe:
            httpGet:
              path: /readyz
              port: ops
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 3
          livenessProbe:
            httpGet:
              path: /healthz
              port: ops
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 50m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
