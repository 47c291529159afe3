//! Fair cycles of a small explicit graph.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

/// A fair path that takes a link of `request` again and again does so with one of `response`.
pub(super) struct Pair {
    pub request: FixedBitSet,
    pub response: FixedBitSet,
}

/// Each link has its source and its target. Sets of links go by their places.
pub(super) struct Streett {
    pub links: Vec<(usize, usize)>,
    pub pairs: Vec<Pair>,
}

impl Pair {
    fn is_unmet_by(&self, links: &[usize]) -> bool {
        links.iter().any(|&it| self.request[it]) && !links.iter().any(|&it| self.response[it])
    }
}

impl Streett {
    /// The largest strongly connected sets of links that meet every pair.
    pub fn candidates(&self) -> Vec<Vec<usize>> {
        let (mut pending, mut found) = (vec![Vec::from_iter(0..self.links.len())], Vec::new());
        while let Some(links) = pending.pop() {
            for mut part in self.components(&links) {
                let unmet = Vec::from_iter(self.pairs.iter().filter(|it| it.is_unmet_by(&part)));
                part.retain(|&link| unmet.iter().all(|pair| !pair.request[link]));
                if unmet.is_empty() { &mut found } else { &mut pending }.push(part);
            }
        }
        found.sort_unstable();
        found
    }

    /// The links inside each strongly connected component that has any.
    fn components(&self, links: &[usize]) -> Vec<Vec<usize>> {
        let mut states = IndexSet::new();
        let mut number = |state| states.insert_full(state).0;
        let ends = links.iter().map(|&it| (number(self.links[it].0), number(self.links[it].1)));
        let graph = DiGraph::<(), (), usize>::from_edges(ends);
        let (components, mut places) = (kosaraju_scc(&graph), FxHashMap::default());
        for (place, members) in components.iter().enumerate() {
            places.extend(members.iter().map(|member| (states[member.index()], place)));
        }
        let mut parts = vec![Vec::new(); components.len()];
        for &link in links {
            let (source, target) = self.links[link];
            parts[places[&source]].extend((places[&source] == places[&target]).then_some(link));
        }
        parts.retain(|part| !part.is_empty());
        parts
    }

    /// A path from `start` into a candidate, and a cycle there that meets every pair.
    pub fn lasso(&self, start: usize, candidate: &[usize]) -> [Vec<usize>; 2] {
        let all = Vec::from_iter(0..self.links.len());
        let mut stem = self.path(start, &all, |link| candidate.binary_search(&link).is_ok());
        let mut tour = Vec::from_iter(stem.pop());
        let base = self.links[tour[0]].0;
        loop {
            let end = self.links[tour[tour.len() - 1]].1;
            let more = match self.pairs.iter().find(|pair| pair.is_unmet_by(&tour)) {
                Some(pair) => self.path(end, candidate, |link| pair.response[link]),
                None if end == base => return [stem, tour],
                None => self.path(end, candidate, |link| self.links[link].1 == base),
            };
            tour.extend(more);
        }
    }

    /// A shortest one along `links` whose last link `is_wanted`. There must be one.
    fn path(&self, start: usize, links: &[usize], is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut leaving = FxHashMap::<usize, Vec<usize>>::default();
        links.iter().for_each(|&link| leaving.entry(self.links[link].0).or_default().push(link));
        let mut parents = FxHashMap::from_iter([(start, None)]);
        let mut pending = VecDeque::from([start]);
        loop {
            let state = pending.pop_front().expect("there is such a path");
            for &link in leaving.get(&state).into_iter().flatten() {
                if is_wanted(link) {
                    let earlier = |link: &usize| parents[&self.links[*link].0];
                    let mut path = Vec::from_iter(std::iter::successors(Some(link), earlier));
                    path.reverse();
                    return path;
                }
                parents.entry(self.links[link].1).or_insert_with(|| {
                    pending.push_back(self.links[link].1);
                    Some(link)
                });
            }
        }
    }
}
