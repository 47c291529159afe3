//! Convex polyhedra (Cousot and Halbwachs 1978).
//!
//! An edge can be any formula, so the analysis works on the convex *paths* through it that the solver
//! has shown to matter (Monniaux and Gonnord 2011). The paths known so far are iterated with widening
//! and then narrowing before new ones are looked for (Gopan and Reps 2007), so each phase of a loop
//! is bounded before the next begins.
//!
//! Time passes before a value is widened or narrowed, as for hybrid automata (Halbwachs, Proy and
//! Raymond 1994). To *propagate* is to enter each cell from all states that are not yet ruled out
//! (Bjørner, Manna, Sipma and Uribe 1997). That needs no fixpoint between cells, and can be repeated.
//!
//! Limits: 20 variables at a time (`space::packs`), and 128 facets and generators, past which a value
//! loses constraints. Polyhedra are closed; over the reals each facet is also offered as a strict one.

mod cone;
mod path;
mod polyhedron;
mod space;

use std::collections::BTreeSet;

use hence_logic::fol::{Expr, Exprs, Relation};
use hence_solvers::smt::Trouble;

use super::explore::{Domain, Escape};
use super::steps::{Steps, give_up};
use super::vocabulary::{Set, Vocabulary};
use crate::problem::Problem;
use crate::project::implicant;
use cone::Cone;
use path::Path;
use polyhedron::Polyhedron;
use space::Space;
pub use space::packs;

/// How often the head of a loop grows before it is widened, and before widening keeps only facets.
const DELAY: usize = 1;
const PATIENCE: usize = 10;

const NARROWINGS: usize = 2;

struct Link {
    /// A cell; `None` for the entry.
    source: Option<usize>,
    path: Path,
    /// Of the source's value, unless the link is stale.
    image: Option<Cone>,
    is_stale: bool,
    /// It lets time pass within one cell.
    is_delay: bool,
}

struct Node {
    location: usize,
    value: Polyhedron,
    incoming: Vec<Link>,
    successors: Set<usize>,
    /// Whether one of the links has changed since the value was last narrowed.
    is_loose: bool,
}

pub struct Polyhedra<'a> {
    exprs: &'a Exprs,
    spaces: Vec<Space>,
    /// One for each cell.
    nodes: Vec<Node>,
    propagates: bool,
}

fn cost(cone: &Cone) -> u64 {
    let (count, width) = (cone.rows().count(), cone.rows().next().map_or(0, Vec::len));
    (20 + count * (count + width) * width / 12) as u64
}

impl<'a> Polyhedra<'a> {
    pub fn new(
        problem: &'a Problem,
        words: &[Vocabulary],
        pack: &Set<Expr>,
        propagates: bool,
    ) -> Self {
        let space = |(location, words)| {
            let variables = problem.variables(Some(location)).iter().copied();
            Space::new(&problem.exprs, variables.filter(|it| pack.contains(it)).collect(), words)
        };
        let spaces = words.iter().enumerate().map(space).collect();
        Self { exprs: &problem.exprs, spaces, nodes: Vec::new(), propagates }
    }

    /// The path that the solver's model takes, and the cell from which it does.
    fn focus(&self, steps: &mut Steps, escape: &Escape) -> Result<(Option<usize>, Path), Trouble> {
        let (exprs, cells) = (self.exprs, escape.cells);
        let mut model = steps.model(escape.edge)?;
        let from = steps.problem.edges[escape.edge].source;
        let source = cells.iter().position(|cell| {
            Some(cell.location) == from
                && cell.literals.iter().all(|&literal| model.truth(literal) == Some(true))
        });
        let source = source.filter(|&it| !self.propagates || it == escape.target);
        if source.is_none() && from.is_some() && !self.propagates {
            return give_up("a state without a cell");
        }
        let target = &cells[escape.target];
        let kept = &self.spaces[target.location].variables;
        let arrival = exprs.and(target.literals.iter().copied());
        let tested = exprs.free_variables([arrival]);
        let relation = steps.relation(escape.edge, |it| kept.contains(&it) || tested.contains(&it));
        let departure = source.iter().flat_map(|&source| cells[source].literals.iter().copied());
        // With no cell to start from, what is known must be split into cases too.
        let known = from.filter(|_| source.is_none()).map(|it| exprs.and(steps.known(it).to_vec()));
        let formula = exprs.and(departure.chain([steps.prime(arrival), relation]).chain(known));
        let Some(mut literals) = implicant(exprs, formula, &mut model) else {
            return give_up("a step without an implicant");
        };
        literals.extend(from.iter().flat_map(|&from| steps.known(from)));
        let before = from.map(|from| self.spaces[from].variables.clone()).unwrap_or_default();
        let after: Vec<Expr> = kept.iter().map(|&variable| steps.prime(variable)).collect();
        Ok((source, Path::new(exprs, &literals, &before, &after)))
    }

