apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: external-ips
spec:
  description: Services take only the external IPs that are listed for the cluster or for the namespace.
  match:
    kinds:
    - {apiVersion: v1, kind: Service}
  params: {apiVersion: v1, kind: ConfigMap, name: fieldgate-library, namespace: kube-system}
  rules:
  - name: listed
    summary: each external IP of the Service is listed
    description: >-
      A Service gets all of the cluster's traffic to an external IP, whoever owns that address. The list is made of the
      key allowed-external-ips of the ConfigMap kube-system/fieldgate-library, and the annotation
      fieldgate.dev/allowed-external-ips of the Namespace, each with commas between its entries. Without either, no
      address is allowed.
    field: spec.externalIPs[*]
    expression: >-
      ((params == null ? '' : params.?data[?'allowed-external-ips'].orValue(''))
      + ',' + namespaceObject.metadata.?annotations[?'fieldgate.dev/allowed-external-ips'].orValue(''))
      .findAll(r'[^,\s]+').exists(address, address == self)
    message: is not among the allowed-external-ips
