//! Builds the graph of a proof by abstraction, takes the steps that refine it, and says how that ends.

use hence_audit::proof::{Context, Misfit, Shape};
use hence_audit::system::Invariance;
use hence_logic::fol::{Expr, Substitution};
use hence_logic::{Diagnostic, Formula, Span};
use hence_model::system::abstraction::{Construction, Divider, Steer};
use hence_model::system::proof::{Proof, Rank};
use hence_model::system::{Claim, Goal, Outcome, Path, System};
use hence_solvers::smt::Trouble;
use hence_symbolic::abstraction::{
    Event, FairTask, Learning, Refinement, Round, Strategy, Suspect, Tableau,
};

use super::picture::Picture;
use super::{Basis, Subject, build, diagram, launcher, states};
use crate::Tools;

/// Unless a step says how many. Refinement need not end.
const MOST_ROUNDS: usize = 300;
const SPURIOUS: &str = "the abstract counterexample is spurious";
const UNCONFIRMED: &str = "no run is found that follows the abstract counterexample";

#[derive(Clone, Copy)]
pub struct Steering {
    /// With none, it splits the nodes of a clocked system, of a tableau and of a graph that is split by hand.
    pub strategy: Option<Strategy>,
    pub learning: Learning,
}

pub struct Session {
    pub picture: Picture,
    pub ending: Ending,
    /// With what has been learnt, but no steps.
    pub abstraction: Proof,
    /// The same as a diagram, if the graph has no suspect and can be one.
    pub diagram: Option<Proof>,
    /// Whether nodes have been split, or ranks found.
    pub is_split: bool,
}

pub enum Ending {
    /// It is for the auditor to say whether the abstraction proves the claim.
    Unchallenged,
    /// A counterexample to the claim.
    Real(Path),
    /// A suspect can be followed, but is about an instance or a sampling of the claim.
    Followed,
    /// A suspect is left, and why.
    Open(String),
}

/// Why there is no session.
pub enum Refusal {
    Misfit(Misfit),
    Step(Diagnostic),
}

struct Driver<'a, 'b> {
    concrete: &'a System,
    subject: &'a Subject,
    refinement: Refinement<'a>,
    tableau: Option<Tableau<'b>>,
    /// The claim, if the paths of the subject are paths that refute it.
    claim: Option<&'a Claim>,
}

