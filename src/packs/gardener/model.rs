//! The fields of both kinds. The legacy kind has fewer of them, and wider integers.

use crate::engine::reader::{Amount, Field, List, Map, Place, Section, model};

pub type Text<'a> = Field<'a, &'a str>;

model! {
    pub struct MachineClass<'a> {
        /// Read later, in a dialect of its own.
        provider_spec: Place<'a> = "providerSpec",
        secret_ref: Section<'a, SecretRef<'a>> = "secretRef",
        credentials_secret_ref: Section<'a, SecretRef<'a>> = "credentialsSecretRef",
        node_template: Field<'a, &'a NodeTemplate<'a>> = "nodeTemplate",
    }

    pub struct SecretRef<'a> {
        name: Text<'a>,
        namespace: Text<'a>,
    }

    pub struct NodeTemplate<'a> {
        capacity: Map<'a, Amount<'a>>,
        virtual_capacity: Map<'a, Amount<'a>> = "virtualCapacity",
        instance_type: Text<'a> = "instanceType",
        region: Text<'a>,
        zone: Text<'a>,
        architecture: Text<'a>,
    }

    pub struct ProviderSpec<'a> {
        api_version: Text<'a> = "apiVersion",
        ami: Text<'a>,
        region: Text<'a>,
        machine_type: Text<'a> = "machineType",
        key_name: Text<'a> = "keyName",
        spot_price: Text<'a> = "spotPrice",
        ebs_optimized: Field<'a, bool> = "ebsOptimized",
        monitoring: Field<'a, bool>,
        source_checks: Field<'a, bool> = "srcAndDstChecksEnabled",
        tags: Map<'a, &'a str>,
        iam: Section<'a, Iam<'a>>,
        block_devices: List<'a, &'a Device<'a>> = "blockDevices",
        network_interfaces: List<'a, &'a Interface<'a>> = "networkInterfaces",
        reservation: Section<'a, Reservation<'a>> = "capacityReservation",
        metadata_options: Section<'a, MetadataOptions<'a>> = "instanceMetadataOptions",
        cpu_options: Section<'a, CpuOptions<'a>> = "cpuOptions",
        placement: Section<'a, Placement<'a>>,
        market_options: Section<'a, MarketOptions<'a>> = "instanceMarketOptions",
    }

    pub struct Iam<'a> {
        name: Text<'a>,
        arn: Text<'a>,
    }

    pub struct Device<'a> {
        name: Text<'a> = "deviceName",
        no_device: Text<'a> = "noDevice",
        virtual_name: Text<'a> = "virtualName",
        ebs: Section<'a, Volume<'a>>,
    }

    pub struct Volume<'a> {
        kind: Text<'a> = "volumeType",
        size: Field<'a, i32> = "volumeSize",
        iops: Field<'a, i32>,
        throughput: Field<'a, i32>,
        encrypted: Field<'a, bool>,
        delete_on_termination: Field<'a, bool> = "deleteOnTermination",
        kms_key: Text<'a> = "kmsKeyID",
        snapshot: Text<'a> = "snapshotID",
    }

    pub struct Interface<'a> {
        subnet: Text<'a> = "subnetID",
        security_groups: List<'a, &'a str> = "securityGroupIDs",
        description: Text<'a>,
        kind: Text<'a> = "interfaceType",
        device_index: Field<'a, i32> = "deviceIndex",
        card_index: Field<'a, i32> = "networkCardIndex",
        ipv6_addresses: Field<'a, i32> = "ipv6AddressCount",
        ipv6_prefixes: Field<'a, i32> = "ipv6PrefixCount",
        primary_ipv6: Field<'a, bool> = "primaryIpv6",
        public_address: Field<'a, bool> = "associatePublicIPAddress",
        delete_on_termination: Field<'a, bool> = "deleteOnTermination",
    }

    pub struct Reservation<'a> {
        preference: Text<'a> = "capacityReservationPreference",
        id: Text<'a> = "capacityReservationId",
        group: Text<'a> = "capacityReservationResourceGroupArn",
    }

    pub struct MetadataOptions<'a> {
        endpoint: Text<'a> = "httpEndpoint",
        tokens: Text<'a> = "httpTokens",
        ipv6: Text<'a> = "httpProtocolIpv6",
        hop_limit: Field<'a, i32> = "httpPutResponseHopLimit",
    }

    pub struct CpuOptions<'a> {
        cores: Field<'a, i32> = "coreCount",
        threads_per_core: Field<'a, i32> = "threadsPerCore",
        sev_snp: Text<'a> = "amdSevSnp",
    }

    pub struct Placement<'a> {
        group: Text<'a> = "groupId",
        tenancy: Text<'a>,
        host: Text<'a> = "hostId",
        affinity: Text<'a>,
        partition: Field<'a, i32> = "partitionNumber",
    }

    pub struct MarketOptions<'a> {
        kind: Text<'a> = "marketType",
    }
}

model! {
    pub struct LegacyClass<'a> {
        metadata: Section<'a, Metadata<'a>>,
        spec: Section<'a, LegacySpec<'a>>,
    }

    pub struct Metadata<'a> {
        name: Text<'a>,
        generate_name: Text<'a> = "generateName",
    }

    pub struct LegacySpec<'a> {
        ami: Text<'a>,
        region: Text<'a>,
        machine_type: Text<'a> = "machineType",
        key_name: Text<'a> = "keyName",
        spot_price: Text<'a> = "spotPrice",
        ebs_optimized: Field<'a, bool> = "ebsOptimized",
        monitoring: Field<'a, bool>,
        tags: Map<'a, &'a str>,
        iam: Section<'a, Iam<'a>>,
        block_devices: List<'a, &'a LegacyDevice<'a>> = "blockDevices",
        network_interfaces: List<'a, &'a LegacyInterface<'a>> = "networkInterfaces",
        secret_ref: Section<'a, SecretRef<'a>> = "secretRef",
        credentials_secret_ref: Section<'a, SecretRef<'a>> = "credentialsSecretRef",
    }

    pub struct LegacyDevice<'a> {
        name: Text<'a> = "deviceName",
        no_device: Text<'a> = "noDevice",
        virtual_name: Text<'a> = "virtualName",
        ebs: Section<'a, LegacyVolume<'a>>,
    }

    pub struct LegacyVolume<'a> {
        kind: Text<'a> = "volumeType",
        size: Field<'a, i64> = "volumeSize",
        iops: Field<'a, i64>,
        encrypted: Field<'a, bool>,
        delete_on_termination: Field<'a, bool> = "deleteOnTermination",
        kms_key: Text<'a> = "kmsKeyID",
        snapshot: Text<'a> = "snapshotID",
    }

    pub struct LegacyInterface<'a> {
        subnet: Text<'a> = "subnetID",
        security_groups: List<'a, &'a str> = "securityGroupIDs",
        description: Text<'a>,
        public_address: Field<'a, bool> = "associatePublicIPAddress",
        delete_on_termination: Field<'a, bool> = "deleteOnTermination",
    }
}
