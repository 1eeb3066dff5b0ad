# fieldgate check examples/polardbx/bad.yaml
apiVersion: polardbx.aliyun.com/v1
kind: PolarDBXCluster
metadata:
  name: orders
spec:
  privileges:
    - username: app
      type: RW
    - username: app
      type: RO
  topology:
    rules:
      components:
        dn:
          rolling:
            replicas: 2
    nodes:
      cn:
        template:
          resources:
            requests: {cpu: 2, memory: 16Gi}
            limits: {cpu: 4, memory: 8Gi}
