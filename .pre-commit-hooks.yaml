- id: fieldgate
  name: fieldgate
  description: Judge Kubernetes manifests as the admission webhook would
  entry: fieldgate check
  language: rust
  files: (?i)\.(ya?ml|json)$
  # Helm templates must be rendered first.
  exclude: (^|/)templates/
  # One run sees every file, so that manifests can refer to each other.
  require_serial: true

- id: fieldgate-system
  name: fieldgate
  description: The same, with the fieldgate that is on the PATH
  entry: fieldgate check
  language: system
  files: (?i)\.(ya?ml|json)$
  exclude: (^|/)templates/
  require_serial: true
