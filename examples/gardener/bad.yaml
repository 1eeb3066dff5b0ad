# fieldgate check examples/gardener/bad.yaml
apiVersion: machine.sapcloud.io/v1alpha1
kind: MachineClass
metadata:
  name: workers
provider: AWS
providerSpec:
  ami: ami-0a1b2c3d
  region: eu-west-1
  machineType: m5.large
  iam:
    name: shop-nodes
  tags:
    kubernetes.io/cluster/shop: "1"
  networkInterfaces:
    - subnetID: subnet-0a1
      securityGroupIDs: [sg-0b2]
  blockDevices:
    - deviceName: /root
      ebs: {volumeType: gp3, volumeSize: 50}
    - deviceName: /dev/xvdf
      ebs: {volumeType: io1, volumeSize: 200}
secretRef:
  name: cloud
  namespace: shop
