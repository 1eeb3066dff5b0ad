# Generated from charts/fieldgate. To write it again: FIELDGATE_BLESS=1 tests/e2e/run chart::manifests
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: "fieldgate"
  labels:
    app.kubernetes.io/instance: fieldgate
    app.kubernetes.io/name: fieldgate
    app.kubernetes.io/version: 0.2.0
  annotations:
    admissions.enforcer/disabled: "true"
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
        - caches
        - hazelcastendpoints
        - jetjobs
        - jetjobsnapshots
        - managementcenters
        - maps
        - multimaps
        - queues
        - replicatedmaps
        - topics
        - wanreplications
        - wansyncs
        scope: Namespaced
      - apiGroups:
        - hazelcast.com
        apiVersions:
        - v1alpha1
        operations:
        - DELETE
        resources:
        - hotbackups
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
        - polardbxbackups
        - polardbxbackupbinlogs
        - polardbxclusterknobs
        - polardbxparameters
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
      - name: not-finalizer-removal
        expression: |-
          !(request.operation == 'UPDATE' && has(oldObject.metadata.deletionTimestamp)
            && size(object.metadata.?finalizers.orValue([])) < size(oldObject.metadata.?finalizers.orValue([]))
            && (size(object.metadata.?finalizers.orValue([])) == 0
                  && oldObject.metadata.?deletionGracePeriodSeconds.orValue(0) == 0
                  && !(request.resource.group == '' && request.resource.resource == 'namespaces')
                || object.all(key, key in ['metadata']
                    || key in oldObject && object[key] == oldObject[key])
                  && oldObject.all(key, key in ['metadata'] || key in object)
                  && object.metadata.all(key, key in ['finalizers', 'managedFields']
                    || key in oldObject.metadata && object.metadata[key] == oldObject.metadata[key])
                  && oldObject.metadata.all(key, key in ['finalizers', 'managedFields'] || key in object.metadata)))
  # The server fills in the rules, from the policies in force. For those that select by labels or cannot deny, it
  # adds copies of this entry.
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
      - name: not-finalizer-removal
        expression: |-
          !(request.operation == 'UPDATE' && has(oldObject.metadata.deletionTimestamp)
            && size(object.metadata.?finalizers.orValue([])) < size(oldObject.metadata.?finalizers.orValue([]))
            && (size(object.metadata.?finalizers.orValue([])) == 0
                  && oldObject.metadata.?deletionGracePeriodSeconds.orValue(0) == 0
                  && !(request.resource.group == '' && request.resource.resource == 'namespaces')
                || object.all(key, key in ['metadata']
                    || key in oldObject && object[key] == oldObject[key])
                  && oldObject.all(key, key in ['metadata'] || key in object)
                  && object.metadata.all(key, key in ['finalizers', 'managedFields']
                    || key in oldObject.metadata && object.metadata[key] == oldObject.metadata[key])
                  && oldObject.metadata.all(key, key in ['finalizers', 'managedFields'] || key in object.metadata)))
      - name: not-a-node
        expression: |-
          !(request.userInfo.?username.orValue('').startsWith('system:node:')
            && 'system:nodes' in request.userInfo.?groups.orValue([]))
      - name: not-fieldgate
        expression: request.userInfo.?username.orValue('') != 'system:serviceaccount:fieldgate-system:fieldgate'
      # It restores the built-in roles and the Service that leads to it, and allocates the address of ours.
      - name: not-the-api-server
        expression: request.userInfo.?username.orValue('') != 'system:apiserver'
      # A new node finds the cluster through cluster-info, and then asks for its certificate.
      - name: not-node-bootstrap
        expression: |-
          !(request.resource.group == 'certificates.k8s.io'
              && 'system:bootstrappers' in request.userInfo.?groups.orValue([])
            || request.resource.resource == 'configmaps' && request.?namespace.orValue('') == 'kube-public'
              && request.userInfo.?username.orValue('') in
                ['system:kube-controller-manager', 'system:serviceaccount:kube-system:bootstrap-signer'])
      # Controllers give a node its Pod addresses, and lift the taints that keep Pods off it.
      - name: not-a-node-controller
        expression: |-
          !(request.resource.group == '' && request.resource.resource == 'nodes'
            && ('system:serviceaccounts:kube-system' in request.userInfo.?groups.orValue([])
                || request.userInfo.?username.orValue('') in
                  ['system:kube-controller-manager', 'system:cloud-controller-manager']))
      - name: not-an-uncordon
        expression: |-
          !(request.resource.group == '' && request.resource.resource == 'nodes' && request.operation == 'UPDATE'
            && has(oldObject.spec.unschedulable) && !has(object.spec.unschedulable)
            && object.spec.all(key, key in ['unschedulable']
              || key in oldObject.spec && object.spec[key] == oldObject.spec[key])
            && oldObject.spec.all(key, key in ['unschedulable'] || key in object.spec)
            && object.metadata.all(key, key in ['managedFields']
              || key in oldObject.metadata && object.metadata[key] == oldObject.metadata[key])
            && oldObject.metadata.all(key, key in ['managedFields'] || key in object.metadata))
      # An upgrade can restore the release's own objects. A binding is its own only while it grants nobody else anything.
      - name: not-fieldgates-access
        expression: |-
          !(request.resource.group == 'rbac.authorization.k8s.io'
            && [object != null ? object : oldObject].all(written,
              written.metadata.name in ['fieldgate', 'fieldgate-aggregated', 'fieldgate-audit', 'fieldgate-secret-lookups']
              && (request.resource.resource == 'clusterroles'
                  || request.resource.resource == 'roles' && has(written.rules)
                    && written.rules == [{'apiGroups': [''], 'resources': ['secrets'], 'verbs': ['get']}]
                  || has(written.roleRef) && written.roleRef.name == written.metadata.name
                    && written.?subjects.orValue([]).all(subject,
                      subject.kind == 'ServiceAccount' && subject.?namespace.orValue('') == 'fieldgate-system'))))
      - name: not-fieldgates-definitions
        expression: |-
          !(request.resource.group == 'apiextensions.k8s.io' && request.?name.orValue('') in [
              'mesosagents.mesos.fieldgate.dev',
              'mesosframeworks.mesos.fieldgate.dev',
              'mesosoffers.mesos.fieldgate.dev',
              'mesosoperatorcalls.mesos.fieldgate.dev',
              'mesosschedulercalls.mesos.fieldgate.dev',
              'pacemakerclusters.pacemaker.fieldgate.dev',
              'fieldpolicies.fieldgate.dev',
              'fieldpolicyexceptions.fieldgate.dev',
            ])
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
        - fieldpolicyexceptions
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
      - name: not-finalizer-removal
        expression: |-
          !(request.operation == 'UPDATE' && has(oldObject.metadata.deletionTimestamp)
            && size(object.metadata.?finalizers.orValue([])) < size(oldObject.metadata.?finalizers.orValue([]))
            && (size(object.metadata.?finalizers.orValue([])) == 0
                  && oldObject.metadata.?deletionGracePeriodSeconds.orValue(0) == 0
                  && !(request.resource.group == '' && request.resource.resource == 'namespaces')
                || object.all(key, key in ['metadata']
                    || key in oldObject && object[key] == oldObject[key])
                  && oldObject.all(key, key in ['metadata'] || key in object)
                  && object.metadata.all(key, key in ['finalizers', 'managedFields']
                    || key in oldObject.metadata && object.metadata[key] == oldObject.metadata[key])
                  && oldObject.metadata.all(key, key in ['finalizers', 'managedFields'] || key in object.metadata)))
