apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata:
  name: requests-and-limits
spec:
  description: Containers request CPU and memory, and limit their memory.
  match:
    pods: true
  rules:
  # A container that has only a limit requests as much. The Pod's own resources stand in for its containers'.
  - fields: ["spec.containers[name=*]", "spec.initContainers[name=*]"]
    when: >-
      !self.?resources.?limits.?cpu.hasValue()
      && !object.spec.?resources.?requests.?cpu.hasValue() && !object.spec.?resources.?limits.?cpu.hasValue()
    rules:
    - name: cpu-request
      summary: each container requests CPU
      description: >-
        The scheduler packs a node by requests, and a container without one is the first to starve. A CPU limit counts
        as a request.
      field: resources.requests[cpu]
      required: true
  - fields: ["spec.containers[name=*]", "spec.initContainers[name=*]"]
    when: "!object.spec.?resources.?limits.?memory.hasValue()"
    rules:
    - name: memory-limit
      summary: each container limits its memory
      description: >-
        A leak in a container without a limit gets its neighbours evicted. The limit is also its request, unless it has
        another.
      field: resources.limits[memory]
      required: true
