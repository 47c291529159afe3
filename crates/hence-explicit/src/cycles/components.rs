//! Strongly connected components without recursion: the path-based algorithm (Gabow, 2000).

use crate::store::{Id, prefetch};

/// Not a node of the graph, or in a component that is complete.
const CLOSED: u32 = 0;
const UNSEEN: u32 = 1;

pub struct Components {
    /// By node: one of the above, or 2 more than its place in `open`.
    status: Vec<u32>,
    open: Vec<Id>,
}

/// The nodes of one component.
pub struct Component<'a> {
    pub nodes: &'a [Id],
    status: &'a [u32],
}

impl Component<'_> {
    /// Whether a successor of one of its nodes is in it too.
    pub fn keeps(&self, successor: Id) -> bool {
        self.status[successor as usize] != CLOSED
    }
}

impl Components {
    pub fn new(bound: usize) -> Self {
        Self { status: vec![CLOSED; bound], open: Vec::new() }
    }

    /// Calls `found` with each component of the graph on `nodes` that has a cycle, until it returns
    /// an error. Edges to other nodes do not count. `poll` is called now and then.
    pub fn decompose<'g, E>(
        &mut self,
        nodes: impl Iterator<Item = Id> + Clone,
        successors: impl Fn(Id) -> &'g [Id],
        poll: impl Fn() -> Result<(), E>,
        mut found: impl FnMut(Component) -> Result<(), E>,
    ) -> Result<(), E> {
        nodes.clone().for_each(|node| self.status[node as usize] = UNSEEN);
        // The path, each node with its status and the edges that are left; and the statuses of
        // those nodes on it that may yet be the first of a component.
        let mut path: Vec<(u32, &[Id])> = Vec::new();
        let mut roots: Vec<u32> = Vec::new();
        let mut entered = 0_u32;
        for start in nodes {
            let mut next = Some(start).filter(|&node| self.status[node as usize] == UNSEEN);
            loop {
                if let Some(node) = next.take() {
                    entered = entered.wrapping_add(1);
                    if entered.is_multiple_of(4096) {
                        poll()?;
                    }
                    let (status, edges) = (self.open.len() as u32 + 2, successors(node));
                    edges.iter().for_each(|&target| prefetch(&self.status[target as usize]));
                    self.status[node as usize] = status;
                    self.open.push(node);
                    roots.push(status);
                    path.push((status, edges));
                }
                let Some((own, edges)) = path.last_mut() else { break };
                while next.is_none()
                    && let Some(&target) = edges.split_off_first()
                {
                    match self.status[target as usize] {
                        CLOSED => {}
                        UNSEEN => next = Some(target),
                        status => while roots.pop_if(|root| *root > status).is_some() {},
                    }
                }
                if next.is_none() {
                    if let Some(root) = roots.pop_if(|root| root == own) {
                        let nodes = &self.open[root as usize - 2..];
                        if nodes.len() > 1 || successors(nodes[0]).contains(&nodes[0]) {
                            found(Component { nodes, status: &self.status })?;
                        }
                        self.open
                            .drain(root as usize - 2..)
                            .for_each(|node| self.status[node as usize] = CLOSED);
                    }
                    path.pop();
                }
            }
        }
        Ok(())
    }
}
