//! The first order of the bits, from which sifting goes on.
//!
//! Wide words that meet in an operation are interleaved, below the rest. The others stay as they were
//! declared, unless FORCE (Aloul, Markov and Sakallah, GLSVLSI 2003) brings those that are used
//! together closer. A choice goes just above the first variable that it is used with.

use hence_logic::fol::{BitOp, Expr, Op, Sort};
use hence_logic::gates::{Lit, Shape};
use hence_logic::{Budget, Stop};
use hence_model::system::bits::Field;
use hence_model::system::{Command, System};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Design;

/// Narrower words do better whole.
const LEAST_INTERLEAVED: usize = 4;
const FORCE_ROUNDS: usize = 30;

/// The leaves that need a bit, from the top down, each after the number of its field.
pub fn leaves(
    design: &Design,
    is_needed: &[bool],
    twins: &FxHashMap<usize, usize>,
    budget: &Budget,
) -> Result<Vec<(usize, usize)>, Stop> {
    let mut seen = FxHashSet::default();
    let choices = design.commands().chain(design.failures()).flat_map(|it| &it.choices);
    let choices = choices.filter(|field| seen.insert(field.symbol));
    let fields: Vec<&Field> = design.bits.variables.iter().chain(choices).collect();
    let edges = used_together(design, &fields, is_needed, twins, budget)?;
    let order = forced(declared(design.bits.variables.len(), fields.len(), &edges), &edges);

    let mut classes = Classes::of(design.system, &fields);
    let (mut groups, mut places) = (Vec::<Vec<(usize, usize, usize)>>::new(), FxHashMap::default());
    for field in order {
        let Field { symbol, shape, bits, .. } = fields[field];
        let width = word_width(shape);
        let class = (width >= LEAST_INTERLEAVED).then(|| classes.root(*symbol)).ok_or(field);
        let place = *places.entry(class).or_insert(groups.len());
        groups.resize(places.len(), Vec::new());
        let bits = bits.iter().enumerate().rev().map(|(at, leaf)| (at % width, field, leaf.node()));
        groups[place].extend(bits.filter(|it| is_needed[it.2] && !twins.contains_key(&it.2)));
    }
    groups.iter_mut().for_each(|group| group.sort_by_key(|it| std::cmp::Reverse(it.0)));
    groups.sort_by_cached_key(|group| group.iter().any(|it| it.1 != group[0].1));
    Ok(groups.into_iter().flatten().map(|(_, field, leaf)| (field, leaf)).collect())
}

fn word_width(shape: &Shape) -> usize {
    if let Shape::Array(_, element) = shape { word_width(element) } else { shape.width() }
}

/// The fields of each assignment and of each conjunct of a guard.
fn used_together(
    design: &Design,
    fields: &[&Field],
    is_needed: &[bool],
    twins: &FxHashMap<usize, usize>,
    budget: &Budget,
) -> Result<Vec<Vec<usize>>, Stop> {
    let aig = &design.bits.aig;
    let mut owners = vec![None; aig.size()];
    for (index, field) in fields.iter().enumerate() {
        field.bits.iter().for_each(|leaf| owners[leaf.node()] = Some(index));
    }
    twins.iter().for_each(|(&choice, &leaf)| owners[choice] = owners[leaf]);
    let (mut edges, mut visited) = (Vec::new(), vec![usize::MAX; aig.size()]);
    for command in &design.bits.transitions {
        let mut roots: Vec<Vec<Lit>> =
            aig.conjuncts(command.guard).iter().map(|&it| vec![it]).collect();
        for (id, value) in &command.assignments {
            let pairs = fields[id.index()].bits.iter().zip(value);
            roots.push(
                pairs.filter(|it| is_needed[it.0.node()]).flat_map(|it| [*it.0, *it.1]).collect(),
            );
        }
        if design.bits.transitions.len() > 1 {
            roots.push(roots.concat());
        }
        for mut pending in roots {
            budget.poll()?;
            let mut edge = Vec::new();
            while let Some(node) = pending.pop().map(Lit::node) {
                if std::mem::replace(&mut visited[node], edges.len()) != edges.len() {
                    pending.extend(aig.operands(node).into_iter().flatten());
                    edge.extend(owners[node]);
                }
            }
            edge.sort_unstable();
            edge.dedup();
            edges.push(edge);
        }
    }
    edges.retain(|edge| edge.len() > 1);
    edges.sort_unstable();
    edges.dedup();
    Ok(edges)
}

