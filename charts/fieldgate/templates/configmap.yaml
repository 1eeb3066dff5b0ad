{{- with include "fieldgate.config" . }}
apiVersion: v1
kind: ConfigMap
{{ include "fieldgate.metadata" (dict "root" $) }}
data:
  {{- trim . | nindent 2 }}
{{- end }}
