# fieldgate check examples/hazelcast/good.yaml
apiVersion: hazelcast.com/v1alpha1
kind: Hazelcast
metadata:
  name: sessions
spec:
  clusterSize: 3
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
---
# The files that are judged count as existing, so the reference above is checked against this.
apiVersion: v1
kind: ConfigMap
metadata:
  name: sessions-tuning
data:
  hazelcast: |
    map:
      sessions:
        backup-count: 2
