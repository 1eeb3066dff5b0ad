//! `fieldgate test`: a policy author's examples, each with the causes that it must give.

pub(super) mod case;

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};

use self::case::{Case, Difference};
use super::{Exit, Outcome, print};
use crate::engine::{Engine, Exceptions, Settings};
use crate::field::names::did_you_mean;
use crate::field::text::{Printable, Quoted};
use crate::field::{Path, Violation};
use crate::kinds::{DEFAULT_NAMESPACE, Kinds, Schema, Scopes};
use crate::manifest::{self, Object, Problem};
use crate::policy::{self, Policy};
use crate::rule_sources::policy_files::{Compiled, Loaded, TEST_KIND};

const MAX_NAME_CHARS: usize = 200;
const FAILED: Style = AnsiColor::Red.on_default().bold();

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Files or folders that hold the policies, their exceptions and FieldPolicyTests, and the CRDs of their kinds
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
}

#[derive(Default)]
struct Results {
    passed: usize,
    /// Each case that failed, where it is written, and how.
    failures: Vec<(Problem, Vec<Difference>)>,
    tripped_rules: HashSet<String>,
}

pub fn run(args: Args) -> Outcome {
    let manifests = manifest::read(&args.paths);
    let tests: Vec<Object> =
        manifests.objects.iter().filter(|object| is_meant_as_test(object)).cloned().collect();
    let kinds = Kinds::with_definitions(manifests.objects.iter().map(|object| &object.document));
    let scopes = Scopes { kinds: &kinds, default_namespace: DEFAULT_NAMESPACE };
    let mut loaded = Compiled::of(manifests).against(&kinds);

    let (mut errors, mut results) = (std::mem::take(&mut loaded.errors), Results::default());
    if errors.is_empty() {
        for test in &tests {
            errors.extend(run_test(test, &loaded, scopes, &mut results).err().into_iter().flatten());
        }
        if tests.is_empty() {
            errors.push(Problem::new(format!("these paths hold no {}", TEST_KIND.name)));
        }
    }

    for (level, problems) in [("warning", &loaded.warnings), ("error", &errors)] {
        for problem in problems {
            // There is nowhere left to complain of a standard error that cannot be written.
            let _ = writeln!(io::stderr(), "{level}: {problem}");
        }
    }
    if results.passed + results.failures.len() > 0 {
        print(|out| results.write(out, &loaded.policies))?;
    }
    Ok(match (errors.is_empty(), results.failures.is_empty()) {
        (false, _) => Exit::Unusable,
        (true, false) => Exit::Denied,
        (true, true) => Exit::Success,
    })
}

/// A test with a slip in its `kind` must be refused, not passed over.
fn is_meant_as_test(object: &Object) -> bool {
    let kind = object.kind();
    kind.name == TEST_KIND.name || kind.group == TEST_KIND.group && object.root().get("cases").is_some()
}

fn run_test(
    test: &Object,
    Loaded { policies, exceptions, .. }: &Loaded,
    scopes: Scopes<'_>,
    results: &mut Results,
) -> Result<(), Vec<Problem>> {
    let problem = |violation: &Violation| test.problem(&violation.field, violation.to_string());
    let misfits = policy::misfits(test.root(), &Schema::of_json(&case::test_schema()));
    if !misfits.is_empty() {
        return Err(misfits.iter().map(problem).collect());
    }
    let name = test.root().text_at(&["policy"]);
    let Some(policy) = policies.iter().find(|policy| policy.name() == name) else {
        let hint = did_you_mean(name, policies.iter().map(Policy::name));
        let message = format!("these paths hold no policy named {}{hint}", Quoted(name));
        return Err(vec![test.problem(&Path::of_fields("policy"), message)]);
    };

    let engine_at = |now| {
        let exceptions = Exceptions { all: exceptions.clone(), now };
        Engine::new(vec![policy.clone().into_validator()], Settings::default()).with_exceptions(exceptions)
    };
    let mut errors = Vec::new();
    for case in Case::all(test.root()) {
        match case.now().and_then(|now| case.judge(&engine_at(now), scopes)) {
            Ok(verdict) => {
                results.tripped_rules.extend(case::tripped_rules(&verdict).map(str::to_owned));
                let differences = case.differences(&verdict);
                if differences.is_empty() {
                    results.passed += 1;
                } else {
                    let name = Printable::new(case.name(), MAX_NAME_CHARS).to_string();
                    results.failures.push((test.problem(&case.path(), name), differences));
                }
            }
            Err(violation) => errors.push(problem(&violation)),
        }
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

impl Results {
    fn write(&self, out: &mut dyn Write, policies: &[Policy]) -> io::Result<()> {
        for (case, differences) in &self.failures {
            writeln!(out, "{FAILED}FAIL{FAILED:#} {case}")?;
            differences.iter().try_for_each(|difference| writeln!(out, "  {difference}"))?;
        }
        for rule in policies.iter().flat_map(Policy::checking_rules) {
            if !self.tripped_rules.contains(rule) {
                writeln!(out, "no case trips {rule}")?;
            }
        }
        writeln!(out, "{} passed, {} failed", self.passed, self.failures.len())
    }
}
