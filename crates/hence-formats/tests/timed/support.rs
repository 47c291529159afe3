use hence_formats::{LoadedAutomata, ReadOptions, tchecker, uppaal};
use hence_logic::{Diagnostic, STACK_BYTES, Sources};
use hence_model::automata::{Automata, Claim, Edge};

pub struct Outcome {
    pub result: Result<LoadedAutomata, Diagnostic>,
    sources: Sources,
}

/// Reads the first of `files`, whose name tells its format.
pub fn read_files(files: &[(&str, &[u8])], options: &ReadOptions) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let queries = options.queries.as_ref().map(|name| folder.path().join(name));
    let (path, options) =
        (folder.path().join(files[0].0), ReadOptions { queries, ..options.clone() });
    let reader = if files[0].0.ends_with(".tck") { tchecker::read } else { uppaal::read };
    let read = move || {
        let mut sources = Sources::default();
        Outcome { result: reader(&path, &options, &mut sources), sources }
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(read).unwrap().join().unwrap()
}

pub fn read(name: &str, text: &str) -> Outcome {
    read_files(&[(name, text.as_bytes())], &ReadOptions::default())
}

/// A model of one process `P`, whose one location `s` has one edge.
pub fn looping(declarations: &str, labels: &str) -> String {
    format!(
        "{declarations}\nprocess P() {{ state s; init s; trans s -> s {{ {labels} }}; }}\nsystem P;\n"
    )
}

pub fn xta(declarations: &str, labels: &str) -> Outcome {
    read("model.xta", &looping(declarations, labels))
}

pub fn edges(automata: &Automata) -> &[Edge] {
    &automata.processes[0].locations[0].edges
}

pub fn why_not(claim: &Claim) -> &str {
    if let Claim::Unsupported(why) = claim { why } else { "" }
}

impl Outcome {
    /// As "line `text`: message".
    fn show(&self, diagnostic: &Diagnostic) -> String {
        let Some(span) = diagnostic.span else { return diagnostic.message.clone() };
        let (line, text) = (self.sources.position(span).line, self.sources.text(span));
        format!("{line} `{}`: {}", hence_formats::one_line(text), diagnostic.message)
    }

    #[track_caller]
    pub fn loaded(&self) -> &LoadedAutomata {
        match &self.result {
            Ok(loaded) => loaded,
            Err(error) => panic!("{}", self.show(error)),
        }
    }

    #[track_caller]
    pub fn automata(&self) -> Automata {
        assert_eq!(self.warnings(), [""; 0]);
        self.loaded().automata.clone()
    }

    #[track_caller]
    pub fn warnings(&self) -> Vec<String> {
        self.loaded().warnings.iter().map(|warning| self.show(warning)).collect()
    }

    #[track_caller]
    pub fn fails_with(&self, wanted: &str) {
        let Err(error) = &self.result else { panic!("accepted, but expected: {wanted}") };
        let shown = self.show(error);
        assert!(shown.contains(wanted), "expected: {wanted}\nfound: {shown}");
    }
}
