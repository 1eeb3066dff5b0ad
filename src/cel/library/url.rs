//! URLs.

use std::collections::BTreeMap;

use cel::common::types::Type;
use cel::common::value::CowVal;

use super::function::Body::Own;
use super::function::Price::{PaidInside, Read};
use super::function::{
    Arguments, Function, Returned, boolean, boxed_list, boxed_string, expect_string, failure, global, method,
    string, unpack,
};
use super::opaque::Opaque;
use crate::cel::map::{Key, Map};
use crate::cel::meter;
use crate::cel::value::Boxed;
use crate::field::formats;
use crate::field::url::Url;

pub const FUNCTIONS: &[Function] = &[
    global("url", Read, Own(url)),
    global("isURL", Read, Own(is_url)),
    method("getScheme", PaidInside, Own(|arguments| string(&Url::target(arguments)?.scheme))),
    method("getHost", PaidInside, Own(|arguments| string(&Url::target(arguments)?.host))),
    method("getHostname", PaidInside, Own(|arguments| string(Url::target(arguments)?.name_and_port().0))),
    method("getPort", PaidInside, Own(|arguments| string(Url::target(arguments)?.name_and_port().1))),
    method("getEscapedPath", PaidInside, Own(|arguments| string(&Url::target(arguments)?.escaped_path))),
    method("getQuery", PaidInside, Own(query)),
];

impl Opaque for Url {
    const TYPE: &'static Type = &Type::new_unspecified_type("kubernetes.URL");

    fn bytes(&self) -> usize {
        self.length()
    }
}

fn url<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [text] = unpack(arguments)?;
    let url = Url::parse(expect_string(&*text)?);
    url.ok_or_else(|| failure("url() takes an absolute URL or an absolute path"))?.returned()
}

fn is_url<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [text] = unpack(arguments)?;
    boolean(formats::is_uri(expect_string(&*text)?))
}

fn query<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let url = Url::target(arguments)?;
    let mut values_by_name = BTreeMap::<String, Vec<Boxed<'v>>>::new();
    for (name, value) in url.parameters() {
        meter::spend_on_items(2)?;
        values_by_name.entry(name).or_default().push(boxed_string(value));
    }
    let entries =
        values_by_name.into_iter().map(|(name, values)| (Key::Text(name.into()), boxed_list(values)));
    Ok(CowVal::owned(Map::new(entries.collect())))
}
