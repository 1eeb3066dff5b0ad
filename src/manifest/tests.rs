use base64::Engine as _;

use super::*;
use crate::field::vectors;
use crate::json::{Document, Nulls};

#[test]
fn files_are_read_as_kubectl_reads_them() {
    let difference = |vector: &serde_json::Value| {
        let bytes = match vector["text"].as_str() {
            Some(text) => text.as_bytes().to_vec(),
            None => {
                base64::engine::general_purpose::STANDARD.decode(vector["base64"].as_str().unwrap()).unwrap()
            }
        };
        let read = parse(&Source::new("in.yaml", bytes));
        let got: Vec<String> = read.objects.iter().map(|it| it.root().canonical(Nulls::Present)).collect();
        let sent = Document::parse(vector["sent"].to_string()).unwrap();
        let sent: Vec<String> = sent.root().items().map(|it| it.canonical(Nulls::Present)).collect();
        let agrees = match vector["error"].as_str() {
            None => {
                got == sent && read.errors.is_empty() && read.warnings.is_empty() != (vector["lossy"] == true)
            }
            // A chart that renders to nothing is no mistake. `check` says that it judged nothing.
            Some(error) if error.contains("no objects passed") => got.is_empty() && read.errors.is_empty(),
            // kubectl stops at the error, and we go on to the documents after it.
            Some(_) => read.errors.len() == 1 && got.starts_with(&sent),
        };
        (!agrees).then(|| format!("{}: {got:?} {:?} {:?}", vector["id"], read.errors, read.warnings))
    };
    let differences: Vec<String> = vectors("yaml").iter().filter_map(difference).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
