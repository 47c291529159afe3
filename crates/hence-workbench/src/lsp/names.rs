//! Which declaration a word refers to, going by outlines alone.

use std::rc::Rc;

use hence_formats::outline::{Kind, Mention, Symbol};

use super::documents::Text;

/// A longer chain such as `a.b.c` is followed only so far back.
const LONGEST_PATH: usize = 32;

/// A file, and then all that it imports.
pub struct Names(pub Vec<Rc<Text>>);

#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub text: &'a Text,
    pub symbol: &'a Symbol,
    index: usize,
}

impl Declared<'_> {
    fn is_in(self, text: &Text, parent: Option<usize>) -> bool {
        std::ptr::eq(self.text, text) && self.symbol.parent == parent
    }
}

impl Names {
    fn all(&self) -> impl Iterator<Item = Declared<'_>> + Clone {
        self.0.iter().flat_map(|text| {
            text.outline.symbols.iter().enumerate().map(|(index, symbol)| Declared {
                text,
                symbol,
                index,
            })
        })
    }

    fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Declared<'a>> + Clone {
        self.all().filter(move |it| {
            it.symbol.name == name && ![Kind::Extension, Kind::Proof].contains(&it.symbol.kind)
        })
    }

    pub fn mention(&self, word: &str) -> bool {
        let is_gap = |it: char| !it.is_alphanumeric() && it != '_';
        self.0.iter().any(|it| it.text.split(is_gap).any(|it| it == word))
    }

    /// `mention` is in the first file.
    pub fn resolve<'a>(&'a self, mention: &'a Mention) -> Option<Declared<'a>> {
        let mentions = &self.0[0].outline.mentions;
        let path = std::iter::successors(Some(mention), |it| Some(&mentions[it.owner?]));
        let path = Vec::from_iter(path.take(LONGEST_PATH));
        path.into_iter().rfold(None, |owner, step| {
            let own = self
                .named(&step.name)
                .find(|it| std::ptr::eq(it.text, &*self.0[0]) && it.symbol.at == step.at);
            let found = match step.owner {
                Some(_) => owner.and_then(|it| self.member(it, &step.name)),
                None => own.or_else(|| self.in_scope(step)),
            };
            found.or_else(|| self.only(&step.name))
        })
    }

    /// From the innermost declaration around it outwards.
    fn in_scope<'a>(&'a self, Mention { name, at, .. }: &'a Mention) -> Option<Declared<'a>> {
        let text = &*self.0[0];
        let is_around =
            |it: &Declared| std::ptr::eq(it.text, text) && it.symbol.extent.contains(&at.start);
        let bound =
            self.named(name).filter(|it| it.symbol.kind == Kind::Parameter && is_around(it)).last();
        let outer = Vec::from_iter(self.all().filter(is_around));
        bound.or_else(|| outer.into_iter().rev().find_map(|it| self.member(it, name))).or_else(
            || {
                self.named(name)
                    .find(|it| it.symbol.parent.is_none() || it.symbol.kind == Kind::Member)
            },
        )
    }

    /// One of its own, or of its type or module, or of the system that it extends.
    fn member<'a>(&'a self, owner: Declared<'a>, name: &'a str) -> Option<Declared<'a>> {
        let holders = [Kind::System, Kind::Extension, Kind::Type];
        let alike = self.all().filter(|it| {
            holders.contains(&it.symbol.kind) && Some(&it.symbol.name) == owner.symbol.like.as_ref()
        });
        let mut owners = [owner].into_iter().chain(alike);
        owners.find_map(|owner| self.named(name).find(|it| it.is_in(owner.text, Some(owner.index))))
    }

    fn only<'a>(&'a self, name: &'a str) -> Option<Declared<'a>> {
        let mut all = self.named(name).filter(|it| it.symbol.kind != Kind::Parameter);
        all.next().filter(|_| all.next().is_none())
    }
}
