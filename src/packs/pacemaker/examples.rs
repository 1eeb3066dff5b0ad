//! The manifests of the catalogue that are too long to stand beside their rules.

/// What the rules' examples patch.
pub const BASE: &str = "
apiVersion: pacemaker.fieldgate.dev/v1alpha1
kind: PacemakerCluster
metadata: {name: shop}
spec:
  nodes: [{name: node1}, {name: node2}]
  resources: [{id: db, agent: 'ocf:heartbeat:pgsql'}, {id: web, agent: 'systemd:nginx'}]
";

/// A YAML list, with one item for each number up to 65 and for each further one given.
macro_rules! numbered {
    ($before:literal, $after:literal $(, $($more:literal)+)?) => {
        numbered!(@each $before, $after,
            1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33
            34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 65
            $($($more)+)?)
    };
    (@each $before:literal, $after:literal, $($number:literal)+) => {
        concat!("[", $($before, $number, $after, ", ",)+ "]")
    };
}

pub const SIXTY_FIVE_NODES: &str = concat!("spec: {nodes: ", numbered!("{name: n", "}"), "}");

/// 64 instances of 79 members.
pub const TOO_MANY_INSTANCES: &str = concat!(
    "spec: {resources: [{id: jobs, clone: {id: all-jobs, max: 64}, members: ",
    numbered!("{id: m", ", agent: 'lsb:job'}", 66 67 68 69 70 71 72 73 74 75 76 77 78 79),
    "}]}"
);
