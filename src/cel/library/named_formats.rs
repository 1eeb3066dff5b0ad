//! `format.dns1123Label().validate(name)` and its kin, which give the reasons why a string is not of a format.

use cel::common::types::Type;

use super::function::Body::Own;
use super::function::Price::{Fixed, Read};
use super::function::{
    Arguments, Function, Returned, boxed_list, boxed_string, expect_string, global, method, optional, unpack,
};
use super::opaque::Opaque;
use crate::field::{formats, names, time};

pub const FUNCTIONS: &[Function] = &[
    global("format.named", Read, Own(named)),
    method("validate", Read, Own(validate)),
    global("format.dns1123Label", Fixed, Own(|_| Format::Label.returned())),
    global("format.dns1123Subdomain", Fixed, Own(|_| Format::Subdomain.returned())),
    global("format.dns1035Label", Fixed, Own(|_| Format::ServiceLabel.returned())),
    global("format.dns1123LabelPrefix", Fixed, Own(|_| Format::LabelPrefix.returned())),
    global("format.dns1123SubdomainPrefix", Fixed, Own(|_| Format::SubdomainPrefix.returned())),
    global("format.dns1035LabelPrefix", Fixed, Own(|_| Format::ServiceLabelPrefix.returned())),
    global("format.qualifiedName", Fixed, Own(|_| Format::QualifiedName.returned())),
    global("format.labelValue", Fixed, Own(|_| Format::LabelValue.returned())),
    global("format.uri", Fixed, Own(|_| Format::Uri.returned())),
    global("format.uuid", Fixed, Own(|_| Format::Uuid.returned())),
    global("format.byte", Fixed, Own(|_| Format::Base64.returned())),
    global("format.date", Fixed, Own(|_| Format::Date.returned())),
    global("format.datetime", Fixed, Own(|_| Format::DateTime.returned())),
];

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Label,
    Subdomain,
    ServiceLabel,
    LabelPrefix,
    SubdomainPrefix,
    ServiceLabelPrefix,
    QualifiedName,
    LabelValue,
    Uri,
    Uuid,
    Base64,
    Date,
    DateTime,
}

impl Opaque for Format {
    const TYPE: &'static Type = &Type::new_unspecified_type("kubernetes.NamedFormat");
}

impl Format {
    /// What is wrong with a text, if anything.
    fn fault(self, text: &str) -> Option<&'static str> {
        let (fits, demand) = match self {
            Self::LabelPrefix => return Self::Label.fault(&completed(text)),
            Self::SubdomainPrefix => return Self::Subdomain.fault(&completed(text)),
            Self::ServiceLabelPrefix => return Self::ServiceLabel.fault(&completed(text)),
            Self::Label => (names::is_dns1123_label(text), "must be a DNS-1123 label, such as my-name"),
            Self::Subdomain => {
                (names::is_dns1123_subdomain(text), "must be a DNS-1123 subdomain, such as example.com")
            }
            Self::ServiceLabel => {
                (names::is_dns1035_label(text), "must be a DNS-1035 label, which starts with a letter")
            }
            Self::QualifiedName => {
                (names::is_qualified_name(text), "must be a qualified name, such as example.com/My_Key")
            }
            Self::LabelValue => (names::is_label_value(text), "must be a label value, such as My_Value.1"),
            Self::Uri => (formats::is_uri(text), "must be an absolute URL or an absolute path"),
            Self::Uuid => (formats::is_uuid(text), "must be a UUID"),
            Self::Base64 => (formats::is_base64(text), "must be base64"),
            Self::Date => (time::is_date(text), "must be a date, such as 2024-02-29"),
            Self::DateTime => (time::is_date_time(text), "must be a time, such as 2024-02-29T10:00:00Z"),
        };
        (!fits).then_some(demand)
    }
}

/// A prefix may end in a dash. Kubernetes puts one letter in place of that and of the character before it.
fn completed(prefix: &str) -> String {
    match prefix.strip_suffix('-').and_then(|rest| rest.get(..rest.len().checked_sub(1)?)) {
        Some(start) => format!("{start}a"),
        None => prefix.to_owned(),
    }
}

fn named<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [name] = unpack(arguments)?;
    let name = expect_string(&*name)?;
    let is_format =
        |function: &&Function| name != "named" && function.name.strip_prefix("format.") == Some(name);
    match FUNCTIONS.iter().find(is_format).map(|function| function.body) {
        Some(Own(format)) => optional(Some(format(Vec::new())?.into_owned())),
        _ => optional(None),
    }
}

fn validate<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [format, text] = unpack(arguments)?;
    let fault = Format::expect(&*format)?.fault(expect_string(&*text)?);
    optional(fault.map(|fault| boxed_list(vec![boxed_string(fault)])))
}
