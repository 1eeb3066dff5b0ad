# fieldgate check examples/polardbx/good.yaml
apiVersion: polardbx.aliyun.com/v1
kind: PolarDBXCluster
metadata:
  name: orders
spec:
  protocolVersion: "8.0"
  privileges:
    - username: app
      type: RW
    - username: reports
      type: RO
  topology:
    rules:
      selectors:
        - name: zone-a
          nodeSelector:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: topology.kubernetes.io/zone, operator: In, values: [eu-west-1a]}
      components:
        cn:
          - name: near
            replicas: 50%
            selector:
              reference: zone-a
          - name: anywhere
        dn:
          rolling:
            replicas: 3
    nodes:
      cn:
        replicas: 4
        template:
          resources:
            requests: {cpu: 2, memory: 8Gi}
            limits: {cpu: 4, memory: 8Gi}
      dn:
        replicas: 2
