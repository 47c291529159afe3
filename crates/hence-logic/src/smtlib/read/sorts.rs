//! Sorts, and the commands that make them.

use std::sync::OnceLock;

use super::{Function, Result, Scope, SortScheme, list, name, pairs};
use crate::fol::{Compound, CompoundId, Constructor, Data, Op, Sort};
use crate::smtlib::{Named, Printer, Sexp, SexpKind};

const UNSUPPORTED: &str =
    "String RegLan RoundingMode FloatingPoint Float16 Float32 Float64 Float128 Set";

/// The number in `(_ BitVec 8)` and the like.
pub(super) fn index(sexp: &Sexp) -> Result<u32> {
    let digits = if let SexpKind::Number(digits) = sexp.kind { digits.parse().ok() } else { None };
    digits.ok_or_else(|| sexp.error("expected a small whole number"))
}

impl Scope {
    pub fn sort(&mut self, sexp: &Sexp) -> Result<Sort> {
        let (head, arguments) = sexp.as_list().and_then(<[_]>::split_first).unwrap_or((sexp, &[]));
        let word = head.as_symbol().ok_or_else(|| sexp.error("expected a sort"))?;
        let sort = match (word, arguments) {
            _ if self.sorts.contains_key(word) => {
                let arguments: Vec<Sort> =
                    arguments.iter().map(|each| self.sort(each)).collect::<Result<_>>()?;
                let scheme = &self.sorts[word];
                if scheme.parameters.len() != arguments.len() {
                    return Err(sexp.error(format!("`{word}` has the wrong number of sorts")));
                }
                self.instantiate(scheme.body, &scheme.parameters, &arguments)
            }
            ("Bool", []) => Sort::Bool,
            ("Int", []) => Sort::Int,
            ("Real", []) => Sort::Real,
            ("_", [family, width]) if family.as_symbol() == Some("BitVec") => self.bits(width)?,
            ("_", [family, ..]) => return Err(unknown_sort(family)),
            ("Array", [index, element]) => {
                let (index, element) = (self.sort(index)?, self.sort(element)?);
                self.exprs.array_sort(index, element)
            }
            ("Seq", [element]) => {
                let element = self.sort(element)?;
                self.exprs.sequence_sort(element)
            }
            ("Bool" | "Int" | "Real" | "Array" | "Seq", _) => {
                return Err(sexp.error(format!("`{word}` has the wrong number of sorts")));
            }
            _ => return Err(unknown_sort(head)),
        };
        self.admit_sort(sort, sexp)
    }

    pub(super) fn bits(&self, width: &Sexp) -> Result<Sort> {
        match index(width)? {
            0 => Err(width.error("a bit vector has at least one bit")),
            bits => self.admit_sort(Sort::Bits(bits), width),
        }
    }

    /// As a message shows it.
    pub(super) fn sort_name(&self, sort: Sort) -> String {
        Printer::readable(self.exprs.clone()).sort(sort)
    }

    fn instantiate(&self, sort: Sort, parameters: &[Sort], arguments: &[Sort]) -> Sort {
        let of = |part| self.instantiate(part, parameters, arguments);
        match self.exprs.as_compound(sort) {
            Some(&Compound::Array { index, element }) => {
                self.exprs.array_sort(of(index), of(element))
            }
            Some(&Compound::Sequence(element)) => self.exprs.sequence_sort(of(element)),
            _ => parameters.iter().position(|&each| each == sort).map_or(sort, |at| arguments[at]),
        }
    }

    fn opaque(&self, name: &Sexp) -> Result<SortScheme> {
        let id = self.exprs.compound_sort(Compound::Opaque(super::name(name)?.into()));
        Ok(SortScheme { parameters: Vec::new(), body: Sort::Compound(id) })
    }

    fn add_sort(&mut self, at: &Sexp, scheme: SortScheme) -> Result<()> {
        let name = name(at)?;
        if self.sorts.contains_key(name) || ["Bool", "Int", "Real"].contains(&name) {
            return Err(at.error(format!("there is already a sort `{name}`")));
        }
        self.sorts.insert(name.into(), scheme);
        Ok(())
    }

    pub(super) fn declare_sort(&mut self, name: &Sexp, arity: Option<&Sexp>) -> Result<()> {
        match arity {
            Some(arity) if index(arity)? > 0 => {
                Err(arity.error("declared sorts with parameters are not supported"))
            }
            _ => self.add_sort(name, self.opaque(name)?),
        }
    }

