{{- include "fieldgate.checkValues" . }}
{{- $config := include "fieldgate.config" . }}
{{- $mountsCertificate := ne .Values.certificates.mode "selfManaged" -}}
apiVersion: apps/v1
kind: Deployment
{{ include "fieldgate.metadata" (dict "root" . "annotations" .Values.deploymentAnnotations) }}
spec:
  replicas: {{ .Values.replicaCount }}
  # An old replica goes only when the API servers have had time to learn of the new one.
  minReadySeconds: 5
  strategy:
    {{- with .Values.updateStrategy }}
    {{- toYaml . | nindent 4 }}
    {{- else }}
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
    {{- end }}
  selector:
    matchLabels:
      {{- include "fieldgate.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "fieldgate.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- $annotations := deepCopy (.Values.podAnnotations | default dict) }}
      {{- if $config }}
      {{- /* A bad policy then stalls this rollout, in plain sight, and not some restart weeks later. */}}
      {{- $_ := set $annotations "fieldgate.dev/config-checksum" (sha256sum $config) }}
      {{- end }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "fieldgate.fullname" . | quote }}
      automountServiceAccountToken: true
      # The links of a Service named fieldgate would be FIELDGATE_* variables, which the server reads as options.
      enableServiceLinks: false
      # The delay, the 20 s for which the server drains, and a margin.
      terminationGracePeriodSeconds: {{ add .Values.shutdownDelaySeconds 25 }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- range $key, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
      {{- with $value }}
      {{ $key }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "fieldgate.selectorLabels" . | nindent 14 }}
        {{- end }}
      {{- with .Values.podSecurityContext }}
      securityContext:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: fieldgate
          image: {{ include "fieldgate.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            {{- include "fieldgate.args" . | nindent 12 }}
          {{- with .Values.extraEnv }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - name: webhook
              containerPort: {{ .Values.ports.webhook }}
            - name: ops
              containerPort: {{ .Values.ports.ops }}
          readinessProbe:
            httpGet:
              path: /readyz
              port: ops
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 3
          livenessProbe:
            httpGet:
              path: /healthz
              port: ops
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          terminationMessagePolicy: FallbackToLogsOnError
          {{- range $key, $value := pick .Values "resources" "securityContext" }}
          {{- with $value }}
          {{ $key }}:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- end }}
      {{- if or $config $mountsCertificate }}
          volumeMounts:
            {{- if $config }}
            - name: config
              mountPath: /etc/fieldgate/config
              readOnly: true
            {{- end }}
            {{- if $mountsCertificate }}
            - name: tls
              mountPath: /etc/fieldgate/tls
              readOnly: true
            {{- end }}
      volumes:
        {{- if $config }}
        - name: config
          configMap:
            name: {{ include "fieldgate.fullname" . | quote }}
        {{- end }}
        {{- if $mountsCertificate }}
        - name: tls
          secret:
            secretName: {{ include "fieldgate.secretName" . | quote }}
        {{- end }}
      {{- end }}
