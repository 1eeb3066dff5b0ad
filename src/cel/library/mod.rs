//! The functions that an expression can call. One that is in no table here does not exist, so each has a price.

mod conversions;
mod format;
mod function;
pub mod internal;
mod lists;
mod named_formats;
mod network;
mod opaque;
mod operators;
mod optionals;
mod order;
mod patterns;
mod quantity;
mod select;
mod standard;
mod strings;
mod url;
mod version;

use std::sync::{Arc, LazyLock};

use cel::common::types::DYN_TYPE;
use cel::{DeclarationError, Env, extensions};

pub use self::function::{Body, Function, Price, Style};
pub use self::patterns::LiteralPattern;
use crate::field::re2::{Pattern, PatternError};

/// The most arguments of a function, with a method's target: `text.replace(old, new, count)`.
const MAX_ARGUMENTS: usize = 4;

const SHARED: [&[Function]; 14] = [
    conversions::FUNCTIONS,
    format::FUNCTIONS,
    internal::FUNCTIONS,
    lists::FUNCTIONS,
    named_formats::FUNCTIONS,
    network::FUNCTIONS,
    operators::FUNCTIONS,
    optionals::FUNCTIONS,
    order::FUNCTIONS,
    quantity::FUNCTIONS,
    standard::FUNCTIONS,
    strings::FUNCTIONS,
    url::FUNCTIONS,
    version::FUNCTIONS,
];

pub static KUBERNETES: LazyLock<Library> = LazyLock::new(|| {
    let functions = with_shared(&[patterns::OF_KUBERNETES, quantity::OF_KUBERNETES, standard::AUTHORIZER]);
    Library { env: declare(&functions), functions, compile_pattern: Pattern::of_go, prices_variables: true }
});

pub static FIELD_POLICY: LazyLock<Library> = LazyLock::new(|| {
    let functions =
        with_shared(&[patterns::OF_FIELD_POLICY, quantity::OF_FIELD_POLICY, standard::EXTENSIONS]);
    Library { env: declare(&functions), functions, compile_pattern: Pattern::new, prices_variables: false }
});

/// The functions of one environment.
pub struct Library {
    pub env: Arc<Env>,
    functions: Vec<&'static Function>,
    pub compile_pattern: fn(&str) -> Result<Pattern, PatternError>,
    /// Whether a variable may own what it holds, as decoded bytes do. Plain JSON is borrowed, and free to copy.
    pub prices_variables: bool,
}

impl Library {
    pub fn find(&self, name: &str, style: Style) -> Option<&'static Function> {
        self.functions.iter().copied().find(|function| function.name == name && function.style == style)
    }

    /// The names that an expression can spell.
    pub fn names(&self, style: Style) -> impl Iterator<Item = &'static str> {
        let names = self.functions.iter().filter(move |function| function.style == style);
        names.map(|function| function.name).filter(|name| !name.contains(['@', '_']))
    }
}

fn with_shared(tables: &[&'static [Function]]) -> Vec<&'static Function> {
    SHARED.iter().chain(tables).copied().flatten().collect()
}

fn declare(functions: &[&Function]) -> Arc<Env> {
    let mut env = Env::stdlib();
    let declared = declare_in(&mut env, functions);
    debug_assert_eq!(declared, Ok(()));
    Arc::new(env)
}

fn declare_in(env: &mut Env, functions: &[&Function]) -> Result<(), DeclarationError> {
    extensions::strings(env)?;
    extensions::lists(env)?;
    extensions::math(env)?;
    extensions::encoders(env)?;
    for named in network::TYPES {
        env.add_type(named.to_owned())?;
    }
    for function in functions {
        let (Body::Own(body) | Body::WithPattern(body)) = function.body else { continue };
        // Each checks the number and the types of its arguments itself.
        for count in 0..=MAX_ARGUMENTS {
            let parameters = (0..count).map(|_| DYN_TYPE).collect();
            env.add_overload(&function.own_name(), &count.to_string(), parameters, body)?;
        }
    }
    Ok(())
}