    pub(super) fn define_sort(&mut self, at: &Sexp, parameters: &Sexp, body: &Sexp) -> Result<()> {
        let (mut sorts, mut hidden) = (Vec::new(), Vec::new());
        for parameter in list(parameters, "parameters")? {
            let (name, scheme) = (name(parameter)?, self.opaque(parameter)?);
            sorts.push(scheme.body);
            hidden.push((name, self.sorts.insert(name.into(), scheme)));
        }
        let body = self.sort(body);
        for (name, outer) in hidden.into_iter().rev() {
            self.sorts.remove(name);
            self.sorts.extend(outer.map(|scheme| (name.into(), scheme)));
        }
        self.add_sort(at, SortScheme { parameters: sorts, body: body? })
    }

    /// In the form of SMT-LIB 2.6, or in the older one whose first list is empty.
    pub(super) fn declare_datatypes(
        &mut self,
        heads: &Sexp,
        bodies: &Sexp,
        coinductive: bool,
    ) -> Result<()> {
        let mut group = Vec::new();
        match (list(heads, "sorts")?, list(bodies, "datatypes")?) {
            ([], bodies) => {
                for body in bodies {
                    let parts = body.as_list().and_then(<[_]>::split_first);
                    group.push(parts.ok_or_else(|| body.error("expected a datatype"))?);
                }
            }
            (heads, bodies) if heads.len() == bodies.len() => {
                for (head, body) in heads.iter().zip(bodies) {
                    match head.as_list() {
                        Some([name, arity]) if index(arity)? == 0 => {
                            group.push((name, list(body, "constructors")?));
                        }
                        _ => return Err(head.error("datatypes with parameters are not supported")),
                    }
                }
            }
            _ => return Err(bodies.error("expected one list of constructors for each sort")),
        }
        self.declare_group(&group, coinductive)
    }

    /// Each is a name and its constructors.
    pub(super) fn declare_group(
        &mut self,
        group: &[(&Sexp, &[Sexp])],
        coinductive: bool,
    ) -> Result<()> {
        let mut ids = Vec::new();
        for &(at, _) in group {
            let data = Data { name: name(at)?.into(), coinductive, constructors: OnceLock::new() };
            let id = self.exprs.compound_sort(Compound::Data(data));
            self.add_sort(at, SortScheme { parameters: Vec::new(), body: Sort::Compound(id) })?;
            ids.push(id);
        }
        for (position, (&(at, cases), &id)) in group.iter().zip(&ids).enumerate() {
            let mut constructors = Vec::new();
            for (index, case) in cases.iter().enumerate() {
                constructors.push(self.constructor(case, id, index)?);
            }
            let uses = |case: &Constructor, ids: &[CompoundId]| {
                case.fields.iter().any(|field| self.mentions(field.1, ids))
            };
            if constructors.iter().any(|case| uses(case, &ids[position + 1..])) {
                return Err(at.error("datatypes that use later ones are not supported"));
            }
            let is_endless = |case: &Constructor| {
                !coinductive && case.fields.iter().any(|field| field.1 == Sort::Compound(id))
            };
            if constructors.iter().all(is_endless) {
                return Err(at.error("this datatype has no values"));
            }
            if let Compound::Data(data) = self.exprs.compound(id) {
                data.constructors.get_or_init(|| constructors);
            }
        }
        Ok(())
    }

    fn constructor(&mut self, case: &Sexp, id: CompoundId, index: usize) -> Result<Constructor> {
        let (at, selectors) = case.as_list().and_then(<[_]>::split_first).unwrap_or((case, &[]));
        if at.is_word("par") {
            return Err(at.error("datatypes with parameters are not supported"));
        }
        let name = self.new_name(at)?;
        self.adopt(name, Named::Constructor(id, index));
        let tester = Function::Operator(Op::Test(id, index));
        self.functions.entry(format!("is-{name}")).or_insert(tester);
        let mut fields = Vec::new();
        for ((field, sort), selector) in pairs(selectors, "(name sort)")?.into_iter().zip(selectors)
        {
            self.new_name(&list(selector, "a field")?[0])?;
            self.adopt(field, Named::Field(id, index, fields.len()));
            fields.push((field.into(), self.sort(sort)?));
        }
        Ok(Constructor { name: name.into(), fields })
    }

    fn mentions(&self, sort: Sort, ids: &[CompoundId]) -> bool {
        let Sort::Compound(id) = sort else { return false };
        match *self.exprs.compound(id) {
            Compound::Array { index, element } => {
                self.mentions(index, ids) || self.mentions(element, ids)
            }
            Compound::Sequence(element) => self.mentions(element, ids),
            _ => ids.contains(&id),
        }
    }
}

fn unknown_sort(at: &Sexp) -> crate::smtlib::SyntaxError {
    at.error(match at.as_symbol() {
        Some(name) if UNSUPPORTED.split(' ').any(|word| word == name) => {
            format!("the sort `{name}` is not supported")
        }
        Some(name) => format!("the sort `{name}` is not declared"),
        None => "expected a sort".into(),
    })
}
