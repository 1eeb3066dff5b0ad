//! Decoding, names and resources.

use super::{OPERATION, TASK};
use crate::packs::mesos::{json, names, reservations, resources, usage};

macro_rules! message {
    ($data:literal) => {
        concat!(
            "spec: {type: MESSAGE, message: {agent_id: {value: S1}, executor_id: {value: E1}, data: \"",
            $data,
            "\"}}"
        )
    };
}

tables! {
    under "spec"; {
        json::REQUIRED => "framework_info.user Required" {
            "no spec at all": "spec: null" => "framework_info Required",
            "an id without its value": "spec: {framework_info: {id: {value: null}}}"
                => "framework_info.id.value Required",
            "nothing beneath a wrong type": "spec: {framework_info: 7}"
                => "framework_info TypeInvalid json-type",
        }
        json::TYPE => "framework_info.id TypeInvalid" {
            "quoted scalars": "spec: {framework_info: {checkpoint: 'true', failover_timeout: '2.5'}}" => "",
            "a lone item, and a null one": "spec: {framework_info: {capabilities: {type: MULTI_ROLE}, roles: \
                [null, a]}}" => "",
            "NaN": "spec: {framework_info: {failover_timeout: 'NaN'}}"
                => "framework_info.failover_timeout TypeInvalid",
            "an enum by number, which leaves the roles in doubt":
                "spec: {framework_info: {capabilities: [{type: 6}], roles: [a]}}"
                    => "framework_info.capabilities[0].type TypeInvalid",
        }
        json::ENUM => "set_quota.quota_request.guarantee[0].type NotSupported"
        json::BASE64 => "message.data Invalid" {
            "whitespace, no padding": message!("c3Rv\\ncCE") => "",
            "anything after the padding": message!("c3RvcCE=!") => "",
            "the URL alphabet": message!("a-_b") => "message.data Invalid",
        }
        json::IGNORED => "framework_info.failoverTimeout Forbidden" {
            "an unknown name": "spec: {framework_info: {capabilities: [{type: TELEPATHY}]}}"
                => "framework_info.capabilities[0].type Forbidden",
            "metadata is not Mesos's": "metadata: {labels: {a: b}}" => "",
        }
    }
    under "spec.agent_info.id.value"; {
        names::ID_EMPTY => "Required"
        names::ID_TOO_LONG => "TooLong"
        names::ID_DOTS => "Invalid" {
            "one": "spec: {agent_info: {id: {value: '.'}}}" => "Invalid",
            "three": "spec: {agent_info: {id: {value: '...'}}}" => "",
        }
        names::ID_CHARACTERS => "Invalid" {
            "a backslash": r"spec: {agent_info: {id: {value: 'a\b'}}}" => "Invalid",
            "DEL": r#"spec: {agent_info: {id: {value: "a\x7f"}}}"# => "Invalid",
            "beyond ASCII": "spec: {agent_info: {id: {value: größe}}}" => "",
        }
    }
    under "spec.framework_info.role"; {
        names::ROLE_EMPTY => "Invalid"
        names::ROLE_SLASHES => "Invalid" {
            "first": "spec: {framework_info: {role: /eng}}" => "Invalid",
            "doubled": "spec: {framework_info: {role: eng//ci}}" => "Invalid",
        }
        names::ROLE_PART => "Invalid" {
            "dots": "spec: {framework_info: {role: ..}}" => "Invalid",
            "within a part": "spec: {framework_info: {role: a*/b..}}" => "",
        }
        names::ROLE_DASH => "Invalid"
        names::ROLE_CHARACTERS => "Invalid" {
            "a vertical tab": r#"spec: {framework_info: {role: "a\vb"}}"# => "Invalid",
            "another control character": r#"spec: {framework_info: {role: "a\x01b"}}"# => "",
        }
    }
    under "spec.offer.resources[0]"; {
        resources::NAME => "name Required"
        resources::TYPE => "type NotSupported"
        resources::VALUE_MISSING => "scalar Required" {
            "empty ranges are a value": offering!("{name: ports, type: RANGES, ranges: {}}") => "",
        }
        resources::VALUE_EXTRA => "set Forbidden"
        resources::SCALAR => "scalar.value Invalid" {
            "half a thousandth rounds up": offering!(scalar!("cpus", 0.0005)) => "",
            "negative": offering!(scalar!("cpus", "-0.0001")) => "scalar.value Invalid",
            "near the top": offering!(scalar!("cpus", "9.2e+15")) => "",
            "past it": offering!(scalar!("cpus", "9.3e+15")) => "scalar.value Invalid",
            "infinite": offering!(scalar!("cpus", "'Infinity'")) => "scalar.value Invalid",
        }
        resources::RANGE_ORDER => "ranges.range[0] Invalid" {
            "all of 64 bits": offering!(ports!(0 to "18446744073709551615")) => "",
            "past them": offering!(ports!(0 to "'18446744073709551616'"))
                => "ranges.range[0].end TypeInvalid json-type",
            "below them": offering!(ports!("-1" to 5)) => "ranges.range[0].begin TypeInvalid json-type",
        }
        resources::RANGE_OVERLAP => "ranges.range[1] Invalid" {
            "descending, which Mesos misses": offering!(ports!(10 to 20, 5 to 15)) => "",
            "with one further back": offering!(ports!(1 to 5, 10 to 20, 3 to 4)) => "ranges.range[2] Invalid",
        }
        resources::SET_DUPLICATE => "set.item[1] Duplicate"
        resources::DISK_NAME => "disk Forbidden"
        resources::SOURCE_TYPE => "disk.source.type NotSupported"
        resources::SOURCE_ROOT => "disk.source.mount Forbidden" {
            "a path on RAW": offering!(provided!("type: RAW, path: {}")) => "disk.source.path Forbidden",
        }
        resources::SHARED => "shared Forbidden"
        reservations::OLD_FIELDS => "reservation.type Forbidden" {
            "a role": offering!(scalar!("cpus", 1, "role: eng, reservation: {role: eng}"))
                => "reservation.role Forbidden",
        }
        reservations::OLD_STAR => "reservation Forbidden"
        reservations::INCOMPLETE => "reservations[0].type Required" {
            "no role": offering!(scalar!("cpus", 1, "reservations: [{type: STATIC}]"))
                => "reservations[0].role Required",
        }
        reservations::STAR => "reservations[0].role Invalid" {
            "nothing is said to refine it wrongly": offering!(scalar!("cpus", 1, reserved!("*", "eng")))
                => "reservations[0].role Invalid",
        }
        reservations::TYPE => "reservations[0].type NotSupported" {
            "in a refined list": offering!(scalar!("cpus", 1,
                "reservations: [{type: UNKNOWN, role: a}, {type: UNKNOWN, role: a/b}]")) => "",
        }
        reservations::REFINEMENT_STATIC => "reservations[1].type Invalid"
        reservations::REFINEMENT_ROLE => "reservations[1].role Invalid" {
            "the same role": offering!(scalar!("cpus", 1, reserved!("eng", "eng")))
                => "reservations[1].role Invalid",
            "a level is skipped": offering!(scalar!("cpus", 1, reserved!("eng", "eng/ci/arm"))) => "",
        }
        reservations::BOTH_ROLE => "role Invalid"
        reservations::BOTH_STATIC => "reservation Forbidden"
        reservations::BOTH_PAIR => "reservation Required" {
            "the other half": offering!(scalar!("cpus", 1, "reservation: {}", reserved!("eng")))
                => "role Required",
        }
        reservations::BOTH_DIFFER => "reservation.principal Invalid" {
            "absent equals empty": offering!(scalar!("cpus", 1,
                "role: eng, reservation: {principal: '', labels: {}}", reserved!("eng"))) => "",
            "labels": offering!(scalar!("cpus", 1, "role: eng, reservation: {labels: {labels: [{key: a}]}}",
                reserved!("eng")))
                => "reservation.labels Invalid",
        }
        reservations::BOTH_REFINED => "role Forbidden"
    }
    under TASK; {
        usage::GPUS_WHOLE => "resources[0].scalar.value Invalid" {
            "halves": job!([scalar!("gpus", 0.5), scalar!("gpus", 0.5)]) => "",
            "the first fraction": job!([scalar!("gpus", 1), scalar!("gpus", 0.001)])
                => "resources[1].scalar.value Invalid",
            "a list with a bad item is not added up": job!([scalar!("gpus", 0.5), scalar!("gpus", -1)])
                => "resources[1].scalar.value Invalid resource-scalar",
        }
        usage::VOLUME_REVOCABLE => "resources[0].revocable Forbidden"
        usage::VOLUME_UNRESERVED => "resources[0] Invalid"
        usage::VOLUME_MISSING => "resources[0].disk.volume Required"
        usage::VOLUME_HOST_PATH => "resources[0].disk.volume.host_path Forbidden"
        usage::NOT_PERSISTENT => "resources[0].disk.volume Forbidden"
        usage::DISK_EMPTY => "resources[0].disk Invalid"
        usage::PERSISTENCE_ID_UNIQUE => "resources[1].disk.persistence.id Duplicate" {
            "the same volume twice": job!([volume!("db", 64), volume!("db", 64)])
                => "resources[1].disk.persistence.id Duplicate",
            "an empty one": job!([volume!("db", 64), volume!("db", 0)]) => "",
            "copies of a shared one": given!(
                state!(offered: [volume!("db", 64, "shared: {}"), volume!("db", 64, "shared: {}")]),
                job!([volume!("db", 64, "shared: {}"), volume!("db", 64, "shared: {}")])
            ) => "",
            "the id rules apply": job!([volume!("a/b", 64)])
                => "resources[0].disk.persistence.id Invalid id-characters",
        }
        usage::REVOCABLE_MIX => "resources[1] Invalid" {
            "the executor comes first": custom!([scalar!("cpus", 1, "revocable: {}")], "command: {}")
                => "resources[0] Invalid",
        }
        usage::ALLOCATION_MISSING => "resources[0].allocation_info.role Required"
        usage::ALLOCATION_SINGLE => "resources[1].allocation_info.role Invalid" {
            "the odd one comes first": job!([scalar!("mem", 1, "allocation_info: {role: ads}"),
                scalar!("cpus", 1)])
                => "resources[0].allocation_info.role Invalid",
            "one role, but not the offers'": job!([scalar!("cpus", 1, "allocation_info: {role: ads}")])
                => "resources Invalid launch-fit",
        }
    }
    under OPERATION; {
        usage::RESERVATION_REVOCABLE => "reserve.resources[0].revocable Forbidden"
        usage::OVERLAP => "launch_group.task_group.tasks[1].resources[0] Invalid" {
            "within one list": job!([ports!(31000 to 31001), ports!(31001 to 31002)]) => "",
            "with the executor": accept!(launch!(task!("T1", [ports!(31000 to 31000)],
                executor!([ports!(31000 to 31009)], "command: {}"))))
                => "launch.task_infos[0].resources[0] Invalid",
        }
    }
}
