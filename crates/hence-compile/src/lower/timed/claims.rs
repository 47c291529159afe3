//! Queries as goals.

use hence_logic::fol::Expr;
use hence_logic::{Formula, Infix, Span};
use hence_model::automata::{self, Atom, Letters, Predicate, Runs};
use hence_model::system::{Claim, Failure, Goal, System};
use rustc_hash::FxHashMap;

use super::moves::Move;
use super::scene::Scene;
use super::{Frame, Result, error};

const MAXIMAL: &str = "only `--engine zones` checks `A<>`, `E[]` and `-->`, which also count the runs \
    on which time does not diverge; `--ltl` leaves those out";
const BOUNDS: &str = "only `--engine zones` finds `sup` and `inf`";

/// The truth of each atom, and where it has a run-time error.
type Atoms<'a> = FxHashMap<&'a Atom, (Expr, Expr)>;

impl<'a> Frame<'a> {
    /// A goal for each query, and its run-time errors. `errors` are those of the model.
    pub(super) fn goals(
        &'a self,
        system: &System,
        moves: &[Move],
        errors: &[Failure],
        wanted: &[usize],
    ) -> Result<(Vec<Goal>, Vec<Vec<Failure>>)> {
        let (exprs, mut atoms, mut all) = (self.exprs, Atoms::default(), Vec::new());
        let unsupported = |why: &str| (Claim::Unsupported(why.into()), Vec::new());
        for (index, query) in self.automata.queries.iter().enumerate() {
            let mut translate = |formula: &'a Formula<Atom>, predicates: &[Predicate]| {
                self.read(system, moves, formula, &mut atoms)?;
                let term = formula.substitute(&|it| Formula::Atom(atoms[it].0)).as_term(exprs);
                let own = predicates
                    .iter()
                    .filter_map(|it| error(self.error_of(it, &atoms), &[], span_of(it)?));
                Result::Ok((term, Vec::from_iter(errors.iter().cloned().chain(own))))
            };
            let (claim, errors) = match &query.claim {
                _ if !wanted.contains(&index) => unsupported("it was not asked for"),
                automata::Claim::Invariant(predicate) => {
                    let (truth, errors) = translate(predicate, std::slice::from_ref(predicate))?;
                    (Claim::Safe(vec![Failure::unless(exprs, truth, query.span)]), errors)
                }
                automata::Claim::Temporal(formula, Runs::Divergent) => match Letters::of(formula) {
                    Ok(letters) => {
                        let (term, errors) = translate(formula, &letters.predicates)?;
                        (Claim::Extended(term), errors)
                    }
                    Err(why) => unsupported(&why),
                },
                automata::Claim::Temporal(_, Runs::Maximal) => unsupported(MAXIMAL),
                automata::Claim::Faultless => (Claim::Safe(errors.into()), Vec::new()),
                automata::Claim::NonZeno => (Claim::NonZeno, errors.into()),
                automata::Claim::Bounds { .. } => unsupported(BOUNDS),
                automata::Claim::Unsupported(why) => unsupported(why),
            };
            let (name, description) = (query.name.clone(), query.description.clone());
            all.push((Goal { name, description, span: query.span, claim }, errors));
        }
        Ok(all.into_iter().unzip())
    }

    fn read(
        &'a self,
        system: &System,
        moves: &[Move],
        formula: &'a Formula<Atom>,
        atoms: &mut Atoms<'a>,
    ) -> Result<()> {
        for atom in formula.atoms() {
            let meaning = match atom {
                _ if atoms.contains_key(atom) => continue,
                Atom::Deadlock => (self.deadlock(system, moves)?, Expr::FALSE),
                Atom::Condition(condition) => {
                    let it = Scene::new(self).condition(condition)?;
                    (it.truth(self.exprs), it.error)
                }
            };
            atoms.insert(atom, meaning);
        }
        Ok(())
    }

    fn deadlock(&self, system: &System, moves: &[Move]) -> Result<Expr> {
        let exprs = self.exprs;
        self.spend(moves.len() * system.constraints.len())?;
        let cases = moves.iter().map(|it| {
            let now = it.is_possible(system, Expr::TRUE);
            let later = system.varies(now).then(|| system.after_a_delay(|then| then(now)));
            exprs.or([now].into_iter().chain(later))
        });
        Ok(exprs.not(exprs.or(cases)))
    }

    /// A predicate is worked out from the left, and only until it is settled.
    fn error_of(&self, predicate: &Predicate, atoms: &Atoms) -> Expr {
        let exprs = self.exprs;
        let goes_on_if = match predicate {
            Formula::Atom(atom) => return atoms[atom].1,
            Formula::And(_) | Formula::Infix(Infix::Implies, _) => Some(true),
            Formula::Or(_) => Some(false),
            _ => None,
        };
        predicate.operands().iter().rfold(Expr::FALSE, |later, part| {
            let truth = || part.substitute(&|it| Formula::Atom(atoms[it].0)).as_term(exprs);
            let goes_on =
                goes_on_if.filter(|_| later != Expr::FALSE).map(|it| exprs.signed(truth(), it));
            exprs.or([self.error_of(part, atoms), exprs.and(goes_on.into_iter().chain([later]))])
        })
    }
}

fn span_of(predicate: &Predicate) -> Option<Span> {
    predicate.atoms().into_iter().find_map(|atom| match atom {
        Atom::Condition(condition) => Some(condition.span),
        Atom::Deadlock => None,
    })
}
