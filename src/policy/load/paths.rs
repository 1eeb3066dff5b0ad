//! Loading paths, and noting what they read.

use super::{Loader, text};
use crate::engine::reader::Place;
use crate::policy::path::{self, Step};
use crate::policy::reads::FieldRead;

/// The steps of a path, with those of the rules that it is nested in.
const MAX_PATH_STEPS: usize = 32;

/// Under `match.pods`, it stands for each of [`CONTAINER_LISTS`].
const ALL_CONTAINERS: &str = "allContainers";
const CONTAINER_LISTS: [&str; 3] = ["containers", "initContainers", "ephemeralContainers"];

impl Loader<'_> {
    /// A path that starts `depth` steps from the root, and leads one way.
    pub(super) fn path(&mut self, at: &Place<'_>, depth: usize) -> Option<Vec<Step>> {
        let steps = self.steps(at, depth)?;
        if self.pods && names_all_containers(&steps) {
            let detail = "allContainers may only start the path of a top-level rule or of `in`, as \
                spec.allContainers[name=*] or spec.allContainers[*]";
            return self.invalid(at, detail);
        }
        Some(steps)
    }

    /// The paths that one from the root stands for.
    pub(super) fn paths_from_root(&mut self, at: &Place<'_>) -> Option<Vec<Vec<Step>>> {
        let steps = self.steps(at, 0)?;
        match &steps[..] {
            [spec, Step::Field(list), each, rest @ ..]
                if self.pods
                    && spec.name() == Some("spec")
                    && list == ALL_CONTAINERS
                    && (*each == Step::Each || *each == Step::EachBy("name".to_owned()))
                    && !names_all_containers(rest) =>
            {
                let through =
                    |list: &str| [&[spec.clone(), Step::Field(list.to_owned())], &steps[2..]].concat();
                Some(CONTAINER_LISTS.map(through).into())
            }
            _ => Some(vec![self.path(at, 0)?]),
        }
    }

    /// Notes that what is written `at` reads `steps` beneath each of `parents`, and returns those paths.
    pub(super) fn read(
        &mut self,
        at: &Place<'_>,
        parents: &[Vec<Step>],
        steps: &[Step],
        is_whole: bool,
    ) -> Vec<Vec<Step>> {
        if self.paths.take(parents.len(), at, self.report).is_none() {
            return Vec::new();
        }
        let paths: Vec<Vec<Step>> = parents.iter().map(|parent| [parent, steps].concat()).collect();
        self.reads.push(FieldRead { at: at.path(), paths: paths.clone(), is_whole, zero_test: None });
        paths
    }

    fn steps(&mut self, at: &Place<'_>, depth: usize) -> Option<Vec<Step>> {
        match path::parse(text(at)?) {
            Ok(steps) if depth + steps.len() <= MAX_PATH_STEPS => Some(steps),
            Ok(_) => {
                self.invalid(at, format!("a path may have at most {MAX_PATH_STEPS} steps from the root"))
            }
            Err(why) => self.invalid(at, why),
        }
    }
}

/// A label or an annotation may have any key.
fn names_all_containers(steps: &[Step]) -> bool {
    let is_in_metadata = steps.first().and_then(Step::name) == Some("metadata");
    let is_named = |step: &Step| step.name() == Some(ALL_CONTAINERS);
    steps.iter().any(|step| is_named(step) && !(is_in_metadata && matches!(step, Step::Key(_))))
}
