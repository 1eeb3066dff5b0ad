//! Strings. Positions count characters.

use cel::ExecutionError;
use cel::common::types::Kind;

use super::function::Body::{Crate, Own};
use super::function::Price::{Read, ReadAndPaidInside};
use super::function::{
    Arguments, Function, Returned, boxed_string, expect_count, expect_int, expect_list, expect_string,
    failure, global, index, int, list, method, string, unpack_with_option,
};
use super::lists;
use crate::cel::meter::{self, BYTES_PER_STEP};
use crate::cel::value;

pub const FUNCTIONS: &[Function] = &[
    method("contains", Read, Crate),
    method("startsWith", Read, Crate),
    method("endsWith", Read, Crate),
    method("charAt", Read, Crate),
    method("substring", Read, Crate),
    method("lowerAscii", Read, Crate),
    method("upperAscii", Read, Crate),
    method("trim", Read, Crate),
    global("strings.quote", Read, Crate),
    method("indexOf", ReadAndPaidInside, Own(|arguments| search(arguments, Side::First))),
    method("lastIndexOf", ReadAndPaidInside, Own(|arguments| search(arguments, Side::Last))),
    method("replace", ReadAndPaidInside, Own(replace)),
    method("split", ReadAndPaidInside, Own(split)),
    method("join", ReadAndPaidInside, Own(join)),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    First,
    Last,
}

fn search<'b, 'v>(arguments: Arguments<'b, 'v>, side: Side) -> Returned<'b, 'v> {
    if arguments.first().is_some_and(|target| value::kind(&**target) == Kind::List) {
        return if side == Side::First {
            lists::index_of(arguments)
        } else {
            lists::last_index_of(arguments)
        };
    }
    let ([text, wanted], start) = unpack_with_option(arguments)?;
    let (text, wanted) = (expect_string(&*text)?, expect_string(&*wanted)?);
    let found = match (start.map(|start| expect_int(&*start)).transpose()?, side) {
        (None, Side::First) => text.find(wanted),
        (None, Side::Last) => text.rfind(wanted),
        (Some(start), _) if wanted.is_empty() => return int(start),
        (Some(start), _) => search_from(text, wanted, start, side)?,
    };
    index(found.map(|offset| text[..offset].chars().count()))
}

/// The offset of the first match that starts at `start` or later, or of the last that starts there or earlier.
fn search_from(text: &str, wanted: &str, start: i64, side: Side) -> Result<Option<usize>, ExecutionError> {
    let start = usize::try_from(start).map_err(|_| failure("an index is out of range"))?;
    let Some((start, _)) = text.char_indices().nth(start) else { return Ok(None) };
    Ok(match side {
        Side::First => text[start..].find(wanted).map(|offset| start + offset),
        Side::Last => text[..text.floor_char_boundary(start + wanted.len())].rfind(wanted),
    })
}

fn replace<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let ([text, old, new], count) = unpack_with_option(arguments)?;
    let (text, old, new) = (expect_string(&*text)?, expect_string(&*old)?, expect_string(&*new)?);
    let places = text.matches(old).take(expect_count(count)?).count();
    meter::spend_on_bytes(places.saturating_mul(BYTES_PER_STEP + new.len()))?;
    string(text.replacen(old, new, places))
}

fn split<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let ([text, separator], count) = unpack_with_option(arguments)?;
    let (text, separator, count) =
        (expect_string(&*text)?, expect_string(&*separator)?, expect_count(count)?);
    meter::spend_on_items(text.matches(separator).take(count).count())?;
    if !separator.is_empty() {
        return list(text.splitn(count, separator).map(boxed_string).collect());
    }
    let starts: Vec<usize> = text.char_indices().map(|(start, _)| start).take(count).collect();
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    list(starts.iter().zip(ends).map(|(&start, end)| boxed_string(&text[start..end])).collect())
}

fn join<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let ([items], separator) = unpack_with_option(arguments)?;
    let separator = separator.as_deref().map_or(Ok(""), expect_string)?;
    let parts = value::items(expect_list(&*items)?).map(expect_string).collect::<Result<Vec<_>, _>>()?;
    meter::spend_on_bytes(parts.len().saturating_mul(separator.len()))?;
    string(parts.join(separator))
}
