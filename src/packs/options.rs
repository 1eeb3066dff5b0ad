//! The settings that rules read.

use super::hazelcast::Release;

/// The settings of all packs.
#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub struct Options {
    /// Whether the Hazelcast operator may read Nodes, which NodePortExternalIP needs
    #[arg(long, env = "FIELDGATE_HAZELCAST_NODE_DISCOVERY", value_name = "BOOL", help_heading = "Packs")]
    #[arg(default_value_t = Self::default().hazelcast_node_discovery, action = clap::ArgAction::Set)]
    pub hazelcast_node_discovery: bool,

    /// The release of the Hazelcast operator, such as 5.17 [default: deny only what both 5.12 and 5.19 refuse]
    #[arg(long, env = "FIELDGATE_HAZELCAST_OPERATOR", value_name = "VERSION", help_heading = "Packs")]
    pub hazelcast_operator: Option<Release>,

    /// Whether the cluster is OpenShift, which the route of a ManagementCenter needs [default: unknown]
    #[arg(long, env = "FIELDGATE_HAZELCAST_OPENSHIFT", value_name = "BOOL", help_heading = "Packs")]
    pub hazelcast_openshift: Option<bool>,

    /// A user whose name starts with this is the Mesos principal named by the rest; if empty, every user is one
    #[arg(long, env = "FIELDGATE_MESOS_PRINCIPAL_PREFIX", value_name = "TEXT", help_heading = "Packs")]
    #[arg(default_value_t = Self::default().mesos_principal_prefix)]
    pub mesos_principal_prefix: String,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            hazelcast_node_discovery: true,
            hazelcast_operator: None,
            hazelcast_openshift: None,
            mesos_principal_prefix: "mesos:".to_owned(),
        }
    }
}
