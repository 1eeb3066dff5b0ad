use crate::cel::{Budget, Datum, Environment, Evaluator, Failure};
use crate::field::vectors;
use crate::json::Document;

/// The expressions for which `environment` does not give the API server's result.
fn disagreements(environment: &Environment, read: fn(&Document) -> Datum<'_>) -> Vec<String> {
    let mut wrong = Vec::new();
    let recorded = [vectors("cel"), vectors("cel-edges")].concat();
    for vector in recorded.into_iter().filter(|vector| vector["result"] != "rejected") {
        let source = vector["expression"].as_str().unwrap();
        let object = Document::parse(vector["object"].to_string()).unwrap();
        let variable = |name: &str| Ok(if name == "object" { read(&object) } else { Datum::null() });
        let outcome = environment
            .compile(source)
            .map(|program| Evaluator::new(Budget::KUBERNETES).holds(&program, variable));
        let agrees = match &outcome {
            Ok(Ok(truth)) => vector["result"] == *truth,
            Ok(Err(Failure::Error(_))) => vector["result"] == "error",
            _ => false,
        };
        // The manual lists the differences that are marked.
        if agrees == (vector["differs"] == true) {
            eprintln!("{source}: {outcome:?}");
            wrong.push(source.to_owned());
        }
    }
    wrong
}

#[test]
fn every_expression_gives_what_the_api_server_gave() {
    let environment = Environment::kubernetes(&["object", "oldObject"]);
    assert_eq!(disagreements(&environment, |object| Datum::json(Some(object.root()))), [""; 0]);
}

#[test]
fn a_field_policy_departs_only_in_nulls_quantities_and_patterns() {
    let environment = Environment::field_policy(&["object", "oldObject"]);
    let departures = disagreements(&environment, |object| Datum::without_nulls(Some(object.root())));
    assert!(!departures.is_empty());
    for source in departures {
        let reasons = ["nothing", "uantity(object.spec.n)", "(?x)"];
        assert!(reasons.iter().any(|reason| source.contains(reason)), "{source}");
    }
}

#[test]
fn what_kubernetes_lacks_does_not_compile() {
    for source in [
        "math.abs(1)",
        "math.greatest(1, 2)",
        "base64.encode(b'')",
        "quantity('1').sign()",
        "''.matches('a**')",
    ] {
        assert!(Environment::kubernetes(&[]).compile(source).is_err(), "{source}");
    }
}

#[test]
fn a_variable_that_fails_counts_only_where_the_result_depends_on_it() {
    let environment = Environment::kubernetes(&["authorizer", "variables.broken", "variables.ports"]);
    let unknown = || Failure::Unknown("it needs a cluster".to_owned());
    let broken = || Err(Failure::Error("variables.broken: no such key: a".to_owned()));
    let cases = [
        ("variables.ports.http == 'web' && has(variables.ports) && !has(variables.ports.ftp)", Ok(true)),
        ("variables.?ports.ftp.orValue('') == '' && [{'a': 1}].all(variables, variables.a == 1)", Ok(true)),
        ("variables.broken == 1 || true", Ok(true)),
        ("true ? false : variables.broken", Ok(false)),
        ("variables.broken == 1", broken()),
        ("has(variables.broken)", broken()),
        ("authorizer.group('').resource('pods').check('get').allowed() || true", Ok(true)),
        ("authorizer.path('/').check('get').allowed()", Err(unknown())),
        ("authorizer.requestResource.check('get').allowed() || 1 / 0 == 1", Err(unknown())),
    ];
    for (source, expected) in cases {
        let outcome = Evaluator::new(Budget::KUBERNETES).holds(
            &environment.compile(source).unwrap(),
            |name| match name {
                "variables.ports" => Ok(Datum::map([("http", Datum::text("web"))])),
                "variables.broken" => Err(Failure::Error("no such key: a".to_owned())),
                _ => Err(unknown()),
            },
        );
        assert_eq!(outcome, expected, "{source}");
    }
    let refusal = environment.compile("variables.port == 1").err();
    assert_eq!(refusal.unwrap(), r#"unknown variable variables.port; did you mean "variables.ports"?"#);
}
