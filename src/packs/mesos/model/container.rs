//! Commands, and the containers that they run in.

use super::{Labels, Marker, Message, Messages, Parameter, RequiredText, Text, Texts};
use crate::engine::reader::{Field, Map, Redacted, Unread, model};
use crate::packs::mesos::json::{Bytes, Choice, Required, enums};

enums! {
    VariableType { UNKNOWN VALUE SECRET }
    SecretType { UNKNOWN REFERENCE VALUE }
    ContainerType { DOCKER MESOS }
    VolumeMode { RW RO }
    ImageType { APPC DOCKER }
    VolumeSourceType { UNKNOWN DOCKER_VOLUME HOST_PATH SANDBOX_PATH SECRET CSI_VOLUME }
    PropagationMode { UNKNOWN HOST_TO_CONTAINER BIDIRECTIONAL }
    SandboxPathType { UNKNOWN SELF PARENT }
    CsiMode {
        UNKNOWN SINGLE_NODE_WRITER SINGLE_NODE_READER_ONLY
        MULTI_NODE_READER_ONLY MULTI_NODE_SINGLE_WRITER MULTI_NODE_MULTI_WRITER
    }
    DockerNetwork { HOST BRIDGE NONE USER }
    Protocol { IPv4 IPv6 }
    IpcMode { UNKNOWN PRIVATE SHARE_PARENT }
}

