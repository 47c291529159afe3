//! Temporal formulas as automata. Internal to Hence.
