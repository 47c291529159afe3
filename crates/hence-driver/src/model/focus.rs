//! A model with parts, and the models that its plans ask about.

use std::sync::Arc;

use hence_logic::{Diagnostic, SourceFile};
use hence_model::system::System;
use hence_model::system::hierarchy::{Focus, Hierarchy, Lens};

use super::{Form, GivenProperties, Model, ModelOptions};
use crate::plan::Style;
use crate::story::Place;
use crate::{Error, Limits};

impl Model {
    /// If it has that form.
    pub(crate) fn system(&self) -> Option<&System> {
        if let Form::System(system) = &self.form { Some(system) } else { None }
    }

    pub fn hierarchy(&self) -> Option<&Hierarchy> {
        self.system().map(|it| &*it.hierarchy)
    }

    pub(crate) fn system_name(&self) -> &str {
        self.system().map_or("", |it| &it.name)
    }

    /// Its system, if it has that form. An error says that there is nothing to run or to search.
    pub(crate) fn flattened(&self) -> Result<Option<&System>, Diagnostic> {
        match self.hierarchy().and_then(|it| it.obstacle.as_ref()) {
            Some(why) => {
                Err(Diagnostic::unlocated(format!("the system cannot be flattened: {why}")))
            }
            None => Ok(self.system()),
        }
    }

    pub(crate) fn style(&self) -> Style {
        let is_about_contracts =
            |it: &Focus| matches!(it.lens, Lens::Refinement | Lens::Failures | Lens::Consistency);
        match &self.form {
            Form::System(system)
                if system.processes.is_empty()
                    && self.options.focus.as_ref().is_some_and(is_about_contracts) =>
            {
                Style::Formula
            }
            _ => Style::of(self.format),
        }
    }

    /// The same text in another focus, or why it has no such.
    pub(crate) fn focused(
        &self,
        focus: &Focus,
        limits: &Limits,
    ) -> Result<Result<Arc<Self>, String>, Error> {
        let own = self.options.focus.as_ref().map_or(self.system_name(), |it| &it.subject.system);
        let is_same = focus.subject.system == own
            && focus.subject.path.is_empty()
            && matches!(focus.lens, Lens::Whole | Lens::Composition(_));
        let given = if is_same {
            GivenProperties { consistency: false, ..self.options.given.clone() }
        } else {
            GivenProperties::default()
        };
        let mut options =
            ModelOptions { given, focus: Some(focus.clone()), ..self.options.clone() };
        options.addition.iter_mut().for_each(|it| it.steering = None);
        let model = match Self::load_within(&self.path, options, limits) {
            Err(Error::Input { diagnostic, sources }) => {
                let place = diagnostic.span.map(|span| Place::of(&sources, span));
                return Ok(Err(diagnostic.message
                    + &place.map(|it| format!(" ({}:{})", it.file, it.line)).unwrap_or_default()));
            }
            other => other?,
        };
        let is_changed = |new: &&SourceFile| {
            self.files().any(|old| {
                old.name == new.name
                    && old.text != new.text
                    && std::path::Path::new(&old.name).is_file()
            })
        };
        let changed = model
            .files()
            .find(is_changed)
            .map(|it| format!("`{}` has changed since it was read", it.name));
        Ok(changed.or(model.cut_short.clone()).map_or_else(|| Ok(Arc::new(model)), Err))
    }
}
