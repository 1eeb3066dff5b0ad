//! The line of a finding, fit for a CI log.
//!
//! No list of names can tell which values are secret, so an excerpt shows keys, punctuation and the one value that
//! the finding is about. Other values and comments are left out.

use std::fmt::Write;
use std::ops::Range;

use crate::field::text::Printable;

/// How many bytes to either side of the value an excerpt may show, and so how many tokens.
pub(super) const REACH: usize = 100;

/// As many characters of a value as a message shows.
const MAX_SHOWN_TOKEN: usize = 128;

const LEFT_OUT: char = '…';

/// Part of one line, in printable characters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Excerpt {
    /// The text.
    pub text: String,
    /// The bytes of it to underline.
    pub underline: Range<usize>,
}

/// A key or a scalar.
pub(super) struct Token {
    pub range: Range<usize>,
    pub is_shown: bool,
}

/// The excerpt around `target`, given the tokens near it in order.
pub(super) fn of_tokens(text: &str, target: Range<usize>, tokens: impl Iterator<Item = Token>) -> Excerpt {
    let anchor = text.floor_char_boundary(target.start);
    let reach = text.ceil_char_boundary(anchor.saturating_sub(REACH))
        ..text.floor_char_boundary(target.end.clamp(anchor, anchor + MAX_SHOWN_TOKEN) + REACH);
    let start = text[reach.start..anchor].rfind(['\n', '\r']).map_or(reach.start, |at| reach.start + at + 1);
    let end = text[anchor..reach.end].find(['\n', '\r']).map_or(reach.end, |at| anchor + at);
    let target = anchor..text.floor_char_boundary(target.end.clamp(anchor, end));

    let mut line = Line { source: text, at: start, target, excerpt: Excerpt::default() };
    if start == reach.start && start > 0 {
        line.leave_out();
    }
    for Token { range, is_shown } in tokens.filter(|token| token.range.end > start && token.range.start < end)
    {
        line.punctuation(range.start);
        line.token(range.end.min(end), is_shown && range.start >= start);
    }
    line.punctuation(end);
    if end == reach.end && end < text.len() {
        line.leave_out();
    }
    line.excerpt
}

/// The excerpt of a file in another format. Where its values end is not known, so it shows a single word.
pub(super) fn of_unknown_syntax(text: &str, target: Range<usize>, shows_value: bool) -> Excerpt {
    let start = text.floor_char_boundary(target.start);
    let written = text.get(start..target.end).unwrap_or_default();
    let word = written.split_inclusive(char::is_whitespace).next().unwrap_or_default();
    let before = text[..start].trim_end_matches([' ', '\t']);
    let after = start + word.len()..text.len();
    let word = start..start + word.trim_end().len();
    let tokens = [(0..before.len(), false), (word.clone(), shows_value), (after, false)];
    of_tokens(text, word, tokens.into_iter().map(|(range, is_shown)| Token { range, is_shown }))
}

struct Line<'a> {
    source: &'a str,
    /// How far the source has been copied.
    at: usize,
    target: Range<usize>,
    excerpt: Excerpt,
}

impl Line<'_> {
    fn token(&mut self, end: usize, is_shown: bool) {
        let Some(token) = self.source.get(self.at..end).filter(|token| !token.is_empty()) else { return };
        if is_shown {
            let _ = write!(self.excerpt.text, "{}", Printable::new(token, MAX_SHOWN_TOKEN));
        } else {
            self.leave_out();
        }
        self.advance(end);
    }

    fn punctuation(&mut self, end: usize) {
        let gap = self.source.get(self.at..end).unwrap_or_default();
        let mut is_comment = false;
        for character in gap.chars() {
            match character {
                _ if is_comment => self.leave_out(),
                '\t' => self.excerpt.text.push(' '),
                ' ' | '-' | '?' | ':' | ',' | '[' | ']' | '{' | '}' | '|' | '>' | '#' => {
                    self.excerpt.text.push(character)
                }
                _ => self.leave_out(),
            }
            is_comment |= character == '#';
            self.advance(self.at + character.len_utf8());
        }
    }

    fn leave_out(&mut self) {
        if !self.excerpt.text.ends_with(LEFT_OUT) {
            self.excerpt.text.push(LEFT_OUT);
        }
    }

    /// Notes that the source is copied up to `end`.
    fn advance(&mut self, end: usize) {
        let (length, underline) = (self.excerpt.text.len(), &mut self.excerpt.underline);
        if end <= self.target.start {
            underline.start = length;
        }
        if end <= self.target.end {
            underline.end = length;
        }
        self.at = end;
    }
}