pub fn steer(
    system: &System,
    goal: &Goal,
    proof: &Proof,
    steering: Steering,
    tools: Tools,
) -> Result<Session, Refusal> {
    let (context, launcher) = (&Context::new(system, goal, proof)?, &launcher(tools)?);
    let (recipe, exprs, basis) = (&proof.recipe, context.exprs(), &Basis::new(context, proof)?);
    let subject = &Subject::new(context, recipe, basis);
    let mut abstraction = proof.clone();
    abstraction.recipe.steps.clear();
    let everything = system.transitions.iter().flat_map(|it| it.command.exprs());
    let everything = Vec::from_iter(everything.chain(basis.links.iter().map(|link| link.tie())));
    let obstacles = [
        (basis.has_relation(), "an abstraction by `relate`"),
        (
            recipe.construction == Construction::Transitions,
            "one that is made transition by transition",
        ),
        (recipe.stand_in.is_some(), "a network"),
        (recipe.operations.are_used_in(exprs, &everything), "one that needs operations"),
    ];
    if let Some((_, what)) = obstacles.iter().find(|it| it.0) {
        if let Some(&(_, span)) = recipe.steps.first() {
            return Err(Refusal::Step(Diagnostic::at(
                span,
                format!("refinement needs a state graph of predicates, not {what}"),
            )));
        }
        let picture = Picture::of_abstraction(
            context,
            basis,
            &build(context, proof, tools)?,
            recipe,
            launcher,
        )?;
        return Ok(Session {
            picture,
            ending: Ending::Unchallenged,
            abstraction,
            diagram: None,
            is_split: false,
        });
    }

    let (symbols, is_extended) = (system.symbols(), matches!(goal.claim, Claim::Extended(_)));
    let is_plain = |term: Expr| {
        exprs
            .free_variables([term])
            .iter()
            .all(|it| symbols.contains(it) || context.parameters().contains(it))
    };
    let failures = match context.shape() {
        Ok(Shape::Invariance(failures)) if context.formula().is_none() => Some(failures),
        Ok(Shape::Invariance(failures)) if system.is_machine_closed() => {
            failures.iter().all(|it| is_plain(it.command.guard)).then_some(failures)
        }
        _ => None,
    };
    let linear = |claim: &Claim| match claim {
        Claim::Temporal(formula) => Some(formula.clone()),
        Claim::Branching(formula) => Some(formula.linear()),
        _ => None,
    };
    let (own, formula) =
        (linear(&goal.claim), context.formula().cloned().or_else(|| linear(&goal.claim)));
    let problem = subject.problem(failures.as_deref().unwrap_or_default());
    let origins = Vec::from_iter(
        (0..subject.origins.len()).map(|at| if is_extended { at } else { subject.origins[at][0] }),
    );
    let mut tableau = None;
    if let (None, Some(formula)) = (&failures, &formula) {
        let judge = own.as_ref().map_or((&subject.system, formula), |own| (system, own));
        tableau = Some(Tableau::new(
            (&subject.system, formula),
            judge,
            &origins,
            fair_tasks(subject),
            tools.budget,
        )?);
    }
    let mut refinement = states::explore(&problem, basis.terms(), recipe, launcher)?;
    let is_by_hand = recipe.steps.iter().any(|step| matches!(step.0, Steer::Split(..)));
    let splits = is_by_hand || tableau.is_some() || system.timing.is_some();
    refinement.strategy = steering.strategy.unwrap_or(if splits {
        Strategy::Splitting
    } else {
        Strategy::Predicates
    });
    refinement.learning = steering.learning;
    let claim = (!is_extended).then_some(&goal.claim);
    let mut driver = Driver { concrete: system, subject, refinement, tableau, claim };
    let (ending, suspect) = driver.run(&recipe.steps)?;

    let Driver { mut refinement, tableau, .. } = driver;
    let control = basis.terms();
    for event in &refinement.events {
        match *event {
            Event::Rank(value) => {
                abstraction
                    .rank
                    .push(Rank::Number { value, least_drop: exprs.number(1, exprs.sort(value)) });
            }
            Event::Predicate(predicate) | Event::Split { predicate, .. } => {
                let is_open = |&atom: &Expr| {
                    !exprs.free_variables([atom]).iter().all(|it| control.contains(it))
                };
                for atom in exprs
                    .outer_atoms([predicate])
                    .into_iter()
                    .filter(|it| is_plain(*it) && is_open(it))
                {
                    let atom = Formula::Atom(atom);
                    abstraction
                        .assertions
                        .extend((!abstraction.assertions.contains(&atom)).then_some(atom));
                }
            }
        }
    }
    if abstraction.assertions.len() > proof.assertions.len() {
        // Those of the guards are taken only where no predicate is given.
        let usual = basis
            .sights
            .iter()
            .filter(|it| it.kind == super::basis::Kind::Predicate && is_plain(it.term));
        let usual = usual.map(|it| Formula::Atom(it.term)).filter(|_| proof.assertions.is_empty());
        abstraction.assertions.splice(..0, usual);
    }
    let nodes = refinement
        .graph
        .reachable()
        .into_iter()
        .map(|it| refinement.graph.nodes[it].assertion(exprs));
    let fits = matches!(ending, Ending::Unchallenged)
        && !matches!(goal.claim, Claim::Branching(_))
        && Vec::from_iter(nodes).into_iter().all(is_plain);
    let diagram = fits
        .then(|| diagram::diagram(system, subject, &mut refinement, tableau.as_ref()))
        .transpose()?;
    let diagram = diagram.map(|it| Proof { using: proof.using.clone(), ..it });
    let is_split = refinement.events.iter().any(|it| !matches!(it, Event::Predicate(_)));
    let picture =
        Picture::of_graph(context, basis, subject, &mut refinement, tableau.as_ref(), suspect)?;
    Ok(Session { picture, ending, abstraction, diagram, is_split })
}

fn fair_tasks(subject: &Subject) -> Vec<FairTask> {
    let (system, first) = (&subject.system, subject.system.starts.len());
    let task = |task: usize| FairTask {
        edges: (0..system.transitions.len())
            .filter(|&at| system.transitions[at].task == Some(task))
            .map(|at| first + at)
            .collect(),
        is_enabled: subject.enabled[task],
        strength: system.tasks[task].strength,
    };
    (0..system.tasks.len()).map(task).collect()
}

