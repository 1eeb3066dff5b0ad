//! A valid policy, and its review of one object.

use std::sync::Arc;

use super::data::DataSources;
use super::matching::Match;
use super::outline::Outline;
use super::reach::FailurePolicy;
use super::reads::FieldRead;
use super::rule::{Rule, RuleBits};
use super::run::Run;
use super::screen;
use super::variables::Evaluator;
use super::walk::Spot;
use crate::engine::reader::Place;
use crate::engine::{Facts, Report, Request};
use crate::field::Violation;

/// All that a FieldPolicy says.
pub struct Compiled {
    pub name: String,
    pub description: Option<String>,
    pub matching: Match,
    pub failure_policy: Option<FailurePolicy>,
    pub data: DataSources,
    pub rules: Vec<Arc<Rule>>,
    pub outline: Option<Outline>,
    pub reads: Vec<FieldRead>,
    /// What looks like a mistake, whatever the schemas of its kinds say.
    pub warnings: Vec<Violation>,
}

impl Compiled {
    /// Judges `request.object`, which lies at `root` of what is written.
    pub fn judge(&self, request: &Request<'_>, root: Place<'_>, facts: &Facts<'_>, report: &mut Report) {
        let matching = &self.matching;
        if !matching.selects_object(request) || matching.excludes_namespace_named(request.namespace) {
            return;
        }
        let data = self.data.gather(request.namespace, facts);
        if data.is_pending() {
            return;
        }
        let mut evaluator = Evaluator::new(request, &data, facts);
        if !matching.meets_condition(&mut evaluator, facts) {
            return;
        }
        // Pods are many, so one with no violation is spared the call for its Namespace.
        let defers_namespace = matching.pods && matching.needs_namespace_call(request, facts);
        if !defers_namespace && !matching.selects_namespace(request, facts, report) {
            return;
        }
        let screen = |outline| screen::suspects(outline, request.object, &evaluator, facts);
        let suspects = self.outline.as_ref().map_or(RuleBits::ALL, screen);
        if suspects == RuleBits::NONE {
            return;
        }
        let run = &mut Run::new(request, facts, evaluator, report, matching.pods, suspects);
        run.rules(&self.rules, &Spot::at(root, request.old));
        if defers_namespace && !report.findings().is_empty() {
            // This asks for it, so the round is thrown away, and the next has it at hand.
            matching.selects_namespace(request, facts, report);
        }
    }
}
