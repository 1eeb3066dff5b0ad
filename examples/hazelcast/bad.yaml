# fieldgate check examples/hazelcast/bad.yaml
apiVersion: hazelcast.com/v1alpha1
kind: Hazelcast
metadata:
  name: sessions
spec:
  clusterSize: 301
  exposeExternally:
    type: Unisocket
    memberAccess: LoadBalancer
  persistence:
    pvc:
      requestStorage: 20Gi
