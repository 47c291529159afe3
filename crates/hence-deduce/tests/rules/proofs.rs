//! Random proofs, each made from a row of numbers, so that a small change of those gives a similar proof.

use fastrand::Rng;
use hence_logic::Formula;
use hence_logic::fol::{Expr, Sort};
use hence_model::system::proof::{
    Acceptance, Edge, Helpful, Method, NamedStep, Node, Proof, Rank, StepCase,
};
use hence_model::system::{Claim, Domain};

use crate::problem::{Problem, VALUES, among, table};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Validity,
    Invariance,
    BackTo,
    Causality,
    WaitFor,
    Response,
    Chain,
    WellFounded,
    InvarianceDiagram,
    WaitForDiagram,
    ChainDiagram,
    RankDiagram,
    GeneralizedDiagram,
}

/// Each node reads its own stretch of this length.
const STRETCH: usize = 64;

#[derive(Clone)]
pub struct Genes {
    numbers: Vec<usize>,
    next: usize,
    /// Those that the last proof has read.
    used: Vec<usize>,
}

impl Genes {
    pub fn new(rng: &mut Rng) -> Self {
        Self {
            numbers: (0..6 * STRETCH).map(|_| rng.usize(..)).collect(),
            next: 0,
            used: Vec::new(),
        }
    }

    pub fn mutated(&self, rng: &mut Rng) -> Self {
        if self.used.is_empty() {
            return Self::new(rng);
        }
        let mut numbers = self.numbers.clone();
        for _ in 0..rng.usize(1..=1 + self.used.len() / 6) {
            numbers[*rng.choice(&self.used).unwrap()] = rng.usize(..);
        }
        Self { numbers, next: 0, used: Vec::new() }
    }

    fn pick(&mut self, among: usize) -> usize {
        self.used.push(self.next);
        self.next += 1;
        self.numbers[self.next - 1] % among
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.pick(odds) == 0
    }

    fn states(&mut self, problem: &Problem) -> Expr {
        among(&problem.system.exprs, problem.state(), self.pick(1 << VALUES))
    }

    pub fn proof(&mut self, kind: Kind, problem: &Problem) -> Proof {
        use Kind::*;
        let (method, assertions, nodes) = match kind {
            Validity => (Method::Validity, 0, 0),
            Invariance => (Method::Invariance, self.pick(2), 0),
            BackTo => (Method::BackTo, self.pick(2), 0),
            Causality => (Method::Causality, self.pick(2), 0),
            WaitFor => (Method::WaitFor, self.pick(2) * problem.phases, 0),
            Response => (Method::Response, 0, 1),
            Chain => (Method::Chain, 0, 1 + self.pick(3)),
            WellFounded => (Method::WellFounded, 0, 1 + self.pick(2)),
            GeneralizedDiagram => (Method::GeneralizedDiagram, 0, 1 + self.pick(3)),
            _ => (Method::Diagram, 0, 1 + self.pick(3)),
        };
        let mut proof = Proof::by(method);
        let lemmas = problem.system.goals[1..].iter().filter(|_| !self.one_in(4));
        proof.using = lemmas.map(|lemma| lemma.name.clone()).collect();
        proof.assertions = (0..assertions).map(|_| Formula::Atom(self.states(problem))).collect();
        proof.strengthenings = usize::from(kind == Invariance && self.one_in(8));
        let order = self.pick(3);
        // Nodes that divide the states among them are far more often right.
        let owners = [0; VALUES].map(|_| self.pick(nodes.max(1)));
        let divides = kind == GeneralizedDiagram && !self.one_in(4);
        for at in 0..nodes {
            self.next = (at + 1) * STRETCH;
            let mut node = self.node(kind, problem, at, nodes, order);
            if divides {
                let own = (0..VALUES).filter(|&value| owners[value] == at).map(|value| 1 << value);
                node.assertion =
                    Formula::Atom(among(&problem.system.exprs, problem.state(), own.sum()));
                node.is_initial = owners[0] == at;
            }
            proof.nodes.push(node);
        }
        self.next = 4 * STRETCH;
        if kind == GeneralizedDiagram && self.one_in(2) {
            let pairs = (0..nodes).flat_map(|from| (0..nodes).map(move |to| (from, to)));
            let [bad, good] =
                [2, 4].map(|odds| pairs.clone().filter(|_| self.one_in(odds)).collect());
            let ranks = (0..nodes).map(|_| self.rank(problem, order)).collect();
            let edges = proof.nodes.iter().enumerate().flat_map(|(at, node)| {
                let labelled = node.edges.iter().enumerate().filter(|it| it.1.step.is_some());
                labelled.map(move |it| (at, it.0))
            });
            let [bad_steps, good_steps] =
                [2, 4].map(|odds| edges.clone().filter(|_| self.one_in(odds)).collect());
            proof.acceptance.push(Acceptance { bad, good, bad_steps, good_steps, ranks });
        }
        proof
    }

