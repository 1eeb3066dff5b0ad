//! Tasks, executors and groups.

use super::{OPERATION, TASK};
use crate::packs::mesos::container::{self, mounting};
use crate::packs::mesos::{checks, environment, executor, group, launch, task};

macro_rules! run {
    ($id:literal $(, $resource:expr)*) => { task!($id, [$($resource),*], "command: {}") };
}

macro_rules! shared {
    () => {
        volume!("db", 64, "shared: {}")
    };
}

/// The executor `E1` runs, with these fields.
macro_rules! running {
    ($fields:literal $(, $more:expr)*) => {
        state!(agent: [list!("executor_infos", executor_info!($fields)) $(, $more)*])
    };
}

tables! {
    under "spec.accept.operations[0].launch.task_infos[0].command.environment.variables[0]"; {
        environment::TYPE => "type NotSupported"
        environment::MISSING => "value Required" {
            "a secret": variable!("type: SECRET") => "secret Required",
        }
        environment::EXTRA => "value Forbidden" {
            "a secret": variable!("value: a, secret: {}") => "secret Forbidden",
        }
        environment::SECRET_MISSING => "secret.reference Required" {
            "no type": variable!("type: SECRET, secret: {}") => "",
        }
        environment::SECRET_EXTRA => "secret.reference Forbidden"
        environment::SECRET_NUL => "secret.value.data Invalid" {
            "no type": variable!("type: SECRET, secret: {value: {data: AA}}") => "secret.value.data Invalid",
        }
    }
    under TASK; {
        container::ONE_ORIGIN => "container.volumes[0] Invalid" {
            "two": mounting!("host_path: /a, image: {type: DOCKER}") => "container.volumes[0] Invalid",
            "one of the wrong type": mounting!("host_path: 7")
                => "container.volumes[0].host_path TypeInvalid json-type",
        }
        container::SOURCE_TYPE => "container.volumes[0].source.type Required"
        container::SOURCE_BODY => "container.volumes[0].source.sandbox_path Required" {
            "CSI": mounting!("source: {type: CSI_VOLUME, csi_volume: {plugin_name: nfs}}")
                => "container.volumes[0].source.csi_volume.static_provisioning Required",
        }
        container::DOCKER_MISSING => "container.docker Required"
        container::DOCKER_NAME => "container.docker.parameters[0].key Forbidden" {
            "in a MESOS container": job!("container: {type: MESOS, docker: {image: a, parameters: [{key: \
                name, value: b}]}}") => "",
        }
        container::UNION => "container.docker Forbidden" {
            "the reverse": job!("container: {type: DOCKER, docker: {image: a}, mesos: {}}")
                => "container.mesos Forbidden",
        }
        checks::TYPE => "health_check.type Required" {
            "COMMAND is inferred": job!("health_check: {command: {value: a}}") => "",
            "not from both": job!("health_check: {command: {value: a}, http: {port: 80}}")
                => "health_check.type Required",
            "not for a check": job!("check: {http: {port: 80}}") => "check.type Required",
            "not in a group": pod!(task!("T1", "health_check: {http: {port: 80}}"))
                => "spec.accept.operations[0].launch_group.task_group.tasks[0].health_check.type Required",
        }
        checks::BODY => "check.tcp Required"
        checks::COMMAND_VALUE => "health_check.command.value Required" {
            "a check": job!("check: {type: COMMAND, command: {command: {}}}")
                => "check.command.command.value Required",
        }
        checks::HTTP_PATH => "check.http.path Invalid" {
            "of an inferred check": job!("health_check: {http: {port: 80, path: ''}}")
                => "health_check.http.path Invalid",
        }
        checks::HTTP_SCHEME => "health_check.http.scheme NotSupported"
        checks::SECONDS => "check.timeout_seconds Invalid"
        executor::COMMAND => "executor.command Required" {
            "no type": custom!() => "executor.command Required",
        }
        executor::GRACE_PERIOD => "executor.shutdown_grace_period.nanoseconds Invalid"
        executor::DIFFERS => "executor Invalid" {
            "defaults and labels": custom!("command: {value: ./executor, shell: true}, name: '', labels: \
                {labels: [{key: a}]}") => "",
            "a written type": custom!("type: CUSTOM, command: {value: ./executor}") => "executor Invalid",
            "resources as sums": custom!([scalar!("disk", 1), scalar!("mem", 16), scalar!("mem", 16),
                scalar!("cpus", 0.1)], "command: {value: ./executor}") => "",
            "a container is DOCKER by default": custom!("command: {value: ./executor}, container: {type: \
                MESOS}") => "executor Invalid",
            "URIs in any order": given!(running!("command: {uris: [{value: a}, {value: b}]}"),
                custom!("command: {uris: [{value: b, cache: true}, {value: a}]}")) => "",
            "arguments in theirs": given!(running!("command: {arguments: [a, b]}"),
                custom!("command: {arguments: [b, a]}")) => "executor Invalid",
            "data as bytes": given!(running!("command: {}, data: YQ=="), custom!("command: {}, data: YQ"))
                => "",
            "one started by this call": given!(state!(),
                accept!(launch!(task!("T1", executor!("command: {}")),
                    task!("T2", executor!("command: {value: a}")))))
                => "spec.accept.operations[0].launch.task_infos[1].executor Invalid",
        }
        executor::SHARE_CGROUPS => "executor.container.linux_info.share_cgroups Forbidden"
        task::ID_IN_USE => "task_id Duplicate" {
            "earlier in the call": accept!(launch!(run!("T2", scalar!("cpus", 1))),
                launch!(run!("T2", scalar!("cpus", 1))))
                => "spec.accept.operations[1].launch.task_infos[0].task_id Duplicate",
            "a lone task that has ended": given!(state!(agent: [concat!("tasks: ",
                known_task!("T1", "TASK_FAILED"))]), job!()) => "task_id Duplicate",
        }
        task::AGENT => "agent_id Invalid"
        task::KILL_GRACE => "kill_policy.grace_period.nanoseconds Invalid"
        task::MAX_COMPLETION => "max_completion_time.nanoseconds Invalid"
        task::NO_RESOURCES => "resources Required" {
            "an empty one will do": job!([scalar!("cpus", 0)]) => "",
        }
        task::LIMITS_CAPABILITY => "limits Forbidden"
        task::LIMITS_NAME => "limits[disk] NotSupported"
        task::LIMITS_NO_REQUEST => "limits[mem] Invalid"
        task::LIMITS_BELOW_REQUEST => "limits[cpus] Invalid" {
            "equal": job!([scalar!("cpus", 0.1), scalar!("cpus", 0.2)], "limits: {cpus: {value: 0.3}}") => "",
            "cpus are not rounded": job!("limits: {cpus: {value: 0.9999}}") => "limits[cpus] Invalid",
            "mem is": job!([scalar!("mem", 32.9)], "limits: {mem: {value: 32}}") => "",
            "negative": job!([scalar!("mem", 0.5)], "limits: {mem: {value: '-Infinity'}}")
                => "limits[mem] Invalid",
        }
        launch::COMMAND_OR_EXECUTOR => "Invalid" {
            "both": job!(executor!("command: {}")) => "Invalid",
        }
        launch::EXECUTOR_TYPE => "executor.type NotSupported"
        launch::EXECUTOR_SHARED => "executor.resources[2].shared Forbidden"
        launch::SHARE_CGROUPS => "container.linux_info.share_cgroups Forbidden"
        launch::EXECUTOR_SMALL => "executor.resources Invalid"
    }
    under "spec.accept.operations"; {
        launch::FIT => "[0].launch.task_infos[0].resources Invalid" {
            "the task that does not fit takes nothing":
                accept!(launch!(run!("T1", scalar!("cpus", 3)), run!("T2", scalar!("cpus", 2)),
                    run!("T3", scalar!("cpus", 1))))
                => "[0].launch.task_infos[1].resources Invalid",
            "nor does one with another fault": accept!(launch!(run!("", scalar!("cpus", 4)),
                run!("T2", scalar!("cpus", 4))))
                => "[0].launch.task_infos[0].task_id.value Required id-empty",
            "a port is given once": accept!(launch!(run!("T1", ports!(31000 to 31005)),
                run!("T2", ports!(31005 to 31005))))
                => "[0].launch.task_infos[1].resources Invalid",
            "a huge range is not expanded": job!([ports!(0 to "18446744073709551615")])
                => "[0].launch.task_infos[0].resources Invalid",
            "under other reservations": job!([scalar!("cpus", 1, "role: eng")])
                => "[0].launch.task_infos[0].resources Invalid",
            "a new executor counts": accept!(launch!(task!("T1", [scalar!("cpus", 4)],
                executor!("command: {}")))) => "[0].launch.task_infos[0].resources Invalid",
            "a running one does not": given!(running!("command: {}"),
                accept!(launch!(task!("T1", [scalar!("cpus", 4)], executor!("command: {}"))))) => "",
            "a shared volume is not used up": given!(state!(offered: [shared!()]),
                accept!(launch!(run!("T1", shared!()), run!("T2", shared!())))) => "",
            "until the next CREATE": given!(
                state!(offered: [shared!(), scalar!("disk", 8, reserved!("eng"))]),
                accept!(launch!(run!("T1", shared!())), create!(volume!("logs", 8)),
                    launch!(run!("T2", shared!())))
            ) => "[2].launch.task_infos[0].resources Invalid",
        }
    }
    under "spec.accept.operations[0].launch_group"; {
        executor::DEFAULT_COMMAND => "executor.command Forbidden"
        executor::DEFAULT_CONTAINER => "executor.container.type NotSupported"
        executor::DEFAULT_IMAGE => "executor.container.mesos.image Forbidden"
        executor::FRAMEWORK_ID => "executor.framework_id Required"
        group::EXECUTOR_TYPE => "executor.type Required"
        group::EXECUTOR_MINIMUM => "executor.resources Invalid" {
            "the least": accept!(group!(executor!([scalar!("cpus", 0.01), scalar!("mem", 32),
                scalar!("disk", 0.001)], "type: DEFAULT"))) => "",
            "less": accept!(group!(executor!([scalar!("cpus", 0.009), scalar!("mem", 32),
                scalar!("disk", 1)], "type: DEFAULT")))
                => "executor.resources Invalid",
        }
        group::EXECUTOR_DIFFERS => "task_group.tasks[0].executor Invalid" {
            "its framework id is not filled in": pod!(task!("T1",
                concat!("executor: {type: DEFAULT, executor_id: {value: E1}, ",
                list!("resources", scalar!("cpus", 0.1), scalar!("mem", 32), scalar!("disk", 1)), "}")))
                => "task_group.tasks[0].executor Invalid",
        }
        group::DOCKER => "task_group.tasks[0].container.type NotSupported" {
            "the executor": accept!(group!(executor!("type: CUSTOM, command: {}, container: {type: DOCKER, \
                docker: {image: a}}")))
                => "executor.container.type NotSupported",
        }
        group::NETWORK_HEALTH => "task_group.tasks[0].health_check.type Forbidden"
        group::LIMITS => "task_group.tasks[0].limits Forbidden"
        group::SHARE_CGROUPS => "task_group.tasks[1].container.linux_info.share_cgroups Invalid" {
            "a task that the executor has": given!(
                running!("type: DEFAULT",
                    list!("tasks", known_task!("T0", "TASK_RUNNING", "executor_id: {value: E1}"))),
                pod!(task!("T1", "container: {type: MESOS, linux_info: {share_cgroups: false}}"))
            ) => "task_group.tasks[0].container.linux_info.share_cgroups Invalid",
        }
    }
    under OPERATION; {
        group::FIT => "launch_group Invalid" {
            "each use of a shared volume takes a copy": given!(
                state!(offered: [scalar!("cpus", 1), scalar!("mem", 32), scalar!("disk", 1), shared!()]),
                pod!(task!("T1", [shared!()]), task!("T2", [shared!()]))
            ) => "launch_group Invalid",
            "not with another fault": pod!(task!("T1", [scalar!("cpus", 9)]), task!("T1"))
                => "launch_group.task_group.tasks[1].task_id Duplicate task-id-in-use",
        }
    }
}
