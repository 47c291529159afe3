//! The Promela reader, judged by what the plain interpreter makes of its programs.

mod automata;
mod channels;
mod control;
mod data;
mod departures;
mod errors;
mod limits;
mod preprocessor;
mod processes;
mod properties;
mod support;
mod text;
