//! Types, and the lists that declare variables, nets, ports and parameters.

use std::rc::Rc;

use super::Cursor;
use crate::verilog::Result;
use crate::verilog::syntax::{
    Base, DataType, Declaration, DeclarationKind, Dimension, Direction, Literal, Term, TermKind,
};

const INTEGERS: [(&str, u32); 6] =
    [("byte", 8), ("shortint", 16), ("int", 32), ("integer", 32), ("longint", 64), ("time", 64)];
const OTHER_TYPES: [&str; 6] = ["real", "realtime", "shortreal", "string", "chandle", "virtual"];
const TYPES: [&str; 8] = ["bit", "logic", "reg", "signed", "unsigned", "enum", "struct", "union"];
const OTHER_NETS: [&str; 9] =
    ["wand", "wor", "triand", "trior", "tri0", "tri1", "trireg", "interconnect", "ref"];
const QUALIFIERS: [&str; 24] = [
    "input",
    "output",
    "inout",
    "parameter",
    "localparam",
    "specparam",
    "type",
    "typedef",
    "wire",
    "tri",
    "uwire",
    "supply0",
    "supply1",
    "var",
    "const",
    "static",
    "automatic",
    "genvar",
    "event",
    "vectored",
    "scalared",
    "untyped",
    "sequence",
    "property",
];

