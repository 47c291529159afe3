//! `--report` and `--junit`.

use std::fs;

use crate::command;

const HOSTILE: &str = "byte n; chan c = [1] of { byte };
init { printf(\"</td><script>alert(1)</script> ]]> \u{1b}[31m \u{ffff}\"); c ! 1; assert(n < 1 && n > 1) }
ltl zero { [] (n == 0) }
";

/// The exit status, the page and the XML.
fn reports(model: &str, arguments: &[&str]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("<b>&.pml"), model).unwrap();
    let mut check = command(&["check", "<b>&.pml", "--report", "r.html", "--junit", "r.xml"]);
    let status =
        check.args(arguments).current_dir(&folder).output().unwrap().status.code().unwrap();
    let [page, xml] =
        ["r.html", "r.xml"].map(|it| fs::read_to_string(folder.path().join(it)).unwrap());
    (status, page, xml)
}

fn cases(xml: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(xml).unwrap();
    let cases = document.descendants().filter(|it| it.has_tag_name("testcase"));
    cases
        .map(|it| {
            format!(
                "{} {}",
                it.attribute("name").unwrap(),
                it.first_element_child().unwrap().tag_name().name()
            )
        })
        .collect()
}

#[test]
fn they_have_the_verdicts_and_the_model_stays_text() {
    let (status, page, xml) = reports(HOSTILE, &[]);
    assert_eq!(
        (status, cases(&xml).join(", ")),
        (1, "assertions failure, deadlock system-out, zero system-out".into())
    );
    assert!(
        xml.contains(r#"tests="3" failures="1" errors="0""#) && xml.contains("the assertion fails"),
        "{xml}"
    );
    assert!(
        page.contains("1 violated, 2 hold")
            && page.contains("&lt;script&gt;alert(1)")
            && page.contains("<img")
    );
    for outside in ["<script", "<b>&", "\u{1b}", "http:", "https:", "<link"] {
        assert!(!page.contains(outside), "{outside}");
    }
}

#[test]
fn what_is_not_decided_does_not_pass() {
    let (status, _, xml) = reports(
        include_str!("../models/endless.pml"),
        &["--property", "assertions", "--timeout", "0.1"],
    );
    assert_eq!((status, cases(&xml)), (3, vec!["assertions error".into()]));
    let (status, page, xml) = reports("init { oops }", &[]);
    assert_eq!((status, cases(&xml)), (2, vec!["check error".into()]));
    assert!(page.contains("Nothing was checked") && page.contains("oops"));
}

#[test]
fn they_do_not_replace_the_model() {
    let folder = tempfile::tempdir().unwrap();
    for (flag, model) in [("--report", "init { skip }"), ("--junit", "init { oops }")] {
        fs::write(folder.path().join("m.pml"), model).unwrap();
        let output =
            command(&["check", "m.pml", flag, "./m.pml"]).current_dir(&folder).output().unwrap();
        assert_eq!(
            (output.status.code(), fs::read_to_string(folder.path().join("m.pml")).unwrap()),
            (Some(2), model.into())
        );
    }
}
