//! An and-inverter graph as fewer and larger gates, each with the clauses that define it.
//!
//! A node is merged into all its users when that adds no clauses and leaves each with six inputs at
//! most. It does for a SAT solver what variable elimination would, but every variable that is left is
//! still a function of earlier ones.

use hence_logic::Stop;
use hence_logic::gates::{Aig, Lit};
use hence_solvers::portfolio::Pace;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// What it takes to merge a gate, or to give a solver its clauses.
pub(super) const TICKS_PER_GATE: u64 = 30;

const WIDEST: usize = 6;
/// A node with more users is not worth trying.
const MOST_USERS: usize = 4;

/// The truth table of each input.
const INPUTS: [u64; WIDEST] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];

/// The inputs that are true in it, and those that are false, as masks.
pub(super) type Product = (u8, u8);

/// Variable 0 is false. The inputs of a gate come before it.
pub(crate) struct Netlist {
    gates: Vec<Gate>,
    /// For each function, sums of prime products for where it is false and where it is true.
    covers: Vec<[Vec<Product>; 2]>,
    images: Vec<Lit>,
}

#[derive(Clone, Default)]
struct Gate {
    inputs: SmallVec<[u32; WIDEST]>,
    /// 0 for a leaf.
    cover: u32,
}

#[derive(Default)]
struct Functions {
    known: FxHashMap<u64, u32>,
    covers: Vec<[Vec<Product>; 2]>,
    tables: Vec<u64>,
}

impl Netlist {
    /// Each leaf and each of `kept` gets a variable.
    pub fn of(
        aig: &Aig,
        kept: impl IntoIterator<Item = Lit> + Clone,
        pace: &Pace,
    ) -> Result<Self, Stop> {
        let mut functions =
            Functions { covers: vec![Default::default()], tables: vec![0], ..Default::default() };
        let mut gates = vec![Gate::default(); aig.size()];
        let mut users = vec![SmallVec::<[u32; 4]>::new(); aig.size()];
        let mut is_there = aig.cone(kept.clone());
        for node in 0..aig.size() {
            match aig.operands(node) {
                Some(pair) if is_there[node] => {
                    let [a, b] = [0, 1]
                        .map(|at| if pair[at].is_negated() { !INPUTS[at] } else { INPUTS[at] });
                    let inputs = pair.iter().map(|it| it.node() as u32).collect();
                    gates[node] = Gate { inputs, cover: functions.number(a & b) };
                    pair.iter().for_each(|it| users[it.node()].push(node as u32));
                }
                Some(_) => {}
                None => is_there[node] = true,
            }
        }
        let mut is_kept = vec![false; aig.size()];
        kept.into_iter().for_each(|lit| is_kept[lit.node()] = true);
        for most_users in [1, MOST_USERS] {
            for node in 0..aig.size() {
                let is_free = is_there[node] && !is_kept[node] && gates[node].cover != 0;
                if is_free && users[node].len() <= most_users {
                    pace.spend(TICKS_PER_GATE)?;
                    is_there[node] = !functions.merge(node, &mut gates, &mut users);
                }
            }
        }

        let mut netlist = Self {
            gates: Vec::new(),
            covers: functions.covers,
            images: vec![Lit::FALSE; aig.size()],
        };
        for (node, mut gate) in gates.into_iter().enumerate().filter(|it| is_there[it.0]) {
            gate.inputs.iter_mut().for_each(|it| *it = netlist.images[*it as usize].node() as u32);
            netlist.images[node] = Lit::new(netlist.gates.len(), false);
            netlist.gates.push(gate);
        }
        Ok(netlist)
    }

    pub fn size(&self) -> usize {
        self.gates.len()
    }

    /// For a leaf, or one that was to be kept.
    pub fn image(&self, lit: Lit) -> Lit {
        lit.under(&self.images)
    }

    #[inline]
    pub fn inputs(&self, variable: usize) -> &[u32] {
        &self.gates[variable].inputs
    }

    /// Conjunctions over the inputs of its gate, one of which is true just when `lit` is.
    pub fn causes(&self, lit: Lit) -> impl Iterator<Item = impl Iterator<Item = Lit> + Clone> {
        let Gate { inputs, cover } = &self.gates[lit.node()];
        self.covers[*cover as usize][usize::from(!lit.is_negated())].iter().map(
            move |&(set, clear)| {
                let used =
                    inputs.iter().enumerate().filter(move |(at, _)| (set | clear) >> at & 1 == 1);
                used.map(move |(at, &input)| Lit::new(input as usize, clear >> at & 1 == 1))
            },
        )
    }

