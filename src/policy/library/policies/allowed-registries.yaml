apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: allowed-registries
spec:
  description: Images come from the registries that are listed for the cluster or for the namespace.
  match:
    pods: true
  params: {apiVersion: v1, kind: ConfigMap, name: fieldgate-library, namespace: kube-system}
  rules:
  - name: listed
    summary: each image starts with a listed registry
    description: >-
      Anybody can publish an image elsewhere. The list is made of the key allowed-registries of the ConfigMap
      kube-system/fieldgate-library, and the annotation fieldgate.dev/allowed-registries of the Namespace, each with
      commas between its entries. An entry may go on with a path, as images.example.org/acme does. An image must spell its
      registry, even the default one.
    field: spec.allContainers[name=*].image
    expression: >-
      ((params == null ? '' : params.?data[?'allowed-registries'].orValue(''))
      + ',' + namespaceObject.metadata.?annotations[?'fieldgate.dev/allowed-registries'].orValue(''))
      .findAll(r'[^,\s]+').exists(registry, self.startsWith(registry.endsWith('/') ? registry : registry + '/'))
    messageExpression: >-
      'must come from one of the allowed-registries: [' +
      ((params == null ? '' : params.?data[?'allowed-registries'].orValue(''))
      + ',' + namespaceObject.metadata.?annotations[?'fieldgate.dev/allowed-registries'].orValue(''))
      .findAll(r'[^,\s]+').join(', ') + ']'
