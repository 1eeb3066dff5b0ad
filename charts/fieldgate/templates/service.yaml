apiVersion: v1
kind: Service
{{ include "fieldgate.metadata" (dict "root" . "annotations" .Values.service.annotations) }}
spec:
  selector:
    {{- include "fieldgate.selectorLabels" . | nindent 4 }}
  ports:
    - name: https
      port: {{ .Values.service.port }}
      targetPort: webhook
    - name: metrics
      port: {{ .Values.service.metricsPort }}
      targetPort: ops
