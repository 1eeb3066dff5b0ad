{{- $name := include "fieldgate.fullname" . }}
{{- $certificates := .Values.certificates }}
{{- if eq $certificates.mode "selfManaged" }}
# The replicas fill it. With no `data` here, applying it again leaves theirs alone.
apiVersion: v1
kind: Secret
{{ include "fieldgate.metadata" (dict "root" . "suffix" "certificates") }}
type: Opaque
{{- else if eq $certificates.mode "certManager" }}
{{- if not $certificates.certManager.issuerRef }}
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "fieldgate.metadata" (dict "root" . "suffix" "self-signed") }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "fieldgate.metadata" (dict "root" . "suffix" "ca") }}
spec:
  isCA: true
  commonName: fieldgate CA
  secretName: {{ $name }}-ca
  duration: {{ $certificates.caLifetime }}
  privateKey:
    algorithm: ECDSA
    # With the same key, a renewed CA still vouches for the certificate being served.
    rotationPolicy: Never
  issuerRef:
    name: {{ $name }}-self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "fieldgate.metadata" (dict "root" . "suffix" "ca") }}
spec:
  ca:
    secretName: {{ $name }}-ca
---
{{- end }}
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "fieldgate.metadata" (dict "root" .) }}
spec:
  secretName: {{ include "fieldgate.secretName" . }}
  dnsNames:
    - {{ $name }}.{{ .Release.Namespace }}.svc
  usages: [digital signature, server auth]
  duration: {{ $certificates.lifetime }}
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Always
  issuerRef:
    {{- $certificates.certManager.issuerRef | default (dict "name" (printf "%s-ca" $name)) | toYaml | nindent 4 }}
{{- end }}
