{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "fieldgate.metadata" (dict "root" . "labels" .Values.serviceMonitor.labels) }}
spec:
  selector:
    matchLabels:
      {{- include "fieldgate.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval }}
{{- end }}