    pub fn is_leaf(&self, variable: usize) -> bool {
        self.gates[variable].cover == 0
    }
}

impl Functions {
    fn number(&mut self, table: u64) -> u32 {
        *self.known.entry(table).or_insert_with(|| {
            self.covers.push([!table, table].map(|side| {
                let mut products = Vec::new();
                irredundant(side, side, WIDEST, &mut products);
                products
            }));
            self.tables.push(table);
            self.tables.len() as u32 - 1
        })
    }

    fn clauses(&self, gate: &Gate) -> usize {
        self.covers[gate.cover as usize].iter().map(Vec::len).sum()
    }

    /// Says whether it did.
    fn merge(&mut self, node: usize, gates: &mut [Gate], users: &mut [SmallVec<[u32; 4]>]) -> bool {
        let (mut merged, mut room) = (SmallVec::<[Gate; 4]>::new(), self.clauses(&gates[node]));
        for &user in &users[node] {
            let Some(gate) = self.compose(&gates[user as usize], node, &gates[node]) else {
                return false;
            };
            room += self.clauses(&gates[user as usize]);
            merged.push(gate);
        }
        if merged.iter().map(|gate| self.clauses(gate)).sum::<usize>() > room {
            return false;
        }
        let heirs = std::mem::take(&mut users[node]);
        for &input in &gates[node].inputs {
            let theirs = &mut users[input as usize];
            // Past this count a node is never merged, so its list need not stay exact.
            if theirs.len() <= 4 * MOST_USERS {
                theirs.retain(|user| *user as usize != node && !heirs.contains(user));
                theirs.extend_from_slice(&heirs);
            }
        }
        heirs.into_iter().zip(merged).for_each(|(user, gate)| gates[user as usize] = gate);
        true
    }

    /// `outer` with `inner` in place of its input `node`.
    fn compose(&mut self, outer: &Gate, node: usize, inner: &Gate) -> Option<Gate> {
        let others = outer.inputs.iter().filter(|&&it| it as usize != node);
        let mut inputs: SmallVec<[u32; WIDEST]> = others.copied().collect();
        for &input in &inner.inputs {
            if !inputs.contains(&input) {
                (inputs.len() < WIDEST).then(|| inputs.push(input))?;
            }
        }
        let table = |gate: &Gate, given: u64| {
            let column = |at: usize| {
                inputs.iter().position(|&it| it == gate.inputs[at]).map_or(given, |to| INPUTS[to])
            };
            let columns: SmallVec<[u64; WIDEST]> = (0..gate.inputs.len()).map(column).collect();
            self.covers[gate.cover as usize][1].iter().fold(0, |sum, &(set, clear)| {
                sum | columns.iter().enumerate().fold(!0, |product, (at, &column)| {
                    let when = |mask: u8, value: u64| if mask >> at & 1 == 1 { value } else { !0 };
                    product & when(set, column) & when(clear, !column)
                })
            })
        };
        let table = table(outer, table(inner, 0));
        Some(Gate { inputs, cover: self.number(table) })
    }
}

/// Minato and Morreale's irredundant sum of products between two functions of the first `width`
/// inputs. Returns the function that it is.
fn irredundant(lower: u64, upper: u64, width: usize, products: &mut Vec<Product>) -> u64 {
    if lower == 0 {
        return 0;
    }
    if upper == !0 {
        products.push((0, 0));
        return !0;
    }
    let input = width - 1;
    let halves = |table: u64| {
        let (low, high) = (table & !INPUTS[input], table & INPUTS[input]);
        (low | low << (1 << input), high | high >> (1 << input))
    };
    let ((lower0, lower1), (upper0, upper1)) = (halves(lower), halves(upper));
    let start = products.len();
    let without = irredundant(lower0 & !upper1, upper0, input, products);
    products[start..].iter_mut().for_each(|product| product.1 |= 1 << input);
    let start = products.len();
    let with = irredundant(lower1 & !upper0, upper1, input, products);
    products[start..].iter_mut().for_each(|product| product.0 |= 1 << input);
    let either = irredundant(lower0 & !without | lower1 & !with, upper0 & upper1, input, products);
    without & !INPUTS[input] | with & INPUTS[input] | either
}
