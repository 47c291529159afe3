//! What all the conditions of one proof share: the system, the goal and what may be assumed.

use hence_logic::Formula;
use hence_logic::fol::{Expr, Exprs, Substitution};
use hence_model::system::extended::Time;
use hence_model::system::proof::{Method, Proof, Statement};
use hence_model::system::{Claim, Command, Goal, System};

use super::clocked::require_sampling;
use super::lemmas::{Knowledge, Lemma};
use super::past::{History, StepFlags};
use super::{Clue, Condition, Misfit, Premise, induction};

pub struct Context {
    /// With the history variables.
    pub system: System,
    pub(super) claim: Claim,
    /// For a temporal claim, `None` for one of safety.
    pub(super) statement: Option<Statement>,
    pub(super) history: History,
    pub(super) known: Knowledge,
    own_variables: usize,
    /// Of the system itself. With history variables, even idling changes something.
    pub(super) is_machine_closed: bool,
}

/// A condition that has its hypotheses so far, and the state at which it has arrived.
pub(super) struct Draft<'a> {
    exprs: &'a Exprs,
    condition: Condition,
    arrival: Substitution<'a>,
}

impl Context {
    pub fn new(system: &System, goal: &Goal, proof: &Proof) -> Result<Self, Misfit> {
        let method = proof.method.clone()?;
        if system.extension.time != Time::Discrete && system.timing.is_none() {
            return Err("in dense time, the rules need a system with steps or clocks".into());
        } else if matches!(goal.claim, Claim::NonZeno) && method != Method::Escape {
            return Err("the only rule for `nonzeno` is `escape`".into());
        }
        let is_abstraction = method == Method::Abstraction;
        let mut statement = match goal.claim {
            Claim::Branching(_) if is_abstraction => None,
            _ => statement(system, goal, true)?,
        };
        let mut lemmas = Lemma::all(system, &proof.using, statement.is_some())?;
        if let Some(measure) = proof.measure {
            let hypothesis = induction::hypothesis(system, statement.as_ref(), measure, method)?;
            lemmas.push(Lemma::Temporal(Some(&goal.name), hypothesis));
        }
        let stated = statement.iter().chain(lemmas.iter().filter_map(Lemma::statement));
        let formulas = (stated.map(|it| &it.formula))
            .chain(&proof.assertions)
            .chain(proof.nodes.iter().map(|node| &node.assertion));
        let parameters = statement.as_ref().map_or(&[][..], |it| &it.parameters);
        let mut extended = system.clone();
        let history = History::add(&mut extended, parameters, formulas);
        let fits =
            |it: &Statement, is_goal| require_sampling(system, &history, &it.formula, is_goal);
        statement.iter().try_for_each(|it| fits(it, true))?;
        lemmas.retain(
            |it| !matches!(it, Lemma::Temporal(None, assumed) if fits(assumed, false).is_err()),
        );
        for lemma in &lemmas {
            if let Lemma::Temporal(Some(name), stated) = lemma {
                fits(stated, false).map_err(|why| format!("`{name}` cannot be used: {why}"))?;
            }
        }
        let mut of_runs = Vec::new();
        if is_abstraction {
            let mut steps = StepFlags::new(&mut extended);
            statement.iter_mut().for_each(|it| it.formula = steps.replaced(&it.formula));
            lemmas.iter_mut().for_each(|lemma| lemma.replace_steps(&mut steps));
            of_runs.extend(proof.rank.iter().map(|rank| steps.well_founded(rank)));
            if let Claim::Branching(_) = goal.claim {
                of_runs.extend_from_slice(&system.assumptions);
            }
        }
        let mut known = Knowledge::of(system, &history, &lemmas, statement.is_some(), method)?;
        known.of_runs.extend(of_runs);
        let (claim, own_variables) = (goal.claim.clone(), system.variables.len());
        let is_machine_closed = system.is_machine_closed();
        let context = Self {
            system: extended,
            claim,
            statement,
            history,
            known,
            own_variables,
            is_machine_closed,
        };
        context.is_bounded(&proof.rank).map(|_| context)
    }

