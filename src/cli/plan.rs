//! `fieldgate plan`: where a Pacemaker configuration would place its resources, and how it would start them.

use std::io::{self, Write};
use std::path::PathBuf;

use anstyle::Style;
use serde_json::json;

use super::outcome::{Exit, Outcome, print};
use crate::engine::{Class, Finding};
use crate::field::text::{Printable, Quoted};
use crate::manifest::{Object, Problem, Problems};
use crate::offline::read_inputs;
use crate::packs::pacemaker::{Forecast, NodeLoad, PACK, Placement, Plan};

const HEADING: Style = Style::new().bold();
/// The longest host name.
const MAX_NAME_CHARS: usize = 253;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A PacemakerCluster manifest or a CIB in XML, or - for standard input
    file: PathBuf,

    /// Show the plan with this node on standby; repeatable
    #[arg(long, value_name = "NODE", value_delimiter = ',')]
    standby: Vec<String>,

    /// Which PacemakerCluster to show, if the file has several
    #[arg(long)]
    name: Option<String>,

    /// The output format
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

pub fn run(args: Args) -> Outcome {
    let cluster = read_cluster(&args)?;
    let Forecast { plan, is_partial, findings } = Forecast::of(cluster.root(), &args.standby)?;
    if let Some(plan) = &plan {
        print(|out| match args.output {
            Format::Text => write_text(plan, out),
            Format::Json => write_json(plan, out),
        })?;
    }

    let denies = |finding: &Finding| finding.rule.class != Class::Advice;
    let has_reasons = plan.is_some() && args.output == Format::Text;
    for finding in findings.iter().filter(|finding| !(has_reasons && Plan::tells(finding))) {
        let level = if denies(finding) { "error" } else { "warning" };
        tell(level, &cluster.problem(&finding.violation.field, finding.to_string()));
    }
    if is_partial && plan.is_some() {
        tell(
            "warning",
            &Problem::new("this plan leaves out what is outside the model, so Pacemaker's may differ"),
        );
    }
    Ok(if plan.is_none() || findings.iter().any(denies) { Exit::Denied } else { Exit::Success })
}

fn read_cluster(args: &Args) -> Result<Object, Problems> {
    let mut manifests = read_inputs(std::slice::from_ref(&args.file), &[&PACK]);
    manifests.warnings.drain(..).for_each(|warning| tell("warning", &warning));
    let mut clusters = manifests.into_objects()?;
    let name_of = |object: &Object| object.root().text_at(&["metadata", "name"]).to_owned();
    clusters.retain(|object| {
        Forecast::applies_to(object.root()) && args.name.as_ref().is_none_or(|name| name_of(object) == *name)
    });

    let message = match (&*clusters, &args.name) {
        ([cluster], _) => return Ok(cluster.clone()),
        ([], None) => "has no PacemakerCluster, and is no CIB".to_owned(),
        ([], Some(name)) => format!("has no PacemakerCluster named {}", Quoted(name)),
        (_, Some(name)) => format!("has more than one PacemakerCluster named {}", Quoted(name)),
        (several, None) => {
            let names: Vec<_> = several.iter().map(|cluster| Quoted(&name_of(cluster)).to_string()).collect();
            format!("has more than one PacemakerCluster; choose with --name from {}", names.join(", "))
        }
    };
    Err(Problems(vec![Problem::in_file(shown(&args.file.to_string_lossy()), message)]))
}

fn tell(level: &str, problem: &Problem) {
    let _ = writeln!(io::stderr(), "{level}: {problem}");
}

fn write_json(plan: &Plan, out: &mut dyn Write) -> io::Result<()> {
    let node_of = |primitive: &Placement| (primitive.id.clone(), json!(primitive.node.as_ref().ok()));
    let placement: serde_json::Map<_, _> = plan.primitives.iter().map(node_of).collect();
    let mut json =
        json!({"placement": placement, "startOrder": plan.start_order, "promoted": plan.promoted()});
    if !plan.assumed_scores.is_empty() {
        json["assumedPromotionScores"] =
            plan.assumed_scores.iter().map(|id| (id, Plan::ASSUMED_SCORE)).collect();
    }
    writeln!(out, "{json:#}")
}

fn write_text(plan: &Plan, out: &mut dyn Write) -> io::Result<()> {
    let heading = ["NODE", "LOAD", "RESOURCES"].map(String::from);
    let rows: Vec<[String; 3]> = plan.nodes.iter().map(|node| row(plan, node)).collect();
    let width = |column: usize| rows.iter().chain([&heading]).map(|row| row[column].chars().count()).max();
    let [names, loads] = [0, 1].map(|column| width(column).unwrap_or(0).min(MAX_NAME_CHARS));
    let line = |[name, load, resources]: &[String; 3]| format!("{name:names$}  {load:loads$}  {resources}");
    writeln!(out, "{HEADING}{}{HEADING:#}", line(&heading))?;
    rows.iter().try_for_each(|row| writeln!(out, "{}", line(row).trim_end()))?;

    writeln!(out, "\n{HEADING}START ORDER{HEADING:#}")?;
    if plan.start_order.is_empty() {
        writeln!(out, "nothing starts")?;
    }
    let digits = plan.start_order.len().to_string().len();
    for (number, round) in (1..).zip(&plan.start_order) {
        writeln!(
            out,
            "{number:digits$}. {}",
            round.iter().map(|id| shown(id)).collect::<Vec<_>>().join(", ")
        )?;
    }

    let mut stopped = plan
        .primitives
        .iter()
        .filter_map(|primitive| Some((&primitive.id, primitive.node.as_ref().err()?)))
        .peekable();
    if stopped.peek().is_some() {
        writeln!(out, "\n{HEADING}STOPPED{HEADING:#}")?;
    }
    stopped.try_for_each(|(id, why)| writeln!(out, "{} {why}", shown(id)))?;

    if !plan.assumed_scores.is_empty() {
        writeln!(out, "\n{HEADING}ASSUMED{HEADING:#}")?;
    }
    for id in plan.assumed_scores.iter().map(|id| shown(id)) {
        writeln!(
            out,
            "{id} is assumed to have a promotion score of {} on every node, as none has master-{id}",
            Plan::ASSUMED_SCORE
        )?;
    }
    Ok(())
}

fn row(plan: &Plan, node: &NodeLoad) -> [String; 3] {
    let resource = |primitive: &Placement| match (primitive.is_promoted, &primitive.running_on) {
        (Some(true), _) => format!("{} (promoted)", shown(&primitive.id)),
        (Some(false), _) => format!("{} (unpromoted)", shown(&primitive.id)),
        (None, Some(previous)) if *previous != node.name => {
            format!("{} (from {})", shown(&primitive.id), shown(previous))
        }
        _ => shown(&primitive.id),
    };
    let resources: Vec<_> = plan
        .primitives
        .iter()
        .filter(|primitive| primitive.node.as_ref() == Ok(&node.name))
        .map(resource)
        .collect();
    let usage = node
        .usage
        .iter()
        .map(|usage| format!(", {} {}/{}", shown(&usage.measure), usage.used, usage.capacity));
    let load = match node.is_standby {
        true => "standby".to_owned(),
        false => format!("{} running{}", resources.len(), usage.collect::<String>()),
    };
    [shown(&node.name), load, resources.join(", ")]
}

fn shown(name: &str) -> String {
    Printable::new(name, MAX_NAME_CHARS).to_string()
}
