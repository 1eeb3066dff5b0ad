{{- /* `helm upgrade --reuse-values` from a release without these values leaves them all out. */}}
{{- if (.Values.audit).schedule }}
{{- $name := printf "%s-audit" (include "fieldgate.fullname" .) }}
{{- $hasShippedPolicies := include "fieldgate.shippedPolicies" . }}
{{- /* With the server's name, the Service and the disruption budget would take these Pods for replicas. */}}
{{- $labels := dict "app.kubernetes.io/name" (printf "%s-audit" (include "fieldgate.name" . | trunc 57)) }}
{{- $labels = merge $labels (include "fieldgate.labels" . | fromYaml) (.Values.audit.podLabels | default dict) -}}
apiVersion: v1
kind: ServiceAccount
{{ include "fieldgate.metadata" (dict "root" . "suffix" "audit") }}
automountServiceAccountToken: false
---
{{- $role := dict "root" . "kind" "ClusterRole" "clusterScoped" true "suffix" "audit" "accounts" (list $name) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "fieldgate.metadata" $role }}
rules:
  # Its own reports.
  - apiGroups: [wgpolicyk8s.io]
    resources: [policyreports, clusterpolicyreports]
    resourceNames: [{{ include "fieldgate.fullname" . | quote }}]
    verbs: [get, list, create, patch, delete]
  # The namespaces that the registration leaves out.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [{{ include "fieldgate.fullname" . | quote }}]
    verbs: [get]
  # The stored policies and exceptions, and each policy's count of violators.
  - apiGroups: [fieldgate.dev]
    resources: [fieldpolicies, fieldpolicyexceptions]
    verbs: [get, list]
  - apiGroups: [fieldgate.dev]
    resources: [fieldpolicies/status]
    verbs: [patch]
  # The built-in kinds that policies mostly judge. Secrets are not among them.
  - apiGroups: [""]
    resources:
      - configmaps
      - limitranges
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - replicationcontrollers
      - resourcequotas
      - serviceaccounts
      - services
    verbs: [get, list]
  - apiGroups: [apiextensions.k8s.io, apps, autoscaling, batch, networking.k8s.io, policy, rbac.authorization.k8s.io, storage.k8s.io]
    resources: ["*"]
    verbs: [get, list]
  {{- range $name, $pack := include "fieldgate.packs" . | fromJson }}
  # What the {{ $name }} pack judges and looks up.
  {{- range concat $pack.rules $pack.reads }}
  - apiGroups: {{ toJson .apiGroups }}
    resources: {{ toJson .resources }}
    verbs: [get, list]
  {{- end }}
  {{- end }}
  {{- if .Values.lookups.secrets.allNamespaces }}
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
  {{- end }}
  {{- range concat (.Values.rbac.extraReads | default list) (.Values.audit.extraReads | default list) }}
  - apiGroups: {{ toJson .apiGroups }}
    resources: {{ toJson .resources }}
    verbs: [get, list]
  {{- end }}
{{ include "fieldgate.binding" $role }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  # A CronJob's name may have 52 characters.
  name: {{ printf "%s-audit" (include "fieldgate.fullname" . | trunc 46 | trimSuffix "-") | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "fieldgate.labels" . | nindent 4 }}
spec:
  schedule: {{ .Values.audit.schedule | quote }}
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 1
  failedJobsHistoryLimit: 1
  jobTemplate:
    spec:
      # The next run is the retry, and a run that hangs must not keep it from starting.
      backoffLimit: 0
      activeDeadlineSeconds: {{ .Values.audit.activeDeadlineSeconds | default 3600 | int64 }}
      template:
        metadata:
          labels:
            {{- toYaml $labels | nindent 12 }}
          {{- with .Values.audit.podAnnotations }}
          annotations:
            {{- toYaml . | nindent 12 }}
          {{- end }}
        spec:
          restartPolicy: Never
          serviceAccountName: {{ quote $name }}
          automountServiceAccountToken: true
          enableServiceLinks: false
          {{- range $key, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" }}
          {{- with $value }}
          {{ $key }}:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- end }}
          {{- with .Values.podSecurityContext }}
          securityContext:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          containers:
            - name: audit
              image: {{ include "fieldgate.image" . | quote }}
              imagePullPolicy: {{ .Values.image.pullPolicy }}
              args:
                - audit
                - --write-reports
                - --report-name={{ include "fieldgate.fullname" . }}
                - --registration={{ include "fieldgate.fullname" . }}
                {{- include "fieldgate.ruleArgs" . | trim | nindent 16 }}
                {{- range .Values.audit.extraArgs }}
                - {{ quote . }}
                {{- end }}
              {{- with .Values.extraEnv }}
              env:
                {{- toYaml . | nindent 16 }}
              {{- end }}
              terminationMessagePolicy: FallbackToLogsOnError
              {{- range $key, $value := dict "resources" .Values.audit.resources "securityContext" .Values.securityContext }}
              {{- with $value }}
              {{ $key }}:
                {{- toYaml . | nindent 16 }}
              {{- end }}
              {{- end }}
          {{- if $hasShippedPolicies }}
              volumeMounts:
                - name: config
                  mountPath: /etc/fieldgate/config
                  readOnly: true
          volumes:
            - name: config
              configMap:
                name: {{ include "fieldgate.fullname" . | quote }}
          {{- end }}
{{- end }}
