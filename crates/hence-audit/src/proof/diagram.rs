//! Verification diagrams. The form of the goal says which kind one is.

use hence_logic::fol::{Expr, Sort, Substitution};
use hence_model::system::proof::{Helpful, Node};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::context::{Draft, for_some};
use super::helpful::FairStep;
use super::lemmas::Response;
use super::ranks::{are_alike, compare, mapped};
use super::{Condition, Context, Misfit, Premise, Shape, Trigger};

const NO_KIND: &str = "a diagram is for `always p`, `p ~> q` or `always (p -> q unless r)`; \
    a `generalized_diagram` is for any formula";

struct Diagram<'a> {
    context: &'a Context,
    nodes: &'a [Node],
    assertions: Vec<Expr>,
    goal: Expr,
    /// For response, the strongly connected component of each node.
    components: Option<Vec<usize>>,
}

impl Context {
    pub(super) fn diagram(&self, nodes: &[Node]) -> Result<Vec<Condition>, Misfit> {
        let (shape, assertions) = (self.shape()?, self.assertions(nodes)?);
        let (trigger, goal) = match shape {
            Shape::Invariance(_) => {
                (Trigger { condition: Expr::TRUE, is_always: false }, Expr::FALSE)
            }
            Shape::WaitFor { trigger, goal, .. } | Shape::Response { trigger, goal, .. } => {
                (trigger, goal)
            }
            Shape::Other => return Err(NO_KIND.into()),
        };
        let components = matches!(shape, Shape::Response { .. }).then(|| components(nodes));
        let diagram = Diagram { context: self, nodes, assertions, goal, components };
        let mut conditions = diagram.cover(trigger);
        for (at, node) in nodes.iter().enumerate() {
            let name = &node.name;
            diagram.require_fit(node, &shape).map_err(|why| format!("node `{name}` {why}"))?;
            let draft = diagram.inside(self.in_a_state(Premise::Implication), at);
            let says = format!("`{name}` implies its part of the property");
            conditions.extend(match &shape {
                Shape::Invariance(failures) => Some(self.rules_out(draft, failures, says)),
                Shape::WaitFor { phases, .. } => {
                    let phase = phases[node.phase.expect("it fits")];
                    Some(draft.shows_each("the property", phase, says))
                }
                &Shape::Response { meanwhile, .. } if meanwhile != Expr::TRUE => {
                    Some(draft.shows_each("the property", meanwhile, says))
                }
                _ => None,
            });
            conditions.extend(diagram.steps(at)?);
        }
        Ok(conditions)
    }

    pub(super) fn assertions(&self, nodes: &[Node]) -> Result<Vec<Expr>, Misfit> {
        let term = |node: &Node| {
            self.term(&node.assertion).map_err(|why| format!("in node `{}`, {why}", node.name))
        };
        nodes.iter().map(term).collect()
    }
}

