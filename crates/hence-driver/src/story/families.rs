//! Open maps and arrays of processes, shown one by one once a state fixes their size.

use hence_logic::fol::Value;
use hence_model::system::{OpenType, State, Step};

use super::{ProcessName, Standing, SystemView};

/// A map with more is shown as one value.
const MOST_ELEMENTS: usize = 1_024;

/// An element of a map, with its keys.
pub(super) type Element = (Vec<i64>, Option<Value>);

impl<'a> SystemView<'a> {
    /// The type and the elements of a variable, if it is an open map of a size that can be shown.
    pub fn elements(self, variable: usize, state: &State) -> Option<(&'a OpenType, Vec<Element>)> {
        let is_own = |ty: &&OpenType| ty.variable.index() == variable && !ty.keys.is_empty();
        let (ty, whole) = (self.system.open_types.iter().find(is_own)?, state[variable].as_ref()?);
        let element = |keys: Vec<i64>| {
            let value = keys.iter().try_fold(whole, |row, &key| match row {
                Value::Array(row) => Some(row.get(&Value::number(key))),
                _ => None,
            });
            (keys, value.cloned())
        };
        let keys = ty.all_keys(&mut self.system.valuation(state), MOST_ELEMENTS)?;
        Some((ty, keys.into_iter().map(element).collect()))
    }

    /// Each process of an open family, with the counters that have its location, and that location.
    /// They are numbered after the other processes.
    pub(super) fn members(self, state: &State) -> Vec<(ProcessName<'a>, &'a OpenType, usize)> {
        let (mut members, first) = (Vec::new(), self.system.processes.len());
        for ty in self.system.open_types.iter().filter(|it| !it.locations.is_empty()) {
            let Some((template, (_, elements))) =
                ty.family.as_deref().zip(self.elements(ty.variable.index(), state))
            else {
                continue;
            };
            for (keys, value) in elements {
                let location =
                    value.and_then(|it| usize::try_from(it.as_number()?.numerator()).ok());
                let name = ProcessName {
                    index: Some(keys[0]),
                    ..ProcessName::alone(template, first + members.len())
                };
                members.extend(location.map(|location| (name, ty, location)));
            }
        }
        members
    }

    /// The first of them that takes part in `step`, and the choice that is its index.
    pub(super) fn member_in(self, step: &Step, state: &State) -> Option<(ProcessName<'a>, usize)> {
        let members = self.system.members_in(&self.system.transitions[step.command].command);
        let own = members.first()?;
        let index = i64::try_from(step.choices[own.choice].as_ref()?.as_number()?.numerator()).ok();
        let is_own = |it: &(ProcessName, &OpenType, _)| {
            it.0.index == index && it.1.variable == own.counters.variable
        };
        Some((self.members(state).into_iter().find(is_own)?.0, own.choice))
    }

    pub(super) fn standings_of_members(self, state: &State) -> Vec<Standing<'a>> {
        let (system, members) = (self.system, self.members(state));
        let transitions = system.transitions.iter().filter(|_| !members.is_empty());
        let actors = Vec::from_iter(transitions.map(|it| (it, system.members_in(&it.command))));
        let standing = |&(process, ty, location): &(ProcessName<'a>, &'a OpenType, usize)| {
            let leaving = actors.iter().filter(|(_, actors)| {
                actors
                    .iter()
                    .any(|it| (it.counters.variable, it.location) == (ty.variable, location))
            });
            Some(self.standing(
                process,
                (location, ty.locations.get(location)?),
                leaving.map(|it| it.0),
            ))
        };
        members.iter().filter_map(standing).collect()
    }
}
