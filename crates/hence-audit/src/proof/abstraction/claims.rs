//! What an abstraction must satisfy, for the concrete claim to follow.
//!
//! Each atom becomes a bound for it, so that the claim gets stronger and the assumptions weaker. What is said
//! of all paths then carries over. What is said of some path does so only along *must* steps, which are
//! added to the abstraction with a flag that tells them from the others (Kelb, Dams and Gerth, 1995).

use hence_logic::fol::{Expr, Exprs, Sort};
use hence_logic::{Branching, Formula, Infix, Paths, Prefix};
use hence_model::system::abstraction::Abstraction;
use hence_model::system::{Claim, Command, Domain, Failure, System, Transition};

use crate::proof::lemmas::happens;
use crate::proof::{Context, FiniteCheck, Misfit};

const NOT_UNIVERSAL: &str = "the property speaks of some path or some step, and this abstraction \
    keeps only what is true of all; one with `relate` keeps both";
const UNFAIR: &str = "an abstraction shows no path to be fair, so under fairness it cannot show one \
    that stays somewhere for ever, nor any if the system has an `assume` or never idles";

/// Each doubles what is inside it.
const MOST_EQUIVALENCES: usize = 10;

/// Turns formulas about the concrete system into formulas about the abstraction.
struct Translation<'a> {
    system: &'a System,
    is_machine_closed: bool,
    exprs: &'a Exprs,
    upper: &'a mut dyn FnMut(Expr) -> Expr,
    /// That the last step was a must step, if there are any.
    must: Option<Expr>,
}

impl Context {
    /// The conditions for which an abstraction should have upper bounds.
    pub fn bounded(&self, has_musts: bool) -> Result<Vec<Expr>, Misfit> {
        let mut all = Vec::new();
        let mut note = |condition| {
            all.extend((!all.contains(&condition)).then_some(condition));
            Expr::TRUE
        };
        self.translated(&mut note, has_musts.then_some(Expr::TRUE))?;
        Ok(all)
    }

    /// Whether the claim speaks of some path or some step.
    pub fn is_existential(&self) -> bool {
        self.bounded(false).is_err_and(|why| why == NOT_UNIVERSAL)
    }

    pub(super) fn abstract_check(&self, abstraction: &Abstraction) -> Result<FiniteCheck, Misfit> {
        let (mut system, mut must) = (abstraction.system.clone(), None);
        if abstraction.links.iter().any(super::is_relation) && self.is_existential() {
            let flag = system.declare("must", Sort::Bool, Domain::default(), None);
            let steps = system.transitions.iter_mut().map(|it| &mut it.command);
            for command in system.starts.iter_mut().chain(steps) {
                command.assignments.push((flag, Expr::FALSE));
            }
            for (transition, command) in &abstraction.musts {
                let mut command = command.clone();
                command.assignments.push((flag, Expr::TRUE));
                let name = self.system.transitions[*transition].name.clone();
                system.transitions.push(Transition { name, command, ..Transition::idle() });
            }
            must = Some(system.variable(flag).symbol);
        }
        let mut upper = |condition: Expr| {
            abstraction.uppers.iter().find(|it| it.0 == condition).map_or(Expr::TRUE, |it| it.1)
        };
        let (assumptions, claim) = self.translated(&mut upper, must)?;
        let system = System { assumptions, ..system };
        system.validate()?;
        Ok(FiniteCheck { system, claim, sources: None })
    }

