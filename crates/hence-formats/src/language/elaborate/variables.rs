//! Variables, as rows of variables of the system.

use std::rc::Rc;

use hence_logic::fol::{Expr, Sort};
use hence_model::system::{Domain, OpenType};

use super::values::{Map, Type, Value};
use super::{Elaborator, Result, refuse};
use crate::language::limits;
use crate::language::syntax::{Name, Role};
use crate::spelling;

/// A variable as it is declared. That of a process array is a map from the index.
pub struct Variable {
    pub ty: Type,
    pub symbols: Vec<Expr>,
    pub role: Role,
    pub module: usize,
}

/// The name of a process, and for an array a map from its indices.
pub type Owner<'o> = (&'o str, Option<&'o Map>);

impl Elaborator<'_> {
    pub fn declare(
        &mut self,
        name: &Name,
        ty: &Type,
        role: Role,
        owner: Option<Owner>,
    ) -> Result<usize> {
        let family = owner.and_then(|owner| owner.1);
        let whole = match family {
            Some(family) => Type::Map(Rc::new(Map { element: ty.clone(), ..family.clone() })),
            None => ty.clone(),
        };
        limits::CELLS.check(self.system.variables.len() + whole.width(), name.span)?;
        let (prefixes, cells) = match (owner, family.and_then(|it| Some((it, it.keys.as_ref()?)))) {
            (Some((owner, _)), Some((family, keys))) => {
                let prefix =
                    |key: &Vec<Expr>| format!("{owner}{}.", self.subscript(&family.key, key));
                (keys.iter().map(prefix).collect(), self.cells(ty))
            }
            _ => (vec![owner.map_or(String::new(), |it| format!("{}.", it.0))], self.cells(&whole)),
        };
        let mut symbols = Vec::new();
        for (prefix, cell) in
            prefixes.iter().flat_map(|it| cells.iter().map(move |cell| (it, cell)))
        {
            if cell.sort == Sort::Int && cell.domain.is_empty() {
                return refuse(name.span, format!("the type `{}` has no value", self.describe(ty)));
            }
            let text = spelling::unused(
                &self.qualified(&format!("{prefix}{}{}", name.text, cell.suffix)),
                &mut self.cell_names,
            );
            let domain =
                if cell.sort == Sort::Int { cell.domain.clone() } else { Domain::default() };
            let id = self.system.declare(&text, cell.sort, domain, Some(name.span));
            let is_open = |end: &Option<Expr>| end.is_some_and(|it| !self.exprs.is_literal(it));
            if let Some(keys) = &cell.keys
                && (!keys.is_empty() || cell.ends.iter().any(is_open))
            {
                let owner = owner.filter(|_| family.is_some_and(|it| it.keys.is_none()));
                let open = OpenType {
                    variable: id,
                    keys: keys.clone(),
                    domain: cell.domain.clone(),
                    low: cell.ends[0],
                    high: cell.ends[1],
                    family: owner.map(|it| self.qualified(it.0)),
                    locations: Vec::new(),
                };
                self.system.open_types.push(open);
            }
            let variable = self.system.variable(id);
            for symbol in [variable.symbol, variable.next] {
                self.ids.insert(symbol, id);
                self.bounds.declare(self.exprs.op(symbol).clone(), &cell.domain);
            }
            symbols.push(variable.symbol);
        }
        self.note_flowing(&symbols, role, name.span)?;
        self.variables.push(Variable { ty: whole, symbols, role, module: self.module });
        Ok(self.variables.len() - 1)
    }

    /// Its value at this point of the step. The `index` picks a process of an array.
    pub fn read(&mut self, variable: usize, index: Option<&Value>) -> Value {
        let Variable { ty, symbols, .. } = &self.variables[variable];
        let current = |symbol: &Expr| *self.step.written.get(symbol).unwrap_or(symbol);
        let whole = Value::new(ty.clone(), symbols.iter().map(current).collect());
        self.work += whole.cells.len() / 32;
        match (index, &whole.ty) {
            (Some(index), Type::Map(map)) => {
                Value::new(map.element.clone(), self.select(map, &whole.cells, &index.cells))
            }
            _ => whole,
        }
    }

    /// The `cells` must be a value of its type wherever the step gets this far.
    pub fn write(&mut self, variable: usize, index: Option<&Value>, cells: &[Expr]) {
        let old = self.read(variable, None);
        let new = match (index, &old.ty) {
            (Some(index), Type::Map(map)) => self.store(map, &old.cells, &index.cells, cells),
            _ => cells.to_vec(),
        };
        let all = self.variables[variable].symbols.iter().zip(old.cells).zip(new);
        self.step
            .written
            .extend(all.filter(|((_, old), new)| old != new).map(|((&it, _), new)| (it, new)));
    }
}
