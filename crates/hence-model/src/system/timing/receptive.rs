//! Receptiveness (Alur and Henzinger, 1997), as a question of safety.
//!
//! A part is *receptive* if it has a strategy that lets time pass and takes only finitely many steps in
//! any bounded time, whatever its environment does. If all parts are, time can diverge in the whole.
//!
//! One strategy is tried. Time is cut into windows. The part waits for the end of the window if it can,
//! and otherwise takes a step that brings it nearer to that, after a delay if need be. A monitor starts
//! such a window in any reachable state, and counts the steps.

use hence_logic::fol::{Expr, Sort, Substitution};

use crate::system::{Choice, Command, Domain, Failure, System, Transition, VariableId};

/// How many steps ahead the strategy looks.
const DEPTH: usize = 3;
/// How many steps it may take in one window.
const MOST_STEPS: usize = 6;

impl System {
    /// Adds the monitor, and returns the failures of the strategy. The part can take the transitions
    /// that are its `own`, needs a partner for those that are `synced`, and has no say in the `inputs`.
    /// The environment must be able to leave those as they are.
    pub fn watch_receptiveness(
        &mut self,
        own: &[usize],
        synced: &[usize],
        inputs: &[VariableId],
    ) -> Vec<Failure> {
        let (exprs, window) = (&*self.exprs.clone(), self.window());
        let (zero, stopwatch) =
            (exprs.number(0, Sort::Real), self.add_clock(&self.stopwatch_name()));
        // It is -1 until the window starts.
        let counts = Domain::between(-1, MOST_STEPS + 1);
        let counter = self.declare_from("steps in the window", counts, exprs.int(-1));
        let [elapsed, count] = [stopwatch, counter].map(|it| self.variable(it).symbol);
        let is_before = exprs.equal(count, exprs.int(-1));

        let can_wait = self.after_a_delay(|then| exprs.at_most(window, then(elapsed)));
        let mut is_near = exprs.or([exprs.at_most(window, elapsed), can_wait]);
        let mut helps = vec![Expr::FALSE; own.len()];
        for _ in 0..DEPTH {
            let mut can_step = Vec::new();
            for (&transition, helps) in own.iter().zip(&mut helps) {
                let mut alone = self.undisturbed(&self.transitions[transition].command, inputs);
                let arrives =
                    Substitution::zip(exprs, &self.symbols(), &self.result(&alone)).apply(is_near);
                *helps = exprs.or([*helps, exprs.and([exprs.not(is_near), arrives])]);
                alone.guard = exprs.and([alone.guard, arrives]);
                can_step.push(self.is_enabled(&alone));
            }
            let now = exprs.or(can_step);
            is_near = exprs.or([is_near, now, self.after_a_delay(|then| then(now))]);
        }

        for (&transition, helps) in own.iter().zip(helps) {
            let command = &mut self.transitions[transition].command;
            command.guard = exprs.and([command.guard, exprs.or([is_before, helps])]);
            command
                .assignments
                .push((counter, exprs.ite(is_before, count, exprs.add(count, exprs.int(1)))));
        }
        for &transition in synced {
            let guard = &mut self.transitions[transition].command.guard;
            *guard = exprs.and([*guard, is_before]);
        }
        let assignments = vec![(stopwatch, zero), (counter, exprs.int(0))];
        let command = Command { assignments, ..Command::guarded(is_before) };
        self.transitions.push(Transition {
            name: "window starts".into(),
            command,
            ..Transition::idle()
        });

        let is_over = exprs.or([is_before, exprs.at_most(window, elapsed)]);
        let failure = |holds, message: &str| Failure {
            message: message.into(),
            ..Failure::unless(exprs, exprs.or([is_over, holds]), None)
        };
        vec![
            failure(is_near, "no few steps of the part let time pass"),
            failure(
                exprs.at_most(count, exprs.int(MOST_STEPS)),
                "the environment makes the part step again and again",
            ),
        ]
    }

    /// Positive, and no longer than anything that a clock is compared with.
    fn window(&self) -> Expr {
        let (exprs, real) = (&*self.exprs, |it| self.exprs.number(it, Sort::Real));
        self.clock_bounds().into_iter().fold(real(1), |least, bound| {
            exprs.ite(
                exprs.and([exprs.less(real(0), bound), exprs.less(bound, least)]),
                bound,
                least,
            )
        })
    }

    /// `command` in a step in which the `inputs` keep their values.
    fn undisturbed(&self, command: &Command, inputs: &[VariableId]) -> Command {
        let (set, own): (Vec<_>, Vec<_>) =
            command.assignments.iter().partition(|it| inputs.contains(&it.0));
        let kept =
            Vec::from_iter(set.iter().map(|&(id, choice)| (choice, self.variable(id).symbol)));
        let is_own = |it: &&Choice| kept.iter().all(|input| input.0 != it.symbol);
        let choices = command.choices.iter().filter(is_own).cloned().collect();
        let mut keep = Substitution::new(&self.exprs, kept);
        let assignments = own.into_iter().map(|(id, value)| (id, keep.apply(value))).collect();
        Command { choices, guard: keep.apply(command.guard), assignments }
    }
}
