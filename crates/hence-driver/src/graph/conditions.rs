//! Conditions on a state as text, close to how a model writes them.

use hence_logic::{Arithmetic, Comparison, Formula, Node, Prefix, Term};
use hence_model::{Mark, Notation, Program, Query, TemplateId, VariableId};

/// Terms share their parts, so the whole of one could be too long to write down.
const LONGEST_TERM: usize = 1000;

/// How tightly a text holds together, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Whole,
}

struct Text(Binding, String);

impl Text {
    /// As an operand of something that binds so tightly.
    fn within(self, outer: Binding) -> String {
        if self.0 > outer || self.0 == Binding::Whole { self.1 } else { format!("({})", self.1) }
    }

    fn negated(self) -> Self {
        Self(Binding::Whole, format!("!{}", self.within(Binding::Whole)))
    }

    fn joined(binding: Binding, operator: &str, parts: impl Iterator<Item = Self>) -> Self {
        let parts: Vec<String> = parts.map(|part| part.within(binding)).collect();
        Self(binding, parts.join(&format!(" {operator} ")))
    }
}

/// `condition` has no temporal operators.
pub(crate) fn spell(program: &Program, condition: &Formula<Term>) -> String {
    Printer { program, room: LONGEST_TERM }.formula(condition).1
}

struct Printer<'a> {
    program: &'a Program,
    /// How many more terms may be written.
    room: usize,
}

