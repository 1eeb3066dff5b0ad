//! Whether a pattern is in RE2's syntax.
//!
//! The `regex` crate's is near, but differs both ways: RE2 takes `a{`, `[[]`, `\Q*\E` and `\12`, and refuses
//! `a**`, `(?x)`, `\u0041` and `a{1001}`.

/// RE2's bound on a counted repetition, and on the product of nested ones.
const MAX_REPEAT: u32 = 1000;

const POSIX_CLASSES: &str =
    "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
const CATEGORIES: &str = "Any C Cc Cf Co Cs L Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps \
                          S Sc Sk Sm So Z Zl Zp Zs";

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("a parenthesis is not matched")]
    Parenthesis,
    #[error("a character class is not closed")]
    Bracket,
    #[error("a range of characters runs backwards")]
    Range,
    #[error("a character class has an unknown name")]
    ClassName,
    #[error("an escape is unknown or incomplete, and there are no back-references")]
    Escape,
    #[error("a group has unknown flags or a bad name, and there is no look-around")]
    Group,
    #[error("a repetition has nothing to repeat, or follows another")]
    Repetition,
    #[error("a count runs backwards, or repeats something more than {MAX_REPEAT} times")]
    Count,
}

/// How often the most repeated part of an open group is repeated.
#[derive(Default)]
struct Group {
    most: u32,
    /// The same of its last operand alone, if there is one.
    operand: Option<u32>,
}

impl Group {
    fn push(&mut self, repeats: u32) {
        (self.most, self.operand) = (self.most.max(repeats), Some(repeats));
    }
}

/// Finds the first fault of a pattern, without compiling it.
pub fn check(pattern: &str) -> Result<(), Fault> {
    let mut cursor = Cursor { rest: pattern, posix_ends_left: true };
    let (mut group, mut outer, mut follows_repetition) = (Group::default(), Vec::new(), false);
    while let Some(next) = cursor.next() {
        let count = match next {
            '*' | '+' | '?' => Some(1),
            '{' => cursor.count()?,
            _ => None,
        };
        if let Some(count) = count {
            if follows_repetition {
                return Err(Fault::Repetition);
            }
            let repeats = group.operand.ok_or(Fault::Repetition)? * count.max(1);
            if repeats > MAX_REPEAT {
                return Err(Fault::Count);
            }
            group.push(repeats);
            cursor.eat("?");
        } else {
            match next {
                '(' if cursor.opens_group()? => outer.push(std::mem::take(&mut group)),
                '(' => {}
                ')' => {
                    let closed = std::mem::replace(&mut group, outer.pop().ok_or(Fault::Parenthesis)?);
                    group.push(closed.most.max(1));
                }
                '|' => group.operand = None,
                '\\' if cursor.eat("Q") => {
                    let (quoted, rest) = cursor.rest.split_once(r"\E").unwrap_or((cursor.rest, ""));
                    cursor.rest = rest;
                    if !quoted.is_empty() {
                        group.push(1);
                    }
                }
                _ => {
                    cursor.operand(next)?;
                    group.push(1);
                }
            }
        }
        follows_repetition = count.is_some();
    }
    if outer.is_empty() { Ok(()) } else { Err(Fault::Parenthesis) }
}

struct Cursor<'a> {
    rest: &'a str,
    /// Cleared once a search for `:]` has failed, so that none is made twice.
    posix_ends_left: bool,
}

impl<'a> Cursor<'a> {
    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn eat_one_of(&mut self, options: &str) -> bool {
        self.rest.starts_with(|next| options.contains(next)) && self.next().is_some()
    }