    pub fn exprs(&self) -> &Exprs {
        &self.system.exprs
    }

    pub fn parameters(&self) -> &[Expr] {
        self.statement.as_ref().map_or(&[], |it| &it.parameters)
    }

    /// How many variables come before those that remember the past.
    pub fn own_variables(&self) -> usize {
        self.own_variables
    }

    /// What a temporal goal says of each value of the parameters.
    pub fn formula(&self) -> Option<&Formula<Expr>> {
        self.statement.as_ref().map(|it| &it.formula)
    }

    /// The lemmas and assumptions that are true of each run that counts, and are no invariants.
    pub fn of_runs(&self) -> &[Formula<Expr>] {
        &self.known.of_runs
    }

    /// What is true of every step that matters. It mentions next values.
    pub fn of_steps(&self) -> Expr {
        self.known.of_steps
    }

    /// Each history variable, with the formula whose value in the previous state it has.
    pub fn remembered(&self) -> &[(Expr, Formula<Expr>)] {
        &self.history.variables
    }

    /// An assertion as a condition on the state.
    pub fn term(&self, assertion: &Formula<Expr>) -> Result<Expr, Misfit> {
        let term = self.history.term(self.exprs(), assertion)?;
        self.require_state(term)?;
        Ok(term)
    }

    pub(super) fn require_state(&self, term: Expr) -> Result<(), Misfit> {
        if self.exprs().is_timed([term]) || self.system.mentions_next(term) {
            return Err("a part of it speaks of another state, where only one can be meant".into());
        }
        Ok(())
    }

    pub(super) fn is_rigid(&self, term: Expr) -> bool {
        is_rigid(&self.system, self.parameters(), term)
    }

    pub fn guard(&self) -> Expr {
        self.statement.as_ref().map_or(Expr::TRUE, |it| it.guard)
    }

    /// What is true in every state that matters.
    pub fn background(&self) -> Vec<Expr> {
        vec![self.system.is_state(), self.guard(), self.known.of_states]
    }

    pub(super) fn in_a_state(&self, premise: Premise) -> Draft<'_> {
        self.draft(premise, self.background(), None)
    }

    pub(super) fn at_each_start(&self, premise: Premise) -> impl Iterator<Item = Draft<'_>> {
        self.system.starts.iter().map(move |start| {
            let mut draft = self.draft(premise, vec![self.system.allows(start)], Some(start));
            draft.condition.states.remove(0);
            let known = [self.guard(), self.known.of_states].map(|it| draft.after(it));
            draft.given(known)
        })
    }

    pub(super) fn over_a_step(&self, premise: Premise, transition: usize) -> Draft<'_> {
        let (system, command) = (&self.system, &self.system.transitions[transition].command);
        let mut draft = self.draft(premise, self.background(), Some(command));
        draft.condition.transition = Some(transition);
        draft.condition.name += &format!(" {}", system.transitions[transition].name);
        let next: Vec<Expr> = system.variables.iter().map(|it| it.next).collect();
        let mut stepping = Substitution::zip(self.exprs(), &next, &system.result(command));
        let known = [draft.after(self.known.of_states), stepping.apply(self.known.of_steps)];
        draft.given([system.allows(command)]).given(known)
    }

    fn draft(&self, premise: Premise, hypotheses: Vec<Expr>, by: Option<&Command>) -> Draft<'_> {
        let (exprs, symbols) = (self.exprs(), self.system.symbols());
        let result = by.map(|command| self.system.result(command));
        let arrival = Substitution::zip(exprs, &symbols, result.as_ref().unwrap_or(&symbols));
        let condition = Condition {
            name: premise.name().into(),
            says: String::new(),
            premise,
            node: None,
            transition: None,
            hypotheses,
            conclusions: Vec::new(),
            states: [symbols].into_iter().chain(result).collect(),
            clues: Vec::new(),
        };
        Draft { exprs, condition, arrival }
    }
}