    /// The assumptions and the claim.
    fn translated(
        &self,
        upper: &mut dyn FnMut(Expr) -> Expr,
        must: Option<Expr>,
    ) -> Result<(Vec<Formula<Expr>>, Claim), Misfit> {
        let (system, exprs) = (&self.system, self.exprs());
        let formulas = self.formula().into_iter().chain(self.of_runs());
        let deepest = formulas.map(|it| {
            equivalences(it, Formula::operands, |it| matches!(it, Formula::Infix(Infix::Iff, _)))
        });
        let branching = match &self.claim {
            Claim::Branching(it) => {
                equivalences(it, Branching::operands, |it| matches!(it, Branching::Iff(_)))
            }
            _ => 0,
        };
        if deepest.chain([branching]).any(|depth| depth > MOST_EQUIVALENCES) {
            return Err(format!("over {MOST_EQUIVALENCES} `<->` lie inside each other"));
        }
        let mut translation =
            Translation { system, is_machine_closed: self.is_machine_closed, exprs, upper, must };
        let (assumptions, claim) = match (&self.statement, &self.claim) {
            (Some(statement), _) => {
                (self.of_runs(), Claim::Temporal(translation.linear(&statement.formula, true)))
            }
            (None, Claim::Branching(formula)) => {
                (self.of_runs(), Claim::Branching(translation.branching(formula, true)?))
            }
            (None, Claim::Safe(failures)) => {
                let failure = |it: &Failure| Failure {
                    command: Command::guarded(translation.bound(happens(system, it), false)),
                    ..it.clone()
                };
                (&[][..], Claim::Safe(failures.iter().map(failure).collect()))
            }
            (None, _) => return Err("no abstraction keeps this kind of property".into()),
        };
        let is_about_states =
            |it: &&Formula<Expr>| it.atoms().into_iter().all(|&atom| !system.mentions_next(atom));
        let assumptions = assumptions.iter().filter(is_about_states);
        Ok((assumptions.map(|it| translation.linear(it, false)).collect(), claim))
    }
}

