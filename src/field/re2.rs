//! Regular expressions that mean what they mean to RE2, and so to the rest of Kubernetes.

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Hir, HirKind};

const MAX_BYTES: usize = 1024;
const MAX_NESTING: u32 = 64;
const MAX_COMPILED_BYTES: usize = 1 << 20;

/// A compiled pattern.
#[derive(Debug)]
pub struct Pattern {
    source: String,
    regex: Regex,
    weight: usize,
}

/// Why a pattern is refused. The text never quotes the pattern.
#[derive(Debug, thiserror::Error)]
pub enum PatternError {
    #[error("a pattern may have at most {MAX_BYTES} bytes")]
    TooLong,
    #[error("the pattern compiles to more than the limit of {} MiB", MAX_COMPILED_BYTES >> 20)]
    TooLarge,
    #[error("not a valid pattern: {0}")]
    Syntax(String),
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self, PatternError> {
        if source.len() > MAX_BYTES {
            return Err(PatternError::TooLong);
        }
        let translated = translate(source);
        let parsed = regex_syntax::ParserBuilder::new().nest_limit(MAX_NESTING).build().parse(&translated);
        let tree = parsed.map_err(|error| {
            PatternError::Syntax(match error {
                regex_syntax::Error::Parse(error) => error.kind().to_string(),
                regex_syntax::Error::Translate(error) => error.kind().to_string(),
                _ => "unknown syntax".to_owned(),
            })
        })?;
        let regex = RegexBuilder::new(&translated).size_limit(MAX_COMPILED_BYTES).build();
        let regex = regex.map_err(|_| PatternError::TooLarge)?;
        Ok(Self { source: source.to_owned(), regex, weight: weight(&tree) })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex.is_match(text)
    }

    /// About how many states a search may have to keep for each byte of text.
    pub fn weight(&self) -> usize {
        self.weight
    }
}

fn weight(tree: &Hir) -> usize {
    match tree.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Repetition(repeat) => {
            weight(&repeat.sub).saturating_mul(repeat.max.unwrap_or(repeat.min).max(1) as usize)
        }
        other => other.subs().iter().map(weight).fold(1, usize::saturating_add),
    }
}

/// Rewrites what the `regex` crate reads otherwise than RE2. A syntax error is left for the crate to name.
fn translate(mut rest: &str) -> String {
    let mut out = String::new();
    while !rest.is_empty() {
        if let Some(quoted) = rest.strip_prefix(r"\Q") {
            let (literal, after) = quoted.split_once(r"\E").unwrap_or((quoted, ""));
            out += &regex::escape(literal);
            rest = after;
            continue;
        }
        match take_atom(&mut rest) {
            "[" => translate_class(&mut rest, &mut out),
            "{" if !starts_with_count(rest) => out += r"\{",
            r"\b" => out += r"(?-u:\b)",
            r"\B" => out += r"(?-u:\B)",
            atom => out += translate_escape(atom),
        }
    }
    out
}

/// RE2 has no nested classes and no set operators, and takes a `-` that can make no range for itself.
fn translate_class(rest: &mut &str, out: &mut String) {
    out.push('[');
    if rest.starts_with('^') {
        *out += take_atom(rest);
    }
    let (mut is_first, mut may_start_range, mut ends_range) = (true, false, false);
    while !rest.is_empty() {
        let named_end = rest.strip_prefix("[:").and_then(|name| name.find(":]"));
        let atom = match named_end {
            Some(end) => take(rest, end + "[::]".len()),
            None => take_atom(rest),
        };
        match atom {
            "]" if !is_first => return out.push(']'),
            "-" if may_start_range && !rest.starts_with(']') => {
                out.push('-');
                (may_start_range, ends_range) = (false, true);
                continue;
            }
            "[" | "]" | "-" | "&" | "~" => out.extend([r"\", atom]),
            _ => *out += translate_escape(atom),
        }
        let is_set = translate_escape(atom).starts_with('[') && atom != "["
            || atom.starts_with(r"\p")
            || atom.starts_with(r"\P");
        (is_first, may_start_range, ends_range) = (false, !is_set && !ends_range, false);
    }
}

fn translate_escape(atom: &str) -> &str {
    match atom {
        r"\d" => "[0-9]",
        r"\D" => "[^0-9]",
        r"\w" => "[0-9A-Za-z_]",
        r"\W" => "[^0-9A-Za-z_]",
        r"\s" => r"[\t\n\f\r ]",
        r"\S" => r"[^\t\n\f\r ]",
        r"\<" => "<",
        r"\>" => ">",
        _ => atom,
    }
}

/// Takes one character, or one whole escape.
fn take_atom<'a>(rest: &mut &'a str) -> &'a str {
    let chars = |count| rest.char_indices().nth(count).map_or(rest.len(), |(offset, _)| offset);
    let length = match rest.as_bytes() {
        [b'\\', b'p' | b'P' | b'x', b'{', ..] => rest.find('}').map_or(rest.len(), |close| close + 1),
        [b'\\', b'x', ..] => chars(4),
        [b'\\', b'p' | b'P', ..] => chars(3),
        [b'\\', ..] => chars(2),
        _ => chars(1),
    };
    take(rest, length)
}

fn take<'a>(rest: &mut &'a str, length: usize) -> &'a str {
    let (taken, after) = rest.split_at(length);
    *rest = after;
    taken
}

/// Whether what follows a `{` makes it a repetition. Any other `{` stands for itself.
fn starts_with_count(rest: &str) -> bool {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    rest.split_once('}').is_some_and(|(count, _)| {
        let (min, max) = count.split_once(',').unwrap_or((count, ""));
        !min.is_empty() && is_digits(min) && is_digits(max)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_mean_what_they_mean_to_re2() {
        let cases = [
            (r"^\w+$", "a_1", "ü"),
            (r"^[^\W]\d$", "a1", "a٣"),
            (r"^\W\S$", "ü\u{a0}", "ü "),
            (r"a\b", "aü", "ab"),
            (r"^[\w-.]+$", "a-b.c", "a,b"),
            (r"^[a-c-e]+$", "b-e", "d"),
            (r"^[+--]$", ",", "."),
            (r"^[a&&b]$", "&", "c"),
            (r"^[][]+$", "[]", "a"),
            (r"^[^]]$", "a", "]"),
            (r"^[[:upper:]-]+$", "A-", "a"),
            (r"^\Qa.*\E+$", "a.**", "ab"),
            (r"^\<a\>$", "<a>", "a"),
            (r"^\${a}x{,2}$", "${a}x{,2}", "${a}x"),
            (r"^a{2,}\x{41}\x42\pL\p{Greek}.$", "aaABéβ€", "aABéβ€"),
            (r"^\w{1,253}$", "a", ""),
        ];
        for (source, matching, other) in cases {
            let pattern = Pattern::new(source).unwrap();
            assert!(pattern.is_match(matching) && !pattern.is_match(other), "{source}");
        }
    }

    #[test]
    fn bad_and_oversized_patterns_are_refused() {
        let refusal = |source: &str| Pattern::new(source).unwrap_err();
        for source in ["(", "[a", "[", "\\", r"\p{", r"\xé", "(?=a)", r"(a)\1", "*", &"(".repeat(1000)] {
            assert!(matches!(refusal(source), PatternError::Syntax(_)), "{source}");
        }
        assert!(matches!(refusal("((a{1000}){1000}){1000}"), PatternError::TooLarge));
        assert!(matches!(refusal(&"a".repeat(MAX_BYTES + 1)), PatternError::TooLong));
    }
}
