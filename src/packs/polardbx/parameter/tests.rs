use serde_json::json;

use super::value::Allowed;
use super::*;
use crate::json::Document;
use crate::packs::testing::table;

/// `ok`, `warn` or `deny`, for a cluster with 2.5 cores, 1Ki of memory and no storage limit.
fn outcome(unit: &str, optional: &str, step: i64, value: &str) -> &'static str {
    let limits = json!({"limits": {"cpu": "2500m", "memory": "1Ki"}});
    let cluster = json!({"spec": {"topology": {"nodes": {"dn": {"template": {"resources": limits}}}}}});
    let entry =
        json!({"unit": unit, "optional": optional, "divisibilityFactor": step, "defaultValue": "usual"});
    let [cluster, entry] = [cluster, entry].map(|object| Document::parse(object.to_string()).unwrap());
    match Allowed::by(entry.root()).check(value, Limits::of(cluster.root())) {
        Ok(()) => "ok",
        Err(Fault::Misread(_)) => "warn",
        Err(Fault::Refused(_)) => "deny",
    }
}

#[test]
fn values_suit_their_unit() {
    let huge = format!("1{}", "0".repeat(400));
    for (unit, optional, step, value, expected) in [
        ("INT", "[-10--5]", 0, "-5", "ok"),
        ("INT", "[-10 - -5]", 0, "-4", "deny"),
        ("INT", "[8|4|2]", 0, "+02", "ok"),
        ("INT", ".*", 1024, huge.as_str(), "ok"),
        ("INT", ".*", 3, huge.as_str(), "deny"),
        ("INT", "any", -2, "-4", "ok"),
        ("INT", ".*", 0, "1e3", "deny"),
        ("INT", ".*", 0, "-", "deny"),
        ("DOUBLE", "[1e-3-5]", 0, "0.001", "ok"),
        ("DOUBLE", "[1e-3-5]", 0, "5.1", "deny"),
        ("DOUBLE", "[0.0-1.0]", 0, "half", "warn"),
        ("DOUBLE", "[0.1-1.0]", 0, "half", "deny"),
        ("STRING", "(A|B)", 0, "A", "ok"),
        ("STRING", "[A||B]", 0, "", "ok"),
        ("STRING", "[A|B]", 0, "usual", "deny"),
        ("STRING", "OFF", 0, "usual", "ok"),
        ("TZ", "", 0, "-23:59", "ok"),
        ("TZ", "", 0, "+24:00", "deny"),
        ("HOUR_RANGE", "", 0, "01:00", "deny"),
        ("HOUR_RANGE", "", 0, "01:00-02:00-", "warn"),
        ("int", "[1-2]", 0, "x", "ok"),
    ] {
        assert_eq!(outcome(unit, optional, step, value), expected, "{unit} {optional} {value}");
    }
}

#[test]
fn formulas_have_the_operators_values() {
    for (formula, result) in [
        ("{DBInstanceClassCPU}", 3),
        ("{AllocatedStorage+1}", 1),
        ("{DBInstanceClassMemory*3/4}", 768),
        ("{1 - DBInstanceClassMemory/1000*2}", -1),
        ("{(DBInstanceClassCPU+2)*10}", 23),
        ("{SUM(DBInstanceClassCPU, 4, DBInstanceClassCPU*2)}", 13),
        ("{GREATEST(1, DBInstanceClassCPU)}", 3),
    ] {
        assert_eq!(outcome("INT", &format!("[{result}-{result}]"), 0, formula), "ok", "{formula}");
        assert_eq!(outcome("INT", "[2000-3000]", 0, formula), "deny", "{formula}");
    }
}

#[test]
fn a_malformed_formula_denies_only_where_the_operator_does() {
    for (formula, expected) in [
        ("{DBInstanceClassCPU%2}", "warn"),
        ("{DBInstanceClassCPU*}", "warn"),
        ("{DBInstanceClassMemory/512+DBInstanceClassCPU}", "warn"),
        ("{DBInstanceClassMemory%2}", "deny"),
        ("{DBInstanceClassCPU", "deny"),
        ("{DBInstanceClassCPU/0}", "deny"),
        ("{DBInstanceClassCPU/AllocatedStorage}", "deny"),
        ("{MIN(DBInstanceClassCPU, 2)}", "deny"),
        ("{LEAST(DBInstanceClassCPU, )}", "deny"),
    ] {
        assert_eq!(outcome("INT", "[1-10]", 0, formula), expected, "{formula}");
    }
}

#[test]
fn a_data_nodes_value_serves_the_metadata_store_too() {
    let entries =
        |most| json!({"paramList": [{"name": "pool", "unit": "INT", "optional": format!("[1-{most}]")}]});
    let template = json!({"apiVersion": "polardbx.aliyun.com/v1", "kind": "PolarDBXParameterTemplate",
        "metadata": {"name": "stock"}, "spec": {"nodeType": {"dn": entries(100), "gms": entries(10)}}});
    let setting = |value: &str, gms| {
        let roles = json!({"dn": {"paramList": [{"name": "pool", "value": value}]}, "gms": gms});
        json!({"spec": {"nodeType": roles}, "given": {"with": [template]}}).to_string()
    };
    let invalid = &["spec.nodeType.dn.paramList[0].value Invalid"];
    table(
        &VALUE,
        &[
            ("too much for it", &setting("50", json!(null)), invalid),
            ("too much for both is one fault", &setting("500", json!(null)), invalid),
            ("it has values of its own", &setting("50", json!({})), &[]),
            ("without the cluster only the syntax counts", &setting("{AllocatedStorage}", json!(null)), &[]),
        ],
    );
}
