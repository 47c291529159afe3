//! The readers of SMV, VMT and Horn clauses, and the writers, judged by the states of their systems.

mod damage;
mod horn;
mod ltl;
mod notation;
mod outlines;
mod round_trips;
mod smv;
mod support;
mod vmt;
mod writers;
