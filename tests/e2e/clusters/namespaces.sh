# shellcheck shell=bash disable=SC2154 # `one-node` sources this, and sets the variables.
# Keeps the cluster of `one-node` apart from the machine.

# Prints "MOUNT_POINT OPTIONS OWN_CGROUP" for each cgroup v1 hierarchy.
hierarchies() {
  local controllers path
  while IFS=: read -r _ controllers path; do
    [[ -n $controllers && -d /sys/fs/cgroup/${controllers#name=} ]] || continue
    echo "/sys/fs/cgroup/${controllers#name=} ${controllers/#name=/none,name=} $path"
  done </proc/self/cgroup
}

# Runs a command as the first process of new namespaces and cgroups, all of which end with this shell.
in_new_namespaces() {
  cgroups=()
  trap tear_down EXIT
  trap 'exit 129' HUP
  trap 'exit 130' INT
  trap 'exit 143' TERM

  # Below this process's own cgroups, so that whatever limits it limits the cluster too.
  local mount_point own cgroup
  while read -r mount_point _ own; do
    cgroup=$mount_point${own%/}/${work##*/}
    mkdir "$cgroup"
    cgroups+=("$cgroup")
    if [[ -e $cgroup/cpuset.cpus ]]; then
      cat "$cgroup/../cpuset.cpus" >"$cgroup/cpuset.cpus"
      cat "$cgroup/../cpuset.mems" >"$cgroup/cpuset.mems"
    fi
  done < <(hierarchies)

  (
    for cgroup in "${cgroups[@]}"; do echo "$BASHPID" >"$cgroup/cgroup.procs"; done
    # bash makes a background job ignore SIGINT and SIGQUIT, which the command would inherit.
    exec env --default-signal=INT,QUIT setpriv --pdeathsig KILL \
      unshare --net --mount --pid --ipc --uts --cgroup --propagation private --mount-proc --kill-child \
      "$@"
  ) <&0 &
  wait $!
}

tear_down() {
  local status=$? cgroup pid
  trap '' HUP INT TERM
  set +e
  # When a PID namespace's first process dies, the kernel kills the rest; the mounts and the network go with them.
  for pid in $(jobs -p); do kill -KILL "$pid"; done 2>/dev/null
  wait 2>/dev/null
  for cgroup in "${cgroups[@]}"; do
    for _ in {1..100}; do
      find "$cgroup" -depth -type d -delete 2>/dev/null && continue 2
      sleep 0.1
    done
    echo "could not remove $cgroup" >&2
  done
  if [[ -n ${NODE_LOGS:-} ]]; then mkdir -p "$NODE_LOGS" && cp -r "$work/log/." "$NODE_LOGS"; fi
  rm -rf --one-file-system "$work"
  exit "$status"
}

# Covers the file $1 with one that holds $2.
cover() {
  local file
  file=$(mktemp -p /run cover.XXXXXX)
  echo "$2" >"$file"
  chmod 644 "$file"
  mount --bind "$file" "$1"
}

shield_machine() {
  local mount_point options mounts
  mounts=$(hierarchies)
  mkdir "$work/lib" "$work/log"
  mount --no-mtab -t tmpfs -o mode=755 tmpfs /run
  mount --bind "$work/lib" /var/lib
  mount --bind "$work/log" /var/log

  # A new sysfs shows this network's interfaces, and new cgroup mounts show only this cluster's subtree.
  umount --recursive --lazy /sys
  mount -t sysfs -o ro sysfs /sys
  mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
  while read -r mount_point options _; do
    mkdir "$mount_point"
    mount -t cgroup -o "$options" cgroup "$mount_point"
  done <<<"$mounts"

  # Only net.* belongs to these namespaces. The kubelet insists on six other values, so it is shown copies.
  mount --bind /proc/sys /proc/sys
  mount --bind /proc/sys/net /proc/sys/net
  mount -o remount,bind,ro /proc/sys
  cover /proc/sys/vm/overcommit_memory 1
  cover /proc/sys/vm/panic_on_oom 0
  cover /proc/sys/kernel/panic 10
  cover /proc/sys/kernel/panic_on_oops 1
  cover /proc/sys/kernel/keys/root_maxkeys 1000000
  cover /proc/sys/kernel/keys/root_maxbytes 25000000
  mount --bind /dev/null /dev/kmsg

  hostname "$node"
  cover /etc/hosts "127.0.0.1 localhost"$'\n'"$node_ip $node"
  if [[ -e /etc/resolv.conf ]]; then cover /etc/resolv.conf ""; fi
  # Shared among the cluster's own mounts only: unshare has already cut them off from the machine's.
  mount --make-rshared /
}

make_network() {
  ip link set lo up
  # Both ends stay here. There is no default route; Services need one of their own before iptables sees them.
  ip link add eth0 type veth peer name eth0-peer
  ip address add "$node_ip/24" dev eth0
  ip link set eth0-peer up
  ip link set eth0 up
  ip route add "$service_cidr" dev eth0
  echo 1 >/proc/sys/net/ipv4/ip_forward
  mkdir "$work/cni"
  cat >"$work/cni/10-pods.conflist" <<JSON
{"cniVersion": "0.4.0", "name": "pods", "plugins": [
  {"type": "ptp", "ipam": {"type": "host-local", "subnet": "$pod_cidr", "routes": [{"dst": "0.0.0.0/0"}]}}]}
JSON
}
