//! YAML into a tree. The parser speaks YAML 1.2, so this is also where kubectl's departures from that are made up for.

use std::collections::HashMap;
use std::ops::Range;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use granit_parser::{ErrorKind, Event, Parser, ScalarKind, ScalarStyle, ScanError, StructureStyle, Tag};

use super::lenient;
use super::scalar::Scalar;
use super::tree::{Builder, Cause, Fault, NodeId, Tree};
use crate::field::text::Printable;

const MAX_SHOWN_ERROR: usize = 200;

/// The tree of the first document in `text`, which starts at byte `base` of its file.
pub fn tree(text: &str, base: usize) -> Result<Tree, Fault> {
    compose(text, text, base).or_else(|fault| {
        let tree = lenient::mended(text).and_then(|mended| compose(text, &mended, base).ok());
        tree.filter(|tree| tree.refusal.is_none()).ok_or(fault)
    })
}

/// The parser reads `mended`, which has the offsets of `text`.
fn compose(text: &str, mended: &str, base: usize) -> Result<Tree, Fault> {
    let mut builder = Builder::for_length(text.len());
    let mut anchors = HashMap::<usize, NodeId>::new();
    let mut tabs = indenting_tabs(text).peekable();
    let mut read_to = 0;
    let mut events =
        Parser::new_from_str_with_options(mended, granit_parser::options! { emit_comments: false });

    while let Some(next) = events.next() {
        let (event, span) =
            next.map_err(|error| builder.explain(syntax_fault(&error, text, read_to, base)))?;
        let range = span.byte_range().unwrap_or(read_to..read_to);
        let written = base + range.start..base + range.end;
        let passed = if matches!(event, Event::Scalar { .. }) { range.end } else { range.start };
        while let Some(tab) = tabs.next_if(|tab| *tab < passed) {
            if tab < range.start && !builder.is_in_brackets() {
                builder.refuse(base + tab, "kubectl does not take a tab as indentation; use spaces");
            }
        }

        let node = match &event {
            Event::Scalar { value, style, tag, .. } => {
                read_to = range.end;
                let literal = text.get(range).unwrap_or_default();
                if style.kind() == ScalarKind::DoubleQuoted && has_escaped_slash(literal) {
                    builder.refuse(written.start, r"kubectl does not know the escape \/ in YAML; write /");
                }
                let value = if value == lenient::DASH && literal == "-" { literal } else { value };
                scalar(&mut builder, value, style, tag.as_deref(), written)?
            }
            Event::MappingStart { .. } if builder.expects_key() && text[..range.start].ends_with('{') => {
                builder.refuse_template(written.start - 1);
                builder.open(true, written.start, false)?
            }
            Event::MappingStart { style, .. } | Event::SequenceStart { style, .. } => {
                let is_map = matches!(event, Event::MappingStart { .. });
                builder.open(is_map, written.start, *style == StructureStyle::Block)?
            }
            Event::Alias { anchor_id, .. } => {
                builder.alias(anchors.get(anchor_id).copied().unwrap_or(Tree::ROOT), written)?
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                builder.close(written.end)?;
                continue;
            }
            Event::DocumentEnd { .. } => {
                let is_ended = text.get(range).is_some_and(|marker| marker == "...");
                match events.next() {
                    None | Some(Ok((Event::StreamEnd { .. }, _))) => {}
                    Some(Err(error)) if !is_ended => {
                        return Err(builder.explain(syntax_fault(&error, text, read_to, base)));
                    }
                    Some(_) => {
                        builder.lose(written.start, "kubectl ignores what follows, up to the next `---` line")
                    }
                }
                break;
            }
            _ => continue,
        };
        anchors.extend(event.anchor_id().map(|anchor| (anchor, node)));
    }
    Ok(builder.finish())
}

fn scalar(
    builder: &mut Builder,
    text: &str,
    style: &ScalarStyle,
    tag: Option<&Tag>,
    written: Range<usize>,
) -> Result<NodeId, Fault> {
    let is_block = matches!(style.kind(), ScalarKind::Literal | ScalarKind::Folded);
    let written = if style.is_omitted() { written.start..written.start } else { written };
    let decoded;
    let scalar = match tag.map(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:")) {
        None if !style.is_plain() => Some(Scalar::String(text)),
        None if text == "<<" && builder.expects_key() => return builder.merge_key(written),
        None => Some(Scalar::of_plain(text)),
        Some(Some(name)) if name == "binary" => {
            let bytes = STANDARD.decode(text.replace(['\r', '\n'], "")).ok();
            decoded = bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
            decoded.as_deref().map(Scalar::String)
        }
        Some(Some(name)) => Scalar::of_tagged(&name, if style.is_omitted() { "" } else { text }),
        Some(None) => {
            builder
                .lose(written.start, "kubectl drops a word that starts with `!` as a tag; quote the value");
            Some(Scalar::String(if style.is_omitted() { "" } else { text }))
        }
    };
    if scalar.is_none() {
        builder.refuse(written.start, "the value is not of the type that its tag names");
    }
    builder.scalar(scalar.unwrap_or(Scalar::Null), written, is_block)
}

/// Braces in what was read as a value are text. Past it, they are what the parser tripped over.
fn syntax_fault(error: &ScanError, text: &str, read_to: usize, base: usize) -> Fault {
    let at = error.marker().byte_offset().unwrap_or(read_to).min(text.len());
    let line_end = memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length);
    let braces = text.get(read_to.min(at)..line_end).and_then(|unread| unread.find("{{"));
    match (error.kind(), braces) {
        (ErrorKind::RecursionLimitExceeded, _) => Fault { at: base + at, cause: Cause::Nesting },
        (_, Some(offset)) => Fault { at: base + read_to.min(at) + offset, cause: Cause::Template },
        _ => {
            let complaint = || (at, Printable::new(&error.info(), MAX_SHOWN_ERROR).to_string());
            let (at, why) = text.get(..line_end).and_then(pasted_mistake).unwrap_or_else(complaint);
            Fault::new(base + at, format!("invalid YAML: {why}"))
        }
    }
}

/// What came along with pasted text, and trips the parser only some lines later.
fn pasted_mistake(text: &str) -> Option<(usize, String)> {
    let is_syntax = |at: &usize| text[..*at].ends_with([':', '-', '\n']);
    if text.trim_start().starts_with("//") {
        return Some((text.find("//")?, "a comment starts with #, and JSON has none".to_owned()));
    }
    let at = text.match_indices('\u{a0}').map(|(at, _)| at).find(is_syntax)?;
    Some((at, "this is a no-break space (U+00A0); replace it with a plain one".to_owned()))
}

/// The tabs that start a line or follow the dash of a list item.
fn indenting_tabs(text: &str) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'\t', text.as_bytes()).filter(|&tab| {
        let before = text[..tab].trim_end_matches([' ', '-']);
        let indentation = &text[before.len()..tab];
        (before.is_empty() || before.ends_with('\n')) && (indentation.is_empty() || indentation.trim() == "-")
    })
}

fn has_escaped_slash(literal: &str) -> bool {
    literal.contains(r"\/") && literal.split(r"\\").any(|piece| piece.contains(r"\/"))
}
