//! What a hardware design says beyond its registers. It has no bearing on the meaning of the system.

use hence_logic::fol::Expr;

#[derive(Clone, Debug, Default)]
pub struct Design {
    pub signals: Vec<Signal>,
    /// If each step is a cycle: the variable of the clock, which nothing depends on, and whether its rising edge counts.
    pub clock: Option<(Expr, bool)>,
    /// The goals that ask whether something can happen. They claim that it cannot.
    pub covers: Vec<String>,
}

/// A register, a wire or a parameter, for formulas and waveforms to name.
#[derive(Clone, Debug)]
pub struct Signal {
    /// As `core.alu[1].carry`.
    pub name: String,
    /// How much of the name is the path of its scope.
    pub scope_length: usize,
    pub value: Expr,
    /// The numbers of its leftmost and its rightmost bit.
    pub ends: Option<(i64, i64)>,
    pub is_constant: bool,
}
