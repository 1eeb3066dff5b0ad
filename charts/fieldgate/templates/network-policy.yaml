{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "fieldgate.metadata" (dict "root" .) }}
spec:
  podSelector:
    matchLabels:
      {{- include "fieldgate.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: {{ .Values.ports.webhook }}
      from:
        {{- toYaml .Values.networkPolicy.webhookFrom | nindent 8 }}
    - ports:
        - port: {{ .Values.ports.ops }}
      {{- with .Values.networkPolicy.metricsFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
