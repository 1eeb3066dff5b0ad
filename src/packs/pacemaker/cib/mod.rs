//! CIB XML, as `pcs cluster cib` and `cibadmin --query` save it, translated to a spec in document order.

mod cluster;
mod constraints;
mod object;
mod outside;
mod resources;
mod rules;
mod sets;
#[cfg(test)]
mod tests;
mod traced;
mod translator;
mod values;
mod xml;

use roxmltree::{Error, ParsingOptions};

pub use self::outside::{RULES, check};
use self::translator::Translator;
use self::xml::{Result, children, fault};
use crate::packs::{Translation, TranslationError};

/// Bounds the parser's memory. The status of a large cluster has some hundred thousand.
const MAX_XML_NODES: u32 = 4_000_000;

/// Reads `text`, if it is a CIB or the configuration section of one.
pub fn translate(text: &str) -> Option<Result<Translation>> {
    let is_xml = text.trim_start_matches('\u{feff}').trim_start().starts_with('<');
    if !is_xml || !(text.contains("<cib") || text.contains("<crm_config")) {
        return None;
    }
    // Without a DTD there are no entities to expand or to fetch.
    let options =
        ParsingOptions { allow_dtd: false, nodes_limit: MAX_XML_NODES, ..ParsingOptions::default() };
    let document = match roxmltree::Document::parse_with_options(text, options) {
        Ok(document) => document,
        Err(error) => return Some(Err(malformed(text, &error))),
    };
    let root = document.root_element();
    let configuration = match root.tag_name().name() {
        "cib" => {
            children(root, "configuration").next().ok_or_else(|| fault(root, "<cib> has no <configuration>"))
        }
        "configuration" => Ok(root),
        _ => return None,
    };
    Some(
        configuration.and_then(|configuration| Translator::new(configuration).translate(root, configuration)),
    )
}

fn malformed(text: &str, error: &Error) -> TranslationError {
    let line_at = |offset: usize| Some(text[..offset].matches('\n').count() + 1);
    let (line, message) = match error {
        Error::DtdDetected => (
            text.find("<!DOCTYPE").and_then(line_at),
            "a CIB may not have a DOCTYPE, as entities are never expanded or fetched".to_owned(),
        ),
        Error::NodesLimitReached => (None, format!("a CIB may have at most {MAX_XML_NODES} XML nodes")),
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
            (line_at(text.trim_end().len()), "malformed XML: the file ends inside an element".to_owned())
        }
        _ => (Some(error.pos().row as usize), format!("malformed XML: {error}")),
    };
    TranslationError { line, message }
}
