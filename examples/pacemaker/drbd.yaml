# A web server on a replicated disk. All of it runs where the disk is promoted.
apiVersion: pacemaker.fieldgate.dev/v1alpha1
kind: PacemakerCluster
metadata: {name: site}
spec:
  nodes: [{name: node1}, {name: node2}]
  resources:
    - {id: drbd, agent: "ocf:linbit:drbd", clone: {id: drbd-clone, promotable: true}}
    - {id: fs, agent: "ocf:heartbeat:Filesystem"}
    - {id: vip, agent: "ocf:heartbeat:IPaddr2"}
    - {id: web, agent: "systemd:nginx"}
  constraints:
    locations:
      - {id: promote-on-node2, resource: drbd-clone, role: Promoted, node: node2, score: 50}
    colocations:
      - id: on-the-promoted-disk
        score: INFINITY
        resourceSets: [{resources: [fs, vip, web]}, {resources: [drbd-clone], role: Promoted}]
    orders:
      - id: after-promotion
        resourceSets: [{resources: [drbd-clone], action: Promote}, {resources: [fs, vip], sequential: false}, {resources: [web]}]