    fn hull(
        &self,
        steps: &mut Steps,
        at: usize,
        points: &Cone,
    ) -> Result<Option<Polyhedron>, Trouble> {
        steps.work(2 * cost(points))?;
        Ok(Polyhedron::hull(points, &self.spaces[at].integral, &self.spaces[at].slopes))
    }

    /// The hull of `points`, and of where the delays of `node` lead from there.
    fn elapsed(
        &self,
        steps: &mut Steps,
        node: usize,
        points: &Cone,
    ) -> Result<Option<Polyhedron>, Trouble> {
        let Node { location, incoming, .. } = &self.nodes[node];
        let mut hull = self.hull(steps, *location, points)?;
        for link in incoming.iter().filter(|it| it.is_delay) {
            let Some(value) = &hull else { break };
            if let Some(mut later) = link.path.image(Some(value)).filter(|it| !value.contains(it)) {
                later.extend(&value.generators);
                hull = self.hull(steps, *location, &later)?;
            }
        }
        Ok(hull)
    }

    fn set(&mut self, node: usize, value: Polyhedron) {
        self.nodes[node].value = value;
        for next in self.nodes[node].successors.clone() {
            let links = self.nodes[next].incoming.iter_mut();
            links.for_each(|link| link.is_stale |= link.source == Some(node));
            self.nodes[next].is_loose = true;
        }
    }

    fn refresh(&mut self, steps: &mut Steps, node: usize) -> Result<(), Trouble> {
        for index in 0..self.nodes[node].incoming.len() {
            let link = &self.nodes[node].incoming[index];
            if link.is_stale {
                let image = link.path.image(link.source.map(|source| &self.nodes[source].value));
                steps.work(image.as_ref().map_or(20, cost))?;
                let link = &mut self.nodes[node].incoming[index];
                (link.image, link.is_stale) = (image, false);
            }
        }
        Ok(())
    }

    /// The nodes in reverse postorder, in which each cycle has a link that does not lead forwards.
    fn order(&self) -> Vec<usize> {
        let (mut order, mut is_seen) = (Vec::new(), vec![false; self.nodes.len()]);
        let mut pending: Vec<_> = (0..self.nodes.len()).rev().map(|node| (node, false)).collect();
        while let Some((node, is_done)) = pending.pop() {
            if is_done {
                order.push(node);
            } else if !std::mem::replace(&mut is_seen[node], true) {
                pending.push((node, true));
                pending.extend(self.nodes[node].successors.iter().map(|&next| (next, false)));
            }
        }
        order.reverse();
        order
    }

    /// Widens only for what comes back around a loop, so that an inner loop keeps the outer's bounds.
    fn ascend(&mut self, steps: &mut Steps, order: &[usize]) -> Result<(), Trouble> {
        let (mut ranks, mut growths) = (vec![0; order.len()], vec![0; order.len()]);
        order.iter().enumerate().for_each(|(rank, &node)| ranks[node] = rank);
        let mut pending: BTreeSet<usize> =
            (0..order.len()).filter(|&rank| self.nodes[order[rank]].is_loose).collect();
        while let Some(rank) = pending.pop_first() {
            let node = order[rank];
            self.refresh(steps, node)?;
            let Node { location, value, incoming, .. } = &self.nodes[node];
            let is_back = |link: &Link| link.source.is_some_and(|source| ranks[source] >= rank);
            let grown = |backwards: bool| {
                let links = incoming.iter().filter(|link| is_back(link) == backwards);
                let mut points = value.generators.clone();
                let images = links.filter_map(|link| link.image.as_ref());
                images.filter(|it| !value.contains(it)).for_each(|image| points.extend(image));
                (points != value.generators).then_some(points)
            };
            let mut growth = None;
            for (backwards, points) in [false, true].map(|backwards| (backwards, grown(backwards)))
            {
                if growth.is_none()
                    && let Some(points) = points
                {
                    let larger = self.elapsed(steps, node, &points)?;
                    growth =
                        larger.filter(|it| !value.contains(&it.generators)).zip(Some(backwards));
                }
            }
            let Some((mut larger, backwards)) = growth else { continue };
            growths[node] += usize::from(backwards);
            if backwards && growths[node] > DELAY {
                let Space { thresholds, slopes, variables, .. } = &self.spaces[*location];
                let width = variables.len() + 1;
                larger = match growths[node] {
                    ..PATIENCE => value.widened(larger, thresholds, slopes, width),
                    _ => value.widened(larger, &[], &[], width),
                };
                steps.work(4 * cost(&larger.generators))?;
            }
            self.set(node, larger);
            pending.insert(rank);
            pending.extend(self.nodes[node].successors.iter().map(|&next| ranks[next]));
        }
        Ok(())
    }

