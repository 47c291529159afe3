//! Emits the two routines of a point.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Block, Function, InstBuilder, Value};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use rustc_hash::FxHashMap;

use super::emitter::{Emitter, Known, trusted};
use crate::Machine;
use crate::network::{Command, Point, PointId};
use crate::step::{Events, Kind, Status};

/// How many updates one advance routine covers beyond those of its own point.
const REGION_UPDATES: usize = 400;
/// How often an advance routine goes round a loop before it lets its caller look.
const FUEL: i64 = 64;

pub fn build(
    machine: &Machine,
    point: PointId,
    kind: Kind,
    target: TargetFrontendConfig,
    function: &mut Function,
    context: &mut FunctionBuilderContext,
) {
    (function.signature.params, function.signature.returns) =
        (vec![AbiParam::new(I64); 5], vec![AbiParam::new(I64)]);
    let mut builder = FunctionBuilder::new(function, context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let &[machine_pointer, context, record, out, statuses] = builder.block_params(entry) else {
        unreachable!("a routine has five parameters")
    };
    let (known, temporaries, costs) = Default::default();
    let mut emitter = Emitter {
        machine,
        builder,
        target,
        machine_pointer,
        context,
        record,
        known,
        temporaries,
        costs,
    };
    match kind {
        Kind::Branch => emitter.branch(machine.network.point(point), out, statuses),
        Kind::Advance => emitter.advance(point),
    }
    emitter.builder.seal_all_blocks();
    emitter.builder.finalize(target);
}

impl Emitter<'_> {
    fn variable(&mut self, initial: i64) -> Variable {
        let (variable, value) = (self.builder.declare_var(I64), self.int(initial));
        self.builder.def_var(variable, value);
        variable
    }

    fn add(&mut self, variable: Variable, amount: i64) -> Value {
        let old = self.builder.use_var(variable);
        let new = self.builder.ins().iadd_imm_s(old, amount);
        self.builder.def_var(variable, new);
        new
    }

    fn leave(&mut self, status: Status) {
        let code = self.int(status.encode() as i64);
        self.builder.ins().return_(&[code]);
    }

    /// Emits `enabled` for each command, to run if it is enabled. That code must end its block, and
    /// is given the block that goes on to the other commands. Ends in a block of its own.
    fn each_enabled(&mut self, point: &Point, mut enabled: impl FnMut(&mut Self, &Command, Block)) {
        let (done, record, known) = (self.builder.create_block(), self.record, self.known.clone());
        self.require(point.provided, true, done);
        self.require(point.unrivalled, true, done);
        let ordered = point.is_ordered();
        let first_rank = (!ordered && point.commands.iter().any(|it| it.yields_to > 0))
            .then(|| self.variable(i64::MAX));
        for command in &point.commands {
            let next = self.builder.create_block();
            if let Some(first_rank) = first_rank.filter(|_| command.yields_to > 0) {
                let first = self.builder.use_var(first_rank);
                let yields = self.builder.ins().icmp_imm_u(
                    IntCC::SignedLessThan,
                    first,
                    command.yields_to as i64,
                );
                self.proceed_if(yields, false, next);
            }
            self.guard(command, next);
            if let Some(first_rank) = first_rank {
                let (old, rank) = (self.builder.use_var(first_rank), self.int(command.rank as i64));
                let lowest = self.builder.ins().smin(old, rank);
                self.builder.def_var(first_rank, lowest);
            }
            enabled(self, command, if ordered { done } else { next });
            self.builder.switch_to_block(next);
            (self.record, self.known) = (record, known.clone());
        }
        self.goto(done);
        self.builder.switch_to_block(done);
    }

    fn branch(&mut self, point: &Point, out: Value, statuses: Value) {
        let (count, stride) = (self.variable(0), self.machine.layout.stride as i64);
        // Statuses are read only if some record is unfinished.
        let continues = point.commands.iter().any(|command| command.next.is_some());
        self.each_enabled(point, |this, command, others| {
            this.report(if command.next.is_some() {
                Events::ENABLED | Events::UNFINISHED
            } else {
                Events::ENABLED
            });
            let index = this.builder.use_var(count);
            let bytes = this.builder.ins().imul_imm_u(index, 8 * stride);
            let destination = this.builder.ins().iadd(out, bytes);
            this.move_to(destination);
            this.execute(command, others);
            if continues {
                let (bytes, code) = (
                    this.builder.ins().ishl_imm_u(index, 3),
                    this.int(Status::after(command.next).encode() as i64),
                );
                let address = this.builder.ins().iadd(statuses, bytes);
                this.builder.ins().store(trusted(), code, address, 0);
            }
            this.add(count, 1);
            this.goto(others);
        });
        let count = self.builder.use_var(count);
        self.builder.ins().return_(&[count]);
    }

    fn advance(&mut self, start: PointId) {
        let network = &self.machine.network;
        let (region, fuel, dropped) =
            (region(self.machine, start), self.variable(FUEL), self.builder.create_block());
        let blocks: FxHashMap<PointId, Block> =
            region.iter().map(|&point| (point, self.builder.create_block())).collect();
        self.goto(blocks[&start]);
        for &id in &region {
            let (point, undecided) = (network.point(id), self.builder.create_block());
            self.builder.switch_to_block(blocks[&id]);
            self.known = Known::default();
            if !point.is_ordered() {
                let count = self.variable(0);
                self.each_enabled(point, |this, _, others| {
                    this.add(count, 1);
                    this.goto(others);
                });
                let count = self.builder.use_var(count);
                let single = self.builder.ins().icmp_imm_u(IntCC::Equal, count, 1);
                self.proceed_if(single, true, undecided);
            }
            self.each_enabled(point, |this, command, _| {
                this.execute(command, dropped);
                if let Some((next, &block)) =
                    command.next.and_then(|next| Some((next, blocks.get(&next)?)))
                {
                    // Every loop has a jump that does not go up.
                    if next > id {
                        return this.goto(block);
                    }
                    let left = this.add(fuel, -1);
                    this.proceed_if(left, false, block);
                }
                this.leave(Status::after(command.next));
            });
            self.goto(undecided);
            self.builder.switch_to_block(undecided);
            self.leave(Status::Branch(id));
        }
        self.builder.switch_to_block(dropped);
        self.leave(Status::Dropped);
    }
}

/// The points nearest to `start` at which a step may go on.
fn region(machine: &Machine, start: PointId) -> Vec<PointId> {
    let mut region = vec![start];
    let (mut at, mut size) = (0, 0);
    while let Some(&point) = region.get(at) {
        for next in machine.network.point(point).commands.iter().filter_map(|command| command.next)
        {
            let cost = machine.network.point(next).size();
            if size + cost <= REGION_UPDATES && !region.contains(&next) {
                size += cost;
                region.push(next);
            }
        }
        at += 1;
    }
    region
}