impl Draft<'_> {
    /// `term` in the last state that the condition is about.
    pub fn after(&mut self, term: Expr) -> Expr {
        self.arrival.apply(term)
    }

    pub fn given(mut self, hypotheses: impl IntoIterator<Item = Expr>) -> Self {
        self.condition.hypotheses.extend(hypotheses);
        self
    }

    pub fn at_node(mut self, node: usize, name: &str) -> Self {
        self.condition.node = Some(node);
        self.about(name)
    }

    /// Puts `name` into that of the condition.
    pub fn about(mut self, name: &str) -> Self {
        self.condition.name.insert_str(self.condition.premise.name().len(), &format!(" {name}"));
        self
    }

    /// Notes the conjuncts of `term`, as they are in the last state.
    pub fn watch(&mut self, owner: &str, term: Expr) {
        for conjunct in self.exprs.conjuncts(term) {
            let (term, about) = (self.after(conjunct), owner.into());
            self.condition.clues.push(Clue { term, about, conjunct: Some(conjunct) });
        }
    }

    pub fn note(&mut self, term: Expr, if_false: String) {
        self.condition.clues.push(Clue { term, about: if_false, conjunct: None });
    }

    pub fn shows(mut self, conclusions: Vec<Expr>, says: String) -> Condition {
        self.condition.hypotheses.retain(|&it| it != Expr::TRUE);
        Condition { conclusions, says, ..self.condition }
    }

    /// Concludes each conjunct of `term` in the last state.
    pub fn shows_each(mut self, owner: &str, term: Expr, says: String) -> Condition {
        self.watch(owner, term);
        let conclusions = self.arrival.all(&self.exprs.conjuncts(term));
        self.shows(conclusions, says)
    }
}

/// What a temporal goal says, or `None` for any other. With `keeps_parameters`, a `forall` over few
/// values is not written out.
pub(super) fn statement(
    system: &System,
    goal: &Goal,
    keeps_parameters: bool,
) -> Result<Option<Statement>, Misfit> {
    let statement = match (&goal.claim, system.book.statements.get(&goal.name)) {
        (Claim::Safe(_) | Claim::NonZeno, _) => return Ok(None),
        (Claim::Unsupported(why), _) => return Err(why.clone()),
        (Claim::Branching(_), _) => {
            return Err("only `abstraction` applies to branching time".into());
        }
        (Claim::Temporal(formula), stated) if stated.is_none() || !keeps_parameters => {
            Some(Statement::plain(formula.clone()))
        }
        (_, stated) => stated.cloned(),
    };
    let is_plain = |it: &Statement| !system.exprs.is_timed(it.formula.atoms().into_iter().copied());
    let why = "no rule applies to event-freezing terms, open bounds, or open quantifiers around a \
        temporal operator other than a leading `forall`";
    statement.filter(is_plain).map(Some).ok_or(why.into())
}

/// Whether `term` has one value all along a run.
pub(super) fn is_rigid(system: &System, parameters: &[Expr], term: Expr) -> bool {
    let frozen = system.variables.iter().filter(|it| it.frozen).map(|it| it.symbol);
    let rigid: Vec<Expr> = frozen.chain(parameters.iter().copied()).collect();
    system.exprs.free_variables([term]).iter().all(|it| rigid.contains(it))
}

/// `body` for some values of `variables`. They are copied, as they may be free elsewhere.
pub(super) fn for_some(exprs: &Exprs, variables: &[Expr], body: Expr) -> Expr {
    let copies: Vec<Expr> = variables.iter().map(|&it| exprs.copy(it)).collect();
    exprs.exists(&copies, Substitution::zip(exprs, variables, &copies).apply(body))
}

pub(super) fn for_all(exprs: &Exprs, variables: &[Expr], body: Expr) -> Expr {
    let copies: Vec<Expr> = variables.iter().map(|&it| exprs.copy(it)).collect();
    exprs.forall(&copies, Substitution::zip(exprs, variables, &copies).apply(body))
}