impl Cursor<'_> {
    pub(super) fn is_at_type_keyword(&self) -> bool {
        self.is_ahead(0, &TYPES)
            || self.is_ahead(0, &OTHER_TYPES)
            || INTEGERS.iter().any(|it| self.is_at(it.0))
    }

    /// A name is that of a type if another name follows it.
    fn is_at_named_type(&self) -> bool {
        let mut ahead = self.clone();
        if ahead.name().is_err() && !ahead.eat("$unit") {
            return false;
        }
        ahead.at += if ahead.is_ahead(0, &["::", "."]) { 2 } else { 0 };
        while ahead.is_at("[") && ahead.skip_brackets().is_ok() {}
        ahead.name().is_ok() && !self.is_ahead(0, &["disable", "not", "if", "return"]) && {
            ahead.is_ahead(0, &[",", ";", ")", "=", "[", "("])
                && !self.is_operator_after(ahead.at - 1)
                || ahead.at == ahead.end
        }
    }

    /// In a property, a word may be an operator.
    fn is_operator_after(&self, second: usize) -> bool {
        let is_operator = |at: usize| {
            let text = self.text.tokens[at].text.trim_start_matches("s_").trim_end_matches("_with");
            [
                "and",
                "or",
                "iff",
                "implies",
                "until",
                "intersect",
                "within",
                "throughout",
                "inside",
                "always",
                "eventually",
                "nexttime",
            ]
            .contains(&text)
        };
        is_operator(self.at) || is_operator(second)
    }

    pub(super) fn is_at_declaration(&self) -> bool {
        let is_cast = self.is_ahead(1, &["'"]);
        let is_keyword = self.is_ahead(0, &QUALIFIERS)
            || self.is_ahead(0, &OTHER_NETS)
            || self.is_at_type_keyword();
        is_keyword && !is_cast || self.is_at_named_type()
    }

    /// It may be implicit, and so have no tokens.
    pub(super) fn data_type(&mut self) -> Result<Rc<DataType>> {
        let start = self.at;
        self.deepen()?;
        let mut is_signed = None;
        let base = if self.eat_any(&["bit", "logic", "reg"]).is_some() {
            Base::Bit
        } else if let Some(&(word, width)) = INTEGERS.iter().find(|it| self.is_at(it.0)) {
            self.at += 1;
            Base::Integer(width, word != "time")
        } else if let Some(word) = self.eat_any(&OTHER_TYPES) {
            Base::Refused(format!("the type `{word}`"))
        } else if self.eat("enum") {
            let base = match self.is_at_type_keyword() || self.is_at("{") {
                true => self.data_type()?,
                false => self.named_type()?,
            };
            let member = |it: &mut Self| Ok((it.name()?, it.after("=", Self::term)?));
            Base::Enum(base, self.within("{", |it| it.list(member), "}")?)
        } else if let Some(word) = self.eat_any(&["struct", "union"]) {
            self.eat("packed");
            is_signed = self.signing();
            self.expect("{")?;
            let mut fields = Vec::new();
            while !self.eat("}") {
                fields.extend(self.declarations(DeclarationKind::Variable)?);
                self.expect(";")?;
            }
            Base::Struct { fields, is_union: word == "union" }
        } else if self.eat("interface") {
            self.after(".", Self::name)?;
            Base::Interface
        } else if !self.is_at_type_keyword() && self.is_at_named_type() {
            return self.named_type();
        } else {
            Base::Implicit
        };
        let (is_signed, dimensions) = (is_signed.or(self.signing()), self.dimensions()?);
        self.depth -= 1;
        Ok(Rc::new(DataType { base, is_signed, dimensions, span: self.since(start) }))
    }

    fn named_type(&mut self) -> Result<Rc<DataType>> {
        let (start, base) = (self.at, Base::Named(self.primary()?));
        // A modport only restricts.
        self.after(".", Self::name)?;
        Ok(Rc::new(DataType {
            base,
            is_signed: None,
            dimensions: self.dimensions()?,
            span: self.since(start),
        }))
    }

    fn signing(&mut self) -> Option<bool> {
        self.eat_any(&["signed", "unsigned"]).map(|it| it == "signed")
    }

    pub(super) fn dimensions(&mut self) -> Result<Vec<Dimension>> {
        let mut all = Vec::new();
        while self.is_at("[") {
            if self.is_ahead(1, &["]", "$", "*"]) {
                return Err(self.expected("an array of a fixed size"));
            }
            all.push(self.within(
                "[",
                |it| Ok(Dimension { left: it.term()?, right: it.after(":", Self::term)? }),
                "]",
            )?);
        }
        Ok(all)
    }

    /// After `#`.
    pub(super) fn delay(&mut self) -> Result<Term> {
        self.primary()
    }

    /// In parentheses.
    pub(super) fn ports(&mut self) -> Result<Vec<Declaration>> {
        self.in_parentheses(DeclarationKind::Variable)
    }

    pub(super) fn in_parentheses(&mut self, kind: DeclarationKind) -> Result<Vec<Declaration>> {
        self.within(
            "(",
            |it| if it.is_at(")") { Ok(Vec::new()) } else { it.declarations(kind) },
            ")",
        )
    }

    /// With commas between them. One that is only a name is like the one before it.
    pub(super) fn declarations(&mut self, kind: DeclarationKind) -> Result<Vec<Declaration>> {
        let mut last = None::<(Declaration, Option<Term>)>;
        self.list(|this| {
            let freedom = this.text.freedoms.get(&this.at).copied();
            let (head, supply) = match last.take() {
                Some((head, supply))
                    if !this.is_at_declaration() && !this.is_ahead(0, &["[", "interface"]) =>
                {
                    (
                        Declaration {
                            name: this.name()?,
                            freedom: freedom.or(head.freedom),
                            ..head
                        },
                        supply,
                    )
                }
                before => this.head(kind, before.map(|it| it.0))?,
            };
            last = Some((head.clone(), supply.clone()));
            let dimensions = this.dimensions()?;
            if matches!(head.kind, DeclarationKind::Parameter { .. }) && !this.is_at("=") {
                // Icarus wants a default.
                this.text.edits.borrow_mut().replace(this.at..this.at, "= 1");
            }
            Ok(Declaration {
                dimensions,
                value: this.after("=", Self::property)?.or(supply),
                ..head
            })
        })
    }

    /// Up to the first name; and the value of a supply.
    fn head(
        &mut self,
        usual: DeclarationKind,
        before: Option<Declaration>,
    ) -> Result<(Declaration, Option<Term>)> {
        let (start, mut supply) = (self.at, None);
        let (mut kind, mut direction) = (usual, before.as_ref().and_then(|it| it.direction));
        let mut is_local =
            before.is_some_and(|it| it.kind == DeclarationKind::Parameter { is_local: true });
        while let Some(word) = self.eat_any(&QUALIFIERS) {
            is_local = word != "parameter"
                && (is_local || ["localparam", "specparam", "typedef"].contains(&word));
            match word {
                "input" => direction = Some(Direction::Input),
                "output" => direction = Some(Direction::Output),
                "inout" => direction = Some(Direction::Both),
                "parameter" | "localparam" | "specparam" => {
                    kind = DeclarationKind::Parameter { is_local }
                }
                "type" | "typedef" => kind = DeclarationKind::Type { is_local },
                "wire" | "tri" | "uwire" => kind = DeclarationKind::Net,
                "supply0" | "supply1" => {
                    let (value, unknown) = (u8::from(word == "supply1").into(), 0u8.into());
                    let level =
                        Literal { value, unknown, width: 1, is_signed: false, is_sized: false };
                    (kind, supply) = (
                        DeclarationKind::Net,
                        Some(Term::new(TermKind::Fill(level), self.since(start))),
                    );
                }
                "automatic" => kind = DeclarationKind::Automatic,
                "static" => kind = DeclarationKind::Static,
                "genvar" => kind = DeclarationKind::Genvar,
                "event" => kind = DeclarationKind::Event,
                _ => {}
            }
        }
        if self.is_ahead(0, &OTHER_NETS) {
            return Err(self.expected("a plain net or variable"));
        }
        let (ty, delay) = (self.data_type()?, self.after("#", Self::delay)?);
        let (name, freedom) =
            (self.name()?, (start..self.at).find_map(|it| self.text.freedoms.get(&it).copied()));
        Ok((
            Declaration {
                name,
                kind,
                direction,
                ty,
                dimensions: Vec::new(),
                value: None,
                delay,
                freedom,
            },
            supply,
        ))
    }
}
