//! What a written proof must show (Manna and Pnueli, "Temporal Verification of Reactive Systems:
//! Safety" and "Temporal Verification Diagrams"; Browne, Manna and Sipma, "Generalized Temporal
//! Verification Diagrams").
//!
//! Each premise becomes first-order [`Condition`]s. They may assume the types, the axioms and the
//! lemmas of the form `always p`, before a step and after it. `{φ} τ {ψ}` says that the transition τ
//! leads from φ to ψ.
//!
//! | method | proves | premises |
//! |---|---|---|
//! | validity | `always p` | implication: `p`. |
//! | invariance | `always p` | With φ for `p` and the assertions. Initiation: φ at the start. Consecution: `{φ} τ {φ}`. |
//! | back-to | `always (p -> q backto r)` | Cover: `p` implies φ or `r`. Implication: φ implies `q`. Consecution: a step into φ comes from φ or `r`. |
//! | causality | the same with `since` or `once` | Also initiation: at the start, φ implies `r`. |
//! | any diagram | | Cover: the premise of the formula implies a node or the goal. Consecution: each step from a node stays in it or follows an edge. |
//! | invariance diagram | `always p` | Implication: each node implies `p`. |
//! | wait-for diagram | `always (p -> a unless (b unless ..))` | Implication: each node implies the operand of its phase. No edge leads to an earlier phase. |
//! | response diagram | `p ~> q` | A step that stays does not raise the rank, and keeps the helpful step unless it lowers the rank. An edge on a cycle lowers it. Bound: ranks are not negative. Helpful: that step is fair, and follows an edge. Enabled: it is enabled in its node, or again and again if it is compassionate. |
//! | generalized diagram | any formula | See `generalized` and `paths`. |
//! | predicate diagram | any formula | An invariance diagram, or a generalized one, in which each edge is for the tick or for the other steps. |
//! | abstraction | any formula | See `abstraction`. |
//! | a node with a deadline | | Bound: the deadline is not negative. A step that stays and keeps the rank lowers the deadline by its delay at least. Time diverges, so no run stays. |
//! | any with a measure | `forall k :: φ` | The same, with the goal as a lemma where the measure is lower. See `induction`. |
//! | escape | `nonzeno` | See `clocked`, which also says to which formulas the rules apply in dense time. |
//!
//! The other rules are diagrams whose edges go without saying, so they need no trust of their own.
//! Whether the lemmas are proved, and not in a circle, is for the caller to see to.

mod abstraction;
mod clocked;
mod condition;
mod context;
mod diagram;
mod generalized;
mod helpful;
mod induction;
mod judge;
mod lemmas;
mod past;
mod paths;
mod ranks;
mod rules;
mod shape;

use hence_model::system::proof::{Method, Proof};

pub use condition::{Clue, Condition, Premise};
pub use context::Context;
pub use judge::{Judge, Ruling};
pub use paths::FiniteCheck;
pub use shape::{Shape, Trigger};

/// Why a proof does not fit its goal, whatever its conditions would say.
pub type Misfit = String;

pub struct Premises {
    pub conditions: Vec<Condition>,
    /// For a generalized diagram or an abstraction. Its claim must hold too.
    pub finite_check: Option<FiniteCheck>,
}

impl Context {
    /// `proof` may look only at as much of the past as the one that this context was made for.
    pub fn premises(&self, proof: &Proof) -> Result<Premises, Misfit> {
        let mut finite_check = None;
        let conditions = match proof.method.clone()? {
            Method::Validity => self.validity()?,
            Method::Invariance => self.invariance(&proof.assertions)?,
            Method::BackTo => self.backwards(&proof.assertions, false)?,
            Method::Causality => self.backwards(&proof.assertions, true)?,
            Method::Escape => self.escape(proof)?,
            Method::Abstraction => {
                let abstraction = proof.abstraction.as_ref().ok_or("it has not been built")?;
                let (conditions, check) = self.simulation(abstraction, &proof.recipe.operations)?;
                finite_check = Some(check);
                conditions
            }
            Method::GeneralizedDiagram | Method::PredicateDiagram => {
                let conditions = self.generalized(proof)?;
                finite_check = Some(self.finite_check(proof)?);
                conditions
            }
            Method::WaitFor
            | Method::Response
            | Method::Chain
            | Method::WellFounded
            | Method::Diagram => self.diagram(&proof.nodes)?,
        };
        Ok(Premises { conditions: condition::named_apart(conditions), finite_check })
    }
}
