//! RE2's syntax, spelt in that of the `regex` crate.

use std::borrow::Cow;

/// Rewrites what the `regex` crate reads otherwise than RE2. A syntax error is left for the crate to name.
pub fn translate(mut rest: &str) -> String {
    let mut out = String::new();
    while !rest.is_empty() {
        if let Some(quoted) = rest.strip_prefix(r"\Q") {
            let (literal, after) = quoted.split_once(r"\E").unwrap_or((quoted, ""));
            out += &regex_syntax::escape(literal);
            rest = after;
            continue;
        }
        match take_atom(&mut rest) {
            "[" => translate_class(&mut rest, &mut out),
            "{" if !starts_with_count(rest) => out += r"\{",
            r"\b" => out += r"(?-u:\b)",
            r"\B" => out += r"(?-u:\B)",
            "(" => translate_group(&mut rest, &mut out),
            atom => out += &translate_escape(atom),
        }
    }
    out
}

/// Drops a group's name, which nothing reads. RE2 takes one twice, or one that starts with a digit.
fn translate_group(rest: &mut &str, out: &mut String) {
    if let Some(after_no_flags) = rest.strip_prefix("?)") {
        *rest = after_no_flags;
        return;
    }
    out.push('(');
    let named = rest.strip_prefix("?P<").or_else(|| rest.strip_prefix("?<"));
    let Some(named) = named else { return };
    let after = named.trim_start_matches(|next: char| next.is_ascii_alphanumeric() || next == '_');
    if after.len() < named.len() && after.starts_with('>') {
        *rest = &after[1..];
    }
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
            _ => *out += &translate_escape(atom),
        }
        let is_set = translate_escape(atom).starts_with('[') && atom != "["
            || atom.starts_with(r"\p")
            || atom.starts_with(r"\P");
        (is_first, may_start_range, ends_range) = (false, !is_set && !ends_range, false);
    }
}

fn translate_escape(atom: &str) -> Cow<'_, str> {
    if let Some(code) = octal_code(atom) {
        return format!(r"\x{{{code:x}}}").into();
    }
    for (negated, plain) in [(r"\p{^", r"\P{"), (r"\P{^", r"\p{")] {
        if let Some(name) = atom.strip_prefix(negated) {
            return format!("{plain}{name}").into();
        }
    }
    Cow::Borrowed(match atom {
        r"\d" => "[0-9]",
        r"\D" => "[^0-9]",
        r"\w" => "[0-9A-Za-z_]",
        r"\W" => "[^0-9A-Za-z_]",
        r"\s" => r"[\t\n\f\r ]",
        r"\S" => r"[^\t\n\f\r ]",
        r"\<" => "<",
        r"\>" => ">",
        _ => atom,
    })
}

/// The character of `\101`. One digit but 0 would be a back-reference.
fn octal_code(atom: &str) -> Option<u32> {
    let digits = atom.strip_prefix('\\')?;
    u32::from_str_radix(digits, 8).ok().filter(|code| digits.len() > 1 || *code == 0)
}

/// Takes one character, or one whole escape.
fn take_atom<'a>(rest: &mut &'a str) -> &'a str {
    let chars = |count| rest.char_indices().nth(count).map_or(rest.len(), |(offset, _)| offset);
    let length = match rest.as_bytes() {
        [b'\\', b'p' | b'P' | b'x', b'{', ..] => rest.find('}').map_or(rest.len(), |close| close + 1),
        [b'\\', b'x', ..] => chars(4),
        [b'\\', b'p' | b'P', ..] => chars(3),
        [b'\\', digits @ ..] if matches!(digits, [b'0'..=b'7', ..]) => {
            1 + digits.iter().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count()
        }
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
    let after = rest.trim_start_matches(|next: char| next.is_ascii_digit() || next == ',');
    let count = &rest[..rest.len() - after.len()];
    let (min, max) = count.split_once(',').unwrap_or((count, ""));
    let has_leading_zero = |number: &str| number.len() > 1 && number.starts_with('0');
    let is_count = !min.is_empty() && !max.contains(',') && !has_leading_zero(min) && !has_leading_zero(max);
    is_count && after.starts_with('}')
}
