//! Packs states and compiles the steps of a program. Internal to Hence.
