//! Accounts, and the key that their passwords are encoded with.

use super::checks::{one_of, required_and_unique};
use super::model::Spec;
use crate::engine::{Report, rules};

rules! {
    USERNAME_REQUIRED = "polardbx/privilege-username-required" {
        summary: "each account has a user name",
        why: "The operator cannot create an account without one.",
        failing: "spec: {privileges: [{type: RO}]}",
        passing: "spec: {privileges: [{username: reports, type: RO}]}",
    }
    USERNAME_UNIQUE = "polardbx/privilege-username-unique" {
        summary: "no two accounts share a user name",
        why: "A name has one password and one set of rights, so one of the entries would be lost.",
        failing: "spec: {privileges: [{username: app}, {username: app, type: RO}]}",
        passing: "spec: {privileges: [{username: app}, {username: reports, type: RO}]}",
    }
    PRIVILEGE_TYPE = "polardbx/privilege-type" {
        summary: "an account's type is RW, RO, DDL, DML or SUPER",
        why: "The operator has grants for these types alone.",
        failing: "spec: {privileges: [{username: root, type: ADMIN}]}",
        passing: "spec: {privileges: [{username: root, type: SUPER}]}",
    }
    ENCODE_KEY_NAME = "polardbx/encode-key-name-required" {
        summary: "an encode key names its Secret",
        why: "Without the Secret's name, the key that encodes passwords cannot be found.",
        failing: "spec: {security: {encodeKey: {key: key}}}",
        passing: "spec: {security: {encodeKey: {name: orders-key, key: key}}}",
    }
    ENCODE_KEY_KEY = "polardbx/encode-key-key-required" {
        summary: "an encode key names an entry of its Secret",
        why: "A Secret may hold many entries, and there is no default one.",
        failing: "spec: {security: {encodeKey: {name: orders-key}}}",
        passing: "spec: {security: {encodeKey: {name: orders-key, key: key}}}",
    }
}

pub fn check(spec: &Spec<'_>, report: &mut Report) {
    let accounts = spec.privileges.values();
    required_and_unique(
        [&USERNAME_REQUIRED, &USERNAME_UNIQUE],
        accounts.clone().map(|account| &account.username),
        report,
    );
    for account in accounts {
        one_of(&PRIVILEGE_TYPE, &account.kind, &["RW", "RO", "DDL", "DML", "SUPER"], report);
    }

    if let Some(encode_key) = spec.security.encode_key.get() {
        if encode_key.name.is_empty() {
            report.required(&ENCODE_KEY_NAME, &encode_key.name, "must name a Secret");
        }
        if encode_key.key.is_empty() {
            report.required(&ENCODE_KEY_KEY, &encode_key.key, "must name an entry of the Secret");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    #[test]
    fn accounts_have_names_of_their_own() {
        table(
            &USERNAME_REQUIRED,
            &[
                ("named", "spec: {privileges: [{username: a}]}", &[]),
                (
                    "empty",
                    "spec: {privileges: [{username: a}, {username: ''}]}",
                    &["spec.privileges[1].username Required"],
                ),
                ("a wrong type is not missing", "spec: {privileges: [{username: 7}]}", &[]),
            ],
        );
        table(
            &USERNAME_UNIQUE,
            &[
                ("case matters", "spec: {privileges: [{username: a}, {username: A}]}", &[]),
                ("missing names are not repeats", "spec: {privileges: [{}, {}]}", &[]),
                (
                    "each later holder",
                    "spec: {privileges: [{username: a}, {username: a}, {username: a}]}",
                    &["spec.privileges[1].username Duplicate", "spec.privileges[2].username Duplicate"],
                ),
            ],
        );
    }

    #[test]
    fn an_account_has_a_known_type() {
        table(
            &PRIVILEGE_TYPE,
            &[
                ("empty is the default", "spec: {privileges: [{type: ''}]}", &[]),
                ("lower case", "spec: {privileges: [{type: rw}]}", &["spec.privileges[0].type NotSupported"]),
            ],
        );
    }

    #[test]
    fn an_encode_key_is_complete() {
        for (rule, expected) in [
            (&ENCODE_KEY_NAME, "spec.security.encodeKey.name Required"),
            (&ENCODE_KEY_KEY, "spec.security.encodeKey.key Required"),
        ] {
            table(
                rule,
                &[
                    ("none", "spec: {security: {}}", &[]),
                    ("empty", "spec: {security: {encodeKey: {}}}", &[expected]),
                ],
            );
        }
    }
}
