# Pacemaker accepts this configuration, and then never starts the web server or the reports.
apiVersion: pacemaker.fieldgate.dev/v1alpha1
kind: PacemakerCluster
metadata:
  name: shop
spec:
  options:
    placementStrategy: Utilization
  nodes:
    - {name: node1, attributes: {rack: r1}, utilization: {cpu: 4}}
    - {name: node2, attributes: {rack: r1}, utilization: {cpu: 8}}
    - {name: node3, attributes: {rack: r2}, utilization: {cpu: 4}, standby: true}
  resources:
    - id: db
      members:
        - {id: db-fs, agent: "ocf:heartbeat:Filesystem"}
        - {id: db-server, agent: "ocf:heartbeat:pgsql", utilization: {cpu: 6}}
    # The only node in another rack is on standby.
    - {id: web, agent: "systemd:nginx", utilization: {cpu: 2}}
    # Once the database is placed, no node has 5 CPUs left.
    - {id: reports, agent: "systemd:reports", utilization: {cpu: 5}}
  constraints:
    colocations:
      - {id: web-in-other-rack, resource: web, with: db, score: -INFINITY, nodeAttribute: rack}
    orders:
      - {id: db-then-web, first: db, then: web}
