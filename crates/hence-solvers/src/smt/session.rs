//! One incremental session with a solver.

use std::sync::Arc;

use hence_logic::fol::{Compound, Expr, Exprs, Sort, Valuation, Value};
use hence_logic::smtlib::{Named, Printer, Scope, Sexp, SexpKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::process::Process;
use super::{Launcher, Trouble};

/// When it shares cores, Z3 breaks off a query after this many ticks, and then after three times as many.
const FIRST_SLICE: u64 = 1_500_000;

/// Commands wait until an answer is wanted, so an error shows at the next query.
pub struct Solver {
    exprs: Arc<Exprs>,
    launcher: Launcher,
    process: Result<Process, Trouble>,
    printer: Printer,
    pending: String,
    /// The literal that stands for each condition that has been assumed.
    proxies: FxHashMap<Expr, String>,
    /// For each open scope, the conditions whose proxies go with it.
    scopes: Vec<Vec<Expr>>,
    proxies_made: usize,
    assumed: Vec<Expr>,
    ticks: u64,
    slice: u64,
}

impl Launcher {
    pub fn start(&self, exprs: &Arc<Exprs>) -> Result<Solver, Trouble> {
        self.budget.poll()?;
        let process = Process::start(&self.program, &self.budget).map_err(|cause| {
            Trouble::Failed(format!("cannot start `{}`: {cause}", self.program.path.display()))
        })?;
        let mut pending = String::from("(set-option :print-success false)\n");
        for option in ["produce-models", "produce-unsat-assumptions", "global-declarations"] {
            pending += &format!("(set-option :{option} true)\n");
        }
        // The scope makes Z3 use its incremental core from the start.
        pending += if self.program.is_z3 { "(push 1)\n" } else { "(set-logic ALL)\n" };
        Ok(Solver {
            exprs: exprs.clone(),
            launcher: self.clone(),
            process: Ok(process),
            printer: Printer::terse(exprs.clone()),
            pending,
            proxies: FxHashMap::default(),
            scopes: Vec::new(),
            proxies_made: 0,
            assumed: Vec::new(),
            ticks: 0,
            slice: 0,
        })
    }
}

impl Solver {
    /// Sets an option of Z3 that bears only on speed. Other solvers are not told.
    pub fn tune(&mut self, option: &str, value: impl std::fmt::Display) {
        if self.launcher.program.is_z3 {
            self.pending += &format!("(set-option :{option} {value})\n");
        }
    }

    pub fn assert(&mut self, condition: Expr) {
        if condition != Expr::TRUE {
            let text = self.text(condition);
            self.pending += &format!("(assert {text})\n");
        }
    }

    pub fn push(&mut self) {
        // Z3 restores its limit when a scope ends.
        self.limit(0);
        self.scopes.push(Vec::new());
        self.pending += "(push 1)\n";
    }

    pub fn pop(&mut self) {
        for condition in self.scopes.pop().expect("an open scope") {
            self.proxies.remove(&condition);
        }
        self.limit(0);
        self.pending += "(pop 1)\n";
    }

    /// Whether the assertions and these conditions are satisfiable.
    pub fn check(&mut self, assumptions: &[Expr]) -> Result<bool, Trouble> {
        let is_sliced = self.launcher.program.is_z3 && !self.launcher.tickets.is_empty();
        let mut slice = if is_sliced { FIRST_SLICE } else { 0 };
        loop {
            if let Some(answer) = self.check_within(assumptions, slice)? {
                return Ok(answer);
            }
            slice = Some(slice * 3).filter(|&more| more <= u32::MAX.into()).unwrap_or(0);
        }
    }

    /// The same, but `None` if Z3 needs more than this many ticks, which are of the order of a
    /// microsecond each. 0 is no limit.
    pub fn check_within(
        &mut self,
        assumptions: &[Expr],
        ticks: u64,
    ) -> Result<Option<bool>, Trouble> {
        let mut seen = FxHashSet::default();
        self.assumed = assumptions
            .iter()
            .copied()
            .filter(|&each| each != Expr::TRUE && seen.insert(each))
            .collect();
        let literals: Vec<String> =
            self.assumed.clone().into_iter().map(|each| self.proxy(each)).collect();
        let command = if literals.is_empty() {
            "(check-sat)".into()
        } else {
            format!("(check-sat-assuming ({}))", literals.join(" "))
        };
        self.decide(&command, ticks)
    }

    /// The same for one condition, with Z3's preprocessing, which starts from nothing each time but
    /// can make a hard query easy. It leaves neither a model nor a core.
    pub fn check_afresh(&mut self, condition: Expr, ticks: u64) -> Result<Option<bool>, Trouble> {
        if !self.launcher.program.is_z3 {
            return self.check_within(&[condition], ticks);
        }
        self.push();
        self.assert(condition);
        let answer = self.decide("(check-sat-using default)", ticks);
        self.pop();
        answer
    }

    fn limit(&mut self, ticks: u64) {
        if std::mem::replace(&mut self.slice, ticks) != ticks {
            self.tune("rlimit", ticks);
        }
    }

    fn decide(&mut self, command: &str, ticks: u64) -> Result<Option<bool>, Trouble> {
        self.limit(ticks);
        let before = self.ticks;
        match self.ask(command, true)?.as_str() {
            "sat" => Ok(Some(true)),
            "unsat" => Ok(Some(false)),
            "unknown" if ticks > 0 && self.ticks.saturating_sub(before) >= ticks => Ok(None),
            "unknown" => {
                let reason = self.ask("(get-info :reason-unknown)", false)?;
                let reason = reason
                    .trim_start_matches("(:reason-unknown")
                    .trim_matches([' ', '"', '(', ')']);
                Err(Trouble::Unknown(format!("the solver answered unknown ({reason})")))
            }
            other => Err(self.nonsense(other)),
        }
    }

    /// Z3's count of its work, up to the last check that had a limit. 0 for other solvers.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// After a check that was not satisfiable: enough of its assumptions for that, in their order.
    pub fn core(&mut self) -> Result<Vec<Expr>, Trouble> {
        if self.assumed.is_empty() {
            return Ok(Vec::new());
        }
        let response = self.ask("(get-unsat-assumptions)", false)?;
        let items = self.list(&response)?;
        let used: FxHashSet<&str> =
            items.iter().map(|item| &response[item.bytes.clone()]).collect();
        let is_used = |each: &Expr| used.contains(self.proxies[each].as_str());
        let core: Vec<Expr> = self.assumed.iter().copied().filter(is_used).collect();
        if core.len() == used.len() { Ok(core) } else { Err(self.nonsense(&response)) }
    }

    /// After a satisfiable check: the value of each of `wanted`, where it can be written down.
    pub fn values(&mut self, wanted: &[Expr]) -> Result<Vec<Option<Value>>, Trouble> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        self.pending += &self.printer.declarations(wanted.iter().copied());
        let texts: Vec<String> = wanted.iter().map(|&each| self.printer.expr(each)).collect();
        let response = self.ask(&format!("(get-value ({}))", texts.join(" ")), false)?;
        let pairs = self.list(&response)?;
        if pairs.len() != wanted.len() {
            return Err(self.nonsense(&response));
        }
        let mut scope = Scope::new(self.exprs.clone());
        if wanted.iter().any(|&each| matches!(self.exprs.sort(each), Sort::Compound(_))) {
            let parts = self.printer.names().filter(|each| !matches!(each.0, Named::Symbol(_)));
            parts.for_each(|(named, name)| scope.adopt(name, named));
        }
        let value = |(pair, &expr): (&Sexp, &Expr)| {
            scope.value(pair.as_list()?.get(1)?, self.exprs.sort(expr))
        };
        Ok(pairs.iter().zip(wanted).map(value).collect())
    }

    /// The same values, ready for evaluating other expressions.
    pub fn model<'a>(
        &mut self,
        exprs: &'a Exprs,
        wanted: &[Expr],
    ) -> Result<Valuation<'a>, Trouble> {
        let pairs = wanted.iter().zip(self.values(wanted)?);
        Ok(Valuation::new(exprs, pairs.filter_map(|(&expr, value)| Some((expr, value?)))))
    }

    /// Declares what `roots` use. Some solvers forget their model at a declaration, so do this before
    /// a check for whatever is wanted from its model and occurs in no assertion.
    pub fn declare(&mut self, roots: &[Expr]) {
        self.pending += &self.printer.declarations(roots.iter().copied());
    }

    fn text(&mut self, expr: Expr) -> String {
        self.declare(&[expr]);
        self.printer.expr(expr)
    }

    fn proxy(&mut self, condition: Expr) -> String {
        if let Some(known) = self.proxies.get(&condition) {
            return known.clone();
        }
        let is_literal = self.exprs.as_variable(self.exprs.unsigned(condition)).is_some();
        let mut text = self.text(condition);
        if !is_literal {
            self.proxies_made += 1;
            let name = format!("p{}", self.proxies_made);
            self.pending += &format!("(declare-fun {name} () Bool)(assert (=> {name} {text}))\n");
            self.scopes.last_mut().into_iter().for_each(|scope| scope.push(condition));
            text = name;
        }
        self.proxies.insert(condition, text.clone());
        text
    }

    /// Sends what is pending and `command`, and returns the response to that.
    fn ask(&mut self, command: &str, is_check: bool) -> Result<String, Trouble> {
        let counts = is_check
            && self.launcher.program.is_z3
            && (self.slice > 0 || !self.launcher.tickets.is_empty());
        let mut commands = std::mem::take(&mut self.pending) + command;
        commands += if counts { "(get-info :rlimit)\n" } else { "\n" };
        let process = self.process.as_mut().map_err(|trouble| trouble.clone())?;
        let mut responses = match process.exchange(&commands, 1 + usize::from(counts)) {
            Ok(responses) => responses,
            Err(cause) => return Err(self.fail(cause.to_string())),
        };
        let total =
            responses.get(1).map(|count| count.trim_matches(|c: char| !c.is_ascii_digit()).parse());
        let Ok(total) = total.unwrap_or(Ok(self.ticks)) else {
            return Err(self.nonsense(&responses.join(" ")));
        };
        let ticks = total.saturating_sub(std::mem::replace(&mut self.ticks, total));
        self.launcher.spent(ticks, commands.len());
        Ok(responses.swap_remove(0))
    }

    fn list<'a>(&mut self, response: &'a str) -> Result<Vec<Sexp<'a>>, Trouble> {
        match Sexp::parse_all(response).ok().and_then(|mut all| all.pop()) {
            Some(Sexp { kind: SexpKind::List(items), .. }) => Ok(items),
            _ => Err(self.nonsense(response)),
        }
    }

    fn nonsense(&mut self, response: &str) -> Trouble {
        self.fail(format!("it answered `{}`", response.chars().take(200).collect::<String>()))
    }

    /// Ends the session: after an error, no answer can be trusted.
    fn fail(&mut self, mut message: String) -> Trouble {
        let is_codata = |named: Named| {
            matches!(named, Named::Sort(id)
                if matches!(self.exprs.compound(id), Compound::Data(data) if data.coinductive))
        };
        if self.launcher.program.is_z3 && self.printer.names().any(|each| is_codata(each.0)) {
            message = "Z3 has no `codata`, so this model needs `--solver cvc5`".into();
        }
        let trouble =
            self.launcher.budget.poll().map_or_else(Trouble::Stop, |()| Trouble::Failed(message));
        self.process = Err(trouble.clone());
        trouble
    }
}
