//! Processes, properties and state spaces as graphs. This is data, for others to lay out.

mod conditions;
mod diagrams;
mod processes;
mod properties;
mod states;
mod systems;

pub(crate) use conditions::spell;
pub use processes::processes;
pub use properties::property;
pub use states::states;

use crate::story::Snapshot;

pub struct Graph<'a> {
    /// Lines that say what is drawn.
    pub title: Vec<String>,
    pub parts: Vec<Part<'a>>,
}

/// An automaton, a diagram or a tree.
#[derive(Default)]
pub struct Part<'a> {
    pub title: Vec<String>,
    pub nodes: Vec<Node<'a>>,
    pub initial: Vec<usize>,
    pub links: Vec<Link>,
    pub frames: Vec<Frame>,
}

/// A box around some nodes of a part.
pub struct Frame {
    pub title: Vec<String>,
    pub nodes: Vec<usize>,
    pub inner: Vec<Frame>,
}

impl Frame {
    /// Puts `node` into the frames with these `titles`, each inside the last.
    fn put(frames: &mut Vec<Self>, titles: &[Vec<String>], node: usize) {
        let Some((title, inner)) = titles.split_first() else { return };
        if frames.last().is_none_or(|last| last.title != *title) {
            frames.push(Self { title: title.clone(), nodes: Vec::new(), inner: Vec::new() });
        }
        let frame = frames.last_mut().expect("there is one now");
        frame.nodes.extend(inner.is_empty().then_some(node));
        Self::put(&mut frame.inner, inner, node);
    }
}

pub struct Node<'a> {
    pub label: Label<'a>,
    pub role: Role,
}

pub enum Label<'a> {
    Lines(Vec<String>),
    State(Snapshot<'a>),
}

/// From one of the nodes of its part to another.
pub struct Link {
    pub source: usize,
    pub target: usize,
    pub label: Vec<String>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    Accepting,
    /// A node inside a step, or a link after which the step goes on.
    Inside,
    Failure,
    Proved,
}
