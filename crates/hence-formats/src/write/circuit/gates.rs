//! A machine as single bits, numbered as binary AIGER wants them.

use hence_logic::fol::Expr;
use hence_logic::gates::{Blaster, Lit, Unfit};
use hence_logic::{Budget, Diagnostic};
use hence_model::system::Domain;

use super::machine::Machine;
use crate::write::printable;

/// Node 0 is false. Then come the inputs, the latches and the conjunctions, each after its operands.
#[derive(Default)]
pub struct Gates {
    pub inputs: Vec<String>,
    pub latches: Vec<Latch>,
    pub conjunctions: Vec<[Lit; 2]>,
    pub constraints: Vec<Lit>,
    pub fairness: Vec<Lit>,
    pub bad: Vec<(String, Lit)>,
    pub justice: Vec<(String, Vec<Lit>)>,
}

pub struct Latch {
    pub name: String,
    pub reset: Option<bool>,
    pub next: Lit,
}

impl Gates {
    pub fn of(machine: &Machine, budget: &Budget) -> Result<Self, Diagnostic> {
        Self::blast(machine, budget).map_err(|why| {
            Diagnostic::unlocated(format!("the model cannot be written as a circuit: {why}"))
        })
    }

    fn blast(machine: &Machine, budget: &Budget) -> Result<Self, Unfit> {
        let exprs = &*machine.exprs;
        let (mut blaster, mut gates) = (Blaster::new(exprs, budget), Self::default());
        let mut declare = |symbol: Expr, domain: &Domain| {
            let shape = domain.shape(exprs, symbol)?;
            let (bits, is_valid) = blaster.declare(symbol, &shape);
            if is_valid == Lit::FALSE {
                return Err(Unfit::Has("an empty range"));
            }
            gates.constraints.push(is_valid);
            let name = printable(exprs.name(symbol));
            let bit = |at| if bits.len() == 1 { name.clone() } else { format!("{name}[{at}]") };
            Ok(((0..bits.len()).map(bit).collect::<Vec<_>>(), bits, shape))
        };
        let inputs = machine.inputs.iter().map(|(&symbol, domain)| declare(symbol, domain));
        let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
        let registers = machine.registers.iter().map(|it| declare(it.symbol, &it.domain));
        let registers = registers.collect::<Result<Vec<_>, _>>()?;
        let leaves: Vec<Lit> =
            inputs.iter().chain(&registers).flat_map(|it| it.1.clone()).collect();
        gates.inputs = inputs.into_iter().flat_map(|input| input.0).collect();

        for (register, (names, _, shape)) in machine.registers.iter().zip(registers) {
            let next = blaster.value(register.next, &shape, machine.guard)?;
            let reset =
                register.reset.map(|it| blaster.value(it, &shape, Expr::TRUE)).transpose()?;
            for (at, (name, next)) in names.into_iter().zip(next).enumerate() {
                let reset = reset.as_ref().map(|bits| bits[at] == Lit::TRUE);
                gates.latches.push(Latch { name, reset, next });
            }
        }
        let mut conditions = |all: &[Expr]| -> Result<Vec<Lit>, Unfit> {
            all.iter().map(|&condition| blaster.condition(condition)).collect()
        };
        gates.constraints.extend(conditions(&machine.constraints)?);
        gates.constraints.retain(|&constraint| constraint != Lit::TRUE);
        gates.fairness = conditions(&machine.fairness)?;
        for (name, condition) in &machine.bad {
            gates.bad.push((printable(name), conditions(&[*condition])?[0]));
        }
        for (name, set) in &machine.justice {
            gates.justice.push((printable(name), conditions(set)?));
        }

        let aig = blaster.aig;
        let is_used = aig.cone(gates.roots().map(|root| *root));
        let mut images = vec![Lit::FALSE; aig.size()];
        for (leaf, node) in leaves.iter().zip(1..) {
            images[leaf.node()] = Lit::new(node, false);
        }
        for node in (1..aig.size()).filter(|&node| is_used[node]) {
            if let Some(pair) = aig.operands(node) {
                gates.conjunctions.push(pair.map(|operand| operand.under(&images)));
                images[node] = Lit::new(leaves.len() + gates.conjunctions.len(), false);
            }
        }
        gates.roots().for_each(|root| *root = root.under(&images));
        Ok(gates)
    }

    fn roots(&mut self) -> impl Iterator<Item = &mut Lit> {
        (self.latches.iter_mut().map(|latch| &mut latch.next))
            .chain(&mut self.constraints)
            .chain(&mut self.fairness)
            .chain(self.bad.iter_mut().map(|bad| &mut bad.1))
            .chain(self.justice.iter_mut().flat_map(|set| &mut set.1))
    }
}