impl Printer<'_> {
    fn formula(&mut self, formula: &Formula<Term>) -> Text {
        match formula {
            Formula::Constant(truth) => Text(Binding::Whole, truth.to_string()),
            Formula::Atom(atom) => self.term(*atom),
            Formula::And(parts) => {
                Text::joined(Binding::And, "&&", parts.iter().map(|part| self.formula(part)))
            }
            Formula::Or(parts) => {
                Text::joined(Binding::Or, "||", parts.iter().map(|part| self.formula(part)))
            }
            Formula::Prefix(Prefix::Not, operand) => match **operand {
                Formula::Atom(atom) => self.negation(atom),
                _ => self.formula(operand).negated(),
            },
            Formula::Prefix(..) | Formula::Infix(..) => {
                unreachable!("the guards of an automaton speak of one state")
            }
        }
    }

    fn term(&mut self, term: Term) -> Text {
        let whole = |text| Text(Binding::Whole, text);
        let Some(room) = self.room.checked_sub(1) else { return whole("...".into()) };
        self.room = room;
        match self.program.terms.node(term) {
            Node::Bool(truth) => whole(truth.to_string()),
            Node::Int(number) => whole(number.to_string()),
            Node::Apply(query, arguments) => whole(self.query(query, arguments)),
            Node::Not(operand) => self.negation(*operand),
            Node::And(parts) => self.operation(Binding::And, "&&", parts),
            Node::Or(parts) => self.operation(Binding::Or, "||", parts),
            Node::Ite(parts) => {
                let [condition, then, otherwise] = parts.map(|part| self.term(part).1);
                whole(format!("({condition} -> {then} : {otherwise})"))
            }
            Node::Compare(comparison, pair) => self.comparison(*comparison, *pair, true),
            Node::Arithmetic(arithmetic, pair) => {
                let (binding, operator) = operator(*arithmetic);
                self.operation(binding, operator, pair)
            }
            // The model leaves its machine arithmetic unwritten too.
            Node::Wrap(_, operand) => self.term(*operand),
        }
    }

    fn negation(&mut self, term: Term) -> Text {
        match *self.program.terms.node(term) {
            Node::Not(operand) => self.term(operand),
            Node::Compare(comparison, pair) => self.comparison(comparison, pair, false),
            _ => self.term(term).negated(),
        }
    }

    fn operation(&mut self, binding: Binding, operator: &str, operands: &[Term]) -> Text {
        Text::joined(binding, operator, operands.iter().map(|&operand| self.term(operand)))
    }

    /// With a constant on the right, and in the notation of the variable on the left.
    fn comparison(&mut self, comparison: Comparison, pair: [Term; 2], holds: bool) -> Text {
        let program = self.program;
        let swapped = program.terms.constant(pair[0]).is_some();
        let [left, right] = if swapped { [pair[1], pair[0]] } else { pair };
        let operator = match (comparison, holds, swapped) {
            (Comparison::Equal, true, _) => "==",
            (Comparison::Equal, false, _) => "!=",
            (Comparison::Less, true, false) => "<",
            (Comparison::Less, true, true) => ">",
            (Comparison::Less, false, false) => ">=",
            (Comparison::Less, false, true) => "<=",
        };
        let notation = match *program.terms.node(left) {
            Node::Apply(Query::Read(id) | Query::Remote(id), _) => {
                program.variable(id).domain.notation
            }
            _ => Notation::Number,
        };
        let left = self.term(left);
        let member = match (notation, operator, program.terms.constant(right)) {
            (Notation::Boolean, "!=", Some(0)) => return left,
            (Notation::Boolean, "==", Some(0)) => return left.negated(),
            (Notation::Enumeration(index), _, Some(value)) => {
                program.enumerations[index].members.iter().find(|member| member.0 == value)
            }
            _ => None,
        };
        let right =
            member.map_or_else(|| self.term(right), |(_, name)| Text(Binding::Whole, name.clone()));
        Text::joined(Binding::Comparison, operator, [left, right].into_iter())
    }

    fn query(&mut self, query: &Query, arguments: &[Term]) -> String {
        let program = self.program;
        let mut call = |name: &str| {
            let arguments: Vec<String> = arguments.iter().map(|&it| self.term(it).1).collect();
            format!("{name}({})", arguments.join(", "))
        };
        match *query {
            Query::Length => call("len"),
            Query::Full => call("full"),
            Query::LocationNumber => call("pc_value"),
            Query::Enabled => call("enabled"),
            Query::Priority => call("get_priority"),
            Query::Read(variable) => self.element(variable, arguments),
            Query::Remote(variable) => {
                let owner = program.variable(variable).owner.expect("a remote variable is local");
                let process = self.process(owner, arguments[0]);
                format!("{process}:{}", self.element(variable, &arguments[1..]))
            }
            Query::At(template, location) => {
                let label = program.template(template).location(location).labels.first();
                let label = label.cloned().unwrap_or_else(|| location.index().to_string());
                format!("{}@{label}", self.process(template, arguments[0]))
            }
            Query::Poll { anywhere, ref tested } => {
                let mut texts = arguments.iter().map(|&argument| self.term(argument).1);
                let channel = texts.next().unwrap_or_default();
                let field = |&tested: &bool| tested.then(|| texts.next()).flatten();
                let fields: Vec<String> =
                    tested.iter().map(field).map(|text| text.unwrap_or("_".into())).collect();
                format!("{channel}{}[{}]", if anywhere { "??" } else { "?" }, fields.join(", "))
            }
            Query::FirstOf(template) => format!("pid({})", program.template(template).name),
            Query::Field(field) => format!("field({field})"),
            Query::Pid => "_pid".into(),
            Query::Processes => "_nr_pr".into(),
            Query::Marked(Mark::End) => "@end".into(),
            Query::Marked(Mark::Accept) => "@accept".into(),
            Query::Marked(Mark::Progress) => "@progress".into(),
            Query::Timeout => "timeout".into(),
            Query::Halted => "halted".into(),
        }
    }

    fn element(&mut self, variable: VariableId, indices: &[Term]) -> String {
        let name = self.program.variable(variable).name.clone();
        indices
            .iter()
            .fold(name, |name, &index| name.replacen("[]", &format!("[{}]", self.term(index).1), 1))
    }

    fn process(&mut self, template: TemplateId, pid: Term) -> String {
        let name = &self.program.template(template).name;
        match self.program.terms.node(pid) {
            Node::Apply(Query::FirstOf(_), _) => name.clone(),
            _ => format!("{name}[{}]", self.term(pid).1),
        }
    }
}

/// Few people know how bitwise operators bind. Ranked with comparisons, they get parentheses there.
fn operator(arithmetic: Arithmetic) -> (Binding, &'static str) {
    match arithmetic {
        Arithmetic::Add => (Binding::Sum, "+"),
        Arithmetic::Subtract => (Binding::Sum, "-"),
        Arithmetic::Multiply => (Binding::Product, "*"),
        Arithmetic::Quotient => (Binding::Product, "/"),
        Arithmetic::Remainder => (Binding::Product, "%"),
        Arithmetic::ShiftLeft => (Binding::Comparison, "<<"),
        Arithmetic::ShiftRight => (Binding::Comparison, ">>"),
        Arithmetic::BitAnd => (Binding::Comparison, "&"),
        Arithmetic::BitOr => (Binding::Comparison, "|"),
        Arithmetic::BitXor => (Binding::Comparison, "^"),
    }
}
