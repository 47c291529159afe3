//! What `round_trips` does not reach of the writer.

use hence_logic::fol::{BitOp, Expr, Op, Sort};
use hence_model::system::{Choice, Claim, Command, Domain, Failure, Goal, System, VariableId};

use super::{levels, model, violated};
use crate::support::Format;

fn copy(system: &System) -> System {
    Format::Smv.read(Format::Smv.write_all(system).unwrap().text).system()
}

#[test]
fn operators_on_words_keep_their_results() {
    use BitOp::*;
    let operators = [
        Quotient,
        Remainder,
        SignedQuotient,
        SignedRemainder,
        SignedModulo,
        ShiftLeft,
        ShiftRight,
        SignedShiftRight,
    ];
    for op in operators {
        let mut system = System::default();
        let exprs = system.exprs.clone();
        for name in ["a", "b", "result"] {
            system.declare(name, Sort::Bits(3), Domain::default(), None);
        }
        let choice = |name| Choice {
            symbol: exprs.variable(name, Sort::Bits(3)),
            domain: Domain::default(),
        };
        let choices = vec![choice("a"), choice("b")];
        let [a, b] = [choices[0].symbol, choices[1].symbol];
        let values = [a, b, exprs.apply(Op::Bits(op), &[a, b])];
        let assignments = (0..).map(VariableId::new).zip(values).collect();
        system.starts.push(Command { choices, guard: Expr::TRUE, assignments });
        let copy = copy(&system);
        assert_eq!(levels(&copy), levels(&system), "{op:?}");
        assert!(copy.goals.is_empty());
    }
}

#[test]
fn a_small_array_of_words_is_written_as_one_word() {
    let system = model(
        "VAR m : array word[2] of word[2]; at : word[2];
         ASSIGN init(m) := CONSTARRAY(typeof(m), 0ud2_1); next(m) := WRITE(m, at | 0ud2_2, at);
         INVARSPEC READ(m, 0ud2_1) = 0ud2_1 INVARSPEC READ(m, 0ud2_2) = 0ud2_1
         INVARSPEC READ(m, 0ud2_3)[0:0] = 0ud1_1 INVARSPEC READ(m, 0ud2_3) != 0ud2_3",
    );
    let copy = copy(&system);
    assert_eq!(copy.exprs.sort(copy.variables[0].symbol), Sort::Bits(8));
    assert_eq!(violated(&copy), "spec1 spec3");
}

#[test]
fn a_name_is_only_text() {
    let mut system = model("VAR x : boolean; INIT x TRANS next(x)");
    let fails = Failure::unless(&system.exprs, Expr::FALSE, None);
    let (name, claim) = ("G\nINIT FALSE".into(), Claim::Safe(vec![fails]));
    system.goals.push(Goal { name, description: String::new(), span: None, claim });
    let copy = copy(&system);
    assert_eq!(
        (violated(&copy).as_str(), copy.aliases["G_INIT_FALSE"].as_str()),
        ("spec0", "spec0")
    );
}

#[test]
fn fairness_and_formulas_are_written_as_such() {
    let system = model(
        "VAR a : boolean; b : boolean; JUSTICE a COMPASSION (a, b)
         PSLSPEC a until b; SPEC E [a BU 1..2 ABF 0..1 b] COMPUTE MIN [a, b]",
    );
    let text = Format::Smv.write_all(&system).unwrap().text;
    let lines: Vec<&str> = text.lines().filter(|it| !it.starts_with("--")).skip(3).collect();
    let expected = [
        "JUSTICE a;",
        "COMPASSION (a, b);",
        "LTLSPEC (b V (a | b));",
        "CTLSPEC (E [a BU 1..2 (ABF 0..1 b)]);",
        "COMPUTE MIN [a, b];",
    ];
    assert_eq!(lines, expected);
}
