//! Reading models from strings, and searching them in the plainest way.

use hence_formats::{LoadedSystem, ReadOptions, language, vmt};
use hence_logic::{Diagnostic, Sources};
use hence_model::system::{Claim, System, random};

#[path = "../common/mod.rs"]
pub mod common;

pub struct Reading {
    pub result: Result<LoadedSystem, Diagnostic>,
    sources: Sources,
}

pub fn read_files(files: &[(&str, &[u8])], options: &ReadOptions) -> Reading {
    let (result, sources) = common::read_in_folder(files, options, |path, options, sources| {
        language::read(path, options, sources, &mut vmt::read)
            .inspect(|loaded| loaded.system.validate().unwrap())
    });
    Reading { result, sources }
}

pub fn read_with(model: &str, options: &ReadOptions) -> Reading {
    read_files(&[("model.hence", model.as_bytes())], options)
}

pub fn read(model: &str) -> Reading {
    read_with(model, &ReadOptions::default())
}

pub fn defining(defines: &[&str]) -> ReadOptions {
    ReadOptions { defines: defines.iter().map(|&it| it.into()).collect(), ..Default::default() }
}

/// The system with these members.
#[track_caller]
pub fn system(members: &str) -> System {
    read(&format!("system S {{ {members} }}")).system()
}

impl Reading {
    #[track_caller]
    pub fn system(self) -> System {
        assert!(self.result.is_ok(), "{}", self.error());
        self.result.unwrap().system
    }

    /// "`excerpt`: message (help)".
    #[track_caller]
    pub fn error(&self) -> String {
        let Err(error) = &self.result else { panic!("the model was accepted") };
        let excerpt = error.span.map(|span| format!("`{}`: ", self.sources.text(span)));
        let help = error.help.as_ref().map(|help| format!(" ({help})"));
        format!("{}{}{}", excerpt.unwrap_or_default(), error.message, help.unwrap_or_default())
    }
}

pub fn states(system: &System) -> usize {
    random::levels(system).concat().len()
}

/// The names of the safety goals that are violated, with spaces between them.
pub fn violated(system: &System) -> String {
    let states = random::levels(system).concat();
    assert!(!states.is_empty(), "there is no initial state");
    let goals = system.goals.iter().filter(|goal| match &goal.claim {
        Claim::Safe(failures) => states.iter().any(|state| random::fails(system, state, failures)),
        _ => false,
    });
    goals.map(|goal| &*goal.name).collect::<Vec<_>>().join(" ")
}

/// The number of states, and what is [`violated`].
#[track_caller]
pub fn assert_search(members: &str, count: usize, names: &str) {
    let system = system(members);
    assert_eq!((states(&system), &*violated(&system)), (count, names), "{members}");
}

pub fn claim<'a>(system: &'a System, name: &str) -> &'a Claim {
    &system.goals.iter().find(|goal| goal.name == name).unwrap().claim
}
