//! Whether two ExecutorInfos describe the same executor, by the fields that Mesos compares and no others.

use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::LazyLock;

use super::items::Items;
use super::json::Bytes;
use super::model::{
    Command, Container, ContainerType, Discovery, Docker, DockerNetwork, Text, Visibility, WholeExecutor,
    sorted,
};

/// Keyed anew in each process, so that nobody can make two executors look alike.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);

const FIELDS: [&str; 10] = [
    "type",
    "executor_id",
    "framework_id",
    "name",
    "source",
    "data",
    "resources",
    "command",
    "container",
    "discovery",
];

/// A hash of each of [`FIELDS`], so that an executor can be compared after its model is gone.
#[derive(Clone, Copy)]
pub struct Fingerprint([u64; FIELDS.len()]);

impl Fingerprint {
    /// `None` if a part of it is not valid. `other_framework` is the id that it names, unless that is the caller's.
    pub fn of(
        executor: WholeExecutor<'_>,
        other_framework: Option<&str>,
        resources: &Items<'_>,
    ) -> Option<Self> {
        if !executor.is_whole {
            return None;
        }
        let resources = resources.sum()?;
        Some(Self([
            hash(executor.kind.get()),
            hash(executor.executor_id.id()),
            hash(other_framework),
            hash(text(&executor.name)),
            hash(text(&executor.source)),
            hash(executor.data.get().map(Bytes::to_vec).unwrap_or_default()),
            hash(resources),
            command(executor.command.get()),
            container(executor.container.get()),
            discovery(executor.discovery.get()),
        ]))
    }

    /// The fields in which they differ, if there are any.
    pub fn differences(self, other: Self) -> Option<String> {
        let pairs = self.0.iter().zip(other.0).zip(FIELDS);
        let fields: Vec<&str> =
            pairs.filter(|((own, other), _)| *own != other).map(|(_, field)| field).collect();
        (!fields.is_empty()).then(|| fields.join(", "))
    }
}

fn hash(value: impl Hash) -> u64 {
    HASHER.hash_one(value)
}

fn text<'a>(field: &Text<'a>) -> &'a str {
    field.get().unwrap_or_default()
}

// In what follows, an absent message is one whose fields all have their defaults.

fn command(command: Option<&Command<'_>>) -> u64 {
    let uris = command.into_iter().flat_map(|command| command.uris.values());
    let variables = command.into_iter().flat_map(Command::variables);
    hash((
        command.map_or(("", "", Some(true)), |command| {
            (text(&command.value), text(&command.user), command.shell.or(true))
        }),
        Vec::from_iter(command.into_iter().flat_map(|command| command.arguments.values())),
        sorted(uris.map(|uri| {
            (text(&uri.value), uri.executable.or(false), uri.extract.or(true), text(&uri.output_file))
        })),
        sorted(variables.map(|variable| (text(&variable.name), text(&variable.value)))),
    ))
}

fn container(container: Option<&Container<'_>>) -> u64 {
    let volumes = container.into_iter().flat_map(|container| container.volumes.values());
    hash((
        container.map_or((Some(ContainerType::DOCKER), ""), |container| {
            (container.kind.get(), text(&container.hostname))
        }),
        sorted(
            volumes.map(|volume| (text(&volume.container_path), text(&volume.host_path), volume.mode.get())),
        ),
        docker(container.and_then(|container| container.docker.get())),
    ))
}

fn docker(docker: Option<&Docker<'_>>) -> u64 {
    let mappings = docker.into_iter().flat_map(|docker| docker.port_mappings.values());
    let parameters = docker.into_iter().flat_map(|docker| docker.parameters.values());
    hash((
        docker.map_or("", |docker| text(&docker.image)),
        docker.and_then(|docker| docker.network.get()).unwrap_or(DockerNetwork::HOST),
        docker.and_then(|docker| docker.privileged.get()).unwrap_or(false),
        docker.and_then(|docker| docker.force_pull_image.get()).unwrap_or(false),
        sorted(
            mappings.map(|mapping| {
                (mapping.host_port.get(), mapping.container_port.get(), text(&mapping.protocol))
            }),
        ),
        sorted(parameters.map(|parameter| (text(&parameter.key), text(&parameter.value)))),
    ))
}

fn discovery(discovery: Option<&Discovery<'_>>) -> u64 {
    let ports = discovery
        .and_then(|discovery| discovery.ports.get())
        .into_iter()
        .flat_map(|list| list.ports.values());
    hash((
        discovery.and_then(|discovery| discovery.visibility.get()).unwrap_or(Visibility::FRAMEWORK),
        discovery.map_or([""; 4], |discovery| {
            [&discovery.name, &discovery.environment, &discovery.location, &discovery.version].map(text)
        }),
        sorted(ports.map(|port| {
            (
                port.number.get(),
                text(&port.name),
                text(&port.protocol),
                port.visibility.or(Visibility::FRAMEWORK),
            )
        })),
        discovery.map(|discovery| discovery.labels.pairs()).unwrap_or_default(),
    ))
}
