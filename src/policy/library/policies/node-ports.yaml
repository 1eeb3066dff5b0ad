apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: node-ports
spec:
  description: No Service is of type NodePort.
  match:
    kinds:
    - {apiVersion: v1, kind: Service}
  rules:
  - name: type
    summary: the Service is not of type NodePort
    description: >-
      A node port is open on every node, outside the ingress and the load balancers that are watched and filtered.
    field: spec.type
    oneOf: [ClusterIP, LoadBalancer, ExternalName]
