//! Changes to a whole diagram. Edges and acceptance conditions follow the nodes that they name.

use hence_logic::{Diagnostic, Sources, Span};
use hence_model::system::proof::Method;

use super::nodes::{self, EdgeText, NodeText, Written};
use super::splice::Splices;
use crate::language::parse::{self, Field};
use crate::language::syntax::proof::{Clause, Item, Proof};
use crate::language::{Result, quote};
use crate::spelling;

pub struct Diagram<'a> {
    proof: &'a Proof,
    sources: &'a Sources,
    /// Those that are written, as they are to be. One that is removed is `None`.
    nodes: Vec<(Written<'a>, Option<NodeText>)>,
    /// With the node that it is to stand below.
    added: Option<(NodeText, Option<Written<'a>>)>,
    /// A node, and the names that take its place in the acceptance conditions.
    heirs: (String, Vec<String>),
}

impl<'a> Diagram<'a> {
    pub fn of(proof: &'a Proof, sources: &'a Sources) -> Result<Self> {
        use Method::{Diagram, GeneralizedDiagram, PredicateDiagram};
        let nodes = nodes::flattened(&proof.items);
        if nodes.is_empty()
            && ![Diagram, GeneralizedDiagram, PredicateDiagram].contains(&proof.method)
        {
            return Err(Diagnostic::unlocated("the proof is no diagram"));
        }
        let nodes = nodes.into_iter().map(|it| (it, Some(it.text(sources)))).collect();
        Ok(Self { proof, sources, nodes, added: None, heirs: Default::default() })
    }

    fn all(&self) -> impl Iterator<Item = &NodeText> {
        self.nodes.iter().flat_map(|it| &it.1).chain(self.added.iter().map(|it| &it.0))
    }

    fn all_mut(&mut self) -> impl Iterator<Item = &mut NodeText> {
        self.nodes
            .iter_mut()
            .flat_map(|it| &mut it.1)
            .chain(self.added.iter_mut().map(|it| &mut it.0))
    }

    fn find(&self, name: &str) -> Result<usize> {
        let place = self.nodes.iter().position(|it| it.0.node.name.text == name);
        place.ok_or_else(|| Diagnostic::unlocated(format!("there is no node `{name}`")))
    }

    /// A box cannot be removed or split.
    fn find_leaf(&self, name: &str) -> Result<usize> {
        let at = self.find(name)?;
        let is_leaf = self.nodes[at].0.node.inner.is_empty();
        is_leaf
            .then_some(at)
            .ok_or_else(|| Diagnostic::unlocated(format!("`{name}` has nodes in it")))
    }

    pub fn set(&mut self, name: Option<&str>, node: Option<&NodeText>) -> Result<()> {
        let node = node.map(NodeText::validated).transpose()?;
        if let Some(NodeText { name: new, .. }) = &node
            && name != Some(new)
            && self.find(new).is_ok()
        {
            return Err(Diagnostic::unlocated(format!("there is a node `{new}` already")));
        }
        let Some(name) = name else {
            node.iter().flat_map(|it| &it.parent).try_for_each(|it| self.find(it).map(drop))?;
            self.added = node.map(|it| (it, None));
            return Ok(());
        };
        let at = if node.is_some() { self.find(name) } else { self.find_leaf(name) }?;
        let heirs = Vec::from_iter(node.iter().map(|it| it.name.clone()));
        self.nodes[at].1 = node;
        self.bequeath(name, heirs);
        Ok(())
    }

    pub fn split(&mut self, name: &str, by: &str, dead: &[(String, String)]) -> Result<()> {
        let (at, by) = (self.find_leaf(name)?, parse::field(Field::Term, by)?);
        let other = spelling::unused(name, &mut self.all().map(|it| it.name.clone()).collect());
        let (written, node) = (self.nodes[at].0, self.nodes[at].1.as_mut().expect("it is there"));
        let whole = Some(&node.assertion)
            .filter(|it| !it.is_empty())
            .map(|it| parse::conjunct(it) + " && ");
        let whole = whole.unwrap_or_default();
        let mut rest =
            NodeText { name: other.clone(), assertion: format!("{whole}!({by})"), ..node.clone() };
        node.assertion = whole + &parse::conjunct(&by);
        // A step that could stay without an edge may now lead from one half to the other.
        let kinds: &[bool] = match self.proof.method {
            Method::Diagram => &[false],
            Method::PredicateDiagram => &[false, true],
            _ => &[],
        };
        let own = std::mem::take(&mut rest.edges);
        let between = |target: &str| {
            let edges = kinds.iter().map(|&delay| EdgeText {
                target: target.into(),
                step: String::new(),
                delay,
            });
            let is_new =
                |it: &EdgeText| !own.contains(&EdgeText { target: name.into(), ..it.clone() });
            Vec::from_iter(edges.filter(is_new))
        };
        let (forth, back) = (between(&other), between(name));
        rest.edges = own;
        self.added = Some((rest, Some(written)));
        self.bequeath(name, vec![name.into(), other.clone()]);
        self.nodes[at].1.iter_mut().for_each(|it| it.edges.extend(forth.clone()));
        self.added.iter_mut().for_each(|it| it.0.edges.extend(back.clone()));
        let is_half = |it: &str| it == name || it == other;
        for NodeText { name: source, edges, .. } in self.all_mut() {
            edges.retain(|EdgeText { target, .. }| {
                !(is_half(source) || is_half(target))
                    || !dead.contains(&(source.clone(), target.clone()))
            });
        }
        Ok(())
    }

    /// Each edge to `name` becomes one to each of the `heirs`.
    fn bequeath(&mut self, name: &str, heirs: Vec<String>) {
        let copies = |edge: EdgeText| match edge.target == name {
            true => {
                heirs.iter().map(|it| EdgeText { target: it.clone(), ..edge.clone() }).collect()
            }
            false => vec![edge],
        };
        self.all_mut().for_each(|it| it.edges = it.edges.drain(..).flat_map(copies).collect());
        self.heirs = (name.into(), heirs);
    }

    pub fn write(&self, splices: &mut Splices) {
        for (written, node) in &self.nodes {
            match node {
                Some(new) => written.rewrite(&written.text(self.sources), new, splices),
                None => splices.remove(written.node.layout.whole),
            }
        }
        if let Some((node, above)) = &self.added {
            let parent = node.parent.as_ref().and_then(|it| self.find(it).ok());
            let owner =
                parent.map_or(self.proof.heading.whole, |at| self.nodes[at].0.node.layout.whole);
            match above {
                Some(above) => splices.add_after(above.node.layout.whole, &node.spelled()),
                None => splices.add_to_block(owner, &node.spelled()),
            }
        }
        for (item, span) in &self.proof.items {
            if let Item::Acceptance(clauses) = item {
                self.write_acceptance(clauses, *span, splices);
            }
        }
    }

    fn write_acceptance(&self, clauses: &[Clause], span: Span, splices: &mut Splices) {
        let heirs = |name: &str| {
            if name == self.heirs.0 { self.heirs.1.clone() } else { vec![name.into()] }
        };
        let old = self.acceptance(clauses, &|name| vec![name.into()], &|_, _| true);
        let new = self.acceptance(clauses, &heirs, &|source, edge| self.may_have(source, edge));
        if new != old {
            splices.rewrite(span, new);
        }
    }

    /// False only if it is clear that there is no such edge, which it is not with boxes.
    fn may_have(&self, source: &str, edge: &EdgeText) -> bool {
        let mut edges = self.all().filter(|it| it.name == source).flat_map(|it| &it.edges);
        self.all().any(|it| it.parent.is_some())
            || edges.any(|it| {
                it.target == edge.target && (edge.step.is_empty() || it.step == edge.step)
            })
    }

    fn acceptance(
        &self,
        clauses: &[Clause],
        heirs: &dyn Fn(&str) -> Vec<String>,
        is_kept: &dyn Fn(&str, &EdgeText) -> bool,
    ) -> String {
        let spell = |clause: &Clause| {
            let (keyword, pairs) = match clause {
                Clause::Bad(pairs) => ("bad", pairs),
                Clause::Good(pairs) => ("good", pairs),
                Clause::Rank(names, rank) if names.is_empty() => {
                    return Some(format!(" rank {};", self.sources.text(rank.span)));
                }
                Clause::Rank(names, rank) => {
                    let names = names
                        .iter()
                        .flat_map(|it| heirs(&it.text))
                        .map(|it| quote(&it).into_owned());
                    let names = names.reduce(|all, name| format!("{all}, {name}"))?;
                    return Some(format!(" rank {names}: {};", self.sources.text(rank.span)));
                }
            };
            let mut edges = Vec::new();
            for (source, edge) in pairs {
                for (source, target) in heirs(&source.text).iter().flat_map(|source| {
                    heirs(&edge.target.text).into_iter().map(move |target| (source, target))
                }) {
                    let edge = EdgeText { target, ..EdgeText::of(edge, self.sources) };
                    edges.extend(
                        is_kept(source, &edge)
                            .then(|| format!("{} -> {}", quote(source), edge.spelled())),
                    );
                }
            }
            (!edges.is_empty()).then(|| format!(" {keyword} {};", edges.join(", ")))
        };
        format!("acceptance {{{} }}", String::from_iter(clauses.iter().filter_map(spell)))
    }
}
