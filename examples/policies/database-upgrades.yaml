# A database keeps its engine, and its version only rises. Put your operator's kind and fields in place of these.
apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: database-upgrades
spec:
  match:
    kinds:
    - {apiVersion: db.example.com/v1, kind: Cluster}
  rules:
  - name: engine
    field: spec.engine
    immutable: true
  - name: version
    field: spec.version
    as: Version
    mayOnly: Increase
  - name: quorum
    field: spec.replicas
    when: object.spec.?mode.orValue('') == 'quorum'
    expression: self >= 3 && self % 2 == 1
    message: must be odd and at least 3
  - name: backup-secret
    field: spec.backup.secretName
    reference: {apiVersion: v1, kind: Secret}
    action: Warn
