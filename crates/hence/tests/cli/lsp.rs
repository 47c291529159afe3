//! `hence lsp`, over its real protocol.

use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::Message;
use serde_json::{Value, json};

use crate::command;

struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
    folder: tempfile::TempDir,
    /// The file that was opened last, and its text.
    uri: String,
    text: String,
    version: i64,
}

impl Editor {
    /// With the first of `files` open.
    fn start(files: &[(&str, &str)], options: Value) -> Self {
        let folder = tempfile::Builder::new().prefix("a b é").tempdir().unwrap();
        files.iter().for_each(|it| std::fs::write(folder.path().join(it.0), it.1).unwrap());
        let mut server = command(&["lsp", "--stdio"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut editor =
            Self { server, output, folder, uri: String::new(), text: String::new(), version: 0 };
        let offered =
            editor.ask("initialize", json!({"capabilities": {}, "initializationOptions": options}));
        assert_eq!(offered["result"]["capabilities"]["hoverProvider"], true);
        editor.send(json!({"method": "initialized", "params": {}}));
        editor.open(files[0].0, files[0].1);
        editor
    }

    fn open(&mut self, name: &str, text: &str) {
        (self.uri, self.text) =
            (url::Url::from_file_path(self.folder.path().join(name)).unwrap().into(), text.into());
        let document =
            json!({"uri": self.uri, "languageId": "", "version": self.version, "text": text});
        self.send(json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}));
    }

    fn replace(&mut self, old: &str, new: &str) {
        (self.text, self.version) = (self.text.replace(old, new), self.version + 1);
        let params = json!({"textDocument": {"uri": self.uri, "version": self.version}, "contentChanges": [{"text": self.text}]});
        self.send(json!({"method": "textDocument/didChange", "params": params}));
    }

    fn send(&mut self, message: Value) {
        serde_json::from_value::<Message>(message)
            .unwrap()
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
    }

    fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let mut messages =
            std::iter::from_fn(|| Message::read(&mut self.output).unwrap()).map(|it| json!(it));
        messages.find(is_wanted).unwrap()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"id": 1, "method": method, "params": params}));
        self.receive(|it| it["id"] == 1)
    }

    /// About the place of `|` in `context`, which is looked for in the text.
    fn about(&mut self, method: &str, context: &str) -> Value {
        let at =
            self.text.find(&context.replacen('|', "", 1)).unwrap() + context.find('|').unwrap_or(0);
        let lines = Vec::from_iter(self.text[..at].split('\n'));
        let position = json!({"line": lines.len() - 1, "character": lines[lines.len() - 1].encode_utf16().count()});
        let range =
            json!({"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}});
        let params =
            json!({"textDocument": {"uri": self.uri}, "position": position, "range": range});
        self.ask(&format!("textDocument/{method}"), params)["result"].take()
    }

    fn diagnostics(&mut self) -> Value {
        self.receive(|it| it["method"] == "textDocument/publishDiagnostics")["params"]["diagnostics"].take()
    }

    /// The file, and the line from 1.
    fn definition(&mut self, context: &str) -> String {
        let found = self.about("definition", context);
        let file = found["uri"]
            .as_str()
            .unwrap_or_else(|| panic!("{context}"))
            .rsplit('/')
            .next()
            .unwrap();
        format!("{file}:{}", found["range"]["start"]["line"].as_u64().unwrap() + 1)
    }

    fn outline(&mut self) -> String {
        fn spell(symbols: &Value) -> String {
            let one = |it: &Value| {
                format!("{}({})", it["name"].as_str().unwrap(), spell(&it["children"]))
                    .replace("()", "")
            };
            Vec::from_iter(symbols.as_array().unwrap().iter().map(one)).join(" ")
        }
        spell(&self.about("documentSymbol", ""))
    }

    /// Each with its line, once the model has been loaded and checked.
    fn verdicts(&mut self) -> Vec<String> {
        (0..2).for_each(|_| drop(self.diagnostics()));
        let hints = self.about("inlayHint", "");
        let hint = |it: &Value| {
            format!(
                "{} {}",
                it["position"]["line"].as_u64().unwrap() + 1,
                it["label"].as_str().unwrap()
            )
        };
        hints.as_array().unwrap().iter().map(hint).collect()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).unwrap();
    }
}

const BASE: &str = "type Mode = enum { off, on };
system S {
  // How far it has got.
  var n: 0..3 = 0;
  process P { loop { wait: await n < 3; step: n := n + 1; } }
  process Q { var n: Mode = off; wait: n := on; }
}
";

const EXTENSION: &str = "import \"base.hence\";
extend S {
  /* 𝛼 */ invariant small: n < 3;
  invariant some: exists n: 0..1 :: n == 0 || P@(step | wait) || Q.n == on;
  proof some by invariance;
}
";

