//! Reading an `admission.k8s.io/v1` AdmissionReview.

use std::fmt;

use bytes::Bytes;
use bytestring::ByteString;
use serde::Deserializer;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, Visitor};

use crate::engine::{Finding, Kind, Operation, Request, Rule, Subresource, User, builtin};
use crate::field::Reason;
use crate::json::{Document, ParseError, Type, Value};

/// The one version of AdmissionReview that is served.
pub const API_VERSION: &str = "admission.k8s.io/v1";

/// Why a review cannot be judged.
#[derive(Debug)]
pub struct Refusal {
    /// The review's uid. With one, the answer is a denial; an HTTP error could admit the object.
    pub uid: Option<String>,
    /// The `kind` of its object, if that much could be read.
    pub kind: Option<String>,
    /// Whether it is malformed or past a limit.
    pub rule: &'static Rule,
    /// What is wrong.
    pub detail: String,
}

impl Refusal {
    /// Refuses the review that starts with `head`, which need not be whole or well formed.
    pub fn of(head: &[u8], rule: &'static Rule, detail: String) -> Self {
        let (uid, kind) = (salvage(head, &["request", "uid"]), salvage(head, &["request", "kind", "kind"]));
        Self { uid, kind, rule, detail }
    }

    /// Whether the review was refused for its size.
    pub fn is_past_limit(&self) -> bool {
        self.rule.id == builtin::LIMIT.id
    }

    /// The refusal as the cause of a denial.
    pub fn cause(&self) -> Finding {
        Finding::on_object(self.rule, Reason::NotChecked, &self.detail)
    }
}

/// What a review asks.
pub struct Call<'a> {
    /// What the answer must repeat.
    pub uid: &'a str,
    /// The write. There is none in a CONNECT, or in a review that is refused.
    pub request: Option<Request<'a>>,
    /// Whether the write will not be stored, whatever the verdict.
    pub is_dry_run: bool,
}

/// A review that is well-formed JSON.
#[derive(Debug)]
pub struct Review(Document);

impl Review {
    /// Indexes a request's body.
    pub fn parse(body: Bytes) -> Result<Self, Refusal> {
        let refuse = |rule, detail: String| Refusal::of(&body, rule, detail);
        let text = ByteString::try_from(body.clone())
            .map_err(|error| refuse(&builtin::BAD_REVIEW, format!("the review is not UTF-8: {error}")))?;
        Document::parse(text).map(Self).map_err(|error| match error {
            ParseError::TooLarge => refuse(&builtin::LIMIT, format!("the review has {error}")),
            ParseError::Syntax { .. } => refuse(&builtin::BAD_REVIEW, format!("the review is {error}")),
        })
    }

    /// The memory that it takes beside its text.
    pub fn index_bytes(&self) -> usize {
        self.0.index_bytes()
    }

    /// What is being asked.
    pub fn call(&self) -> Result<Call<'_>, Refusal> {
        let root = self.0.root();
        let fields = root.get("request").map(Fields::of).unwrap_or_default();
        let uid = Some(text(fields.uid)).filter(|uid| !uid.is_empty());
        let malformed = |detail: &str| Refusal {
            uid: uid.map(str::to_owned),
            kind: None,
            rule: &builtin::BAD_REVIEW,
            detail: detail.to_owned(),
        };
        let uid = uid.ok_or_else(|| malformed("the body is no AdmissionReview: it has no request.uid"))?;
        if root.text_at(&["apiVersion"]) != API_VERSION || root.text_at(&["kind"]) != "AdmissionReview" {
            return Err(malformed("the review must be an AdmissionReview of admission.k8s.io/v1"));
        }
        let is_dry_run = fields.dry_run.and_then(Value::as_bool) == Some(true);
        Ok(Call { uid, request: fields.request().map_err(malformed)?, is_dry_run })
    }
}

/// The members of `request`, found in one pass.
#[derive(Default)]
struct Fields<'a> {
    uid: Option<Value<'a>>,
    kind: Option<Value<'a>>,
    resource: Option<Value<'a>>,
    subresource: Option<Value<'a>>,
    name: Option<Value<'a>>,
    namespace: Option<Value<'a>>,
    operation: Option<Value<'a>>,
    user: Option<Value<'a>>,
    object: Option<Value<'a>>,
    old: Option<Value<'a>>,
    dry_run: Option<Value<'a>>,
}

