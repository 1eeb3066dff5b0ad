# fieldgate check examples/hazelcast/good.yaml
# kubectl applies a file in order, so the Secret and the ConfigMap come before the cluster that names them.
apiVersion: v1
kind: Secret
metadata:
  name: hazelcast-license
stringData:
  license-key: replace with your key
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: sessions-tuning
data:
  hazelcast: |
    map:
      sessions:
        backup-count: 2
---
apiVersion: hazelcast.com/v1alpha1
kind: Hazelcast
metadata:
  name: sessions
spec:
  clusterSize: 3
  licenseKeySecretName: hazelcast-license
  highAvailabilityMode: ZONE
  customConfigCmName: sessions-tuning
  exposeExternally:
    type: Smart
    memberAccess: LoadBalancer
  jvm:
    memory:
      maxRAMPercentage: "75.0"
    args:
      - -XX:+ExitOnOutOfMemoryError