impl Translation<'_> {
    /// What implies `atom`, or with `false` what it implies.
    fn bound(&mut self, atom: Expr, is_lower: bool) -> Expr {
        match (atom, is_lower) {
            (Expr::TRUE | Expr::FALSE, _) => atom,
            (_, true) => self.exprs.not((self.upper)(self.exprs.not(atom))),
            (_, false) => (self.upper)(atom),
        }
    }

    fn linear(&mut self, formula: &Formula<Expr>, is_lower: bool) -> Formula<Expr> {
        let mut all = |parts: &[Formula<Expr>]| {
            Vec::from_iter(parts.iter().map(|it| self.linear(it, is_lower)))
        };
        match formula {
            Formula::Constant(_) => formula.clone(),
            &Formula::Atom(atom) => Formula::Atom(self.bound(atom, is_lower)),
            Formula::And(parts) => Formula::And(all(parts)),
            Formula::Or(parts) => Formula::Or(all(parts)),
            &Formula::Prefix(op, ref operand) => {
                Formula::prefix(op, self.linear(operand, is_lower != (op == Prefix::Not)))
            }
            Formula::Infix(Infix::Iff, pair) => Formula::And(all(&[0, 1].map(|first| {
                Formula::infix(Infix::Implies, pair[first].clone(), pair[1 - first].clone())
            }))),
            &Formula::Infix(op, ref pair) => {
                let left = self.linear(&pair[0], is_lower != (op == Infix::Implies));
                Formula::infix(op, left, self.linear(&pair[1], is_lower))
            }
        }
    }

    fn branching(
        &mut self,
        formula: &Branching<Expr>,
        is_lower: bool,
    ) -> Result<Branching<Expr>, Misfit> {
        use Branching::*;
        if let Iff(pair) = formula {
            let way =
                |first: usize| Branching::implies(pair[first].clone(), pair[1 - first].clone());
            return self.branching(&And(vec![way(0), way(1)]), is_lower);
        }
        let sign = is_lower != matches!(formula, Not(_));
        let parts = formula.operands().iter().map(|part| self.branching(part, sign));
        let mut parts = parts.collect::<Result<Vec<_>, _>>()?;
        let mut next = || Box::new(parts.remove(0));
        let (paths, plain) = match *formula {
            Constant(_) | Variable(_) => return Ok(formula.clone()),
            Atom(atom) => return Ok(Atom(self.bound(atom, is_lower))),
            Not(_) => return Ok(Not(next())),
            Fixpoint(extreme, _) => return Ok(Fixpoint(extreme, next())),
            And(_) => return Ok(And(parts)),
            Or(_) => return Ok(Or(parts)),
            Iff(_) => unreachable!("it is written out"),
            Next(paths, _) => (paths, Next(paths, next())),
            Eventually(paths, window, _) => (paths, Eventually(paths, window, next())),
            Always(paths, window, _) => (paths, Always(paths, window, next())),
            Until(paths, window, _) => (paths, Until(paths, window, [*next(), *next()].into())),
            Successors(paths, _) => (paths, Successors(paths, next())),
        };
        match (paths, is_lower) {
            (Paths::All, true) | (Paths::Some, false) => Ok(plain),
            (Paths::Some, true) => self.along_musts(plain),
            (Paths::All, false) => Ok(Not(self.along_musts(dual(plain))?.into())),
        }
    }

    /// `formula` is about some path or step, or is a disjunction of such. Its operands are abstract already.
    fn along_musts(&self, formula: Branching<Expr>) -> Result<Branching<Expr>, Misfit> {
        use Branching::*;
        let (system, must) = (self.system, self.must.ok_or(NOT_UNIVERSAL)?);
        let sure = |part| And(vec![Atom(must), part]);
        let step = |part| Next(Paths::Some, Box::new(sure(part)));
        let staying = |part: Branching<Expr>| {
            let later = Always(Paths::Some, None, sure(part.clone()).into());
            And(vec![part, Next(Paths::Some, later.into())])
        };
        let is_all_fair = system.tasks.is_empty() && system.assumptions.is_empty();
        // A finite path counts only if a fair one goes on from its end.
        let last = |part| match (self.is_machine_closed, is_all_fair) {
            (true, _) => Ok(part),
            (false, true) => Ok(And(vec![part, staying(Constant(true))])),
            (false, false) => Err(UNFAIR),
        };
        let until = |keep: Branching<Expr>, goal| -> Result<_, Misfit> {
            let goal = last(goal)?;
            let later = Until(Paths::Some, None, [sure(keep.clone()), sure(goal.clone())].into());
            Ok(Or(vec![goal, And(vec![keep, Next(Paths::Some, later.into())])]))
        };
        match formula {
            Or(parts) => {
                parts.into_iter().map(|it| self.along_musts(it)).collect::<Result<_, _>>().map(Or)
            }
            Successors(_, part) => Ok(Successors(Paths::Some, sure(*part).into())),
            Next(_, part) => Ok(step(last(*part)?)),
            Eventually(_, None, goal) => until(Constant(true), *goal),
            Until(_, None, pair) => until(pair[0].clone(), pair[1].clone()),
            Always(_, None, part) if is_all_fair => Ok(staying(*part)),
            Always(_, None, _) => Err(UNFAIR.into()),
            _ => Err("no abstraction keeps a bound on some path".into()),
        }
    }
}

/// The negation of a formula about all paths or steps.
fn dual(formula: Branching<Expr>) -> Branching<Expr> {
    use Branching::*;
    let not = |part: Box<Branching<Expr>>| Box::new(part.negated());
    match formula {
        Next(_, part) => Next(Paths::Some, not(part)),
        Successors(_, part) => Successors(Paths::Some, not(part)),
        Eventually(_, window, part) => Always(Paths::Some, window, not(part)),
        Always(_, window, part) => Eventually(Paths::Some, window, not(part)),
        Until(_, window, pair) => {
            let [leaves, waits] = pair.map(Branching::negated);
            let fails = And(vec![leaves, waits.clone()]);
            let early = Until(Paths::Some, window, [waits.clone(), fails].into());
            Or(vec![early, Always(Paths::Some, window, waits.into())])
        }
        _ => unreachable!("it is about paths or steps"),
    }
}

/// How many lie inside each other.
fn equivalences<F>(formula: &F, operands: fn(&F) -> &[F], is_one: fn(&F) -> bool) -> usize {
    let inner = operands(formula).iter().map(|part| equivalences(part, operands, is_one));
    usize::from(is_one(formula)) + inner.max().unwrap_or(0)
}
