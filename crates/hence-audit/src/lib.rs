//! Checks evidence against the plain interpreter. Internal to Hence.
