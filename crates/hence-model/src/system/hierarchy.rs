//! Systems that are made of parts, and how their properties come down to questions about smaller ones.
//!
//! A reader flattens the parts into one [`System`](super::System). It can also be asked for another
//! [`Focus`]: one part against any environment, or one level whose parts are *shells*, with free ports
//! and no behaviour. That is an ordinary system again, for any engine. A [`Plan`] says which goals of
//! which such systems settle a property. Like the reader that makes it, it is trusted.

use std::collections::{BTreeMap, BTreeSet};

use hence_logic::Span;
use hence_logic::fol::Expr;

use super::extended::Time;

#[derive(Clone, Debug, Default)]
pub struct Hierarchy {
    /// Each is followed by its parts. Empty if the system has neither parts nor contracts.
    pub components: Vec<Component>,
    /// Why the parts cannot be flattened. The system then has nothing but the names of its goals.
    pub obstacle: Option<String>,
    /// By the names of their goals.
    pub plans: BTreeMap<String, Plan>,
    /// The goals that are checked only when they are named.
    pub optional: BTreeSet<String>,
    /// The goals that say that a part gets what it assumes. Each can be [granted](Focus::granted).
    pub duties: Vec<String>,
    /// The lemmas of a proof by composition.
    pub offers: Vec<Offer>,
    /// Under [`Lens::Composition`]: each run is one of the flattened system.
    pub is_exact: bool,
    pub faults: Vec<Fault>,
}

#[derive(Clone, Debug)]
pub struct Component {
    /// As `a.b[1]`. It is empty for the system itself.
    pub path: String,
    /// With its arguments, as `Add(2)`.
    pub system: String,
    pub depth: usize,
    /// Parts that are alike have the same, so what holds of them is proved once.
    pub subject: Subject,
    pub contracts: Vec<Contract>,
}

#[derive(Clone, Debug)]
pub struct Contract {
    pub name: String,
    /// Whether it rests on contracts of the parts.
    pub is_refined: bool,
    /// That it fails.
    pub probability: Option<f64>,
}

/// Something that may go wrong. It has *occurred* on a path if its condition is true in some state.
#[derive(Clone, Debug)]
pub struct Fault {
    pub name: String,
    pub condition: Expr,
    pub probability: Option<f64>,
}

/// How to read a model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Focus {
    pub subject: Subject,
    pub cases: Cases,
    pub lens: Lens,
    /// The duties that count as done, and the offers that count as proved.
    pub granted: Vec<String>,
}

/// The way that each `if` goes whose condition depends on an open constant.
pub type Cases = Vec<(Span, bool)>;

/// A system or a part, on its own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subject {
    pub system: String,
    /// From that system down to the part, each step with the cases in which its part exists.
    pub path: Vec<(Cases, String)>,
    /// Each parameter that has no fixed value may have any that it allows.
    pub is_generic: bool,
    pub placement: Placement,
}

/// What a context can do to a part, beyond setting its ports.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// `None` for that of the part.
    pub time: Option<Time>,
    /// Others take steps without it.
    pub stalls: bool,
    /// It steps together with others, which may refuse for ever. So no step of it is fair or urgent.
    pub is_blocked: bool,
    /// The actions of which the same is true, since they have partners.
    pub synced: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Lens {
    #[default]
    Whole,
    /// The parts are shells, and the goals are the obligations of the contracts.
    Refinement,
    /// The same, but any contract of a part may fail, as a [`Fault`].
    Failures,
    /// The goals claim that no run meets the contracts, so they must be violated.
    Consistency,
    /// Some parts are shells that have their proved properties, for the proof of this one.
    Composition(String),
    /// The goal says that it can let time diverge, whatever its environment does.
    Receptiveness,
    /// Two copies side by side, for the `diagnosis` of this name.
    Twin(String),
    /// The goals are the conditions of the `propagation` of this name.
    Propagation(String),
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub reasoning: Reasoning,
    /// The property holds if all their goals do.
    pub questions: Vec<Question>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reasoning {
    /// The property says no more than that the goals hold.
    Obligations,
    /// Of a part: it holds of the part alone, and the part gets what it assumes.
    Inheritance,
    /// As a written proof asks.
    Composition,
    Induction,
    Receptiveness,
    /// By composition or induction, since the system cannot be flattened.
    Automatic,
}

#[derive(Clone, Debug)]
pub struct Question {
    /// The path of the component that it is about.
    pub about: String,
    /// Its cases in words, as `n > 1`.
    pub case: String,
    pub focus: Focus,
    /// If there are none, all that are not optional.
    pub goals: Vec<String>,
    /// A goal that the system lacks has nothing to say of it.
    pub is_lenient: bool,
}

/// A property of a shell, which the system has once it is granted, and its duties too.
#[derive(Clone, Debug)]
pub struct Offer {
    pub name: String,
    /// `None` for the hypothesis of an induction.
    pub question: Option<Question>,
    pub duties: Vec<String>,
    /// The proof fails without it.
    pub is_needed: bool,
}

impl Focus {
    pub fn new(subject: Subject, lens: Lens) -> Self {
        Self { subject, lens, ..Self::default() }
    }
}

impl Question {
    pub fn new(about: &str, focus: Focus, goals: Vec<String>) -> Self {
        Self { about: about.into(), case: String::new(), focus, goals, is_lenient: false }
    }
}

impl Offer {
    /// What is granted too if each path of the part goes on to a run. `always p` is then true of each step.
    pub fn for_all_paths(&self) -> String {
        format!("{} on all paths", self.name)
    }
}

impl Reasoning {
    pub fn name(self) -> &'static str {
        match self {
            Self::Obligations => "obligations",
            Self::Inheritance => "inheritance",
            Self::Composition | Self::Automatic => "composition",
            Self::Induction => "induction",
            Self::Receptiveness => "receptiveness",
        }
    }
}

/// The path of `inner` within `outer`. Either may be empty.
pub fn joined(outer: &str, inner: &str) -> String {
    let dot = if outer.is_empty() || inner.is_empty() { "" } else { "." };
    format!("{outer}{dot}{inner}")
}