/// The first so many fields are `variables`.
fn declared(variables: usize, fields: usize, edges: &[Vec<usize>]) -> Vec<usize> {
    let mut places: Vec<usize> = (0..fields).map(|field| field.min(variables)).collect();
    for edge in edges {
        for &choice in edge.iter().filter(|&&field| field >= variables) {
            places[choice] = places[choice].min(edge[0]);
        }
    }
    let mut order: Vec<usize> = (0..fields).collect();
    order.sort_by_key(|&field| (places[field], field < variables));
    order
}

fn forced(declared: Vec<usize>, edges: &[Vec<usize>]) -> Vec<usize> {
    let mut order = declared.clone();
    let mut best: Option<(usize, Vec<usize>)> = None;
    for _ in 0..FORCE_ROUNDS {
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &field)| places[field] = place);
        let mut pulls: Vec<(f64, f64)> =
            places.iter().map(|&it| (it as f64 * 1e-3, 1e-3)).collect();
        let mut span = 0;
        for edge in edges {
            let at = || edge.iter().map(|&field| places[field]);
            span += at().max().unwrap_or(0) - at().min().unwrap_or(0);
            let weight = 1.0 / edge.len() as f64;
            let centre = at().sum::<usize>() as f64 * weight;
            for &field in edge {
                pulls[field] = (pulls[field].0 + centre * weight, pulls[field].1 + weight);
            }
        }
        if best.as_ref().is_none_or(|(least, _)| span < *least) {
            best = Some((span, order.clone()));
        }
        let target = |field: usize| pulls[field].0 / pulls[field].1;
        order.sort_by(|&a, &b| target(a).total_cmp(&target(b)));
    }
    best.map_or(declared, |(_, order)| order)
}

/// Terms whose bits meet, as a union-find structure.
struct Classes(FxHashMap<Expr, Expr>);

impl Classes {
    fn of(system: &System, fields: &[&Field]) -> Self {
        let (exprs, mut classes) = (&*system.exprs, Self(FxHashMap::default()));
        let wide = fields.iter().filter(|it| word_width(&it.shape) >= LEAST_INTERLEAVED);
        let mut is_wide: FxHashSet<Expr> = wide.map(|field| field.symbol).collect();
        if is_wide.len() < 2 {
            return classes;
        }
        let commands = || system.transitions.iter().map(|it| &it.command).chain(&system.starts);
        let roots = commands().flat_map(Command::exprs).chain(system.constraints.iter().copied());
        for term in exprs.subexpressions(roots) {
            let operands = exprs.operands(term);
            let meeting = match exprs.op(term) {
                Op::Select | Op::Bits(BitOp::ShiftLeft | BitOp::ShiftRight) => vec![operands[0]],
                Op::Store => vec![operands[0], operands[2]],
                _ => operands.to_vec(),
            };
            let meeting: Vec<Expr> =
                meeting.into_iter().filter(|it| is_wide.contains(it)).collect();
            let Some(&first) = meeting.first() else { continue };
            meeting.iter().for_each(|&other| classes.unite(first, other));
            match exprs.sort(term) {
                Sort::Bool => {}
                Sort::Bits(width) if (width as usize) < LEAST_INTERLEAVED => {}
                _ => {
                    classes.unite(first, term);
                    is_wide.insert(term);
                }
            }
        }
        for &(id, value) in commands().flat_map(|command| &command.assignments) {
            if is_wide.contains(&value) {
                classes.unite(system.variable(id).symbol, value);
            }
        }
        classes
    }

    fn root(&mut self, term: Expr) -> Expr {
        let mut root = term;
        while let Some(&parent) = self.0.get(&root) {
            let above = self.0.get(&parent).copied().unwrap_or(parent);
            self.0.insert(root, above);
            root = above;
        }
        root
    }

    fn unite(&mut self, a: Expr, b: Expr) {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            self.0.insert(b, a);
        }
    }
}
