//! The writes that no policy applies to, so that none can keep a node from joining or the server from starting.
//!
//! The chart's match conditions keep these from being sent at all, which also holds while the server is down. This
//! is for a registration that was written by hand.

use crate::engine::{Request, User};

const CONTROLLER_MANAGER: &str = "system:kube-controller-manager";

/// Whether policies pass this write over. `own_user` is the server's.
pub fn is_exempt(request: &Request<'_>, own_user: Option<&str>) -> bool {
    let user = &request.user;
    let is_node = user.name.starts_with("system:node:") && is_in_group(user, "system:nodes");
    if is_node || user.name == "system:apiserver" || own_user == Some(user.name) {
        return true;
    }
    match (&*request.kind.group, &*request.kind.name) {
        ("certificates.k8s.io", _) => is_in_group(user, "system:bootstrappers"),
        ("", "ConfigMap") => {
            request.namespace == "kube-public"
                && matches!(
                    user.name,
                    CONTROLLER_MANAGER | "system:serviceaccount:kube-system:bootstrap-signer"
                )
        }
        ("", "Node") => {
            matches!(user.name, CONTROLLER_MANAGER | "system:cloud-controller-manager")
                || is_in_group(user, "system:serviceaccounts:kube-system")
        }
        _ => false,
    }
}

fn is_in_group(user: &User<'_>, group: &str) -> bool {
    let groups = user.info.and_then(|info| info.get("groups"));
    groups.is_some_and(|groups| groups.items().any(|member| member.as_str() == Some(group)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::json::Document;

    #[test]
    fn each_user_is_exempt_only_for_what_a_node_or_the_server_needs() {
        let (csr, node, config_map) =
            (("certificates.k8s.io/v1", "CertificateSigningRequest"), ("v1", "Node"), ("v1", "ConfigMap"));
        let bootstrapper = ("system:bootstrap:abcdef", "system:bootstrappers");
        let in_kube_system = |name| (name, "system:serviceaccounts:kube-system");
        let controller = in_kube_system("system:serviceaccount:kube-system:node-controller");
        let signer = in_kube_system("system:serviceaccount:kube-system:bootstrap-signer");
        let cases = [
            (bootstrapper, csr, "", true),
            (bootstrapper, node, "", false),
            (("system:bootstrap:abcdef", "developers"), csr, "", false),
            (controller, node, "", true),
            (controller, config_map, "kube-public", false),
            ((CONTROLLER_MANAGER, ""), node, "", true),
            (signer, config_map, "kube-public", true),
            (signer, config_map, "shop", false),
            (("system:apiserver", ""), config_map, "shop", true),
            (("system:node:one", "system:nodes"), config_map, "shop", true),
            (("system:node:one", "developers"), config_map, "shop", false),
            (("server", ""), config_map, "shop", true),
            (("admin", "system:masters"), node, "", false),
        ];
        for ((name, group), (api_version, kind), namespace, expected) in cases {
            let info = Document::parse(json!({"groups": [group]}).to_string()).unwrap();
            let object =
                Document::parse(json!({"apiVersion": api_version, "kind": kind}).to_string()).unwrap();
            let mut request = Request::write(object.root(), None, namespace);
            request.user = User { name, info: Some(info.root()) };
            assert_eq!(is_exempt(&request, Some("server")), expected, "{name} writes a {kind}");
        }
    }
}
