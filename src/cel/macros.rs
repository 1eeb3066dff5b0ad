//! The forms that the crate lacks or evaluates otherwise than Kubernetes, spelt in those that it has.

use std::mem;

use cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedExpr, ListExpr, MapExpr, operators,
};

use super::library::internal;
use super::tree::{self, ACCUMULATOR, call, list, name, node};

/// Holds the target of `or` and `orValue`.
const OPTIONAL: &str = "@optional";

/// The variable of a loop that does not read it.
const UNUSED: &str = "#unused";

/// Replaces the top of a tree, if it is such a form.
pub fn expand(tree: &mut IdedExpr) -> Result<(), String> {
    let Expr::Call(CallExpr { func_name, target: Some(target), args }) = &mut tree.expr else {
        return Ok(());
    };
    *tree = match (func_name.as_str(), args.as_mut_slice()) {
        ("or" | "orValue", [fallback]) if !is_constant(fallback) => {
            lazy_fallback(mem::take(target), mem::take(fallback), func_name)
        }
        ("all" | "exists" | "existsOne" | "exists_one", [key, value, condition]) => {
            let over = Loop::new(mem::take(target), key, value)?;
            over.quantify(func_name, mem::take(condition))
        }
        ("transformList" | "transformMap" | "transformMapEntry", [key, value, rest @ ..])
            if matches!(rest.len(), 1 | 2) =>
        {
            let over = Loop::new(mem::take(target), key, value)?;
            let mut rest = rest.iter_mut().rev().map(mem::take);
            over.transform(func_name, rest.next().unwrap_or_default(), rest.next())
        }
        _ => return Ok(()),
    };
    Ok(())
}

/// `[true].map(_, tree)`, whose one item is the result.
///
/// The crate inlines its interpreter into its caller, where a debug build gives each level of a tree 30 KB of
/// stack. The body of a `map` runs in the crate's own copy, which is always optimised.
pub fn in_one_round(tree: IdedExpr) -> IdedExpr {
    let once = Loop { range: list(vec![tree::boolean(true)]), key: UNUSED.to_owned(), value: None };
    once.collect(tree, None)
}

/// The entries of a map literal, as a list of pairs. An optional entry without a value is a key alone.
pub fn pairs(map: MapExpr) -> Option<Vec<IdedExpr>> {
    let pair = |entry: EntryExpr| {
        let EntryExpr::MapEntry(entry) = entry else { return None };
        let optionals = if entry.optional { vec![1] } else { Vec::new() };
        Some(node(Expr::List(ListExpr::new_with_optionals(vec![entry.key, entry.value], optionals))))
    };
    map.entries.into_iter().map(|entry| pair(entry.expr)).collect()
}

/// Whether it makes no difference when this is evaluated.
fn is_constant(tree: &IdedExpr) -> bool {
    match &tree.expr {
        Expr::List(list) => list.elements.is_empty(),
        Expr::Map(map) => map.entries.is_empty(),
        _ => tree::is_literal(tree),
    }
}

/// `@isNone(optional) ? fallback : optional.orValue(false)`. A loop of no rounds evaluates the optional once.
fn lazy_fallback(optional: IdedExpr, fallback: IdedExpr, method: &str) -> IdedExpr {
    let present = tree::method(name(OPTIONAL), method, vec![tree::boolean(false)]);
    let is_none = call(internal::IS_NONE, vec![name(OPTIONAL)]);
    node(Expr::Comprehension(Box::new(ComprehensionExpr {
        iter_range: list(Vec::new()),
        iter_var: UNUSED.to_owned(),
        iter_var2: None,
        accu_var: OPTIONAL.to_owned(),
        accu_init: optional,
        loop_cond: tree::boolean(false),
        loop_step: tree::boolean(false),
        result: call(operators::CONDITIONAL, vec![is_none, fallback, present]),
    })))
}

/// A loop over the indices and items of a list, or the keys and values of a map.
struct Loop {
    range: IdedExpr,
    key: String,
    value: Option<String>,
}

impl Loop {
    fn new(range: IdedExpr, key: &IdedExpr, value: &IdedExpr) -> Result<Self, String> {
        match (tree::as_name(key), tree::as_name(value)) {
            (Some(key), Some(value)) if key != value => {
                let range = call(internal::ENTRIES, vec![range]);
                Ok(Self { range, key: key.to_owned(), value: Some(value.to_owned()) })
            }
            _ => Err("the two variables of a macro must be different simple names".to_owned()),
        }
    }

    fn quantify(self, quantifier: &str, condition: IdedExpr) -> IdedExpr {
        let result = || name(ACCUMULATOR);
        let unless_false = |going_on| call(operators::NOT_STRICTLY_FALSE, vec![going_on]);
        match quantifier {
            "all" => {
                let step = call(operators::LOGICAL_AND, vec![result(), condition]);
                self.fold(tree::boolean(true), unless_false(result()), step)
            }
            "exists" => {
                let step = call(operators::LOGICAL_OR, vec![result(), condition]);
                let is_unmet = call(operators::LOGICAL_NOT, vec![result()]);
                self.fold(tree::boolean(false), unless_false(is_unmet), step)
            }
            _ => {
                let one_more = call(operators::ADD, vec![result(), tree::integer(1)]);
                let step = call(operators::CONDITIONAL, vec![condition, one_more, result()]);
                let count = self.fold(tree::integer(0), tree::boolean(true), step);
                call(operators::EQUALS, vec![count, tree::integer(1)])
            }
        }
    }

    fn transform(self, form: &str, transformed: IdedExpr, filter: Option<IdedExpr>) -> IdedExpr {
        match form {
            "transformMap" => {
                let pair = list(vec![name(&self.key), transformed]);
                call(internal::MAP, vec![self.collect(pair, filter)])
            }
            "transformMapEntry" => call(internal::MERGE, vec![self.collect(transformed, filter)]),
            _ => self.collect(transformed, filter),
        }
    }

    fn collect(self, item: IdedExpr, filter: Option<IdedExpr>) -> IdedExpr {
        let mut step = call(operators::ADD, vec![name(ACCUMULATOR), list(vec![item])]);
        if let Some(filter) = filter {
            step = call(operators::CONDITIONAL, vec![filter, step, name(ACCUMULATOR)]);
        }
        self.fold(list(Vec::new()), tree::boolean(true), step)
    }

    fn fold(self, accu_init: IdedExpr, loop_cond: IdedExpr, loop_step: IdedExpr) -> IdedExpr {
        node(Expr::Comprehension(Box::new(ComprehensionExpr {
            iter_range: self.range,
            iter_var: self.key,
            iter_var2: self.value,
            accu_var: ACCUMULATOR.to_owned(),
            accu_init,
            loop_cond,
            loop_step,
            result: name(ACCUMULATOR),
        })))
    }
}
