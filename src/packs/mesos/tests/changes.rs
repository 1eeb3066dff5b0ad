//! Operations on reservations, volumes and disks.

use super::OPERATION;
use crate::packs::mesos::reserve::{self, reserving};
use crate::packs::mesos::volumes::{self, creating, destroying};
use crate::packs::mesos::{disks, operations, resize};

macro_rules! cpus {
    ($amount:literal, $($role:literal),+) => { scalar!("cpus", $amount, reserved!($($role),+)) };
}

macro_rules! disk {
    ($size:literal) => {
        scalar!("disk", $size, reserved!("eng"))
    };
}

tables! {
    under "spec.accept.operations"; {
        operations::TYPE => "[0].type Required" {
            "UNKNOWN": accept!("{type: UNKNOWN}") => "[0].type Required",
        }
        operations::BODY => "[0].launch_group Required"
        operations::ID_LAUNCH => "[0].id Forbidden"
        operations::ID_CAPABILITY => "[0].id Forbidden" {
            "a provider gives feedback itself": given!(
                state!(agent: [capable!("RESOURCE_PROVIDER")], offered: [provided!("type: RAW, id: a")]),
                accept!(concat!("{type: DESTROY_DISK, id: {value: op}, destroy_disk: {source: ",
                    provided!("type: RAW, id: a"), "}}"))
            ) => "",
        }
        operations::FIT => "[0].create.volumes Invalid" {
            "there and back": accept!(reserve!(disk!(64)), create!(volume!("db", 64)),
                destroy!(volume!("db", 64)), unreserve!(disk!(64)),
                launch!(task!("T1", [scalar!("disk", 1024)], "command: {}"))) => "",
            "what is reserved is gone": accept!(reserve!(cpus!(4, "eng")), launch!(task!("T1", "command: {}")))
                => "[1].launch.task_infos[0].resources Invalid launch-fit",
            "the steps that did fit are undone": accept!(reserve!(disk!(64)),
                create!(volume!("a", 40), volume!("b", 40)), create!(volume!("a", 64)))
                => "[1].create.volumes Invalid",
            "a MOUNT disk makes one volume": given!(
                state!(offered: [scalar!("disk", 64, reserved!("eng"), "disk: {source: {type: MOUNT}}")]),
                accept!(create!(volume!("a", 64; "source: {type: MOUNT}"),
                    volume!("b", 64; "source: {type: MOUNT}")))
            ) => "[0].create.volumes Invalid",
            "a resized volume is not usable yet": given!(
                state!(agent: [capable!("RESIZE_VOLUME")], offered: [volume!("db", 64)]),
                accept!(operation!("SHRINK_VOLUME", "shrink_volume", concat!("volume: ", volume!("db", 64)),
                    "subtract: {value: 4}"),
                    destroy!(volume!("db", 60)))
            ) => "[1].destroy.volumes Invalid",
        }
        volumes::COPIES => "[0].destroy.volumes[0] Forbidden" {
            "a task of this call uses it": accept!(launch!(task!("T1", [volume!("db", 64, "shared: {}")],
                "command: {}")), destroy!(volume!("db", 64, "shared: {}")))
                => "[1].destroy.volumes[0] Forbidden destroy-in-use",
        }
    }
    under OPERATION; {
        reserve::NONE => "reserve.resources Required" {
            "an empty resource counts here": accept!(reserve!(cpus!(0, "eng"))) => "",
            "but not in a DESTROY": accept!(destroy!(volume!("db", 0))) => "destroy.volumes Required",
        }
        reserve::NOT_DYNAMIC => "reserve.resources[0] Invalid" {
            "unreserving": accept!(unreserve!(scalar!("cpus", 1))) => "unreserve.resources[0] Invalid",
        }
        reserve::ALLOCATION_ROLE => "reserve.resources[0].reservations[0].role Invalid" {
            "the old format": accept!(reserve!(scalar!("cpus", 1, "role: ads, reservation: {}")))
                => "reserve.resources[0].role Invalid",
        }
        reserve::FRAMEWORK_ROLE => "reserve.resources[0].reservations[0].role Forbidden"
        reserve::SOURCE_SCHEDULER => "reserve.source Forbidden"
        reserve::UNRESERVE_VOLUME => "unreserve.resources[0].disk.persistence Forbidden"
        volumes::SHARED_CAPABILITY => "create.volumes[0].shared Forbidden" {
            "it has it": given!(
                with!(framework!("role: eng, capabilities: [{type: SHARED_RESOURCES}]"), agent!(),
                    offer!(disk!(64))),
                accept!(create!(volume!("db", 64, "shared: {}")))
            ) => "",
            "the framework's principal acts": given!(
                with!(framework!("role: eng, principal: batch"), agent!(), offer!(disk!(64))),
                    accept!(create!(volume!("db", 64)))
            ) => "create.volumes[0].disk.persistence.principal Required create-principal",
        }
        disks::CAPABILITY => "destroy_disk Forbidden"
        disks::PROVIDER => "destroy_disk.source.provider_id Required"
        disks::SOURCE_TYPE => "create_disk.source.disk.source.type NotSupported" {
            "no disk at all": destroy_disk!(scalar!("disk", 1, "provider_id: {value: P1}"))
                => "destroy_disk.source.disk.source.type NotSupported",
        }
        disks::TARGET_TYPE => "create_disk.target_type NotSupported"
        disks::PROFILE => "create_disk.target_profile Forbidden" {
            "neither": create_disk!(provided!("type: RAW, id: a"), "target_type: MOUNT")
                => "create_disk.target_profile Required",
        }
        disks::ID => "destroy_disk.source.disk.source.id Required"
        disks::VOLUME => "destroy_disk.source.disk.persistence Forbidden"
    }
    under "spec.reserve_resources"; {
        reserve::PROVIDER_SINGLE => "resources[1].provider_id Invalid"
        reserve::HIERARCHICAL_ROLE => "resources[0].reservations[0].role Forbidden"
        reserve::REFINEMENT => "resources[0].reservations Forbidden"
        reserve::PRINCIPAL => "resources[0].reservations[0].principal Forbidden" {
            "none": reserving!(cpus!(1, "eng")) => "resources[0].reservations[0].principal Required",
            "the caller has none": given!("{user: ops}", reserving!(cpus!(1, "eng"))) => "",
        }
        reserve::ALLOCATED => "resources[0].allocation_info Forbidden"
        reserve::SOURCE_UNIFORM => "source[1] Invalid"
        reserve::SOURCE_DIFFERS => "resources Invalid" {
            "an empty source": reserving!(cpus!(1, "eng"); cpus!(0, "ads")) => "source Required resources-none",
        }
    }
    under "spec"; {
        volumes::NOT_A_VOLUME => "create_volumes.volumes[0].disk.persistence Required" {
            "it is not looked for as well": destroying!(disk!(64))
                => "destroy_volumes.volumes[0].disk.persistence Required",
        }
        volumes::READ_ONLY => "create_volumes.volumes[0].disk.volume.mode NotSupported"
        volumes::PRINCIPAL => "create_volumes.volumes[0].disk.persistence.principal Required"
        volumes::UNKNOWN => "destroy_volumes.volumes[0] NotFound" {
            "allocation is ignored": destroying!(volume!("db", 64, "allocation_info: {role: eng}")) => "",
            "a provider's": destroying!(volume!("other", 1, "provider_id: {value: P1}")) => "",
            "its id is taken": creating!(volume!("db", 1))
                => "create_volumes.volumes[0].disk.persistence.id Duplicate persistence-id-unique",
        }
        volumes::IN_USE => "destroy_volumes.volumes[0] Forbidden" {
            "by an executor": given!(
                with!(agent!(list!("checkpointed_resources", volume!("db", 64)),
                    list!("executor_infos", executor_info!([volume!("db", 64)])))),
                destroying!(volume!("db", 64))
            ) => "destroy_volumes.volumes[0] Forbidden",
            "by an unreachable task": given!(
                with!(agent!(list!("checkpointed_resources", volume!("db", 64)),
                    list!("tasks", known_task!("T1", "TASK_UNREACHABLE",
                        list!("resources", volume!("db", 64)))))),
                destroying!(volume!("db", 64))
            ) => "",
        }
        resize::AMOUNT => "shrink_volume.subtract.value Invalid" {
            "less than a thousandth": shrink!(volume!("db", 64), 0.0004)
                => "shrink_volume.subtract.value Invalid",
            "no scalar": grow!(volume!("db", 64), ports!(1 to 2)) => "grow_volume.addition.scalar.value Invalid",
        }
        resize::PROVIDER => "shrink_volume.volume.provider_id Forbidden"
        resize::SHARED => "shrink_volume.volume.shared Forbidden"
        resize::CAPABILITY => "shrink_volume Forbidden"
        resize::GROW_INCOMPATIBLE => "grow_volume.addition Invalid" {
            "a MOUNT disk": grow!(volume!("db", 64; "source: {type: MOUNT}"),
                scalar!("disk", 1, reserved!("eng"), "disk: {source: {type: MOUNT}}"))
                => "grow_volume.addition Invalid",
        }
        resize::SHRINK_WHOLE => "shrink_volume.subtract.value Invalid" {
            "by infinity": shrink!(volume!("db", 64), "'Infinity'") => "shrink_volume.subtract.value Invalid",
        }
        resize::SHRINK_MOUNT => "shrink_volume.volume.disk.source.type Forbidden"
    }
}