impl<'a> Fields<'a> {
    fn of(request: Value<'a>) -> Self {
        let mut fields = Self::default();
        for member in request.members() {
            let field = match member.key() {
                "uid" => &mut fields.uid,
                "kind" => &mut fields.kind,
                "resource" => &mut fields.resource,
                "subResource" => &mut fields.subresource,
                "name" => &mut fields.name,
                "namespace" => &mut fields.namespace,
                "operation" => &mut fields.operation,
                "userInfo" => &mut fields.user,
                "object" => &mut fields.object,
                "oldObject" => &mut fields.old,
                "dryRun" => &mut fields.dry_run,
                _ => continue,
            };
            *field = Some(member);
        }
        fields
    }

    fn request(&self) -> Result<Option<Request<'a>>, &'static str> {
        let operation = Operation::parse(text(self.operation))
            .ok_or("request.operation must be CREATE, UPDATE, DELETE or CONNECT")?;
        let is_object = |value: &Value<'_>| value.json_type() == Type::Object;
        let new = self.object.filter(is_object).ok_or("request.object must be an object");
        let old = self.old.filter(is_object).ok_or("request.oldObject must be an object");
        let (object, old) = match operation {
            Operation::Create => (new?, None),
            Operation::Update => (new?, Some(old?)),
            Operation::Delete => match old {
                Ok(old) => (old, Some(old)),
                // An API server leaves it out for a kind that it cannot read back.
                Err(_) => return Ok(None),
            },
            Operation::Connect => return Ok(None),
        };

        let part = |of: Option<Value<'a>>, name: &str| text(of.and_then(|value| value.get(name)));
        let kind = Kind::new(part(self.kind, "group"), part(self.kind, "version"), part(self.kind, "kind"));
        if kind.version.is_empty() || kind.name.is_empty() {
            return Err("request.kind must have a version and a kind");
        }
        let subresource =
            Some(text(self.subresource)).filter(|name| !name.is_empty()).map(|name| Subresource {
                group: part(self.resource, "group"),
                version: part(self.resource, "version"),
                plural: part(self.resource, "resource"),
                name,
            });
        // A Namespace is sent as if it lay inside itself.
        let namespace =
            if kind.group.is_empty() && kind.name == "Namespace" { "" } else { text(self.namespace) };
        // The items of a collection are deleted without a name.
        let name = match text(self.name) {
            "" => object.text_at(&["metadata", "name"]),
            name => name,
        };
        let user = User { name: part(self.user, "username"), info: self.user };
        Ok(Some(Request {
            operation,
            kind,
            subresource,
            namespace,
            name,
            object,
            old,
            user,
            is_audit: false,
        }))
    }
}

fn text(value: Option<Value<'_>>) -> &str {
    value.and_then(Value::as_str).unwrap_or_default()
}

/// Reads up to the text at `path` and no further, so that whatever is wrong after it does not matter.
fn salvage(head: &[u8], path: &[&str]) -> Option<String> {
    let mut found = None;
    let _ = Seek { path, found: &mut found }.deserialize(&mut serde_json::Deserializer::from_slice(head));
    found.filter(|text| !text.is_empty())
}

struct Seek<'a> {
    path: &'a [&'a str],
    found: &'a mut Option<String>,
}

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if !self.path.is_empty() {
            return deserializer.deserialize_map(self);
        }
        *self.found = Some(de::Deserialize::deserialize(deserializer)?);
        Ok(())
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            match self.path.split_first() {
                Some((name, path)) if *name == key => {
                    return members.next_value_seed(Seek { path, found: self.found });
                }
                _ => members.next_value::<IgnoredAny>()?,
            };
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_uid_is_salvaged_from_whatever_follows_it() {
        let cases: [(&[u8], _); 5] = [
            (br#"{"kind":"AdmissionReview","request":{"uid":"a\"b","object":{"cut"#, Some("a\"b")),
            (b"{\"request\":{\"object\":{\"uid\":\"inner\"},\"uid\":\"u\",\xff", Some("u")),
            (br#"{"uid":"outer","request":{"object":{"cut"#, None),
            (br#"{"request":{"uid":7}}"#, None),
            (b"[]", None),
        ];
        for (head, uid) in cases {
            assert_eq!(salvage(head, &["request", "uid"]).as_deref(), uid);
        }
    }
}
