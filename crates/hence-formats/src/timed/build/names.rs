//! Scopes, and what names mean in them.

use std::rc::Rc;

use hence_logic::{Diagnostic, Interval, Span, Term};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::calls::Function;
use super::places::Place;
use super::{Builder, Type, length};
use crate::spelling::{count, suggest};
use crate::timed::syntax::{Expr, Kind, Name};
use crate::timed::{Result, error};

#[derive(Clone)]
pub enum Meaning {
    /// It cannot be assigned.
    Term(Term),
    Place(Place),
    Type {
        ty: Type,
        is_constant: bool,
    },
    Function(Rc<Function>),
    /// Consecutive processes, one for each choice of arguments in row-major order.
    Processes {
        first: usize,
        ranges: Rc<[Interval]>,
    },
    Deadlock,
}

/// A point in the text: the first so many names of a frame, and all that is visible around it.
#[derive(Clone, Copy)]
pub struct Scope {
    frame: usize,
    visible: usize,
}

impl Scope {
    /// With the name that is declared next.
    pub(super) fn and_next(self) -> Self {
        Self { visible: self.visible + 1, ..self }
    }
}

#[derive(Default)]
struct Frame {
    outer: Option<Scope>,
    names: IndexMap<Rc<str>, Meaning, FxBuildHasher>,
}

pub struct Scopes {
    frames: Vec<Frame>,
    current: usize,
}

impl Default for Scopes {
    fn default() -> Self {
        let names = [("false", Term::FALSE), ("true", Term::TRUE)];
        let names = names.map(|(name, term)| (name.into(), Meaning::Term(term)));
        let built_in = Frame { outer: None, names: names.into_iter().collect() };
        let global = Frame { outer: Some(Scope { frame: 0, visible: 2 }), ..Frame::default() };
        Self { frames: vec![built_in, global], current: 1 }
    }
}

impl Builder {
    pub fn here(&self) -> Scope {
        let frame = self.scopes.current;
        Scope { frame, visible: self.scopes.frames[frame].names.len() }
    }

    /// Goes on in a new frame, which sees the names of `outer`.
    pub fn open(&mut self, outer: Scope) {
        self.scopes.current = self.scopes.frames.len();
        self.scopes.frames.push(Frame { outer: Some(outer), ..Frame::default() });
    }

    /// Runs `inside` in a frame that is then forgotten.
    pub fn within<T>(&mut self, outer: Scope, inside: impl FnOnce(&mut Self) -> T) -> T {
        let (current, frames) = (self.scopes.current, self.scopes.frames.len());
        self.open(outer);
        let result = inside(self);
        self.scopes.frames.truncate(frames);
        self.scopes.current = current;
        result
    }

    pub fn bind(&mut self, name: &Name, meaning: Meaning) -> Result<()> {
        let names = &mut self.scopes.frames[self.scopes.current].names;
        if names.insert(name.text.clone(), meaning).is_some() {
            return error(name.span, format!("`{}` is declared twice", name.text));
        }
        Ok(())
    }

    /// Gives `name` a meaning unless the present frame has one for it.
    pub fn offer(&mut self, name: &str, meaning: Meaning) {
        self.scopes.frames[self.scopes.current].names.entry(name.into()).or_insert(meaning);
    }

    fn surroundings(&self) -> impl Iterator<Item = Scope> {
        std::iter::successors(Some(self.here()), |scope| self.scopes.frames[scope.frame].outer)
    }

    fn find(&self, scope: Scope, name: &str) -> Option<&Meaning> {
        let (index, _, meaning) = self.scopes.frames[scope.frame].names.get_full(name)?;
        (index < scope.visible).then_some(meaning)
    }

    fn names(&self, scope: Scope) -> impl Iterator<Item = &str> {
        self.scopes.frames[scope.frame].names.keys().take(scope.visible).map(|name| &**name)
    }

    pub fn lookup(&self, name: &str) -> Option<&Meaning> {
        self.surroundings().find_map(|scope| self.find(scope, name))
    }

    pub(super) fn resolve(&self, name: &str, span: Span) -> Result<Meaning> {
        self.lookup(name).cloned().ok_or_else(|| {
            let known = self.surroundings().flat_map(|scope| self.names(scope));
            suggest(Diagnostic::at(span, format!("`{name}` is not declared")), name, known).into()
        })
    }

    /// The meaning of `name` or of `Process.name`. Other expressions have none.
    pub(super) fn meaning(&mut self, expr: &Expr) -> Result<Option<Meaning>> {
        match &expr.kind {
            Kind::Name(name) => self.resolve(name, expr.span).map(Some),
            Kind::Member(owner, name) => {
                self.process(owner)?.map(|process| self.member(process, name)).transpose()
            }
            _ => Ok(None),
        }
    }

    fn process(&mut self, expr: &Expr) -> Result<Option<usize>> {
        let (head, arguments) = match &expr.kind {
            Kind::Call(head, arguments) => (&**head, &arguments[..]),
            _ => (expr, &[][..]),
        };
        let Kind::Name(name) = &head.kind else { return Ok(None) };
        let Some(Meaning::Processes { first, ranges }) = self.lookup(name).cloned() else {
            return Ok(None);
        };
        if arguments.len() != ranges.len() {
            let wanted = count(ranges.len(), "argument");
            return error(expr.span, format!("the process `{name}` takes {wanted}"));
        }
        let mut offset = 0;
        for (argument, &range) in arguments.iter().zip(&*ranges) {
            let value = self.constant(argument)?;
            if !range.contains(value) {
                return error(argument.span, format!("no `{name}` has the argument {value}"));
            }
            offset = offset * length(range) + (value - range.low) as usize;
        }
        Ok(Some(first + offset))
    }

    fn member(&mut self, process: usize, name: &Name) -> Result<Meaning> {
        let (owner, scope) = (&self.automata.processes[process], self.members[process]);
        let locations = || owner.locations.iter().map(|location| &*location.name);
        let location = locations().position(|location| location == &*name.text);
        let problem = match (location, self.find(scope, &name.text)) {
            (Some(location), None) => {
                return Ok(Meaning::Term(self.automata.at(process, location)));
            }
            (None, Some(meaning)) => return Ok(meaning.clone()),
            (Some(_), Some(_)) => "both a location and a variable",
            (None, None) => "no location or variable",
        };
        let message = format!("`{}` has {problem} `{}`", owner.name, name.text);
        let known = locations().chain(self.names(scope));
        Err(suggest(Diagnostic::at(name.span, message), &name.text, known).into())
    }
}
