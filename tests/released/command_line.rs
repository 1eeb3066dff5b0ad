//! Commands, flags, variables and exit codes.

use regex::Regex;

use super::*;

#[test]
fn commands_flags_and_variables() {
    let help = printed("-h");
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = commands.map_while(|line| line.split_whitespace().next());

    let mut promises = Promises::new();
    add_flags("fieldgate", &help, &mut promises);
    for command in commands.filter(|command| *command != "help") {
        promises.insert(command.to_owned());
        add_flags(command, &printed(&format!("{command} -h")), &mut promises);
    }
    assert_kept("command-line", &promises);
}

fn add_flags(command: &str, help: &str, promises: &mut Promises) {
    let flag = Regex::new(r"^ +(?:(-\w), )?(--[\w-]+|<\w+>|\[\w+\])( <)?").unwrap();
    // A default of several words only describes one.
    let setting = Regex::new(r"\[(env|default): ([^ \]]+?)=?\]").unwrap();
    let choices = Regex::new(r"\[possible values: ([^\]]+)\]").unwrap();

    // The description of a long flag is on the next line.
    for line in help.replace("\n          ", " ").lines() {
        let Some(parts) = flag.captures(line) else { continue };
        let name = if parts[2].starts_with("--") { &parts[2] } else { "ARGUMENT" };
        let mut add = |detail: &str| promises.insert(format!("{command} {name}{detail}"));
        add(if parts.get(3).is_some() { " VALUE" } else { "" });
        if let Some(short) = parts.get(1) {
            add(&format!(" short {}", short.as_str()));
        }
        for found in setting.captures_iter(line) {
            add(&format!(" {} {}", &found[1], &found[2]));
        }
        if let Some(found) = choices.captures(line) {
            for choice in found[1].split(", ") {
                add(&format!(" takes {choice}"));
            }
        }
    }
}

#[test]
fn exit_codes() {
    let calls = [
        "--version",
        "--no-such-flag",
        "audit --kubeconfig absent.yaml",
        "check stored.yaml",
        "check policy.yaml",
        "check absent.yaml",
        "check unreadable.yaml",
        "check faulty.yaml",
        "check faulty.yaml --pack none",
        "check faulty.yaml --action *=warn",
        "check route.yaml --policy policy.yaml",
        "check route.yaml --policy unreadable.yaml",
        "completions bash",
        "plan stored.yaml",
        "plan faulty.yaml",
        "plan absent.yaml",
        "rules hazelcast/cluster-size-limit",
        "rules no/such-rule",
        "serve --listen 127.0.0.1:0 --ops-listen 127.0.0.1:0 --policy absent.yaml",
        "test policy.yaml passing-test.yaml",
        "test policy.yaml failing-test.yaml",
        "test absent.yaml",
    ];
    let promise = |call| format!("{call} exits {}", fieldgate(call).status.code().unwrap());
    assert_kept("exit-codes", &calls.into_iter().map(promise).collect());
}
