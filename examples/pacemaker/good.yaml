# A database and a web server in different racks, with a connectivity check on every node.
# The database prefers node1, but only node2 has room for it.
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
    - {name: node3, attributes: {rack: r2}, utilization: {cpu: 4}}
  resources:
    - id: db
      members:
        - {id: db-fs, agent: "ocf:heartbeat:Filesystem"}
        - {id: db-server, agent: "ocf:heartbeat:pgsql", utilization: {cpu: 6}}
        - {id: db-vip, agent: "ocf:heartbeat:IPaddr2"}
    - id: web
      members:
        - {id: web-vip, agent: "ocf:heartbeat:IPaddr2"}
        - {id: web-httpd, agent: "systemd:nginx", utilization: {cpu: 2}}
    - id: ping
      agent: "ocf:pacemaker:ping"
      clone: {id: ping-clone}
  constraints:
    locations:
      - {id: db-prefers-node1, resource: db, node: node1, score: 100}
    colocations:
      - {id: web-in-other-rack, resource: web, with: db, score: -INFINITY, nodeAttribute: rack}
    orders:
      - {id: db-then-web, first: db, then: web}
