//! The XML form, and the places that its errors point to.

use hence_formats::ReadOptions;
use hence_model::automata::Pace;

use crate::support::{edges, read, read_files};

const MODEL: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE nta PUBLIC '-//Uppaal Team//DTD Flat System 1.1//EN' 'flat.dtd'>
<nta>
<declaration>clock x; // a &lt; b &amp;&amp; c
<![CDATA[ bool f(int &a) {
  return a < 1 && FIRST; } ]]> <!-- > -->
int v = 1 &#60;&#x3C; SECOND;</declaration>
<template><name note="a > b">T</name><parameter/>
<location id="a"><name>on</name><label kind="invariant">x &lt;= 3</label><urgent/></location>
<location id="b"><label kind="comments">it's</label><committed/></location>
<init ref="a"/>
<transition controllable="false"><source ref="a"/><target ref="b"/><nail x="1" y="1"/>
<label kind="guard">x &gt; 1 &amp;&amp; // late
f(v) &amp;&amp; THIRD &lt; 2</label><label kind="assignment"> </label></transition>
</template>
<system>const int FIRST = 1; system T;</system>
<queries><query><formula/></query><query><formula>E&lt;&gt;
T.on</formula></query></queries>
</nta>
"#;

pub const MARKS: [&str; 3] = ["FIRST", "SECOND", "THIRD"];

/// The model with these undeclared names made harmless.
pub fn mended(marks: &[&str]) -> String {
    marks.iter().fold(MODEL.into(), |model: String, mark| model.replacen(mark, "1", 1))
}

#[test]
fn a_whole_model() {
    let automata = read("model.xml", &mended(&MARKS)).automata();
    let locations = automata.processes[0].locations.iter().map(|it| (&*it.name, it.pace));
    assert!(locations.eq([("on", Pace::Urgent), ("_b", Pace::Committed)]));
    assert_eq!(edges(&automata)[0].text, "x > 1 && f(v) && 1 < 2");
    assert_eq!(automata.variables[0].initial, [2]);
    assert_eq!(
        (&*automata.queries[0].name, &*automata.queries[0].description),
        ("query0", "E<> T.on")
    );
}

#[test]
fn errors_point_through_entities_and_line_ends() {
    for (mark, line) in MARKS.into_iter().zip([6, 7, 14]) {
        let others = Vec::from_iter(MARKS.into_iter().filter(|&it| it != mark));
        let model = mended(&others);
        for text in [format!("\u{feff}{}", model.replace('\n', "\r\n")), model] {
            read("model.xml", &text)
                .fails_with(&format!("{line} `{mark}`: `{mark}` is not declared"));
        }
    }
}

#[test]
fn latin_1_and_entities_of_the_file() {
    let model = mended(&MARKS).replace("'flat.dtd'", "'flat.dtd' [<!ENTITY top '3'>]");
    let bytes = model.replace("= 3<", "= &top;<").replace("// late", "// l\0te").into_bytes();
    let bytes = Vec::from_iter(bytes.into_iter().map(|byte| if byte == 0 { 0xe6 } else { byte }));
    let automata = read_files(&[("model.xml", &bytes)], &ReadOptions::default()).automata();
    let bound = automata.processes[0].locations[0].invariant.constraints[0].bound;
    assert_eq!(automata.terms.constant(bound), Some(3));
}

#[test]
fn wrong_structure() {
    for (old, new, error) in [
        ("</template>", "</templat>", "15 ``: this is not well-formed XML"),
        ("</nta>", "", "18 ``: this is not well-formed XML"),
        ("nta>", "net>", "3 `<net>`: expected `<nta>`"),
        ("<source ref=\"a\"/>", "", "this element needs one `<source>`"),
        ("<target ref=\"b\"/>", "<target ref=\"c\"/>", "there is no location `c`"),
        ("id=\"b\"", "id=\"a\"", "10 `<location id=\"a\">`: `a` is declared twice"),
        ("system T;", "", "the model has no `system` line"),
    ] {
        read("model.xml", &mended(&MARKS).replace(old, new)).fails_with(error);
    }
}

#[test]
fn an_unknown_label_is_reported() {
    let outcome = read("model.xml", &mended(&MARKS).replace("\"guard\"", "\"gaurd\""));
    let warning = "13 `<label kind=\"gaurd\">`: `gaurd` is unknown here, and is ignored";
    assert_eq!(outcome.warnings(), [warning]);
}
