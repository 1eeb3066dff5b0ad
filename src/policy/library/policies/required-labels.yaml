apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: required-labels
spec:
  description: Pods have the labels that are listed for the cluster or for the namespace.
  match:
    pods: true
  params: {apiVersion: v1, kind: ConfigMap, name: fieldgate-library, namespace: kube-system}
  rules:
  - name: present
    summary: the Pod has a value for each listed label
    description: >-
      Bills, alerts and NetworkPolicies find Pods by their labels. The list is made of the key required-labels of the
      ConfigMap kube-system/fieldgate-library, and the annotation fieldgate.dev/required-labels of the Namespace, each
      with commas between its entries.
    field: metadata
    expression: >-
      ((params == null ? '' : params.?data[?'required-labels'].orValue(''))
      + ',' + namespaceObject.metadata.?annotations[?'fieldgate.dev/required-labels'].orValue(''))
      .findAll(r'[^,\s]+').all(key, self.?labels[?key].orValue('') != '')
    messageExpression: >-
      'must have the labels ' +
      ((params == null ? '' : params.?data[?'required-labels'].orValue(''))
      + ',' + namespaceObject.metadata.?annotations[?'fieldgate.dev/required-labels'].orValue(''))
      .findAll(r'[^,\s]+').filter(key, self.?labels[?key].orValue('') == '').distinct().join(', ')
