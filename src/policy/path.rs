//! The paths that rules are written in: `spec.containers[name=*].env[*].name`.

use std::fmt::Write;

use crate::field::names;

/// One step of a rule's path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// `.name`
    Field(String),
    /// `[key]`
    Key(String),
    /// `[0]`, with the digits as they are written, for on a map they are a key.
    Index(u32, String),
    /// `[*]`
    Each,
    /// `[name=*]`
    EachBy(String),
    /// `[example.com/*]`: every entry of a map whose key has this prefix, slash included.
    EachWithPrefix(String),
    /// Every item of what must be a list. Only `acyclic` takes this step.
    Items,
}

impl Step {
    /// The member of an object that it leads to, unless it is a wildcard.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Field(name) | Self::Key(name) | Self::Index(_, name) => Some(name),
            Self::Each | Self::EachBy(_) | Self::EachWithPrefix(_) | Self::Items => None,
        }
    }

    fn bracketed(inside: &str) -> Result<Self, &'static str> {
        match inside.strip_suffix("=*") {
            Some(name) if is_name(name) => Ok(Self::EachBy(name.to_owned())),
            Some(_) => Err("items are identified by one field, as in [name=*]"),
            None if inside == "*" => Ok(Self::Each),
            None if inside.is_empty() => Err("brackets must hold a key, an index or *"),
            // Each of these would be a key that no map has, and so a rule that never fires.
            None if inside.starts_with(['"', '\'']) => {
                Err("a key is written without quotes, as in labels[team]")
            }
            None if inside.contains('=') => Err("items cannot be picked by value; use [name=*] with `when`"),
            None if inside.strip_suffix("/*").is_some_and(names::is_dns1123_subdomain) => {
                Ok(Self::EachWithPrefix(inside.trim_end_matches('*').to_owned()))
            }
            None if inside.ends_with('*') => {
                Err("a key can be matched only by its whole prefix, as in [example.com/*]")
            }
            None if inside.trim() != inside => Err("a key may not start or end with a space"),
            None => Ok(match inside.parse() {
                Ok(index) if !inside.starts_with('+') => Self::Index(index, inside.to_owned()),
                _ => Self::Key(inside.to_owned()),
            }),
        }
    }
}

/// Reads a path, or says what is wrong with it.
pub fn parse(text: &str) -> Result<Vec<Step>, &'static str> {
    let (mut steps, mut rest) = (Vec::new(), text);
    if text.is_empty() || text.starts_with('.') || text.starts_with("$.") {
        return Err("must start with a field's name, as in spec.replicas");
    }
    while !rest.is_empty() {
        if let Some(open) = rest.strip_prefix('[') {
            let (inside, after) = open.split_once(']').ok_or("a [ is never closed")?;
            steps.push(Step::bracketed(inside)?);
            rest = after;
            continue;
        }
        if !steps.is_empty() {
            rest = rest.strip_prefix('.').ok_or("a ] must be followed by . or [")?;
        }
        let (name, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
        match name {
            "" => return Err("a . must be followed by a field's name"),
            "*" => return Err("a wildcard is written [*]"),
            _ if !is_name(name) => return Err("a key with spaces or punctuation goes in brackets"),
            _ => steps.push(Step::Field(name.to_owned())),
        }
        rest = after;
    }
    Ok(steps)
}

/// The path as a rule would write it.
pub fn spell(steps: &[Step]) -> String {
    let mut text = String::new();
    for step in steps {
        let _ = match step {
            Step::Field(name) if text.is_empty() => write!(text, "{name}"),
            Step::Field(name) => write!(text, ".{name}"),
            Step::Key(key) | Step::Index(_, key) => write!(text, "[{key}]"),
            Step::Each | Step::Items => write!(text, "[*]"),
            Step::EachBy(name) => write!(text, "[{name}=*]"),
            Step::EachWithPrefix(prefix) => write!(text, "[{prefix}*]"),
        };
    }
    text
}

/// A slash is no part of a name: `labels.example.com/team` would step into `example`, and find nothing.
fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_$@:".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_spelled_as_it_was_written() {
        for text in [
            "a",
            "a.b[c.d/e].f",
            "[*].a",
            "a[007][*][name=*].b",
            "a[99999999999]",
            "a[*.example.com]",
            "a[b.c/*]",
        ] {
            assert_eq!(spell(&parse(text).unwrap()), text);
        }
        assert_eq!(parse("[007]").unwrap(), [Step::Index(7, "007".into())]);
    }

    #[test]
    fn what_could_never_match_is_refused() {
        let bad = [
            "",
            ".a",
            "$.a",
            "a.",
            "a..b",
            "a[",
            "a[]",
            "a]",
            "a[0]b",
            "a.[0]",
            "a.*",
            "a b",
            "a['b']",
            "a[n=web]",
            "a[=*]",
            "a[b.c=*]",
            "a[b/c*]",
            "a[/*]",
            "a[ b]",
            "labels.example.com/team",
            "a,b",
        ];
        for text in bad {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