model! {
    pub struct Command<'a> {
        uris: Messages<'a, Uri<'a>>,
        environment: Redacted<Message<'a, Environment<'a>>>,
        shell: Field<'a, bool>,
        value: Text<'a>,
        arguments: Texts<'a>,
        user: Text<'a>,
    }
    pub struct Uri<'a> {
        value: RequiredText<'a>,
        executable: Field<'a, bool>,
        extract: Field<'a, bool>,
        cache: Field<'a, bool>,
        output_file: Text<'a>,
    }
    pub struct Environment<'a> { variables: Messages<'a, Variable<'a>> }
    pub struct Variable<'a> {
        name: RequiredText<'a>,
        kind: Choice<'a, VariableType> = "type",
        value: Text<'a>,
        secret: Message<'a, Secret<'a>>,
    }
    pub struct Secret<'a> {
        kind: Choice<'a, SecretType> = "type",
        reference: Message<'a, SecretReference<'a>>,
        value: Message<'a, SecretValue<'a>>,
    }
    pub struct SecretReference<'a> { name: RequiredText<'a>, key: Text<'a> }
    pub struct SecretValue<'a> { data: Required<'a, Bytes<'a>> }

    pub struct Container<'a> {
        kind: Required<'a, ContainerType> = "type",
        volumes: Messages<'a, Volume<'a>>,
        hostname: Text<'a>,
        docker: Message<'a, Docker<'a>>,
        mesos: Message<'a, MesosContainer<'a>>,
        network_infos: Messages<'a, Network<'a>>,
        linux_info: Message<'a, Linux<'a>>,
        rlimit_info: Field<'a, Unread>,
        tty_info: Message<'a, Tty<'a>>,
    }
    pub struct MesosContainer<'a> { image: Message<'a, Image<'a>> }
    pub struct Tty<'a> { window_size: Message<'a, WindowSize<'a>> }
    pub struct WindowSize<'a> { rows: Required<'a, u32>, columns: Required<'a, u32> }
    pub struct Docker<'a> {
        image: RequiredText<'a>,
        network: Choice<'a, DockerNetwork>,
        port_mappings: Messages<'a, PortMapping<'a>>,
        privileged: Field<'a, bool>,
        parameters: Messages<'a, Parameter<'a>>,
        force_pull_image: Field<'a, bool>,
        volume_driver: Text<'a>,
    }
    pub struct PortMapping<'a> { host_port: Required<'a, u32>, container_port: Required<'a, u32>,
        protocol: Text<'a> }
    pub struct Network<'a> {
        ip_addresses: Messages<'a, IpAddress<'a>>,
        name: Text<'a>,
        groups: Texts<'a>,
        labels: Message<'a, Labels<'a>>,
        port_mappings: Messages<'a, PortMapping<'a>>,
    }
    pub struct IpAddress<'a> { protocol: Choice<'a, Protocol>, ip_address: Text<'a> }
    pub struct Linux<'a> {
        capability_info: Field<'a, Unread>,
        bounding_capabilities: Field<'a, Unread>,
        effective_capabilities: Field<'a, Unread>,
        share_pid_namespace: Field<'a, bool>,
        seccomp: Message<'a, Seccomp<'a>>,
        ipc_mode: Choice<'a, IpcMode>,
        shm_size: Field<'a, u32>,
        share_cgroups: Field<'a, bool>,
    }
    pub struct Seccomp<'a> { profile_name: Text<'a>, unconfined: Field<'a, bool> }

    pub struct Image<'a> {
        kind: Required<'a, ImageType> = "type",
        appc: Message<'a, AppcImage<'a>>,
        docker: Message<'a, DockerImage<'a>>,
        cached: Field<'a, bool>,
    }
    pub struct AppcImage<'a> { name: RequiredText<'a>, id: Text<'a>, labels: Message<'a, Labels<'a>> }
    pub struct DockerImage<'a> {
        name: RequiredText<'a>,
        credential: Redacted<Message<'a, Credential<'a>>>,
        config: Redacted<Message<'a, Secret<'a>>>,
    }
    pub struct Credential<'a> { principal: RequiredText<'a>, secret: Text<'a> }

    pub struct Volume<'a> {
        mode: Required<'a, VolumeMode>,
        container_path: RequiredText<'a>,
        host_path: Text<'a>,
        image: Message<'a, Image<'a>>,
        source: Message<'a, VolumeSource<'a>>,
    }
    pub struct VolumeSource<'a> {
        kind: Choice<'a, VolumeSourceType> = "type",
        docker_volume: Message<'a, DockerVolume<'a>>,
        host_path: Message<'a, HostPath<'a>>,
        sandbox_path: Message<'a, SandboxPath<'a>>,
        secret: Redacted<Message<'a, Secret<'a>>>,
        csi_volume: Message<'a, CsiVolume<'a>>,
    }
    pub struct DockerVolume<'a> { driver: Text<'a>, name: RequiredText<'a>, driver_options: Message<'a,
        Parameters<'a>> }
    pub struct Parameters<'a> { parameter: Messages<'a, Parameter<'a>> }
    pub struct HostPath<'a> { path: RequiredText<'a>, mount_propagation: Message<'a, Propagation<'a>> }
    pub struct Propagation<'a> { mode: Choice<'a, PropagationMode> }
    pub struct SandboxPath<'a> { kind: Choice<'a, SandboxPathType> = "type", path: RequiredText<'a> }
    pub struct CsiVolume<'a> { plugin_name: RequiredText<'a>, static_provisioning: Message<'a,
        CsiProvisioning<'a>> }
    pub struct CsiProvisioning<'a> {
        volume_id: RequiredText<'a>,
        volume_capability: Required<'a, &'a CsiCapability<'a>>,
        node_stage_secrets: Redacted<Map<'a, &'a Secret<'a>>>,
        node_publish_secrets: Redacted<Map<'a, &'a Secret<'a>>>,
        volume_context: Map<'a, &'a str>,
    }
    pub struct CsiCapability<'a> {
        block: Message<'a, Marker>,
        mount: Message<'a, CsiMount<'a>>,
        access_mode: Required<'a, &'a CsiAccess<'a>>,
    }
    pub struct CsiMount<'a> { fs_type: Text<'a>, mount_flags: Texts<'a> }
    pub struct CsiAccess<'a> { mode: Required<'a, CsiMode> }
}

impl<'a> Command<'a> {
    pub fn variables(&self) -> impl Iterator<Item = &'a Variable<'a>> + use<'a> {
        self.environment.get().into_iter().flat_map(|environment| environment.variables.values())
    }
}

impl<'a> Message<'a, Container<'a>> {
    /// `linux_info.share_cgroups`, if it is written as `value`.
    pub fn share_cgroups_written(&self, value: bool) -> Option<&'a Field<'a, bool>> {
        Some(&self.get()?.linux_info.get()?.share_cgroups).filter(|field| field.get() == Some(value))
    }

    /// Whether it shares its executor's cgroups, as it does by default. `None` if that is unreadable.
    pub fn shares_cgroups(&self) -> Option<bool> {
        let Some(container) = self.readable()? else { return Some(true) };
        container.linux_info.readable()?.map_or(Some(true), |linux| linux.share_cgroups.or(true))
    }
}