    fn descend(&mut self, steps: &mut Steps, order: &[usize]) -> Result<(), Trouble> {
        for &node in order {
            if std::mem::take(&mut self.nodes[node].is_loose) {
                self.refresh(steps, node)?;
                let Node { value, incoming, .. } = &self.nodes[node];
                let (delays, others): (Vec<&Link>, Vec<_>) =
                    incoming.iter().partition(|it| it.is_delay);
                let mut points = Cone::default();
                others.iter().flat_map(|link| &link.image).for_each(|it| points.extend(it));
                if let Some(smaller) = self.elapsed(steps, node, &points)?
                    && delays
                        .iter()
                        .filter_map(|it| it.path.image(Some(&smaller)))
                        .all(|it| smaller.contains(&it))
                    && value.contains(&smaller.generators)
                    && !smaller.contains(&value.generators)
                {
                    self.set(node, smaller);
                }
            }
        }
        Ok(())
    }
}

impl Domain for Polyhedra<'_> {
    const IS_SHORT: bool = false;

    fn enters_from_anywhere(&self) -> bool {
        self.propagates
    }

    fn absorb(&mut self, steps: &mut Steps, escape: Escape) -> Result<(), Trouble> {
        let (source, path) = self.focus(steps, &escape)?;
        let (node, location) = (escape.target, escape.cells[escape.target].location);
        let image = path.image(source.map(|source| &self.nodes[source].value));
        let mut points =
            self.nodes.get(node).map(|it| it.value.generators.clone()).unwrap_or_default();
        image.iter().for_each(|image| points.extend(image));
        let Some(value) = self.hull(steps, location, &points)? else {
            return give_up("a step without an image");
        };
        if node == self.nodes.len() {
            let (incoming, successors) = Default::default();
            self.nodes.push(Node {
                location,
                value: value.clone(),
                incoming,
                successors,
                is_loose: true,
            });
        }
        let incoming = &mut self.nodes[node].incoming;
        if !incoming.iter().any(|link| link.source == source && link.path == path) {
            let is_delay =
                source == Some(node) && steps.problem.is_delay(&steps.problem.edges[escape.edge]);
            incoming.push(Link { source, path, image, is_stale: false, is_delay });
            source.into_iter().for_each(|source| _ = self.nodes[source].successors.insert(node));
        }
        self.set(node, value);
        Ok(())
    }

    fn settle(&mut self, steps: &mut Steps) -> Result<(), Trouble> {
        let order = self.order();
        self.ascend(steps, &order)?;
        (0..NARROWINGS).try_for_each(|_| self.descend(steps, &order))
    }

    fn lemmas(&self, cell: usize) -> Vec<Expr> {
        let Node { location, value, .. } = &self.nodes[cell];
        let equations = value.constraints.lines.iter().map(|row| (row, Relation::Equal));
        let rows =
            equations.chain(value.constraints.rays.iter().map(|row| (row, Relation::AtMost)));
        rows.map(|(row, relation)| self.spaces[*location].condition(self.exprs, row, relation))
            .collect()
    }

    fn guesses(&self, cell: usize) -> Vec<Expr> {
        let Node { location, value, .. } = &self.nodes[cell];
        let space = &self.spaces[*location];
        let is_real = |row: &&cone::Row| {
            row[1..].iter().zip(&space.integral).any(|(entry, whole)| !whole && !entry.is_zero())
        };
        let facets = value.constraints.rays.iter().filter(is_real);
        facets.map(|row| space.condition(self.exprs, row, Relation::Less)).collect()
    }
}
