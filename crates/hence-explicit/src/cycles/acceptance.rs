//! Which cycles count.
//!
//! A node's *mark* is its labels and then the tasks that are enabled there; an edge has the tasks
//! that it takes.

use std::convert::Infallible;

use hence_compile::Machine;
use hence_model::{Location, LocationId, Strength, Template};

use super::components::{Component, Components};
use crate::store::Id;

#[derive(Debug)]
pub struct Acceptance {
    /// The first so many labels must each hold again and again.
    justice: usize,
    /// So many pairs of labels follow. If the first holds again and again, the second must.
    compassion: usize,
    /// By task.
    strengths: Vec<Strength>,
    /// Where the tasks start among the bits of a mark.
    first_task: usize,
    /// By location of the observer: its component, if an accepting cycle may lie there.
    components: Vec<Option<u32>>,
}

/// Something that a cycle lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// A node with this label.
    Label(usize),
    /// An edge that takes this task, or under weak fairness a node where it is disabled.
    Task(usize),
}

/// What the nodes and edges of a cycle, or of a component, have between them.
#[derive(Clone)]
pub struct Summary {
    somewhere: Vec<u64>,
    everywhere: Vec<u64>,
    taken: Vec<u64>,
}

pub fn bit(words: &[u64], index: usize) -> bool {
    words[index / 64] >> (index % 64) & 1 == 1
}

impl Summary {
    pub fn add_node(&mut self, mark: &[u64]) {
        self.somewhere.iter_mut().zip(mark).for_each(|(word, mark)| *word |= mark);
        self.everywhere.iter_mut().zip(mark).for_each(|(word, mark)| *word &= mark);
    }

    pub fn add_edge(&mut self, taken: &[u64]) {
        self.taken.iter_mut().zip(taken).for_each(|(word, taken)| *word |= taken);
    }
}

impl Acceptance {
    /// `None` if the observer has no cycle through a location that `may_accept`.
    pub fn new(
        machine: &Machine,
        observer: &Template,
        may_accept: impl Fn(LocationId) -> bool,
        (justice, compassion): (usize, usize),
        strengths: Vec<Strength>,
    ) -> Option<Self> {
        let targets = |location: &Location| {
            location.edges.iter().map(|edge| edge.target.index() as Id).collect()
        };
        let graph: Vec<Vec<Id>> = observer.locations.iter().map(targets).collect();
        let mut components = vec![None; graph.len()];
        let nodes: Vec<Id> = (0..graph.len() as Id).collect();
        let mut search = Components::new(graph.len());
        search.admit(&nodes);
        let keep = |Component { nodes, .. }: Component| {
            if nodes.iter().any(|&node| may_accept(LocationId::new(node as usize))) {
                nodes.iter().for_each(|&node| components[node as usize] = Some(nodes[0]));
            }
        };
        let Ok(()) =
            search.decompose::<Infallible>(&nodes, |node| &graph[node as usize], || Ok(()), keep);
        let first_task = 64 * machine.layout().labels.len();
        components.iter().any(Option::is_some).then_some(Self {
            justice,
            compassion,
            strengths,
            first_task,
            components,
        })
    }

    /// That of the observer in a record of `machine`, if an accepting cycle may lie there.
    #[inline]
    pub fn component(&self, machine: &Machine, record: &[u64]) -> Option<u32> {
        self.components[machine.observer_location(record)?.index()]
    }

    pub fn has_compassion(&self) -> bool {
        self.compassion > 0 || self.strengths.contains(&Strength::Strong)
    }

    pub fn empty_summary(&self) -> Summary {
        let (labels, tasks) = (self.first_task / 64, self.strengths.len().div_ceil(64));
        Summary {
            somewhere: vec![0; labels + tasks],
            everywhere: vec![u64::MAX; labels + tasks],
            taken: vec![0; tasks],
        }
    }

    /// What is lacking, each with the bit of a mark that asks for it if a cycle could do without
    /// the nodes that have that bit.
    pub fn unmet<'a>(
        &'a self,
        summary: &'a Summary,
    ) -> impl Iterator<Item = (Need, Option<usize>)> + 'a {
        let holds = |label: usize| bit(&summary.somewhere, label);
        let justice = (0..self.justice)
            .filter(move |&label| !holds(label))
            .map(|label| (Need::Label(label), None));
        let premises = (0..self.compassion).map(|pair| self.justice + 2 * pair);
        let compassion = premises
            .filter(move |&p| holds(p) && !holds(p + 1))
            .map(|p| (Need::Label(p + 1), Some(p)));
        let strong = |task: usize| self.strengths[task] == Strength::Strong;
        let starved = (0..self.strengths.len()).filter(move |&task| {
            let enabled = if strong(task) { &summary.somewhere } else { &summary.everywhere };
            bit(enabled, self.first_task + task) && !bit(&summary.taken, task)
        });
        justice.chain(compassion).chain(
            starved.map(move |task| {
                (Need::Task(task), strong(task).then_some(self.first_task + task))
            }),
        )
    }

    /// Whether an edge supplies a need, given the mark of its source. Strong fairness is taken for
    /// weak if `lenient`.
    pub fn supplies(&self, need: Need, mark: &[u64], taken: &[u64], lenient: bool) -> bool {
        match need {
            Need::Label(label) => bit(mark, label),
            Need::Task(task) => {
                let excusable = lenient || self.strengths[task] == Strength::Weak;
                bit(taken, task) || excusable && !bit(mark, self.first_task + task)
            }
        }
    }

    /// All needs, each with the bit of a mark that asks for it, unless every cycle has it.
    pub fn conditions(&self) -> Vec<(Need, Option<usize>)> {
        let mut worst = self.empty_summary();
        let premises = (0..self.compassion).map(|pair| self.justice + 2 * pair);
        for index in premises.chain((0..self.strengths.len()).map(|task| self.first_task + task)) {
            worst.somewhere[index / 64] |= 1 << (index % 64);
        }
        self.unmet(&worst).collect()
    }

    /// What every cycle needs, compassion aside.
    pub fn justice_needs(&self) -> Vec<Need> {
        (0..self.justice)
            .map(Need::Label)
            .chain((0..self.strengths.len()).map(Need::Task))
            .collect()
    }
}
