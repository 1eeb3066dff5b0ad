//! Which file of the product imports which. Code under `#[cfg(test)]` is left out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

/// A path from the root of the crate, such as `["engine", "Report"]`.
type ItemPath = Vec<String>;

/// Comments and literals are matched whole, so that nothing in them is taken for code.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let comment = r"//[^\n]*|/\*.*?\*/";
    let raw_string = r###"b?r##".*?"##|b?r#".*?"#|b?r"[^"]*""###;
    let literal = r#"b?"(?:\\.|[^"\\])*"|b?'(?:\\.[^']*|[^'\\])'"#;
    Regex::new(&format!(r"(?s){comment}|{raw_string}|{literal}|\w+|::|\S")).unwrap()
});

const DEFINING_WORDS: [&str; 7] = ["const", "enum", "fn", "static", "struct", "trait", "type"];

#[derive(Default)]
struct Module {
    file: String,
    /// Everything that it names, but for what it only passes on with `pub use`.
    imports: Vec<ItemPath>,
    /// What each name that `use` brings in stands for.
    aliases: BTreeMap<String, ItemPath>,
    /// The modules of its `use a::*`.
    globs: Vec<ItemPath>,
    defined: BTreeSet<String>,
}

/// For each file, the files that define what it imports. `read` gives the text of a file under `src`.
pub fn imports(read: &dyn Fn(&str) -> Option<String>) -> BTreeMap<String, BTreeSet<String>> {
    let mut modules = BTreeMap::new();
    load(&[], "lib.rs".to_owned(), read, &mut modules);
    let mut imports = BTreeMap::new();
    for module in modules.values() {
        let mut files: BTreeSet<_> = module.imports.iter().map(|path| file_of(path, &modules)).collect();
        files.remove(&module.file);
        imports.insert(module.file.clone(), files);
    }
    imports
}

/// The file that defines an item, through any number of re-exports.
fn file_of(path: &[String], modules: &BTreeMap<ItemPath, Module>) -> String {
    let depth = (0..=path.len()).rfind(|depth| modules.contains_key(&path[..*depth])).unwrap();
    let module = &modules[&path[..depth]];
    let Some(name) = path.get(depth) else { return module.file.clone() };
    if let Some(original) = module.aliases.get(name) {
        return file_of(&[original, &path[depth + 1..]].concat(), modules);
    }
    let mut globbed = module.globs.iter().filter_map(|glob| modules.get(glob));
    globbed.find(|other| other.defined.contains(name)).unwrap_or(module).file.clone()
}

fn load(
    path: &[String],
    file: String,
    read: &dyn Fn(&str) -> Option<String>,
    modules: &mut BTreeMap<ItemPath, Module>,
) {
    let text = read(&file).unwrap_or_else(|| panic!("src/{file} cannot be read"));
    let tokens = product_tokens(&text);
    let declarations = tokens.windows(3).filter(|words| words[0] == "mod" && words[2] == ";");
    let children: Vec<&str> = declarations.map(|words| words[1]).collect();
    for child in &children {
        let path = [path, &[child.to_string()]].concat();
        let own_file = format!("{}.rs", path.join("/"));
        let file = if read(&own_file).is_some() { own_file } else { format!("{}/mod.rs", path.join("/")) };
        load(&path, file, read, modules);
    }

    modules.insert(path.to_vec(), Module { file, ..scan(&tokens, path, &children) });
}

fn scan(tokens: &[&str], path: &[String], children: &[&str]) -> Module {
    let definitions = tokens.windows(2).filter(|words| DEFINING_WORDS.contains(&words[0]));
    let mut module =
        Module { defined: definitions.map(|words| words[1].to_owned()).collect(), ..Module::default() };
    let mut rest = tokens;
    while let [first, after @ ..] = rest {
        let before = &tokens[..tokens.len() - rest.len()];
        let is_ours = ["crate", "super", "self"].contains(first) || children.contains(first);
        if !is_ours || after.first() != Some(&"::") || before.ends_with(&["::"]) {
            rest = after;
            continue;
        }
        let is_reexport = matches!(before, [.., "pub" | ")", "use"]);
        let count = |brace: &str| before.iter().filter(|token| **token == brace).count();
        let is_outermost_use = before.ends_with(&["use"]) && count("{") == count("}");
        for (name, item) in use_tree(&mut rest, path.to_vec()) {
            if is_outermost_use && name == "*" {
                module.globs.push(item[..item.len() - 1].to_vec());
            } else if is_outermost_use {
                module.aliases.insert(name, item.clone());
            }
            if !is_reexport {
                module.imports.push(item);
            }
        }
    }
    module
}

/// Takes `a::{b, c::D as E}` off `tokens`, and returns each item in it under the name that it gets.
fn use_tree(tokens: &mut &[&str], mut path: ItemPath) -> Vec<(String, ItemPath)> {
    loop {
        match *tokens.split_off_first().unwrap() {
            "{" => break,
            "crate" => path.clear(),
            "super" => path.truncate(path.len().saturating_sub(1)),
            "self" => {}
            name => path.push(name.to_owned()),
        }
        match **tokens {
            ["::", ..] => *tokens = &tokens[1..],
            ["as", name, ..] => {
                *tokens = &tokens[2..];
                return vec![(name.to_owned(), path)];
            }
            _ => return vec![(path.last().cloned().unwrap_or_default(), path)],
        }
    }
    let mut items = Vec::new();
    while tokens[0] != "}" {
        items.extend(use_tree(tokens, path.clone()));
        *tokens = tokens.strip_prefix(&[","]).unwrap_or(tokens);
    }
    *tokens = &tokens[1..];
    items
}

fn product_tokens(text: &str) -> Vec<&str> {
    let all: Vec<&str> = TOKEN.find_iter(text).map(|token| token.as_str()).collect();
    let (mut rest, mut kept) = (&all[..], Vec::new());
    while let [first, after @ ..] = rest {
        if let Some(item) = rest.strip_prefix(&["#", "[", "cfg", "(", "test", ")", "]"]) {
            rest = after_item(item);
            continue;
        }
        if !first.starts_with("//") && !first.starts_with("/*") {
            kept.push(*first);
        }
        rest = after;
    }
    kept
}

/// What follows the item, field or statement at the start of `tokens`.
fn after_item<'a, 't>(tokens: &'a [&'t str]) -> &'a [&'t str] {
    let mut depth = 0;
    for (position, token) in tokens.iter().enumerate() {
        match (*token, depth) {
            (";" | ",", 0) | ("}", 1) => return &tokens[position + 1..],
            ("{" | "(" | "[", _) => depth += 1,
            ("}" | ")" | "]", _) => depth -= 1,
            _ => {}
        }
    }
    &[]
}
