//! The manifests that the examples of the rules patch.

pub const CLASS: &str = "
apiVersion: machine.sapcloud.io/v1alpha1
kind: MachineClass
metadata: {name: workers}
provider: AWS
providerSpec:
  ami: ami-0a1b2c3d
  region: eu-west-1
  machineType: m5.large
  iam: {name: shop-nodes}
  tags: {kubernetes.io/cluster/shop: '1', kubernetes.io/role/node: '1'}
  networkInterfaces: [{subnetID: subnet-0a1, securityGroupIDs: [sg-0b2]}]
  blockDevices: [{ebs: {volumeType: gp3, volumeSize: 50}}]
secretRef: {name: cloud, namespace: shop}";

pub const LEGACY_CLASS: &str = "
apiVersion: machine.sapcloud.io/v1alpha1
kind: AWSMachineClass
metadata: {name: workers}
spec:
  ami: ami-0a1b2c3d
  region: eu-west-1
  machineType: m5.large
  keyName: shop-ssh
  iam: {name: shop-nodes}
  tags: {kubernetes.io/cluster/shop: '1', kubernetes.io/role/node: '1'}
  networkInterfaces: [{subnetID: subnet-0a1, securityGroupIDs: [sg-0b2]}]
  secretRef: {name: cloud, namespace: shop}";
