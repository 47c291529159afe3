//! Generate loops and choices.

use super::terms::binary;
use super::{Cursor, Node, Parser};
use crate::verilog::syntax::{GenerateLoop, Generated, Item, Name, StatementKind};
use crate::verilog::{Result, refuse};

impl Parser<'_> {
    pub(super) fn generate_loop(&mut self, node: &Node) -> Result<Item> {
        self.constructs += 1;
        let mut cursor = self.cursor(node.part("GenvarInitialization"));
        cursor.eat("genvar");
        let counter = cursor.name()?;
        let first = cursor.expect("=").and_then(|()| cursor.term())?;
        let step = self.cursor(node.part("GenvarIteration")).all_of(Cursor::assignment)?;
        let StatementKind::Assign { target, value: next, .. } = *step.kind else {
            unreachable!("the grammar says so")
        };
        if target.as_name().is_none_or(|it| it.text != counter.text) {
            return refuse(target.span, format!("expected `{}`", counter.text));
        }
        let (test, body) = (
            self.term(node.part("GenvarExpression"))?,
            self.generated(node.part("GenerateBlock"), false)?,
        );
        Ok(Item::Loop(Box::new(GenerateLoop { counter, first, test, next, body })))
    }

    pub(super) fn choice(&mut self, node: &Node) -> Result<Item> {
        let (subject, mut arms) = (self.term(node.part("ConstantExpression"))?, Vec::new());
        for (at, arm) in
            node.nearest(&["CaseGenerateItem", "GenerateBlock"]).into_iter().enumerate()
        {
            if arm.kind == "GenerateBlock" {
                arms.push(((at == 0).then(|| subject.clone()), self.generated(arm, true)?));
                continue;
            }
            let tests = self
                .cursor(arm)
                .labels()?
                .into_iter()
                .map(|it| binary("==", subject.clone(), it, subject.span));
            let condition = tests.reduce(|all, it| binary("||", all, it, subject.span));
            arms.push((condition, self.generated(arm.part("GenerateBlock"), true)?));
        }
        arms.sort_by_key(|it| it.0.is_none());
        Ok(Item::Choice(arms))
    }

    /// IEEE 1800, 27.5 and 27.6, say which blocks are scopes, and name those that have no name.
    fn generated(&mut self, node: &Node, is_conditional: bool) -> Result<Generated> {
        let (mut cursor, Node { tokens, .. }) = (self.cursor(node), node);
        if is_conditional && cursor.is_ahead(0, &["if", "case"]) {
            let inner = node.nearest(&["IfGenerateConstruct", "CaseGenerateConstruct"])[0];
            return Ok(Generated { name: None, items: vec![self.choice(inner)?] });
        }
        let multiple = node.children.iter().find(|it| it.kind == "GenerateBlockMultiple");
        let label = multiple
            .and_then(|it| it.children.iter().find(|it| it.kind == "GenerateBlockIdentifier"));
        let name = match label {
            Some(label) => self.cursor(label).name()?,
            None => {
                let (text, mut edits) =
                    (format!("genblk{}", self.constructs), self.text.edits.borrow_mut());
                let is_enclosed = cursor.eat("begin");
                edits.replace(tokens.start..cursor.at, &format!("begin : {text}"));
                edits.replace(tokens.end..tokens.end, if is_enclosed { "" } else { "end" });
                Name { text: text.into(), span: self.text.tokens[tokens.start].span }
            }
        };
        let outer = std::mem::take(&mut self.constructs);
        self.depth += 1;
        let items = self.items(multiple.unwrap_or(node));
        (self.constructs, self.depth) = (outer, self.depth - 1);
        Ok(Generated { name: Some(name), items: items? })
    }
}