    /// Takes up to `most` ASCII characters that are `wanted`.
    fn take(&mut self, most: usize, wanted: impl Fn(&u8) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.bytes().take(most).take_while(wanted).count());
        self.rest = rest;
        taken
    }

    fn take_until(&mut self, end: &str) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken)
    }

    /// After `{`: the greater bound. A brace that starts no count stands for itself.
    fn count(&mut self) -> Result<Option<u32>, Fault> {
        let mut ahead = Self { ..*self };
        let Some((min, max)) = ahead.bounds() else { return Ok(None) };
        *self = ahead;
        if min <= max && max <= MAX_REPEAT { Ok(Some(max)) } else { Err(Fault::Count) }
    }

    fn bounds(&mut self) -> Option<(u32, u32)> {
        let min = self.number()?;
        let max = if self.eat(",") && !self.rest.starts_with('}') { self.number()? } else { min };
        self.eat("}").then_some((min, max))
    }

    fn number(&mut self) -> Option<u32> {
        let digits = self.take(9, u8::is_ascii_digit);
        if digits != "0" && digits.starts_with('0') { None } else { digits.parse().ok() }
    }

    /// After `(`: whether a group opens, as it does unless this only sets flags.
    fn opens_group(&mut self) -> Result<bool, Fault> {
        if !self.eat("?") {
            return Ok(true);
        }
        if self.eat("P<") || self.eat("<") {
            let is_name = |name: &&str| {
                !name.is_empty() && name.chars().all(|next| next.is_alphanumeric() || next == '_')
            };
            return self.take_until(">").filter(is_name).map(|_| true).ok_or(Fault::Group);
        }
        let is_flag = |byte: &u8| b"imsU".contains(byte);
        self.take(usize::MAX, is_flag);
        if self.eat("-") && self.take(usize::MAX, is_flag).is_empty() {
            return Err(Fault::Group);
        }
        match self.next() {
            Some(':') => Ok(true),
            Some(')') => Ok(false),
            _ => Err(Fault::Group),
        }
    }

    /// The rest of something that can be repeated, which starts with `first`.
    fn operand(&mut self, first: char) -> Result<(), Fault> {
        match first {
            '[' => self.class(),
            '\\' if self.eat_one_of("bBAzC") || self.escaped_class()? => Ok(()),
            '\\' => self.escaped_character().map(drop),
            _ => Ok(()),
        }
    }

    fn class(&mut self) -> Result<(), Fault> {
        self.eat("^");
        // A closing bracket that comes first stands for itself.
        loop {
            self.class_member()?;
            if self.eat("]") {
                return Ok(());
            }
        }
    }

    fn class_member(&mut self) -> Result<(), Fault> {
        if self.posix_ends_left
            && let Some(rest) = self.rest.strip_prefix("[:")
        {
            if let Some((name, rest)) = rest.split_once(":]") {
                self.rest = rest;
                return if is_listed(name, POSIX_CLASSES) { Ok(()) } else { Err(Fault::ClassName) };
            }
            self.posix_ends_left = false;
        }
        let start = self.rest;
        if self.eat("\\") && self.escaped_class()? {
            return Ok(());
        }
        self.rest = start;
        let low = self.class_character()?;
        if !self.rest.starts_with("-]") && self.eat("-") && self.class_character()? < low {
            return Err(Fault::Range);
        }
        Ok(())
    }

    fn class_character(&mut self) -> Result<u32, Fault> {
        match self.next().ok_or(Fault::Bracket)? {
            '\\' => self.escaped_character(),
            plain => Ok(plain.into()),
        }
    }

    /// After a backslash: takes a class such as `d` or `p{Greek}`, if one follows.
    fn escaped_class(&mut self) -> Result<bool, Fault> {
        if !self.eat_one_of("pP") {
            return Ok(self.eat_one_of("dDsSwW"));
        }
        let name =
            if self.eat("{") { self.take_until("}") } else { Some(self.take(1, u8::is_ascii_alphabetic)) };
        name.filter(|name| is_listed(name, CATEGORIES) || is_script(name))
            .map(|_| true)
            .ok_or(Fault::ClassName)
    }

    /// After a backslash: the code of the character.
    fn escaped_character(&mut self) -> Result<u32, Fault> {
        let number = |digits, radix| u32::from_str_radix(digits, radix).ok();
        let octal = self.take(3, |byte| matches!(byte, b'0'..=b'7'));
        let code = match octal {
            "" => match self.next() {
                Some('x') if self.eat("{") => number(self.take(usize::MAX, u8::is_ascii_hexdigit), 16)
                    .filter(|code| self.eat("}") && *code <= char::MAX.into()),
                Some('x') => Some(self.take(2, u8::is_ascii_hexdigit))
                    .filter(|digits| digits.len() == 2)
                    .and_then(|digits| number(digits, 16)),
                Some(letter @ ('a' | 't' | 'n' | 'v' | 'f' | 'r')) => {
                    (7..).zip("abtnvfr".chars()).find(|(_, name)| *name == letter).map(|(code, _)| code)
                }
                other => other.filter(|sign| sign.is_ascii() && !sign.is_ascii_alphanumeric()).map(u32::from),
            },
            // One digit but 0 would be a back-reference.
            _ => number(octal, 8).filter(|code| octal.len() > 1 || *code == 0),
        };
        code.ok_or(Fault::Escape)
    }
}

/// A name may be negated by a caret.
fn is_listed(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known == name.strip_prefix('^').unwrap_or(name))
}

fn is_script(name: &str) -> bool {
    let name = name.strip_prefix('^').unwrap_or(name);
    name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
        && regex_syntax::parse(&format!(r"\p{{Script={name}}}")).is_ok()
}

#[cfg(test)]
mod tests {
    use super::Fault::*;
    use super::*;

    #[test]
    fn what_re2_takes_is_taken() {
        let patterns = r"a|  ()  (?i)a*?  (?P<n>a)(?s-i:b)  a{  a{,3}  {  a{01}  a{2,}  (a{10}){100}  \Q(*\E+  \Q(  \12\0  \x41\x{10FFFF}
            \C\b\A\z\-\_  []]  [^]a-]  [[]  [a&&b]  [\d-z]  [[:^alpha:]]  [[:]  [\t-\r]  \pL\P{^Greek}  ^*  é+";
        for pattern in patterns.split_whitespace().chain([""]) {
            assert_eq!(check(pattern), Ok(()), "{pattern}");
        }
    }

    #[test]
    fn what_re2_refuses_is_refused() {
        for (fault, patterns) in [
            (Parenthesis, "(a a)"),
            (Bracket, "[a [] [^] [a-"),
            (Range, r"[z-a] [\r-\t]"),
            (ClassName, r"[[:vowel:]] \p{Letter} \p{greek} \pé \p{L"),
            (Escape, r"\ (a)\1 \8 \Z \e \u0041 \x4 \x{110000} [\b] \é"),
            (Group, "(?=a) (?!a) (?<=a) (?<!a)> (?x) (?i-) (?P<>a) (?P=n) (?"),
            (Repetition, "* a** a*?+ (+) a|? a{2}{3} {2}"),
            (Count, "a{1001} a{3,2} (a{100}){11}"),
        ] {
            for pattern in patterns.split(' ') {
                assert_eq!(check(pattern), Err(fault), "{pattern}");
            }
        }
    }
}