#[test]
fn the_hence_language() {
    let mut editor = Editor::start(&[("main.hence", EXTENSION), ("base.hence", BASE)], Value::Null);
    assert_eq!(editor.verdicts(), ["3 ✗ violated", "4 ✓ holds"]);
    let places = [
        ("small: |n", "base.hence:4"),
        (":: |n", "main.hence:4"),
        (" |wait)", "base.hence:5"),
        ("Q.|n", "base.hence:6"),
        ("== |on", "base.hence:1"),
        ("proof |some", "main.hence:4"),
        ("extend |S", "base.hence:2"),
        ("\"ba|se", "base.hence:1"),
    ];
    places
        .into_iter()
        .for_each(|(context, place)| assert_eq!(editor.definition(context), place, "{context}"));
    assert_eq!(
        editor.about("hover", "small: |n")["contents"]["value"],
        "```hence\n// How far it has got.\nvar n: 0..3 = 0;\n```"
    );
    assert!(editor.about("hover", "sm|all").to_string().contains("counterexample: 6 steps"));
    assert_eq!(editor.outline(), "S(small some some)");

    editor.replace("small: n", "small: m");
    assert_eq!(
        (editor.diagnostics(), editor.about("inlayHint", "")),
        (json!([]), json!([])),
        "verdicts go at once"
    );
    editor.replace("small: m", "small: mm");
    let is_latest = |it: &Value| it["params"]["version"] == 2;
    let error = editor.receive(is_latest)["params"]["diagnostics"][0].take();
    assert_eq!(
        error["range"],
        json!({"start": {"line": 2, "character": 28}, "end": {"line": 2, "character": 30}})
    );
    assert!(error["message"].as_str().unwrap().contains("`mm`"));

    editor.open("base.hence", BASE);
    assert_eq!(editor.outline(), "Mode(off on) S(n P(wait step) Q(n wait))");
}

#[test]
fn promela() {
    let main = "#include \"types.h\"\nPair p; byte a, b[MOST]\r\ninline bump(a) { a++ }\nactive proctype P() {\n  byte b\nagain: bump(p.a); b = red; assert(a == 1)\n}\nltl calm { [] (P@again -> a == 0) }\n";
    let header = "#define MOST 2\nmtype = { red, green }\ntypedef Pair {\n  byte a }\n";
    let mut editor = Editor::start(&[("main.pml", main), ("types.h", header)], Value::Null);
    assert_eq!(editor.verdicts(), ["8 ✓ holds"]);
    assert!(editor.about("codeLens", "").to_string().contains("✗ violated: assertions"));
    let places = [
        ("|MOST", "types.h:1"),
        ("|red", "types.h:2"),
        ("p.|a", "types.h:4"),
        ("|bump(p", "main.pml:3"),
        ("|a++", "main.pml:3"),
        ("|b = red", "main.pml:5"),
        ("assert(|a", "main.pml:2"),
        ("@|again", "main.pml:6"),
    ];
    places
        .into_iter()
        .for_each(|(context, place)| assert_eq!(editor.definition(context), place, "{context}"));
    assert_eq!(editor.outline(), "p a b bump P(b again) calm");

    // What is not saved counts, and an error in it stands where it is included.
    editor.open("types.h", header);
    editor.replace("MOST 2", "MOST 2\nbyte byte");
    let error = editor.receive(|it| it["params"]["diagnostics"][0].is_object())["params"].take();
    assert!(
        error["uri"].as_str().unwrap().ends_with("main.pml")
            && error["diagnostics"][0]["range"]["start"]["line"] == 0
    );
    assert!(
        error["diagnostics"][0]["message"].as_str().unwrap().starts_with("types.h:2: "),
        "{error}"
    );
}

#[test]
fn a_verdict_goes_when_an_included_file_is_opened_with_another_text() {
    let files =
        [("m.pml", "#include \"n.h\"\ninit { assert(N == 1) }\n"), ("n.h", "#define N 1\n")];
    let mut editor = Editor::start(&files, Value::Null);
    editor.verdicts();
    assert!(editor.about("codeLens", "").to_string().contains("✓ holds: assertions"));
    editor.open("n.h", "#define N 2\n");
    let error = editor.receive(|it| it["params"]["diagnostics"][0].is_object());
    assert!(error.to_string().contains("`assertions` is violated"), "{error}");
}

#[test]
fn smv() {
    let text = "MODULE cell(up)\nVAR v : {lo, hi};\nASSIGN next(v) := case up : hi; TRUE : lo; esac;\nMODULE main\nVAR v : boolean;\n  c : cell(v);\nDEFINE top := case v : c.v = hi; TRUE : FALSE; esac;\nINVARSPEC NAME flat := !top\nLTLSPEC G (v -> X c.v = hi)\n";
    let mut editor = Editor::start(&[("m.smv", text)], json!({"checkOnSave": false}));
    assert_eq!((editor.diagnostics(), editor.about("inlayHint", "")), (json!([]), json!([])));
    editor.ask(
        "workspace/executeCommand",
        json!({"command": "hence.check", "arguments": [editor.uri]}),
    );
    assert_eq!(editor.verdicts(), ["8 ✗ violated", "9 ✓ holds"]);
    let places = [
        ("c.|v", "m.smv:2"),
        ("(|v ->", "m.smv:5"),
        ("case |up", "m.smv:1"),
        ("= |hi", "m.smv:2"),
        (": |cell", "m.smv:1"),
        ("!|top", "m.smv:7"),
    ];
    places
        .into_iter()
        .for_each(|(context, place)| assert_eq!(editor.definition(context), place, "{context}"));
    assert_eq!(editor.outline(), "cell(v lo hi) main(v c top flat LTLSPEC)");
}

#[test]
fn it_survives_mistakes_and_ends_when_it_is_told() {
    let mut editor = Editor::start(
        &[("endless.pml", include_str!("../models/endless.pml"))],
        json!({"timeout": 600}),
    );
    editor.diagnostics();
    assert_eq!(editor.ask("textDocument/rename", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.ask("textDocument/hover", json!({}))["error"]["code"], -32602);
    let far =
        json!({"textDocument": {"uri": editor.uri}, "position": {"line": 999, "character": 999}});
    assert!(editor.ask("textDocument/hover", far)["result"].is_null());
    editor.ask("shutdown", Value::Null);
    editor.send(json!({"method": "exit"}));
    assert!(editor.server.wait().unwrap().success());
}
