//! What the examples of several rules share.

pub const LICENSED: &str = "
apiVersion: hazelcast.com/v1alpha1
kind: Hazelcast
metadata: {name: cache}
spec: {licenseKeySecretName: license}";

pub const WITH_LICENSE: &str = "with: [{apiVersion: v1, kind: Secret, metadata: {name: license}}]";

pub const ON_OLDEST: &str = "flags: [--hazelcast-operator=5.12]";

pub const WITH_LICENSE_ON_OLDEST: &str = "
flags: [--hazelcast-operator=5.12]
with: [{apiVersion: v1, kind: Secret, metadata: {name: license}}]";

pub const WITH_LICENSE_ON_NEWEST: &str = "
flags: [--hazelcast-operator=5.19]
with: [{apiVersion: v1, kind: Secret, metadata: {name: license}}]";
