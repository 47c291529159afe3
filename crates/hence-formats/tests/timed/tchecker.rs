//! TChecker's format.

use hence_formats::ReadOptions;
use hence_model::automata::{Pace, Sync};

use crate::support::{edges, read, read_files};

pub const MODEL: &str = "# a comment {
system : s
event:a
event:b
clock:2:x
int:3:-1:5:2:v
process:P
location:P:one{initial: : labels: here , both : invariant: x[0] <= 3}
location:P:two{initial::urgent:} # another
edge:P:one:two:a{provided: 1 < x[1] - x[0] <= v[0] : do: local t[2];
    while t[0] < 2 do t[0] = t[0] + 1 end; if !t[0] == 1 then x[0] = x[1] + 1 else nop; end}
edge:P:one:one:b
process:Q
location:Q:one{initial::committed::labels:both}
edge:Q:one:one:a{}
sync:P@a : Q@a?
";

#[test]
fn a_whole_model() {
    for text in [
        MODEL.into(),
        MODEL.replace('\n', "\r"),
        format!("\u{feff}{}", MODEL.trim_end().replace('\n', "\r\n")),
    ] {
        let automata = read("model.tck", &text).automata();
        assert_eq!(automata.clocks, ["x[0]", "x[1]"]);
        assert_eq!(automata.variables[0].initial, [2; 3]);
        assert_eq!(automata.processes[0].initial, [0, 1]);
        assert_eq!(automata.processes[0].locations[1].pace, Pace::Urgent);
        assert_eq!(automata.processes[1].locations[0].pace, Pace::Committed);
        let [shared, alone] = edges(&automata) else { panic!() };
        assert!(matches!((&shared.sync, &alone.sync), (Sync::Event(0), Sync::Alone)));
        assert_eq!(shared.guard.constraints.len(), 2);
        assert!(automata.vectors[0].parts.iter().map(|it| it.is_weak).eq([false, true]));
    }
}

#[test]
fn a_variable_may_be_declared_after_its_use() {
    let text = MODEL.replace("clock:2:x", "") + "clock:2:x";
    assert_eq!(edges(&read("model.tck", &text).automata())[0].guard.constraints.len(), 2);
}

#[test]
fn errors() {
    for (old, new, error) in [
        ("system : s", "", "3 `event:a`: a TChecker model starts with `system:name`"),
        ("event:b", "event:a", "4 `a`: `a` is declared twice"),
        ("event:b", "event:b:c", "expected `event:name`"),
        ("event:b", "evnt:b", "expected a declaration"),
        ("5:2:v", "5:6:v", "6 is outside the range -1..5 of `v[0]`"),
        ("clock:2", "clock:two", "5 `two`: expected an integer"),
        ("one:one:b", "one:six:b", "the location `six` is not declared"),
        ("initial::committed:", "committed:", "13 `process:Q`: this process has no initial"),
        ("{initial::urgent:}", "{initial}", "expected an attribute of the form"),
        ("a{}", "a{", "never closed"),
        ("a{}", "a{provided: v[0] > 1}", "15 `v[0] > 1`: an edge that is weakly synchronised"),
        ("else nop", "else w = 1", "11 `w`: `w` is not declared"),
        ("Q@a?", "P@b", "only one part in a synchronisation"),
    ] {
        read("model.tck", &MODEL.replace(old, new)).fails_with(error);
    }
}

#[test]
fn an_unknown_attribute_is_reported() {
    let outcome = read("model.tck", &MODEL.replace("urgent", "hurried"));
    assert_eq!(
        outcome.warnings(),
        ["9 `hurried`: the attribute `hurried` is unknown here, and is ignored"]
    );
}

#[test]
fn options() {
    let with = |options| read_files(&[("model.tck", MODEL.as_bytes())], &options);
    let reach = |labels: &str| ReadOptions { reach: Some(labels.into()), ..Default::default() };
    assert_eq!(with(reach("here, both")).automata().queries[0].name, "reach");
    with(reach("here,there")).fails_with("`there`: no location has the label `there`");
    with(ReadOptions { defines: vec!["N=1".into()], ..Default::default() }).fails_with("`-D`");
}
