# fieldgate check --library pod-security-baseline examples/kubernetes/agent.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agent
spec:
  selector:
    matchLabels: {app: agent}
  template:
    metadata:
      labels: {app: agent}
    spec:
      hostPID: true
      containers:
      - name: agent
        image: busybox:1.37
        securityContext:
          capabilities: {add: [SYS_ADMIN]}
