# A framework, an agent, an offer, and a call that reserves disk, makes a volume of it, and launches a task on that.
apiVersion: mesos.fieldgate.dev/v1alpha1
kind: MesosFramework
metadata:
  name: batch
spec:
  framework_info:
    id: {value: 7f3a-0001}
    name: batch
    user: svc
    principal: batch
    roles: [eng]
    capabilities: [{type: MULTI_ROLE}]
---
apiVersion: mesos.fieldgate.dev/v1alpha1
kind: MesosAgent
metadata:
  name: node-1
spec:
  agent_info:
    id: {value: 7f3a-S1}
    hostname: node-1
    resources:
      - {name: cpus, type: SCALAR, scalar: {value: 8}}
      - {name: mem, type: SCALAR, scalar: {value: 16384}}
      - {name: disk, type: SCALAR, scalar: {value: 102400}}
  agent_capabilities: [{type: MULTI_ROLE}, {type: TASK_RESOURCE_LIMITS}]
---
apiVersion: mesos.fieldgate.dev/v1alpha1
kind: MesosOffer
metadata:
  name: offer-1
spec:
  offer:
    id: {value: 7f3a-O1}
    framework_id: {value: 7f3a-0001}
    agent_id: {value: 7f3a-S1}
    hostname: node-1
    allocation_info: {role: eng}
    resources:
      - {name: cpus, type: SCALAR, scalar: {value: 4}}
      - {name: mem, type: SCALAR, scalar: {value: 8192}}
      - {name: disk, type: SCALAR, scalar: {value: 51200}}
---
apiVersion: mesos.fieldgate.dev/v1alpha1
kind: MesosSchedulerCall
metadata:
  name: run-report
spec:
  type: ACCEPT
  framework_id: {value: 7f3a-0001}
  accept:
    offer_ids: [{value: 7f3a-O1}]
    operations:
      - type: RESERVE
        reserve:
          resources:
            - name: disk
              type: SCALAR
              scalar: {value: 1024}
              reservations: [{type: DYNAMIC, role: eng, principal: batch}]
      - type: CREATE
        create:
          volumes:
            - &reports
              name: disk
              type: SCALAR
              scalar: {value: 1024}
              reservations: [{type: DYNAMIC, role: eng, principal: batch}]
              disk:
                persistence: {id: reports, principal: batch}
                volume: {mode: RW, container_path: out}
      - type: LAUNCH
        launch:
          task_infos:
            - name: report
              task_id: {value: report.1}
              agent_id: {value: 7f3a-S1}
              command: {value: ./report --into out}
              resources:
                - {name: cpus, type: SCALAR, scalar: {value: 0.5}}
                - {name: mem, type: SCALAR, scalar: {value: 512}}
                - *reports
              limits:
                cpus: {value: 2}
---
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
