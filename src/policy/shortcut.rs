//! The two commonest guards, answered straight from the JSON. Setting up CEL costs more than either question.
//!
//! They are `object.a.?b.hasValue()`, with or without `!`, and `object.a.?b.orValue('x') == 'y'`, or `!=`. Any other
//! spelling is left to CEL, as is any object on which CEL might err.

use crate::json::{Type, Value};

/// An expression that asks about one optional field of `object`.
pub struct Shortcut {
    names: Vec<String>,
    /// How many of the names come before the first `?`, and so must be present.
    required: usize,
    question: Question,
    is_negated: bool,
}

enum Question {
    HasValue,
    Equals { default: String, wanted: String },
}

impl Shortcut {
    /// The shortcut for a valid expression, if it has one.
    pub fn of(source: &str) -> Option<Self> {
        if let Some(operand) = source.strip_suffix(".hasValue()") {
            let field = operand.strip_prefix('!');
            return Self::new(field.unwrap_or(operand), Question::HasValue, field.is_some());
        }
        let (field, comparison) = source.split_once(".orValue(")?;
        let pieces: Vec<&str> = comparison.split('\'').collect();
        let ["", default, operator @ (") == " | ") != "), wanted, ""] = pieces[..] else { return None };
        if source.contains('\\') {
            return None;
        }
        let question = Question::Equals { default: default.to_owned(), wanted: wanted.to_owned() };
        Self::new(field, question, operator == ") != ")
    }

    fn new(field: &str, question: Question, is_negated: bool) -> Option<Self> {
        let steps = field.strip_prefix("object.")?.split('.');
        let required = steps.clone().position(|step| step.starts_with('?'))?;
        let names: Vec<String> = steps.map(|step| step.trim_start_matches('?').to_owned()).collect();
        let are_plain = names.iter().all(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        are_plain.then_some(Self { names, required, question, is_negated })
    }

    /// What CEL would answer, unless only CEL can tell.
    pub fn holds(&self, object: Value<'_>) -> Option<bool> {
        let mut found = Some(object);
        for (position, name) in self.names.iter().enumerate() {
            let Some(parent) = found else { break };
            // Of members with one name, CEL takes the last.
            found = parent.members().filter(|member| member.key() == name && !member.is_null()).last();
            if parent.json_type() != Type::Object || found.is_none() && position < self.required {
                return None;
            }
        }
        let answer = match (&self.question, found) {
            (Question::HasValue, _) => found.is_some(),
            (Question::Equals { wanted, .. }, Some(value)) => value.as_str()? == wanted,
            (Question::Equals { default, wanted }, None) => default == wanted,
        };
        Some(answer != self.is_negated)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Facts, NoSource, Request};
    use crate::json::Document;
    use crate::policy::data::DataSources;
    use crate::policy::variables::{Evaluator, Expression};

    #[test]
    fn every_answer_is_that_of_cel() {
        let sources = [
            "object.spec.?os.?name.hasValue()",
            "!object.spec.?os.name.hasValue()",
            "!object.?spec.os.name.hasValue()",
            "object.spec.?os.?name.orValue('') != 'windows'",
            "object.spec.os.?name.orValue('linux') == 'linux'",
        ];
        let names = ["null", "1", "[]", r#""linux""#, r#""w\u0069ndows""#, r#""linux", "name": "windows""#];
        let others = ["null", "1", "[]", "{}"].map(str::to_owned);
        let within = |key: &str, values: Vec<String>| -> Vec<String> {
            values.iter().map(|value| format!(r#"{{"{key}": {value}}}"#)).chain(others.clone()).collect()
        };
        let objects = within("spec", within("os", within("name", names.map(str::to_owned).into())));

        let facts = Facts::new(&NoSource);
        let data = DataSources::default().gather("", &facts);
        for source in sources {
            let (shortcut, mut answers) = (Shortcut::of(source).unwrap(), Vec::new());
            let in_cel = Expression::compile(&format!("({source})")).unwrap();
            for text in &objects {
                let object = Document::parse(text.clone()).unwrap();
                let Some(answer) = shortcut.holds(object.root()) else { continue };
                let request = Request::write(object.root(), None, "shop");
                let expected = Evaluator::new(&request, &data, &facts).holds(&in_cel, None, None);
                assert_eq!(Ok(answer), expected, "{source} on {text}");
                answers.push(answer);
            }
            assert!(answers.contains(&true) && answers.contains(&false), "{source}");
        }
    }

    #[test]
    fn anything_more_is_left_to_cel() {
        for source in [
            "(object.?a.hasValue())",
            "!!object.?a.hasValue()",
            "object.a.hasValue()",
            "self.?a.hasValue()",
            "object.?a[?'b'].hasValue()",
            "object.?a.hasValue() && object.?b.hasValue()",
            "!object.?a.orValue('') == 'x'",
            "object.?a.orValue('') == 'x' || object.b == 'y'",
            r"object.?a.orValue('') == '\n'",
        ] {
            assert!(Shortcut::of(source).is_none(), "{source}");
        }
    }
}
