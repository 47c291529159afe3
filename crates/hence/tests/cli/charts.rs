//! Message sequence charts.

use crate::{compare, run, snapshot, transcript};

#[test]
fn each_arrow_ends_at_the_receive_of_its_own_message() {
    snapshot("chart", &[&["check", "post.pml", "--property", "deadlock", "--chart"]]);
}

#[test]
fn a_loop_and_a_fold_are_marked() {
    let chart = |model, property| run(&["check", model, "--property", property, "--chart"]);
    let looping = transcript(&chart("starved.pml", "served"));
    let marks_loop = |line: &str| line.contains('┊') && line.contains("the loop starts here");
    assert!(looping.lines().any(marks_loop), "{looping}");
    let long = transcript(&chart("long.pml", "assertions"));
    assert!(long.contains("moves not shown") && long.contains(" X "), "{long}");
}

/// What the command prints, and the picture if it saves one.
pub fn picture(arguments: &[&str]) -> (String, Option<String>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chart.svg");
    let output = run(&[arguments, &["--svg", path.to_str().unwrap()]].concat());
    (transcript(&output), std::fs::read_to_string(path).ok())
}

#[test]
fn as_a_picture() {
    compare("chart_svg", &picture(&["check", "post.pml", "--property", "deadlock"]).1.unwrap());
}

#[test]
fn users_text_stays_text_in_a_picture() {
    let svg = picture(&["simulate", "prints.pml"]).1.unwrap();
    assert!(svg.contains("&lt;b&gt; &amp;") && !svg.contains("<b>") && !svg.contains('\x1b'));
}

#[test]
fn a_picture_is_of_the_first_counterexample_if_there_is_one() {
    let (printed, svg) = picture(&["check", "counter.pml", "--property", "bounded"]);
    assert!(printed.contains("no chart is saved") && svg.is_none(), "{printed}");
    let (printed, svg) = picture(&["check", "lights.pml"]);
    assert!(printed.contains("shows only `assertions`"), "{printed}");
    assert!(svg.unwrap().contains("`assertions` is violated"));
}

#[test]
fn a_picture_does_not_replace_the_model() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("stuck.pml"), "init { false }");
    std::fs::write(&path, text).unwrap();
    let output = run(&["check", path.to_str().unwrap(), "--svg", path.to_str().unwrap()]);
    assert_eq!(output.status.code(), Some(2), "{}", transcript(&output));
    assert_eq!(std::fs::read_to_string(path).unwrap(), text);
}
