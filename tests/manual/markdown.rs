//! As much of Markdown as the manual uses: fenced blocks, headings and inline links.

use std::sync::LazyLock;

use regex::Regex;

static CODE_SPAN: LazyLock<Regex> = LazyLock::new(|| Regex::new("`[^`]*`").unwrap());
static LINK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\]\(([^)\s]+)\)").unwrap());

/// The lines that are in no fenced block.
fn prose(page: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut is_fenced = false;
    for line in page.lines() {
        if line.trim_start().starts_with("```") {
            is_fenced = !is_fenced;
        } else if !is_fenced {
            lines.push(line);
        }
    }
    lines
}

/// Where each link of a page leads, as it is written.
pub fn links(page: &str) -> Vec<String> {
    let mut targets = Vec::new();
    for line in prose(page) {
        let line = CODE_SPAN.replace_all(line, "");
        targets.extend(LINK.captures_iter(&line).map(|link| link[1].to_owned()));
    }
    targets
}

/// The anchors that GitHub gives the headings of a page.
pub fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        title.chars().filter(|letter| letter.is_alphanumeric() || "-_".contains(*letter)).collect()
    };
    prose(page).into_iter().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn code_holds_no_link_and_no_heading() {
    let page = "## The `--base` option\n[`a`](a.md#b) `[c](d)`\n```sh\n# [e](f)\n```\n";
    assert_eq!(links(page), ["a.md#b"]);
    assert_eq!(anchors(page), ["the---base-option"]);
}
