# It meets every rule of policy.yaml.
apiVersion: example.com/v1
kind: Route
metadata:
  name: shop
  labels: {judged: "yes", team: web}
spec:
  owner: web
  protocol: HTTP
  weight: 10
  class: public
  address: 192.0.2.1
  version: v1.2.0
  timeout: 30s
  buffer: 64Mi
  zones: [a, b]
  entry: accept
  settings: routing
  path: /shop
  host: shop.example.com
  steps:
  - {name: accept}
  - {name: retry, after: [accept], attempts: 3}
