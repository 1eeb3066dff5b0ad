# The call has five faults. The Mesos master would name one for each operation or task, and no field.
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
              reservations: [{type: DYNAMIC, role: ads, principal: batch}] # the offer is for eng
      - type: LAUNCH
        launch:
          task_infos:
            - name: report
              task_id: {value: reports/1} # an id names a directory
              agent_id: {value: 7f3a-S1}
              command: {value: ./report}
              resources:
                - {name: mem, type: SCALAR, scalar: {value: 512}}
              limits:
                mem: {value: 256} # below the request
              health_check:
                type: HTTP
                http: {port: 8080, path: health} # no leading slash
            - name: index
              task_id: {value: index.1}
              agent_id: {value: 7f3a-S1}
              command: {value: ./index}
              resources: # the offer has 4 cpus
                - {name: cpus, type: SCALAR, scalar: {value: 6}}
