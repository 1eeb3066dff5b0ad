//! The fields of a `Hazelcast` that rules read, and the terms that several subjects share.
//!
//! A `Place` is a field that only some releases have. The rule that needs it reads it.

use crate::engine::reader::{Amount, Field, List, Map, Model, Place, Reader, Section, model};

pub type Text<'a> = Field<'a, &'a str>;

model! {
    pub struct Hazelcast<'a> {
        metadata: Section<'a, Metadata<'a>>,
        spec: Section<'a, Spec<'a>>,
    }

    pub struct Metadata<'a> {
        name: Text<'a>,
        generate_name: Text<'a> = "generateName",
        annotations: Map<'a, &'a str>,
    }

    pub struct Spec<'a> {
        cluster_size: Field<'a, i32> = "clusterSize",
        repository: Text<'a>,
        license_key_secret_name: Text<'a> = "licenseKeySecretName",
        license_key_secret: Text<'a> = "licenseKeySecret",
        high_availability_mode: Text<'a> = "highAvailabilityMode",
        custom_config: Text<'a> = "customConfigCmName",
        expose_externally: Section<'a, Exposure<'a>> = "exposeExternally",
        tls: Section<'a, Tls<'a>>,
        persistence: Section<'a, Persistence<'a>>,
        advanced_network: Section<'a, AdvancedNetwork<'a>> = "advancedNetwork",
        jet: Section<'a, Jet<'a>>,
        sql: Section<'a, Sql<'a>>,
        jvm: Section<'a, Jvm<'a>>,
        native_memory: Section<'a, NativeMemory<'a>> = "nativeMemory",
        local_devices: Place<'a> = "localDevices",
        cp_subsystem: Section<'a, CpSubsystem<'a>> = "cpSubsystem",
        custom_config_secret: Place<'a> = "customConfigSecretName",
        env: Place<'a>,
        lite_member: Place<'a> = "liteMember",
        resources: Place<'a>,
    }

    pub struct Exposure<'a> {
        kind: Text<'a> = "type",
        member_access: Text<'a> = "memberAccess",
        discovery_service_type: Text<'a> = "discoveryServiceType",
    }

    pub struct Tls<'a> {
        secret_name: Text<'a> = "secretName",
        mutual_authentication: Text<'a> = "mutualAuthentication",
        client_authentication: Place<'a> = "clientAuthentication",
    }

    pub struct Persistence<'a> {
        pvc: Section<'a, Pvc<'a>>,
        pvc_name: Place<'a> = "pvcName",
        startup_action: Text<'a> = "startupAction",
        recovery_policy: Text<'a> = "clusterDataRecoveryPolicy",
        restore: Section<'a, Restore<'a>>,
    }

    pub struct Pvc<'a> {
        access_modes: List<'a, &'a str> = "accessModes",
        storage_class_name: Text<'a> = "storageClassName",
        request_storage: Field<'a, Amount<'a>> = "requestStorage",
    }

    pub struct Restore<'a> {
        hot_backup: Text<'a> = "hotBackupResourceName",
        bucket: Section<'a, Bucket<'a>> = "bucketConfig",
        local: Section<'a, LocalBackup<'a>> = "localConfig",
    }

    pub struct Bucket<'a> {
        uri: Text<'a> = "bucketURI",
        secret_name: Text<'a> = "secretName",
        secret: Text<'a>,
    }

    pub struct LocalBackup<'a> {
        pvc_name_prefix: Text<'a> = "pvcNamePrefix",
        base_dir: Text<'a> = "baseDir",
        backup_dir: Text<'a> = "backupDir",
        backup_folder: Text<'a> = "backupFolder",
    }

    pub struct AdvancedNetwork<'a> {
        wan: List<'a, &'a Wan<'a>>,
        client_endpoint: Place<'a> = "clientServerSocketEndpointConfig",
    }

    pub struct Wan<'a> {
        port: Field<'a, i64>,
        port_count: Place<'a> = "portCount",
        service_type: Text<'a> = "serviceType",
    }

    pub struct Jet<'a> {
        enabled: Field<'a, bool>,
        bucket: Section<'a, JetBucket<'a>> = "bucketConfig",
        instance: Section<'a, JetInstance<'a>>,
    }

    pub struct JetBucket<'a> {
        secret_name: Text<'a> = "secretName",
        secret: Text<'a>,
    }

    pub struct JetInstance<'a> {
        lossless_restart: Field<'a, bool> = "losslessRestartEnabled",
    }

    pub struct Sql<'a> {
        catalog_persistence: Field<'a, bool> = "catalogPersistenceEnabled",
    }

    pub struct Jvm<'a> {
        args: List<'a, &'a str>,
        memory: Section<'a, JvmMemory<'a>>,
        gc: Section<'a, JvmGc<'a>>,
    }

    pub struct JvmMemory<'a> {
        initial: Text<'a> = "initialRAMPercentage",
        min: Text<'a> = "minRAMPercentage",
        max: Text<'a> = "maxRAMPercentage",
    }

    pub struct JvmGc<'a> {
        logging: Field<'a, bool>,
        collector: Text<'a>,
    }

    pub struct NativeMemory<'a> {
        allocator_type: Text<'a> = "allocatorType",
        size: Place<'a>,
    }

    pub struct LocalDevice<'a> {
        pvc: Section<'a, DevicePvc<'a>>,
    }

    pub struct DevicePvc<'a> {
        access_modes: List<'a, &'a str> = "accessModes",
    }

    pub struct CpSubsystem<'a> {
        group_size: Place<'a> = "groupSize",
        pvc: Section<'a, Pvc<'a>>,
        pvc_name: Place<'a> = "pvcName",
        session_ttl: Field<'a, i32> = "sessionTTLSeconds",
        heartbeat_interval: Field<'a, i32> = "sessionHeartbeatIntervalSeconds",
        auto_removal: Field<'a, i32> = "missingCpMemberAutoRemovalSeconds",
    }
}

/// The CRD's default.
const DEFAULT_CLUSTER_SIZE: i32 = 3;

impl<'a> Spec<'a> {
    /// The number of members, unless it is unreadable.
    pub fn size(&self) -> Option<i32> {
        self.cluster_size.or(DEFAULT_CLUSTER_SIZE)
    }

    /// The field that names the licence's Secret.
    pub fn license(&self) -> &Text<'a> {
        or_deprecated(&self.license_key_secret_name, &self.license_key_secret)
    }

    /// Whether no licence is named. One whose Secret is missing still counts as named.
    pub fn is_unlicensed(&self) -> bool {
        self.license().is_empty()
    }
}

impl<'a> JetBucket<'a> {
    /// The field that names the bucket's Secret.
    pub fn credentials(&self) -> &Text<'a> {
        or_deprecated(&self.secret_name, &self.secret)
    }
}

fn or_deprecated<'f, 'a>(current: &'f Text<'a>, deprecated: &'f Text<'a>) -> &'f Text<'a> {
    if current.is_empty() { deprecated } else { current }
}

/// An object with any members.
#[derive(Clone, Copy)]
pub struct AnyObject;

impl<'a> Model<'a> for AnyObject {
    fn read_fields(_: Place<'a>, _: &mut Reader<'a, '_>) -> Self {
        Self
    }
}
