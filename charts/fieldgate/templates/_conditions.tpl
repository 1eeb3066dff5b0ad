{{/* The match conditions of the registration. The API server calls an entry only if all of its conditions hold. */}}

{{/*
Deletion finishes while the server is down. A write gets by if it changes nothing but the finalizers, or if it takes
the last one from an object that then goes at once, and so is never stored. A Pod waits out its grace period, and a
Namespace has more finalizers in its spec.
*/}}
{{- define "fieldgate.finalizerCondition" -}}
- name: not-finalizer-removal
  expression: |-
    !(request.operation == 'UPDATE' && has(oldObject.metadata.deletionTimestamp)
      && size(object.metadata.?finalizers.orValue([])) < size(oldObject.metadata.?finalizers.orValue([]))
      && (size(object.metadata.?finalizers.orValue([])) == 0
            && oldObject.metadata.?deletionGracePeriodSeconds.orValue(0) == 0
            && !(request.resource.group == '' && request.resource.resource == 'namespaces')
          || {{ include "fieldgate.sameBut" (dict "part" "" "keys" "'metadata'") | nindent 12 | trim }}
            && {{ include "fieldgate.sameBut" (dict "part" ".metadata" "keys" "'finalizers', 'managedFields'") | nindent 12 | trim }}))
{{- end }}

{{/* CEL for whether an update leaves `part` of the object as it was, but for `keys`. */}}
{{- define "fieldgate.sameBut" -}}
object{{ .part }}.all(key, key in [{{ .keys }}]
  || key in oldObject{{ .part }} && object{{ .part }}[key] == oldObject{{ .part }}[key])
&& oldObject{{ .part }}.all(key, key in [{{ .keys }}] || key in object{{ .part }})
{{- end }}

{{/*
What a node needs to join, and a replica to start, whatever a policy says and whether or not the server is up.
The server exempts the same users itself, in src/webhook/exempt.rs.
*/}}
{{- define "fieldgate.lockOutConditions" -}}
{{- $name := include "fieldgate.fullname" . }}
{{- $user := "request.userInfo.?username.orValue('')" }}
{{- $groups := "request.userInfo.?groups.orValue([])" }}
{{- $crds := list }}
{{- range include "fieldgate.crdFiles" . | fromJsonArray }}
{{- $crds = append $crds (base . | trimSuffix ".json") }}
{{- end -}}
- name: not-a-node
  expression: |-
    !({{ $user }}.startsWith('system:node:')
      && 'system:nodes' in {{ $groups }})
- name: not-fieldgate
  expression: {{ $user }} != '{{ include "fieldgate.user" . }}'
# It restores the built-in roles and the Service that leads to it, and allocates the address of ours.
- name: not-the-api-server
  expression: {{ $user }} != 'system:apiserver'
# A new node finds the cluster through cluster-info, and then asks for its certificate.
- name: not-node-bootstrap
  expression: |-
    !(request.resource.group == 'certificates.k8s.io'
        && 'system:bootstrappers' in {{ $groups }}
      || request.resource.resource == 'configmaps' && request.?namespace.orValue('') == 'kube-public'
        && {{ $user }} in
          ['system:kube-controller-manager', 'system:serviceaccount:kube-system:bootstrap-signer'])
# Controllers give a node its Pod addresses, and lift the taints that keep Pods off it.
- name: not-a-node-controller
  expression: |-
    !(request.resource.group == '' && request.resource.resource == 'nodes'
      && ('system:serviceaccounts:kube-system' in {{ $groups }}
          || {{ $user }} in
            ['system:kube-controller-manager', 'system:cloud-controller-manager']))
- name: not-an-uncordon
  expression: |-
    !(request.resource.group == '' && request.resource.resource == 'nodes' && request.operation == 'UPDATE'
      && has(oldObject.spec.unschedulable) && !has(object.spec.unschedulable)
      && {{ include "fieldgate.sameBut" (dict "part" ".spec" "keys" "'unschedulable'") | nindent 6 | trim }}
      && {{ include "fieldgate.sameBut" (dict "part" ".metadata" "keys" "'managedFields'") | nindent 6 | trim }})
# An upgrade can restore the release's own objects. A binding is its own only while it grants nobody else anything.
- name: not-fieldgates-access
  expression: |-
    !(request.resource.group == 'rbac.authorization.k8s.io'
      && [object != null ? object : oldObject].all(written,
        written.metadata.name in ['{{ $name }}', '{{ $name }}-aggregated', '{{ $name }}-audit', '{{ $name }}-secret-lookups']
        && (request.resource.resource == 'clusterroles'
            || request.resource.resource == 'roles' && has(written.rules)
              && written.rules == [{'apiGroups': [''], 'resources': ['secrets'], 'verbs': ['get']}]
            || has(written.roleRef) && written.roleRef.name == written.metadata.name
              && written.?subjects.orValue([]).all(subject,
                subject.kind == 'ServiceAccount' && subject.?namespace.orValue('') == '{{ .Release.Namespace }}'))))
- name: not-fieldgates-definitions
  expression: |-
    !(request.resource.group == 'apiextensions.k8s.io' && request.?name.orValue('') in [
        {{- range $crds }}
        '{{ . }}',
        {{- end }}
      ]
      {{- with .Values.priorityClassName }}
      || request.resource.group == 'scheduling.k8s.io' && request.?name.orValue('') == {{ toJson . }}
      {{- end }})
{{- with .Values.webhook.exemptUsers }}
- name: not-an-exempt-user
  expression: |-
    !({{ $user }} in {{ toJson . }})
{{- end }}
{{- with .Values.webhook.exemptGroups }}
- name: not-an-exempt-group
  expression: |-
    !{{ $groups }}.exists(group, group in {{ toJson . }})
{{- end }}
{{- end }}