    fn node(
        &mut self,
        kind: Kind,
        problem: &Problem,
        at: usize,
        nodes: usize,
        order: usize,
    ) -> Node {
        use Kind::*;
        let exprs = &*problem.system.exprs;
        let (mut assertion, other) = (self.states(problem), self.states(problem));
        let mut node = Node::new(at.to_string(), Formula::Constant(true));
        // What picks among the tasks of a family.
        let mut index = exprs.ite(self.states(problem), exprs.int(0), exprs.int(1));
        if self.one_in(4) && kind != GeneralizedDiagram {
            index = exprs.variable("j", Sort::Int);
            let either = exprs.ite(exprs.equal(index, exprs.int(0)), assertion, other);
            assertion = exprs.and([Domain::between(0, 1).contains(exprs, index), either]);
            node.indices.push(index);
        }
        node.assertion = Formula::Atom(assertion);
        node.is_initial = self.one_in(if kind == GeneralizedDiagram { 2 } else { 8 });
        let targets = match kind {
            Response | Chain | WellFounded => Vec::new(),
            InvarianceDiagram | GeneralizedDiagram => (0..nodes).map(Some).collect(),
            ChainDiagram => (at + 1..nodes).map(Some).chain([None]).collect(),
            _ => (0..nodes).map(Some).chain([None]).collect(),
        };
        for target in targets {
            let (step, is_labelled) = (
                self.step(problem, index),
                self.one_in(if kind == GeneralizedDiagram { 3 } else { 8 }),
            );
            node.edges.extend(
                (!self.one_in(4))
                    .then_some(Edge { step: is_labelled.then_some(step), ..Edge::to(target) }),
            );
        }
        match kind {
            WaitForDiagram => node.phase = self.pick(problem.phases + 1).checked_sub(1),
            GeneralizedDiagram
                if self.one_in(6) && matches!(problem.goal().claim, Claim::Temporal(_)) =>
            {
                node.excluded.push(vec![(0, self.one_in(2))]);
            }
            Response | Chain | WellFounded | ChainDiagram | RankDiagram => {
                let step = self.step(problem, index);
                node.helpful = match self.pick(10) {
                    0 => None,
                    1 => Some(Helpful::Lemma("goal2".into())),
                    _ => Some(Helpful::Step(step)),
                };
            }
            _ => {}
        }
        if [WellFounded, RankDiagram].contains(&kind) {
            node.rank = self.rank(problem, order);
        }
        node
    }

    /// One transition, or either of two, or one in some states and another in the rest.
    fn step(&mut self, problem: &Problem, index: Expr) -> NamedStep {
        let (system, states) = (&problem.system, self.states(problem));
        let whens = match self.pick(6) {
            0 => vec![Expr::TRUE; 2],
            1 => vec![states, system.exprs.not(states)],
            _ => vec![Expr::TRUE],
        };
        let transitions = [0; 2].map(|_| self.pick(system.transitions.len()));
        let constant = system.exprs.int(self.pick(2));
        let index = if self.one_in(2) { index } else { constant };
        let cases = whens.into_iter().zip(transitions).map(|(when, transition)| {
            let indices =
                system.transitions[transition].task.map_or(0, |it| system.tasks[it].indices);
            StepCase { when, transition, first_choice: 0, index: vec![index; indices] }
        });
        NamedStep { text: String::new(), cases: cases.collect() }
    }

    fn rank(&mut self, problem: &Problem, order: usize) -> Vec<Rank> {
        let (exprs, state) = (&*problem.system.exprs, problem.state());
        let mut number = || Rank::Number {
            value: table(exprs, state, || self.pick(4) as i64),
            least_drop: exprs.int(1),
        };
        match order {
            0 => vec![number()],
            1 => vec![number(), number()],
            _ => {
                let element = exprs.variable("element", Sort::Int);
                let members = (0..2).map(|at| {
                    exprs.and([exprs.equal(element, exprs.int(at)), self.states(problem)])
                });
                vec![Rank::Set { element: vec![element], member: exprs.or(members) }]
            }
        }
    }
}
