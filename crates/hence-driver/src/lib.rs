//! Loads models, runs engines, audits and reports. Internal to Hence.
