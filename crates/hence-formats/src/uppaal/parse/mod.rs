//! The textual parts of a model. One grammar covers both the present syntax and that of version 3.

mod declarations;
mod statements;
mod templates;

pub use templates::Label;

use super::document::{Document, Instance, Item};
use crate::timed::parse::{Class, Cursor};
use crate::timed::{Result, error, unsupported};

impl Document {
    /// Reads global declarations, and the `system` line if it follows them.
    pub fn globals(&mut self, cursor: &mut Cursor) -> Result<()> {
        while !cursor.is_done() {
            let span = cursor.span();
            let item = match (cursor.peek(0), cursor.peek(1)) {
                (";", _) => {
                    cursor.advance();
                    continue;
                }
                ("system", _) => return self.system_line(cursor),
                ("process", _) => Item::Template(self.template(cursor)?),
                ("import", _) if cursor.is(1, Class::Real) => {
                    return unsupported(span, "external functions");
                }
                ("dynamic", _) if cursor.peek(2) == "(" => {
                    return unsupported(span, "dynamic templates");
                }
                ("before_update" | "after_update", "{") => {
                    return unsupported(span, "`before_update` and `after_update`");
                }
                (_, "=" | ":=" | "(") => Item::Instance(self.instance(cursor)?),
                _ if cursor.eat_all(&["chan", "priority"]) => {
                    let channel = |cursor: &mut Cursor| {
                        if cursor.eat("default") { Ok(None) } else { cursor.operand().map(Some) }
                    };
                    Item::Priorities(levels(cursor, channel)?, span)
                }
                _ => Item::Definition(self.definition(cursor)?),
            };
            self.items.push(item);
        }
        Ok(())
    }

    fn instance(&mut self, cursor: &mut Cursor) -> Result<Instance> {
        let name = cursor.name()?;
        let parameters =
            if cursor.peek(0) == "(" { self.enclosed_parameters(cursor)? } else { Vec::new() };
        if !cursor.eat(":=") {
            cursor.expect("=")?;
        }
        let (of, arguments) = (cursor.name()?, cursor.arguments()?);
        cursor.expect(";")?;
        Ok(Instance { name, parameters, of, arguments })
    }

    fn system_line(&mut self, cursor: &mut Cursor) -> Result<()> {
        let span = cursor.advance();
        if !self.system.is_empty() {
            return error(span, "there is only one `system` line");
        }
        self.system = levels(cursor, |cursor| cursor.name())?;
        // Neither bears on a verdict.
        while cursor.eat_all(&["progress", "{"]) || cursor.eat_all(&["gantt", "{"]) {
            while !cursor.is_done() && cursor.peek(0) != "}" {
                cursor.advance();
            }
            cursor.expect("}")?;
        }
        Ok(())
    }
}

/// `a, b < c;`
fn levels<T>(cursor: &mut Cursor, item: impl Fn(&mut Cursor) -> Result<T>) -> Result<Vec<Vec<T>>> {
    let mut levels = vec![cursor.list(|cursor| item(cursor))?];
    while cursor.eat("<") {
        levels.push(cursor.list(|cursor| item(cursor))?);
    }
    cursor.expect(";")?;
    Ok(levels)
}
