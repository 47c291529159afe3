//! The values that `-D` gives to global constants.

use hence_logic::Diagnostic;
use indexmap::IndexMap;

use crate::spelling::suggest;

pub struct Defines<'a> {
    /// Those that no declaration has taken yet.
    pending: IndexMap<&'a str, i64>,
    /// The constants that could have been set.
    declared: Vec<String>,
}

impl<'a> Defines<'a> {
    pub fn new(defines: &'a [String]) -> Result<Self, Diagnostic> {
        let parse = |define: &'a String| {
            let (name, value) = define.split_once('=').unwrap_or((define, ""));
            let value = match value.trim() {
                "true" => Ok(1),
                "false" => Ok(0),
                digits => digits.parse::<i32>(),
            };
            value.map(|value| (name.trim(), value.into())).map_err(|_| {
                Diagnostic::unlocated(format!(
                    "`-D {define}` needs an integer, as in `-D {name}=3`"
                ))
            })
        };
        let pending = defines.iter().map(parse).collect::<Result<_, _>>()?;
        Ok(Self { pending, declared: Vec::new() })
    }

    pub fn take(&mut self, constant: &str) -> Option<i64> {
        if !self.pending.is_empty() {
            self.declared.push(constant.into());
        }
        self.pending.shift_remove(constant)
    }

    pub fn finish(self) -> Result<(), Diagnostic> {
        let Some((name, _)) = self.pending.first() else { return Ok(()) };
        let message = format!("`-D` sets `{name}`, which is not a global integer constant");
        Err(suggest(Diagnostic::unlocated(message), name, self.declared.iter().map(String::as_str)))
    }
}
