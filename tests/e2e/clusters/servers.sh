# shellcheck shell=bash disable=SC2154 # `one-node` sources this, and sets the variables.
# The control plane, the container runtime, the kubelet and kube-proxy.

# certificate NAME SUBJECT [OPENSSL_ARGUMENT...]
certificate() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 7 \
    -keyout "$work/$1.key" -out "$work/$1.crt" -subj "$2" "${@:3}" 2>>/var/log/openssl.log
}

make_credentials() {
  local leaf=(-CA "$work/ca.crt" -CAkey "$work/ca.key" -addext 'basicConstraints=critical,CA:FALSE') user
  openssl ecparam -name prime256v1 -genkey -noout -out "$work/sa.key"
  certificate ca /CN=node-ca -addext keyUsage=critical,keyCertSign
  certificate server /CN=kube-apiserver "${leaf[@]}" \
    -addext "subjectAltName=IP:$node_ip,IP:$api_service_ip,DNS:kubernetes.default.svc"
  certificate admin /O=system:masters/CN=admin "${leaf[@]}"
  certificate kubelet "/O=system:nodes/CN=system:node:$node" "${leaf[@]}"
  for user in kube-{controller-manager,scheduler,proxy}; do certificate "$user" "/CN=system:$user" "${leaf[@]}"; done
  for user in admin kubelet kube-{controller-manager,scheduler,proxy}; do
    install -m 600 /dev/stdin "$work/$user.kubeconfig" <<YAML
apiVersion: v1
kind: Config
clusters: [{name: node, cluster: {server: "https://$node_ip:6443", certificate-authority: "$work/ca.crt"}}]
users: [{name: node, user: {client-certificate: "$work/$user.crt", client-key: "$work/$user.key"}}]
contexts: [{name: node, context: {cluster: node, user: node}}]
current-context: node
YAML
  done
}

declare -A servers
start() {
  "$@" </dev/null &>"/var/log/$1.log" &
  servers[$1]=$!
}

# await SERVER COMMAND...: until the command succeeds. Shows the log of a server that dies, or else of SERVER.
await() {
  local deadline=$((SECONDS + 180)) server
  until "${@:2}" </dev/null &>/dev/null; do
    for server in "${!servers[@]}"; do
      kill -0 "${servers[$server]}" 2>/dev/null || die "$server exited:"$'\n'"$(tail -n 20 "/var/log/$server.log")"
    done
    ((SECONDS < deadline)) || die "$1 is not ready:"$'\n'"$(tail -n 20 "/var/log/$1.log")"
    sleep 0.5
  done
}

start_control_plane() {
  start etcd --data-dir=/run/etcd --listen-client-urls=http://127.0.0.1:2379 \
    --advertise-client-urls=http://127.0.0.1:2379 --listen-peer-urls=http://127.0.0.1:2380
  start kube-apiserver --etcd-servers=http://127.0.0.1:2379 \
    --bind-address="$node_ip" --advertise-address="$node_ip" --service-cluster-ip-range="$service_cidr" \
    --tls-cert-file="$work/server.crt" --tls-private-key-file="$work/server.key" --client-ca-file="$work/ca.crt" \
    --authorization-mode=Node,RBAC --enable-admission-plugins=NodeRestriction \
    --kubelet-client-certificate="$work/admin.crt" --kubelet-client-key="$work/admin.key" \
    --service-account-issuer=https://kubernetes.default.svc \
    --service-account-key-file="$work/sa.key" --service-account-signing-key-file="$work/sa.key"
}

start_containerd() {
  cat >"$work/containerd.toml" <<TOML
version = 2
disabled_plugins = [
  "io.containerd.internal.v1.opt",
  "io.containerd.snapshotter.v1.aufs",
  "io.containerd.snapshotter.v1.btrfs",
  "io.containerd.snapshotter.v1.devmapper",
  "io.containerd.snapshotter.v1.zfs",
]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$pause_image"
# Never ask for an OOM score below containerd's own: that takes CAP_SYS_RESOURCE.
restrict_oom_score_adj = true
disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "$cni_plugins"
conf_dir = "$work/cni"
TOML
  start containerd --config "$work/containerd.toml"
  await containerd ctr version
}

import_images() {
  local root=$work/pause
  install -d "$root"
  gcc -static -Os -o "$root/pause" -x c - <<'C'
#include <signal.h>
#include <unistd.h>
static void stop(int number) { (void)number; _exit(0); }
int main(void) { signal(SIGTERM, stop); signal(SIGCHLD, SIG_IGN); for (;;) pause(); }
C
  chmod 755 "$root/pause"
  write_image "$work/pause.tar" "$pause_image" "$root" '{"User": "65535:65535", "Entrypoint": ["/pause"]}'
  ctr images import "$work/pause.tar" >/dev/null
  ctr images import "$1" >/dev/null
}

node_takes_pods() {
  [[ $(kubectl get node "$node" --output 'jsonpath={.spec.taints}{.status.conditions[?(@.type=="Ready")].status}') == True ]]
}

services_are_routed() {
  [[ $(iptables --table nat --list-rules KUBE-SERVICES) == *"$api_service_ip"* ]]
}

start_node() {
  await kube-apiserver kubectl get --raw /readyz
  start kube-controller-manager --kubeconfig="$work/kube-controller-manager.kubeconfig" --secure-port=0 \
    --leader-elect=false --use-service-account-credentials --root-ca-file="$work/ca.crt" \
    --service-account-private-key-file="$work/sa.key" --flex-volume-plugin-dir=/var/lib/volume-plugins
  start kube-scheduler --kubeconfig="$work/kube-scheduler.kubeconfig" --secure-port=0 --leader-elect=false
  cat >"$work/kubelet.yaml" <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://$CONTAINERD_ADDRESS
authentication: {x509: {clientCAFile: "$work/ca.crt"}}
volumePluginDir: /var/lib/volume-plugins
failSwapOn: false
failCgroupV1: false
protectKernelDefaults: true
# The defaults of these two take CAP_SYS_RESOURCE.
oomScoreAdj: $(</proc/self/oom_score_adj)
maxOpenFiles: $(ulimit -Hn)
# A full disk must neither evict Pods nor delete images that cannot be pulled again.
evictionHard: {memory.available: 100Mi}
imageGCHighThresholdPercent: 100
YAML
  start kubelet --config="$work/kubelet.yaml" --kubeconfig="$work/kubelet.kubeconfig" --node-ip="$node_ip"
  await kubelet kubectl get node "$node"
  # The size of the connection table is the whole machine's.
  start kube-proxy --kubeconfig="$work/kube-proxy.kubeconfig" --proxy-mode=iptables --cluster-cidr="$pod_cidr" \
    --conntrack-max-per-core=0 --oom-score-adj="$(</proc/self/oom_score_adj)"
  await kubelet node_takes_pods
  await kube-proxy services_are_routed
  await kube-controller-manager kubectl get serviceaccount/default configmap/kube-root-ca.crt
}