impl Driver<'_, '_> {
    fn run(&mut self, steps: &[(Steer, Span)]) -> Result<(Ending, Option<Suspect>), Refusal> {
        let mut doubt = None;
        for (step, span) in steps {
            let refuse = |message: String| Refusal::Step(Diagnostic::at(*span, message));
            match (step, &mut self.tableau) {
                (Steer::Split(node, divider), _) => self.split(*node, divider)?.map_err(refuse)?,
                (&Steer::Rank(rank), Some(tableau)) => _ = self.refinement.add_rank(tableau, rank),
                (Steer::Rank(_), None) => {
                    return Err(refuse("an invariant has no use for a rank".into()));
                }
                (&Steer::Refine(rounds), _) => match self.refine(rounds.unwrap_or(MOST_ROUNDS)) {
                    Ok(Some(ending)) => return Ok((ending, None)),
                    Ok(None) => {
                        doubt = rounds
                            .is_none()
                            .then(|| format!("refinement has not ended in {MOST_ROUNDS} rounds"))
                    }
                    Err(Trouble::Unknown(why)) => doubt = Some(why),
                    Err(trouble) => return Err(trouble.into()),
                },
            }
        }
        self.refinement.exclude_all()?;
        let suspect = match self.refinement.suspect(self.tableau.as_mut()) {
            Ok(Some(suspect)) => suspect,
            // The rest of a graph that was stopped early is abstracted in another way.
            Ok(None) | Err(Trouble::Unknown(_)) => return Ok((Ending::Unchallenged, None)),
            Err(trouble) => return Err(trouble.into()),
        };
        // One more round, on a copy, tells whether it is real.
        let ending = match doubt {
            Some(why) => Ending::Open(why),
            None => match self.refinement.rehearse(self.tableau.as_mut()) {
                Ok(round) => self.ending(round).unwrap_or(Ending::Open(format!(
                    "{}; `--refine` goes on",
                    if suspect.cycle.is_empty() { SPURIOUS } else { UNCONFIRMED }
                ))),
                Err(Trouble::Unknown(why)) => Ending::Open(why),
                Err(trouble) => return Err(trouble.into()),
            },
        };
        Ok((ending, Some(suspect)))
    }

    /// `None` if it has not ended.
    fn refine(&mut self, rounds: usize) -> Result<Option<Ending>, Trouble> {
        for _ in 0..rounds {
            match self.refinement.round(self.tableau.as_mut())? {
                Round::Proved => break,
                Round::Refined => {}
                real => return Ok(self.ending(real)),
            }
        }
        Ok(None)
    }

    fn ending(&self, round: Round) -> Option<Ending> {
        let path = match (round, self.claim) {
            (Round::Proved | Round::Refined, _) => return None,
            (_, None) => None,
            (Round::Run(path), Some(_)) => Some(path),
            (Round::Real(moves), Some(claim)) => {
                let Outcome::Violated { mut path, .. } =
                    hence_symbolic::violation(&self.subject.system, moves)
                else {
                    unreachable!("it leads from the entry to the exit")
                };
                path.start.choices.truncate(self.concrete.starts[path.start.command].choices.len());
                path.steps
                    .iter_mut()
                    .for_each(|step| step.command = self.subject.origins[step.command][0]);
                Invariance::of(self.concrete, claim)
                    .and_then(|it| it.counterexample(self.concrete, path))
            }
        };
        Some(path.map_or(Ending::Followed, Ending::Real))
    }

    /// The inner error is a mistake of the user's.
    fn split(
        &mut self,
        node: Option<usize>,
        divider: &Divider,
    ) -> Result<Result<(), String>, Trouble> {
        self.refinement.exclude_all()?;
        let (exprs, all) = (&*self.concrete.exprs, self.refinement.graph.reachable());
        let other = match *divider {
            Divider::Before(other) | Divider::After(other) => Some(other),
            _ => None,
        };
        if let Some(missing) = node.into_iter().chain(other).find(|it| !all.contains(it)) {
            return Ok(Err(format!("there is no node `n{missing}`")));
        }
        let mut is_split = false;
        for node in node.map_or(all, |it| vec![it]) {
            let condition = match divider {
                &Divider::Condition(condition) => Some(condition),
                &Divider::Before(target) => self.refinement.image(node, target, false)?,
                &Divider::After(source) => self.refinement.image(source, node, true)?,
                Divider::Enabled(step) => Some(exprs.or(step.cases.iter().map(|case| {
                    let command = &self.concrete.transitions[case.transition].command;
                    let command = command.with_chosen(exprs, case.first_choice, &case.index);
                    exprs.and([case.when, self.concrete.is_enabled(&command)])
                }))),
            };
            let Some(condition) = condition else { continue };
            let pinned = self.refinement.graph.nodes[node].facts.iter().copied();
            let rest = Substitution::new(exprs, pinned).apply(condition);
            is_split |= self.refinement.split(node, rest)?.is_some();
        }
        Ok(is_split.then_some(()).ok_or("this splits nothing".into()))
    }
}

impl From<Misfit> for Refusal {
    fn from(misfit: Misfit) -> Self {
        Self::Misfit(misfit)
    }
}

impl From<Trouble> for Refusal {
    fn from(trouble: Trouble) -> Self {
        Self::Misfit(trouble.to_string())
    }
}