impl Diagram<'_> {
    fn require_fit(&self, node: &Node, shape: &Shape) -> Result<(), Misfit> {
        let targets = || node.edges.iter().filter_map(|edge| edge.target).map(|it| &self.nodes[it]);
        if self.components.is_none() && (node.helpful.is_some() || !node.rank.is_empty()) {
            return Err("has a rank or a helpful step, which only response has a use for".into());
        }
        match (shape, node.phase) {
            (Shape::WaitFor { phases, .. }, Some(phase)) if phase < phases.len() => {
                match targets().find(|target| target.phase < node.phase) {
                    Some(it) => {
                        Err(format!("has an edge to `{}`, whose phase is earlier", it.name))
                    }
                    None => Ok(()),
                }
            }
            (Shape::WaitFor { phases, .. }, _) => {
                Err(format!("needs a `phase` from 1 to {}", phases.len()))
            }
            (_, Some(_)) => Err("has a phase, which only a wait-for formula has a use for".into()),
            (Shape::Invariance(_), _) if node.edges.len() > targets().count() => {
                Err("has an edge to the goal, but an invariant has none".into())
            }
            _ => Ok(()),
        }
    }

    fn inside<'d>(&self, draft: Draft<'d>, at: usize) -> Draft<'d> {
        draft.at_node(at, &self.nodes[at].name).given([self.assertions[at]])
    }

    fn cover(&self, Trigger { condition, is_always }: Trigger) -> Vec<Condition> {
        let (context, exprs) = (self.context, self.context.exprs());
        let is_marked = self.nodes.iter().any(|node| node.is_initial);
        let entries =
            self.nodes.iter().zip(&self.assertions).filter(|it| it.0.is_initial == is_marked);
        let (drafts, what) = match is_always {
            true => (vec![context.in_a_state(Premise::Cover)], "the premise implies"),
            false => (context.at_each_start(Premise::Cover).collect(), "the start lies in"),
        };
        let or_goal = if self.goal == Expr::FALSE { "" } else { " or the goal" };
        let cover = |mut draft: Draft| {
            let mut cases = vec![self.goal];
            for (node, &assertion) in entries.clone() {
                cases.push(for_some(exprs, &node.indices, assertion));
                if node.indices.is_empty() {
                    draft.watch(&format!("`{}`", node.name), assertion);
                }
            }
            let [premise, conclusion] = [condition, exprs.or(cases)].map(|it| draft.after(it));
            draft.given([premise]).shows(vec![conclusion], format!("{what} a node{or_goal}"))
        };
        drafts.into_iter().map(cover).collect()
    }

    fn steps(&self, at: usize) -> Result<Vec<Condition>, Misfit> {
        let (context, exprs, node) = (self.context, self.context.exprs(), &self.nodes[at]);
        let (name, mut conditions) = (&node.name, Vec::new());
        if !node.rank.is_empty() {
            let draft = self.inside(context.in_a_state(Premise::Bound), at);
            let says = format!("the rank of `{name}` is bounded");
            conditions.push(draft.shows_each("the bound", context.is_bounded(&node.rank)?, says));
        }
        let step = match &node.helpful {
            Some(Helpful::Step(step)) => context.fair_step(step)?,
            &Some(Helpful::Deadline(left)) => {
                context.system.timing.as_ref().ok_or("only a clocked system has deadlines")?;
                context.require_state(left).map(|()| FairStep::default())?
            }
            _ => FairStep::default(),
        };
        // With no help, a run that goes on for ever must be unable to stay.
        let may_stay = self.components.is_none() || node.helpful.is_some();
        for (index, transition) in context.system.transitions.iter().enumerate() {
            let by = &transition.name;
            let mut draft = self.inside(context.over_a_step(Premise::Consecution, index), at);
            let stays =
                if may_stay { self.stays(&mut draft, at, &step, index) } else { Expr::FALSE };
            let conclusion = exprs.or([stays, self.follows_an_edge(&mut draft, at, index)?]);
            let says = match may_stay {
                true => format!("`{by}` stays in `{name}` or follows an edge"),
                false => format!("`{by}` follows an edge from `{name}`, which has no helpful step"),
            };
            conditions.push(draft.shows(vec![conclusion], says));

            let helps = step.is_taken_by(context, index);
            if helps != Expr::FALSE {
                let mut draft = self.inside(context.over_a_step(Premise::Helpful, index), at);
                let conclusion = self.follows_an_edge(&mut draft, at, index)?;
                let says = format!("the helpful step `{by}` follows an edge from `{name}`");
                conditions.push(draft.given([helps]).shows(vec![conclusion], says));
            }
        }
        conditions.extend(node.helpful.as_ref().map(|helpful| self.progress(at, helpful, &step)));
        Ok(conditions)
    }

    fn stays(&self, draft: &mut Draft, at: usize, step: &FairStep, by: usize) -> Expr {
        let (exprs, node) = (self.context.exprs(), &self.nodes[at]);
        let rank = compare(exprs, &node.rank, &mapped(&node.rank, |it| draft.after(it)));
        let (is_same, complaint) = match node.helpful {
            Some(Helpful::Deadline(left)) => {
                let later = self.context.system.delay_of(by).into_iter();
                let later = later.fold(draft.after(left), |left, delay| exprs.add(left, delay));
                (exprs.at_most(later, left), "the deadline is put off")
            }
            _ => (
                step.is_same(self.context, |it| draft.after(it)),
                "another step becomes the helpful one",
            ),
        };
        let is_same = exprs.or([rank.drops, is_same]);
        let is_inside = draft.after(self.assertions[at]);
        draft.watch(&format!("`{}`", node.name), self.assertions[at]);
        draft.note(exprs.implies(is_inside, rank.never_rises), "the rank rises".into());
        draft.note(exprs.implies(is_inside, is_same), complaint.into());
        exprs.and([is_inside, rank.never_rises, is_same])
    }

    fn follows_an_edge(&self, draft: &mut Draft, at: usize, by: usize) -> Result<Expr, Misfit> {
        let (context, exprs, node) = (self.context, self.context.exprs(), &self.nodes[at]);
        let mut cases = Vec::new();
        for edge in &node.edges {
            let may_follow = edge.step.as_ref().map_or(Expr::TRUE, |it| context.is_step(it, by));
            if may_follow == Expr::FALSE || !context.is_for(edge, by) {
                continue;
            }
            let Some(to) = edge.target else {
                draft.watch("the goal", self.goal);
                cases.push(exprs.and([may_follow, draft.after(self.goal)]));
                continue;
            };
            let target = &self.nodes[to];
            // An edge may lead to any index, also of its own node.
            let indices: Vec<Expr> = target.indices.iter().map(|&it| exprs.copy(it)).collect();
            let mut renaming = Substitution::zip(exprs, &target.indices, &indices);
            let mut there = |term| draft.after(renaming.apply(term));
            let (arrives, mut drops) = (there(self.assertions[to]), Expr::TRUE);
            if self.components.as_ref().is_some_and(|it| it[at] == it[to]) {
                if node.rank.is_empty() || !are_alike(exprs, &node.rank, &target.rank) {
                    return Err(format!(
                        "the edge from `{}` to `{}` lies on a cycle, so both need a rank of one type",
                        node.name, target.name
                    ));
                }
                drops = compare(exprs, &node.rank, &mapped(&target.rank, there)).drops;
            }
            if indices.is_empty() {
                draft.watch(&format!("`{}`", target.name), self.assertions[to]);
                let complaint = format!("the rank does not drop on the edge to `{}`", target.name);
                draft.note(exprs.implies(arrives, drops), complaint);
            }
            cases
                .push(exprs.and([may_follow, exprs.exists(&indices, exprs.and([arrives, drops]))]));
        }
        Ok(exprs.or(cases))
    }

    /// A run that stays for ever comes to a state after which its rank drops no more. If lemmas may help,
    /// it is enough that they lead from there to a state that enables the step, or is outside.
    fn progress(&self, at: usize, helpful: &Helpful, step: &FairStep) -> Condition {
        let (context, exprs, node) = (self.context, self.context.exprs(), &self.nodes[at]);
        let (name, is_enabled) = (&node.name, step.is_enabled(context));
        let may_help = |response: &&Response| match helpful {
            Helpful::Step(_) => step.is_compassionate(),
            Helpful::Lemma(lemma) => response.lemma.as_ref() == Some(lemma),
            Helpful::Assumptions => response.lemma.is_none(),
            Helpful::Deadline(_) => false,
        };
        let given = context.parameters().iter().chain(&node.indices).copied();
        let candidates: Vec<Expr> = given.chain(step.terms()).collect();
        let lemmas = context.known.responses.iter().filter(may_help);
        let consequences = context.consequences(lemmas, &candidates, |later| {
            let rank = compare(exprs, &node.rank, &mapped(&node.rank, |it| later.apply(it)));
            let is_same = step.is_same(context, |it| later.apply(it));
            let waits = later.apply(exprs.and([self.assertions[at], exprs.not(is_enabled)]));
            exprs.and([waits, is_same, rank.never_rises, exprs.not(rank.drops)])
        });
        let says = match helpful {
            Helpful::Step(it) if step.is_compassionate() => format!(
                "`{}` is enabled in `{name}`, or a lemma `p ~> q` leads to where it is",
                it.text
            ),
            Helpful::Step(it) => format!("`{}` is enabled in `{name}`", it.text),
            Helpful::Lemma(lemma) => format!("`{lemma}` leads out of `{name}`"),
            Helpful::Assumptions => format!("the assumptions lead out of `{name}`"),
            &Helpful::Deadline(left) => {
                let is_ahead = exprs.at_most(exprs.number(0, Sort::Real), left);
                let draft = self.inside(context.in_a_state(Premise::Bound), at);
                return draft
                    .shows(vec![is_ahead], format!("the deadline of `{name}` has not passed"));
            }
        };
        let draft = self.inside(context.in_a_state(Premise::Enabled), at);
        draft.given(consequences).shows(vec![is_enabled], says)
    }
}

fn components(nodes: &[Node]) -> Vec<usize> {
    let mut graph = DiGraph::<(), (), usize>::default();
    let ids: Vec<_> = nodes.iter().map(|_| graph.add_node(())).collect();
    for (node, &source) in nodes.iter().zip(&ids) {
        for target in node.edges.iter().filter_map(|edge| edge.target) {
            graph.add_edge(source, ids[target], ());
        }
    }
    let mut component_of = vec![0; nodes.len()];
    for (component, members) in kosaraju_scc(&graph).into_iter().enumerate() {
        members.into_iter().for_each(|member| component_of[member.index()] = component);
    }
    component_of
}
