# Generated from charts/fieldgate. To write it again: FIELDGATE_BLESS=1 tests/e2e/run chart::manifests
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: "fieldgate"
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.1.0
webhooks:
  - name: packs.fieldgate.dev
    failurePolicy: Fail
    rules:
      - apiGroups:
        - machine.sapcloud.io
        apiVersions:
        - v1alpha1
        operations:
        - CREATE
        - UPDATE
        resources:
        - machineclasses
        - awsmachineclasses
        scope: Namespaced
      - apiGroups:
        - hazelcast.com
        apiVersions:
        - v1alpha1
        operations:
        - CREATE
        - UPDATE
        resources:
        - hazelcasts
        - hazelcasts/scale
        scope: Namespaced
      - apiGroups:
        - mesos.fieldgate.dev
        apiVersions:
        - v1alpha1
        operations:
        - CREATE
        - UPDATE
        resources:
        - mesosframeworks
        - mesosagents
        - mesosoffers
        - mesosschedulercalls
        - mesosoperatorcalls
        scope: Namespaced
      - apiGroups:
        - pacemaker.fieldgate.dev
        apiVersions:
        - v1alpha1
        operations:
        - CREATE
        - UPDATE
        resources:
        - pacemakerclusters
        scope: Namespaced
      - apiGroups:
        - polardbx.aliyun.com
        apiVersions:
        - v1
        operations:
        - CREATE
        - UPDATE
        resources:
        - polardbxclusters
        scope: Namespaced
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    timeoutSeconds: 5
    clientConfig:
      service:
        name: "fieldgate"
        namespace: "fieldgate-system"
        port: 443
        path: /validate/packs
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
          - kube-system
          - fieldgate-system
    matchConditions:
      # Deletion finishes while the server is down. Another edit gets by only with the last finalizer, and the object
      # is then gone.
      - name: not-finalizer-removal
        expression: |-
          !(request.operation == 'UPDATE' && has(oldObject.metadata.deletionTimestamp)
            && size(object.metadata.?finalizers.orValue([])) < size(oldObject.metadata.?finalizers.orValue([]))
            && (size(object.metadata.?finalizers.orValue([])) == 0
                || has(object.metadata.generation) && object.metadata.generation == oldObject.metadata.generation))
  # The server fills in the rules, from the policies in force.
  - name: policies.fieldgate.dev
    failurePolicy: Fail
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    timeoutSeconds: 5
    clientConfig:
      service:
        name: "fieldgate"
        namespace: "fieldgate-system"
        port: 443
        path: /validate/policies
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
          - kube-system
          - fieldgate-system
    matchConditions:
      # Deletion finishes while the server is down. Another edit gets by only with the last finalizer, and the object
      # is then gone.
      - name: not-finalizer-removal
        expression: |-
          !(request.operation == 'UPDATE' && has(oldObject.metadata.deletionTimestamp)
            && size(object.metadata.?finalizers.orValue([])) < size(oldObject.metadata.?finalizers.orValue([]))
            && (size(object.metadata.?finalizers.orValue([])) == 0
                || has(object.metadata.generation) && object.metadata.generation == oldObject.metadata.generation))
      # Nodes can join, and the server can start, whatever a policy says.
      - name: not-a-node
        expression: |-
          !(request.userInfo.?username.orValue('').startsWith('system:node:')
            && 'system:nodes' in request.userInfo.?groups.orValue([]))
      - name: not-fieldgate
        expression: request.userInfo.?username.orValue('') != 'system:serviceaccount:fieldgate-system:fieldgate'
  # A bad policy can be repaired while the server is down.
  - name: policy-validation.fieldgate.dev
    failurePolicy: Ignore
    rules:
      - apiGroups:
        - fieldgate.dev
        apiVersions:
        - v1alpha1
        operations:
        - CREATE
        - UPDATE
        resources:
        - fieldpolicies
        scope: Cluster
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    timeoutSeconds: 5
    clientConfig:
      service:
        name: "fieldgate"
        namespace: "fieldgate-system"
        port: 443
        path: /validate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
          - kube-system
          - fieldgate-system
    matchConditions:
      # Deletion finishes while the server is down. Another edit gets by only with the last finalizer, and the object
      # is then gone.
      - name: not-finalizer-removal
        expression: |-
          !(request.operation == 'UPDATE' && has(oldObject.metadata.deletionTimestamp)
            && size(object.metadata.?finalizers.orValue([])) < size(oldObject.metadata.?finalizers.orValue([]))
            && (size(object.metadata.?finalizers.orValue([])) == 0
                || has(object.metadata.generation) && object.metadata.generation == oldObject.metadata.generation))
