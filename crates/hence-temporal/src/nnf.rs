//! Hash-consed formulas in negation normal form.
//!
//! Throughout, "equivalent" and "implies" mean at every position of every word, so that they are
//! safe under past operators too.

use rustc_hash::FxHashMap;

use crate::FxIndexSet;
use crate::budget::Budget;
use crate::guard::{Guard, Guards};

hence_logic::index_type! {
    /// A formula. Its operands have smaller ids.
    Id
}

pub const TRUE: Id = Id::new(0);
pub const FALSE: Id = Id::new(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Junction {
    And,
    Or,
}

/// `F a` is `true U a` and `G a` is `false R a`; likewise in the past.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// A whole propositional formula.
    Now(Guard),
    /// Two or more operands, sorted.
    Junction(Junction, Vec<Id>),
    Next(Id),
    Until([Id; 2]),
    Release([Id; 2]),
    Previously(Id),
    WeakPreviously(Id),
    Since([Id; 2]),
    Trigger([Id; 2]),
}

impl Node {
    pub fn operands(&self) -> &[Id] {
        match self {
            Self::Now(_) => &[],
            Self::Junction(_, parts) => parts,
            Self::Next(a) | Self::Previously(a) | Self::WeakPreviously(a) => {
                std::slice::from_ref(a)
            }
            Self::Until(pair) | Self::Release(pair) | Self::Since(pair) | Self::Trigger(pair) => {
                pair
            }
        }
    }

    pub fn is_past(&self) -> bool {
        use Node::*;
        matches!(self, Previously(_) | WeakPreviously(_) | Since(_) | Trigger(_))
    }
}

/// What the syntax of a formula `a` shows (Etessami and Holzmann, CONCUR 2000).
#[derive(Clone, Copy)]
pub struct Class {
    /// `a` is equivalent to `F a`: once false, it stays false.
    pub eventual: bool,
    /// `a` is equivalent to `G a`: once true, it stays true.
    pub universal: bool,
    pub has_past: bool,
}

impl Class {
    /// The truth of the formula is the same at all positions.
    pub fn suspendable(self) -> bool {
        self.eventual && self.universal
    }

    /// The truth of the formula changes at most once.
    pub fn monotone(self) -> bool {
        self.eventual || self.universal
    }
}

pub struct Formulas<'a> {
    nodes: FxIndexSet<Node>,
    classes: Vec<Class>,
    /// What `G a` and `F a` were rewritten to, by their unrewritten nodes.
    pub rewritten: FxHashMap<Node, Id>,
    pub implications: FxHashMap<(Id, Id), bool>,
    pub guards: Guards<'a>,
    pub budget: &'a Budget<'a>,
}

impl<'a> Formulas<'a> {
    pub fn new(budget: &'a Budget<'a>) -> Self {
        let mut formulas = Self {
            nodes: FxIndexSet::default(),
            classes: Vec::new(),
            rewritten: FxHashMap::default(),
            implications: FxHashMap::default(),
            guards: Guards::new(budget),
            budget,
        };
        let constants = [Guard::TRUE, Guard::FALSE].map(|guard| formulas.intern(Node::Now(guard)));
        debug_assert_eq!(constants, [TRUE, FALSE]);
        formulas
    }

    pub fn node(&self, a: Id) -> &Node {
        &self.nodes[a.index()]
    }

    pub fn class(&self, a: Id) -> Class {
        self.classes[a.index()]
    }

    /// The formula `node` as it stands, with no rewriting.
    pub fn intern(&mut self, node: Node) -> Id {
        let (index, new) = self.nodes.insert_full(node);
        if new {
            let node = &self.nodes[index];
            self.classes.push(self.classify(node));
            self.budget.charge_entry::<Node>();
            self.budget.charge::<Id>(node.operands().len());
        }
        Id::new(index)
    }

    fn classify(&self, node: &Node) -> Class {
        let operands = || node.operands().iter().map(|&a| self.class(a));
        let (eventual, universal) = match *node {
            Node::Now(guard) => (guard.is_constant(), guard.is_constant()),
            Node::Junction(..) | Node::Next(_) => {
                (operands().all(|a| a.eventual), operands().all(|a| a.universal))
            }
            Node::Until([a, b]) => (a == TRUE || self.class(b).eventual, self.class(b).universal),
            Node::Release([a, b]) => {
                (self.class(b).eventual, a == FALSE || self.class(b).universal)
            }
            _ => (false, false),
        };
        Class { eventual, universal, has_past: node.is_past() || operands().any(|a| a.has_past) }
    }

    /// The conjuncts or the disjuncts of `a`, which may be just `a`.
    pub fn parts(&self, junction: Junction, a: Id) -> Vec<Id> {
        match self.node(a) {
            Node::Junction(kind, parts) if *kind == junction => parts.clone(),
            _ if a == junction.unit() => Vec::new(),
            _ => vec![a],
        }
    }

    pub fn as_guard(&self, a: Id) -> Option<Guard> {
        if let Node::Now(guard) = *self.node(a) { Some(guard) } else { None }
    }

    pub fn under_next(&self, a: Id) -> Option<Id> {
        if let Node::Next(b) = *self.node(a) { Some(b) } else { None }
    }

    pub fn under_always(&self, a: Id) -> Option<Id> {
        if let Node::Release([FALSE, b]) = *self.node(a) { Some(b) } else { None }
    }

    pub fn under_eventually(&self, a: Id) -> Option<Id> {
        if let Node::Until([TRUE, b]) = *self.node(a) { Some(b) } else { None }
    }

    /// The `b` of `G F b`.
    pub fn under_recurrence(&self, a: Id) -> Option<Id> {
        self.under_eventually(self.under_always(a)?)
    }

    /// The `b` of `F G b`.
    pub fn under_persistence(&self, a: Id) -> Option<Id> {
        self.under_always(self.under_eventually(a)?)
    }
}

impl Junction {
    /// The junction of no operands.
    pub fn unit(self) -> Id {
        if self == Self::And { TRUE } else { FALSE }
    }

    pub fn dual(self) -> Self {
        if self == Self::And { Self::Or } else { Self::And }
    }
}
