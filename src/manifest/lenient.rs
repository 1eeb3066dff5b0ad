//! The slips that YAML forbids but kubectl lets pass. To refuse them would fail files that deploy.

use granit_parser::{ErrorKind, Parser, ScanError};

/// Each slip takes another parse to find. This bounds the bytes of all those parses together.
const MAX_REPARSED_BYTES: usize = 16 << 20;

/// Stands for a lone `-` in brackets, which is then read from the text as written.
pub const DASH: &str = "x";

/// `text` without its slips, if it has any. Every byte keeps its offset.
pub fn mended(text: &str) -> Option<String> {
    let mut mended = text.to_owned();
    for _ in 0..=MAX_REPARSED_BYTES / text.len().max(1) {
        let Some(error) = Parser::new_from_str(&mended).find_map(Result::err) else { break };
        mend(&mut mended, &error)?;
    }
    (mended != text).then_some(mended)
}

fn mend(text: &mut String, error: &ScanError) -> Option<()> {
    let at = error.marker().byte_offset()?;
    let (before, after) = text.split_at_checked(at)?;
    let range = match error.kind() {
        // command: [cat, -]
        ErrorKind::PlainScalarStartsWithDashFlowIndicator if after.starts_with('-') => {
            text.replace_range(at..=at, DASH);
            return Some(());
        }
        // image: "app"# a comment
        ErrorKind::CommentNotSeparated if after.starts_with('#') => at..at + after.lines().next()?.len(),
        // JSON that is indented by tabs, as the value of a key
        ErrorKind::TabInBlockIndentation => {
            let start = before.rfind('\n')? + 1;
            let end = text.len() - text[start..].trim_start_matches([' ', '\t']).len();
            Some(start..end).filter(|indentation| text[indentation.clone()].contains('\t'))?
        }
        _ => return None,
    };
    text.replace_range(range.clone(), &" ".repeat(range.len()));
    Some(())
}
