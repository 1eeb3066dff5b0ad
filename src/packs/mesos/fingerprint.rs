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
        let resources = resources.sum().filter(|_| executor.is_whole)?;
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
    let uris = command.into_iter().flat_map(|it| it.uris.values());
    let variables = command.into_iter().flat_map(Command::variables);
    hash((
        command.map_or(("", "", Some(true)), |it| (text(&it.value), text(&it.user), it.shell.or(true))),
        Vec::from_iter(command.into_iter().flat_map(|it| it.arguments.values())),
        sorted(uris.map(|it| {
            (text(&it.value), it.executable.or(false), it.extract.or(true), text(&it.output_file))
        })),
        sorted(variables.map(|it| (text(&it.name), text(&it.value)))),
    ))
}

fn container(container: Option<&Container<'_>>) -> u64 {
    let volumes = container.into_iter().flat_map(|it| it.volumes.values());
    hash((
        container.map_or((Some(ContainerType::DOCKER), ""), |it| (it.kind.get(), text(&it.hostname))),
        sorted(volumes.map(|it| (text(&it.container_path), text(&it.host_path), it.mode.get()))),
        docker(container.and_then(|it| it.docker.get())),
    ))
}

fn docker(docker: Option<&Docker<'_>>) -> u64 {
    let mappings = docker.into_iter().flat_map(|it| it.port_mappings.values());
    let parameters = docker.into_iter().flat_map(|it| it.parameters.values());
    hash((
        docker.map_or("", |it| text(&it.image)),
        docker.and_then(|it| it.network.get()).unwrap_or(DockerNetwork::HOST),
        docker.and_then(|it| it.privileged.get()).unwrap_or(false),
        docker.and_then(|it| it.force_pull_image.get()).unwrap_or(false),
        sorted(mappings.map(|it| (it.host_port.get(), it.container_port.get(), text(&it.protocol)))),
        sorted(parameters.map(|it| (text(&it.key), text(&it.value)))),
    ))
}

fn discovery(discovery: Option<&Discovery<'_>>) -> u64 {
    let ports = discovery.and_then(|it| it.ports.get()).into_iter().flat_map(|it| it.ports.values());
    hash((
        discovery.and_then(|it| it.visibility.get()).unwrap_or(Visibility::FRAMEWORK),
        discovery.map_or([""; 4], |it| [&it.name, &it.environment, &it.location, &it.version].map(text)),
        sorted(ports.map(|it| {
            (it.number.get(), text(&it.name), text(&it.protocol), it.visibility.or(Visibility::FRAMEWORK))
        })),
        discovery.map(|it| it.labels.pairs()).unwrap_or_default(),
    ))
}
