//! Semantic versions.

use cel::ExecutionError;
use cel::common::types::Type;
use semver::{BuildMetadata, Version};

use super::function::Body::Own;
use super::function::Price::{PaidInside, Read};
use super::function::{
    Arguments, Function, Returned, boolean, expect_string, failure, global, int, method, unpack_with_option,
    wrong_type,
};
use super::opaque::Opaque;

pub const FUNCTIONS: &[Function] = &[
    global("semver", Read, Own(semver)),
    global("isSemver", Read, Own(|arguments| boolean(parse(arguments)?.is_some()))),
    method("major", PaidInside, Own(|arguments| int(Version::target(arguments)?.major as i64))),
    method("minor", PaidInside, Own(|arguments| int(Version::target(arguments)?.minor as i64))),
    method("patch", PaidInside, Own(|arguments| int(Version::target(arguments)?.patch as i64))),
];

impl Opaque for Version {
    const TYPE: &'static Type = &Type::new_unspecified_type("kubernetes.Semver");

    fn bytes(&self) -> usize {
        self.pre.len()
    }
}

fn semver<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    parse(arguments)?.ok_or_else(|| failure("semver() was given no version"))?.returned()
}

/// The version without its build, which counts for neither equality nor order.
fn parse(arguments: Arguments<'_, '_>) -> Result<Option<Version>, ExecutionError> {
    let ([text], normalize) = unpack_with_option(arguments)?;
    let text = expect_string(&*text)?;
    let version = match normalize.as_deref().map(<&bool>::try_from) {
        Some(Ok(true)) => normalized(text).and_then(|text| Version::parse(&text).ok()),
        Some(Ok(false)) | None => Version::parse(text).ok(),
        Some(Err(other)) => return Err(wrong_type(other, "bool")),
    };
    let version = version.filter(|version| !version.pre.split('.').any(overflows));
    Ok(version.map(|version| Version { build: BuildMetadata::EMPTY, ..version }))
}

fn overflows(part: &str) -> bool {
    !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()) && part.parse::<u64>().is_err()
}

/// Drops a `v` and leading zeros, and adds the numbers that are missing.
fn normalized(text: &str) -> Option<String> {
    let text = text.strip_prefix('v').unwrap_or(text);
    let mut parts: Vec<String> = text.splitn(3, '.').map(without_leading_zeros).collect();
    if parts.len() < 3 && text.contains(['-', '+']) {
        return None;
    }
    parts.resize(3, "0".to_owned());
    Some(parts.join("."))
}

fn without_leading_zeros(part: &str) -> String {
    let rest = part.trim_start_matches('0');
    if part.len() < 2 {
        part.to_owned()
    } else if rest.starts_with(|first: char| first.is_ascii_digit()) {
        rest.to_owned()
    } else {
        format!("0{rest}")
    }
}
