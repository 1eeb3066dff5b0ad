//! Pods and their containers.

use crate::json::Draft;

const CONTAINER_LISTS: [&str; 2] = ["containers", "initContainers"];

pub fn apply(type_name: &str, value: &mut Draft<'_>) {
    match type_name {
        "core.v1.Pod" => {
            if let Some(spec) = value.get_mut("spec") {
                bare_pod_spec(spec);
            }
        }
        "core.v1.PodSpec" => pod_spec(value),
        "core.v1.Container" | "core.v1.EphemeralContainer" => {
            let pull_policy = if is_latest(value.text_at(&["image"])) { "Always" } else { "IfNotPresent" };
            value.set_default("imagePullPolicy", pull_policy);
            value.set_default("terminationMessagePath", "/dev/termination-log");
            value.set_default("terminationMessagePolicy", "File");
        }
        "core.v1.ContainerPort" => value.set_default("protocol", "TCP"),
        "core.v1.Probe" => {
            value.set_default("timeoutSeconds", 1);
            value.set_default("periodSeconds", 10);
            value.set_default("successThreshold", 1);
            value.set_default("failureThreshold", 3);
        }
        "core.v1.HTTPGetAction" => {
            value.set_default("path", "/");
            value.set_default("scheme", "HTTP");
        }
        "core.v1.ObjectFieldSelector" => value.set_default("apiVersion", "v1"),
        _ => {}
    }
}

fn pod_spec(spec: &mut Draft<'_>) {
    spec.set_default("dnsPolicy", "ClusterFirst");
    spec.set_default("restartPolicy", "Always");
    spec.set_default("schedulerName", "default-scheduler");
    spec.set_default("securityContext", Draft::EMPTY);
    spec.set_default("terminationGracePeriodSeconds", 30);
    // `serviceAccount` is the old name. The server keeps both, and the new one wins.
    if let Some(account) = spec.copy_of(&["serviceAccountName"]).or_else(|| spec.copy_of(&["serviceAccount"]))
    {
        spec.set("serviceAccountName", account.clone());
        spec.set("serviceAccount", account);
    }
}

/// What a Pod gets, and a template does not.
fn bare_pod_spec(spec: &mut Draft<'_>) {
    spec.set_default("enableServiceLinks", true);
    if spec.integer_at(&["terminationGracePeriodSeconds"]).is_some_and(|seconds| seconds < 0) {
        spec.set("terminationGracePeriodSeconds", 1);
    }
    if spec.copy_of(&["hostNetwork"]).and_then(|flag| flag.as_bool()) != Some(true) {
        return;
    }
    for list in CONTAINER_LISTS {
        for port in spec.each_in(list).flat_map(|container| container.each_in("ports")) {
            if let Some(number) = port.integer_at(&["containerPort"]).filter(|number| *number != 0) {
                port.set_default("hostPort", number);
            }
        }
    }
}

/// Whether an image has the tag `latest`, or neither tag nor digest. A malformed reference has no tag at all.
fn is_latest(image: &str) -> bool {
    let (tagged, digest) =
        image.split_once('@').map_or((image, None), |(tagged, digest)| (tagged, Some(digest)));
    match tagged.rsplit_once(':') {
        Some((name, tag)) if !tag.contains('/') => {
            tag == "latest" && is_image_name(name) && digest.is_none_or(is_digest)
        }
        _ => digest.is_none() && is_image_name(tagged),
    }
}

fn is_image_name(name: &str) -> bool {
    let path = match name.split_once('/') {
        Some((host, path)) if is_registry(host) => path,
        _ => name,
    };
    path.split('/').all(is_path_component)
}

fn is_registry(host: &str) -> bool {
    !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-:[]".contains(c))
}

/// Lower-case words, joined by `.`, `_`, `__` or dashes.
fn is_path_component(component: &str) -> bool {
    let is_word_character = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_separator = |text: &str| matches!(text, "." | "_" | "__") || text.bytes().all(|byte| byte == b'-');
    component.starts_with(is_word_character)
        && component.ends_with(is_word_character)
        && component.split(is_word_character).all(is_separator)
}

fn is_digest(digest: &str) -> bool {
    digest.split_once(':').is_some_and(|(algorithm, hex)| {
        matches!((algorithm, hex.len()), ("sha256", 64) | ("sha384", 96) | ("sha512", 128))
            && hex.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_well_formed_image_without_a_fixed_version_is_latest() {
        let digest = format!("sha256:{}", "a".repeat(64));
        for image in ["web", "web:latest", "Host.example:5000/a/b__c", &format!("web:latest@{digest}")] {
            assert!(is_latest(image), "{image}");
        }
        for image in
            ["", "web:1", "web ", "Web", "web:", "a//b", "a..b", "host:5000/web:1", &format!("web@{digest}")]
        {
            assert!(!is_latest(image), "{image}");
        }
    }
}
