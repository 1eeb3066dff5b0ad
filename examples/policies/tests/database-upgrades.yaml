apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyTest
policy: database-upgrades
cases:
- name: 15.10 comes after 15.9
  oldObject: &orders
    apiVersion: db.example.com/v1
    kind: Cluster
    metadata: {name: orders}
    spec: {engine: postgres, version: "15.9", replicas: 2}
  object:
    <<: *orders
    spec: {engine: postgres, version: "15.10", replicas: 2, backup: {secretName: s3}}
  with:
  - {apiVersion: v1, kind: Secret, metadata: {name: s3}}
  warnings: []

- name: no way back, and no other engine
  oldObject: *orders
  object:
    <<: *orders
    spec: {engine: mysql, version: "8.4", replicas: 2}
  causes:
  - {field: spec.engine, reason: Forbidden}
  - {field: spec.version, reason: Forbidden}

- name: an even quorum, and a Secret that is not there yet
  object:
    <<: *orders
    spec: {engine: postgres, version: "16", mode: quorum, replicas: 4, backup: {secretName: s3}}
  causes:
  - {field: spec.replicas, rule: quorum}
  warnings:
  - {field: spec.backup.secretName, reason: NotFound}
