# Source: shop/templates/cache.yaml
apiVersion: hazelcast.com/v1alpha1
kind: Hazelcast
metadata: {name: oversized}
spec: {clusterSize: 301, licenseKeySecretName: licence}
---
apiVersion: pacemaker.fieldgate.dev/v1alpha1
kind: PacemakerCluster
metadata: {name: circular}
spec:
  nodes: [{name: node1}]
  resources:
  - {id: a, agent: "ocf:heartbeat:Dummy"}
  - {id: b, agent: "ocf:heartbeat:Dummy"}
  constraints:
    orders:
    - {id: a-then-b, first: a, then: b}
    - {id: b-then-a, first: b, then: a}
---
apiVersion: example.com/v1
kind: Unjudged
metadata: {name: skipped, name: twice}
