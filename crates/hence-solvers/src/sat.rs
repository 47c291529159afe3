//! CaDiCaL, asked about the gates of an and-inverter graph.

use cadical_sys::{CaDiCal, Status, Terminator};
use hence_logic::Stop;
use hence_logic::gates::{Aig, Lit};

use crate::portfolio::Pace;

/// What CaDiCaL is taken to do between two looks at its terminator, and to need for a variable.
const TICKS_PER_LOOK: u64 = 20_000;
const BYTES_PER_VARIABLE: usize = 500;

/// All calls must be given the same graph, which may grow. A gate gets its clauses when it is first
/// mentioned.
pub struct Sat {
    solver: CaDiCal,
    pace: Pace,
    /// For each node, its variable or 0.
    variables: Vec<i32>,
    count: i32,
    memory: hence_logic::Reservation,
}

struct Watchdog(Pace);

impl Terminator for Watchdog {
    fn terminated(&mut self) -> bool {
        self.0.spend(TICKS_PER_LOOK).and(self.0.budget.poll()).is_err()
    }
}

impl Sat {
    pub fn new(pace: &Pace) -> Self {
        Self::tuned(pace, &[])
    }

    /// With these options of CaDiCaL, which takes none once it has a clause.
    pub fn tuned(pace: &Pace, options: &[(&str, i32)]) -> Self {
        let mut solver = CaDiCal::new();
        for &(option, value) in options {
            assert!(solver.set(option, value), "CaDiCaL has no option `{option}`");
        }
        solver.set("factor", 0);
        // This would go through all clauses at each check.
        solver.set("lucky", 0);
        solver.connect_terminator(Watchdog(pace.clone()));
        solver.clause1(-1);
        let memory = pace.budget.reservation();
        Self { solver, pace: pace.clone(), variables: vec![1], count: 1, memory }
    }

    pub fn assert(&mut self, aig: &Aig, condition: Lit) {
        for part in aig.conjuncts(condition) {
            self.add_clause(aig, &[part]);
        }
    }

    pub fn add_clause(&mut self, aig: &Aig, clause: &[Lit]) {
        let literals: Vec<i32> = clause.iter().map(|&lit| self.encode(aig, lit)).collect();
        self.add(&literals);
    }

    /// Whether the clauses and `assumptions` are satisfiable.
    pub fn check(&mut self, aig: &Aig, assumptions: &[Lit]) -> Result<bool, Stop> {
        self.check_within(aig, assumptions, -1)?.ok_or(Stop::Interrupted)
    }

    /// The same, but `None` if that takes more than so many conflicts. A negative number is no limit.
    pub fn check_within(
        &mut self,
        aig: &Aig,
        assumptions: &[Lit],
        conflicts: i32,
    ) -> Result<Option<bool>, Stop> {
        let before = self.count;
        let literals: Vec<i32> = assumptions.iter().map(|&lit| self.encode(aig, lit)).collect();
        self.memory.resize(self.count as usize * BYTES_PER_VARIABLE)?;
        self.pace.spend(TICKS_PER_LOOK + 100 * (self.count - before) as u64)?;
        literals.into_iter().for_each(|literal| self.solver.assume(literal));
        self.solver.limit("conflicts", conflicts);
        match self.solver.solve() {
            Status::SATISFIABLE => Ok(Some(true)),
            Status::UNSATISFIABLE => Ok(Some(false)),
            Status::UNKNOWN => self.pace.budget.poll().map(|()| None),
        }
    }

    /// After a satisfiable check, for a leaf or for what has been mentioned. Other leaves are false.
    pub fn is_true(&mut self, lit: Lit) -> bool {
        let variable = self.variables.get(lit.node()).copied().unwrap_or(0);
        (variable != 0 && self.solver.val(variable) > 0) != lit.is_negated()
    }

    /// After an unsatisfiable check, whether it needed this one of its assumptions.
    pub fn has_failed(&mut self, assumption: Lit) -> bool {
        self.solver.failed(self.known(assumption))
    }

    fn add(&mut self, clause: &[i32]) {
        clause.iter().chain([&0]).for_each(|&literal| self.solver.add(literal));
    }

    fn known(&self, lit: Lit) -> i32 {
        if lit.is_negated() { -self.variables[lit.node()] } else { self.variables[lit.node()] }
    }

    fn encode(&mut self, aig: &Aig, root: Lit) -> i32 {
        self.variables.resize(aig.size(), 0);
        let mut pending = vec![root.node()];
        while let Some(&node) = pending.last() {
            if self.variables[node] != 0 {
                pending.pop();
                continue;
            }
            let (choice, pair) = (aig.as_choice(node), aig.operands(node));
            let inputs = choice.as_ref().map(|it| &it[..]).or(pair.as_ref().map(|it| &it[..]));
            let missing = inputs.unwrap_or_default().iter().filter(|it| self.known(**it) == 0);
            let count = pending.len();
            pending.extend(missing.map(|it| it.node()));
            if pending.len() > count {
                continue;
            }
            self.count += 1;
            let gate = self.count;
            self.variables[node] = gate;
            if let Some([c, t, e]) = choice.map(|all| all.map(|it| self.known(it))) {
                let clauses = [[-c, -t, -gate], [-c, t, gate], [c, -e, -gate], [c, e, gate]];
                clauses.iter().for_each(|clause| self.add(clause));
            } else if let Some([a, b]) = pair.map(|both| both.map(|it| self.known(it))) {
                [&[-gate, a][..], &[-gate, b], &[gate, -a, -b]].iter().for_each(|it| self.add(it));
            }
        }
        self.known(root)
    }
}
