use base64::Engine as _;
use serde_json::Value as Json;

use super::*;
use crate::field::{Path, Segment, vectors};
use crate::json::{Document, Nulls};

#[test]
fn files_are_read_as_kubectl_reads_them() {
    let difference = |vector: &Json| {
        let bytes = match vector["text"].as_str() {
            Some(text) => text.as_bytes().to_vec(),
            None => {
                base64::engine::general_purpose::STANDARD.decode(vector["base64"].as_str().unwrap()).unwrap()
            }
        };
        let read = parse(&Source::new("in.yaml", bytes));
        let got: Vec<String> =
            read.objects.iter().map(|object| object.root().canonical(Nulls::Present)).collect();
        let sent = Document::parse(vector["sent"].to_string()).unwrap();
        let sent: Vec<String> = sent.root().items().map(|object| object.canonical(Nulls::Present)).collect();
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

const HEAD: &str = "apiVersion: v1\nkind: Sample\n";

fn read_text(text: &str) -> Manifests {
    parse(&Source::new("in.yaml", text))
}

fn errors(text: &str) -> Vec<String> {
    read_text(text).errors.iter().map(Problem::to_string).collect()
}

/// `a.b.0` as a path.
fn path(dotted: &str) -> Path {
    dotted
        .split('.')
        .map(|step| step.parse().map_or_else(|_| Segment::Field(step.into()), Segment::Index))
        .collect()
}

/// The excerpt, with what is underlined between « and ».
fn marked(object: &Object, field: &str, shows_value: bool) -> String {
    let Excerpt { text, underline } = object.excerpt(&path(field), shows_value);
    format!("{}«{}»{}", &text[..underline.start], &text[underline.clone()], &text[underline.end..])
}

#[test]
fn a_field_is_found_at_its_value_or_its_nearest_written_ancestor() {
    let text = "\
# größe
---
apiVersion: v1
kind: Sample
base: &base {cpu: 1}
spec:
  größe: 301
  empty:
  list:
  - name: a
  - [x, y]
  merged:
    <<: *base
  alias: *base
  text: |
    one
  twice: 1
  twice: 2
";
    let cases = [
        ("spec.größe", (7, 10), "  größe: «301»"),
        ("spec.empty", (8, 3), "  «empty»:"),
        ("spec.absent.below", (6, 1), "«spec»:"),
        ("status", (3, 1), "«apiVersion»: …"),
        ("spec.list", (9, 3), "  «list»:"),
        ("spec.list.0.port", (10, 5), "  - «name»: …"),
        ("spec.list.1", (11, 5), "  - «[…, …]»"),
        ("spec.list.1.1", (11, 9), "  - […, «y»]"),
        ("spec.list.1.1.below", (11, 9), "  - […, «…»]"),
        ("spec.merged.cpu", (5, 19), "base: … {cpu: «1»}"),
        ("spec.alias", (14, 10), "  alias: «*base»"),
        ("spec.text", (15, 3), "  «text»: |"),
        ("spec.twice", (18, 10), "  twice: «2»"),
    ];
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let object = &read_text(&text).objects[0];
        for (field, (line, column), excerpt) in cases {
            assert_eq!(object.position(&path(field)), Position { line, column }, "{field}");
            assert_eq!(marked(object, field, true), excerpt, "{field}");
        }
    }
}

#[test]
fn an_excerpt_shows_no_value_but_its_own() {
    let cases = [
        ("a: {password: hunter2, b: 1} # was hunter1", "a: {password: …, b: «1»} #…"),
        ("a: {password:hunter2, b: 1}", "a: {…, b: «1»}"),
        ("a: {password: !hunter2 , b: 1}", "a: {password: … , b: «1»}"),
        ("a: {password: \"x\n  hunter2: -\", b: 1}", "…, b: «1»}"),
        ("a: {b: \"\u{202e}\", c: [hunter2]}", r#"a: {b: «"\u202e"», c: […]}"#),
    ];
    for (text, expected) in cases {
        assert_eq!(marked(&read_text(&format!("{HEAD}{text}\n")).objects[0], "a.b", true), expected);
    }
    assert_eq!(marked(&read_text(&format!("{HEAD}a: hunter2\n")).objects[0], "a", false), "a: «…»");
}

#[test]
fn minified_json_has_columns_and_short_excerpts() {
    let secret = "hunter2é".repeat(1000);
    let text = format!(r#"{{"apiVersion":"v1","kind":"Sample","a":"{secret}","b":7,"c":"{secret}"}}"#);
    let object = &read_text(&text).objects[0];
    assert_eq!(object.position(&path("b")), Position { line: 1, column: 8047 });
    assert_eq!(marked(object, "b", true), r#"…,"b":«7»,"c":…"#);
}

#[test]
fn an_excerpt_of_another_format_is_one_word() {
    let text = "<a>\n  <b id=\"x\" password=\"hunter2\"/>\n</a>";
    let excerpt = |range: std::ops::Range<usize>| {
        let locate = Box::new(move |_: &Path| Some(range.clone()));
        marked(&Object::translated(Document::parse("{}").unwrap(), Source::new("a", text), locate), "a", true)
    };
    assert_eq!(excerpt(6..36), "  «<b» …");
    assert_eq!(excerpt(9..15), "… «id=\"x\"»…");
}

#[test]
fn the_items_of_a_list_have_their_own_lines() {
    let objects = read_text("apiVersion: v1\nkind: SampleList\nitems:\n- a: 1\n- a: 2\n").objects;
    let lines: Vec<usize> = objects.iter().map(|object| object.position(&path("a")).line).collect();
    assert_eq!(lines, [4, 5]);
}

#[test]
fn a_large_file_is_parsed_again_to_find_a_field() {
    let objects = read_text(&format!("{HEAD}a: 1\n--- #{}", " ".repeat(16 << 20))).objects;
    assert_eq!(objects[0].position(&path("a")), Position { line: 3, column: 4 });
}

#[test]
fn a_template_is_told_from_broken_yaml() {
    let templates = [
        ("{{- if .Values.on }}\napiVersion: v1\nkind: Sample\n{{- end }}\n", 1),
        ("{{ if .Values.on }}\napiVersion: v1\nkind: Sample\n{{ end }}\n", 1),
        ("{{ include \"all\" . }}\n", 1),
        ("{{/* A note */}}\napiVersion: v1\nkind: Sample\n", 1),
        (
            "apiVersion: v1\nkind: Sample\na: {{ .Values.a }}\n---\napiVersion: v1\nkind: Sample\nb: {{ .Values.b }}\n",
            3,
        ),
        ("apiVersion: v1\nkind: Sample\na: {{ .Values.a }}-x\n", 3),
        ("apiVersion: v1\nkind: Sample\na:\n  {{- toYaml .Values.a | nindent 2 }}\n", 4),
        ("apiVersion: v1\nkind: Sample\na:\n  b: 1\n{{ toYaml .Values.a | indent 2 }}\nc: 1\n", 5),
        ("apiVersion: v1\nkind: Sample\na:\n  b: 1\n  {{- if .Values.c }}\n  c: 1\n  {{- end }}\n", 5),
        ("apiVersion: v1\nkind: Sample\nmetadata:\n  name: \"{{ .Release.Name }}\"\n", 4),
    ];
    for (text, line) in templates {
        let errors = errors(text);
        let is_named = |error: &str| {
            error.starts_with(&format!("in.yaml:{line}:")) && error.contains("must be rendered")
        };
        assert!(matches!(&errors[..], [error] if is_named(error)), "{text}: {errors:?}");
    }
    let rendered =
        errors(&format!("{HEAD}summary: \"{{{{ $labels.pod }}}} is down\"\n# {{{{ x }}}}\na: [1\n"));
    assert_eq!(rendered, ["in.yaml:5:4: invalid YAML: unclosed bracket '['"]);
}

#[test]
fn slips_that_kubectl_lets_pass_are_read_as_it_reads_them() {
    let text =
        format!("{HEAD}a: \"x\"# größe\nb: [cat, -, x]#\nc: |#\n  x\nd: {{\n\t\"e\": [\n\t\t[]\n\t]\n}}\n");
    let object = &read_text(&text).into_objects().unwrap()[0];
    let expected =
        r#"{"a":"x","apiVersion":"v1","b":["cat","-","x"],"c":"x\n","d":{"e":[[]]},"kind":"Sample"}"#;
    assert_eq!(object.root().raw(), expected);
    assert_eq!(object.position(&path("d.e.0")), Position { line: 9, column: 3 });
}

#[test]
fn a_pasted_mistake_is_named_where_it_is() {
    let space = "in.yaml:3:3: invalid YAML: this is a no-break space (U+00A0); replace it with a plain one";
    assert_eq!(errors(&format!("{HEAD}a:\u{a0}1\nb: 2\n")), [space]);
    let comment = "in.yaml:1:1: invalid YAML: a comment starts with #, and JSON has none";
    assert_eq!(errors("// A note\n{\n  \"a\": 1\n}\n"), [comment]);
}

#[test]
fn bombs_are_refused_unexpanded() {
    let level = |it: usize| format!("a{it}: &a{it} [{}]\n", format!("*a{}, ", it - 1).repeat(9));
    let laughs = format!("{HEAD}a0: &a0 lol\n{}", (1..30).map(level).collect::<String>());
    let wide = (0..3000).map(|key| format!("k{key}: 1, ")).collect::<String>();
    let merges = format!("{HEAD}a: &a {{{wide}}}\nb: {{<<: [{}]}}\n", "*a, ".repeat(3000));
    for text in [laughs, merges] {
        assert!(matches!(&errors(&text)[..], [error] if error.ends_with("the limit of 256 MiB")));
    }
}

#[test]
fn a_small_document_cannot_grow_large() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
    let anchors = format!("a0: &a0 lol\n{}", (1..7).map(level).collect::<String>());
    let refusal = "in.yaml:1:1: aliases may make a document at most 256 times as large as it is written";
    assert_eq!(errors(&format!("{HEAD}{anchors}")), [refusal]);

    let no_object = read_text(&anchors);
    assert!(no_object.errors.is_empty() && no_object.others[0].content.is_none());

    let shared = format!("{HEAD}a: &a {}\nb: [{}]\n", "x".repeat(50_000), "*a, ".repeat(200));
    assert_eq!(read_text(&shared).objects.len(), 1);
}

#[test]
fn the_items_of_a_list_do_not_each_search_its_first_line() {
    let list = format!(
        r#"{{"apiVersion":"v1","kind":"PodList","a":"{}","items":[{{"b":1}}]}}"#,
        "x".repeat(8 << 20)
    );
    let item = read_text(&list).objects.remove(0);
    // As many searches would read 16 TiB.
    assert!((0..1 << 21).all(|_| item.template().is_none()));
}

#[test]
fn no_nesting_overflows_the_stack() {
    let (open, close) = ("[".repeat(100_000), "]".repeat(100_000));
    let chain = (1..1000).map(|level| format!("a{level}: &a{level} [*a{}]\n", level - 1)).collect::<String>();
    let texts = [
        format!("{HEAD}a: {open}{close}"),
        format!("{HEAD}a:\n{}x", "- ".repeat(100_000)),
        format!(r#"{{"apiVersion":"v1","kind":"Sample","a":{open}{close}}}"#),
        format!("{HEAD}a0: &a0 x\n{chain}"),
    ];
    for text in texts {
        assert!(matches!(&errors(&text)[..], [error] if error.ends_with("at most 128 deep")));
    }
}

#[test]
fn what_is_no_object_is_set_aside() {
    let texts = [
        "replicas: 3\n",
        "apiVersion: v2\nname: chart\n",
        "- hosts: all\n",
        "? [a]\n: !ref b\nc: 1\nc: .inf\n",
    ];
    for text in texts {
        let read = read_text(text);
        assert_eq!(
            (read.objects.len(), read.others.len(), read.errors, read.warnings),
            (0, 1, vec![], vec![]),
            "{text}"
        );
    }
}

proptest::proptest! {
    #[test]
    fn no_text_makes_reading_or_locating_panic(
        body in r#"(a: |b: |- |\? |\[|\]|\{|\}|, |\n|\n  |\r\n|\t|&x |\*x |<<: |!t |\|\n|"|'|\\|é| #|\n---|\n\.\.\.|1|\u{feff}){0,14}"#
    ) {
        for text in [format!("{HEAD}a: {body}"), format!(r#"{{"apiVersion":"v1","kind":"S"}}{body}"#)] {
            for object in read_text(&text).objects {
                ["a", "a.a", "a.b", "a.0", "a.0.a", "b", "c"].iter().for_each(|field| drop(marked(&object, field, true)));
            }
        }
    }
}
