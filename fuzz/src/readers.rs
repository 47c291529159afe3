//! Hands each input to the reader that `READER` names. It may be refused, but nothing may panic, hang
//! or overflow the stack, and a system that is read must be well-formed.
#![no_main]

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, thread};

use hence_formats::disk::Disk;
use hence_formats::outline::{Dialect, outline};
use hence_formats::{
    LoadedSystem, ReadOptions, aiger, btor2, file, horn, language, ltl, ocra, promela, smv,
    tchecker, uppaal, verilog, vmt,
};
use hence_logic::{Diagnostic, STACK_BYTES, Sources};
use tempfile::TempDir;

/// The models that an automaton and queries are about.
const COMPANIONS: [(&str, &str); 2] = [
    ("companion.pml", "bool a, b, p, q; active proctype P() { do :: a = !a od }"),
    ("companion.xta", "clock x; int n; process P() { state a, b; init a; } system P;"),
];

static READER: LazyLock<String> = LazyLock::new(|| env::var("READER").expect("READER is set"));

/// No include leads out of it.
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    Disk::install(Some(folder.path().canonicalize().unwrap()), [].into_iter());
    for (name, text) in COMPANIONS {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
});

fn place(name: &str) -> PathBuf {
    FOLDER.path().join(name)
}

fn read(path: &Path, sources: &mut Sources) -> Result<Option<LoadedSystem>, Diagnostic> {
    let mut options = ReadOptions::default();
    match &**READER {
        "hence" => {
            let mut no_import =
                |_: &Path, _: &_, _: &mut _| Err(Diagnostic::unlocated("no import"));
            language::read(path, &options, sources, &mut no_import).map(Some)
        }
        "aag" | "aig" => aiger::read(path, &options, sources).map(Some),
        "btor2" => btor2::read(path, &options, sources).map(Some),
        "ltl" => ltl::read(path, &options, sources).map(Some),
        "oss" => ocra::read(path, &options, sources).map(Some),
        "smt2" => horn::read(path, &options, sources).map(Some),
        "smv" => smv::read(path, &options, sources).map(Some),
        "sv" => verilog::read(path, &options, sources).map(|it| Some(it.0)),
        "vmt" => vmt::read(path, &options, sources).map(Some),
        "pml" => promela::read(path, &options, sources).map(|_| None),
        "tck" => tchecker::read(path, &options, sources).map(|_| None),
        "xml" | "xta" => uppaal::read(path, &options, sources).map(|_| None),
        "hoa" => {
            options.automaton = Some(path.into());
            promela::read(&place("companion.pml"), &options, sources).map(|_| None)
        }
        "q" => {
            options.queries = Some(path.into());
            uppaal::read(&place("companion.xta"), &options, sources).map(|_| None)
        }
        other => panic!("there is no reader for `{other}`"),
    }
}

fn exercise(bytes: &[u8]) {
    let (path, mut sources) = (place(&format!("model.{}", *READER)), Sources::default());
    fs::write(&path, bytes).unwrap();
    match read(&path, &mut sources) {
        Ok(loaded) => loaded.iter().for_each(|it| it.system.validate().unwrap()),
        // An error must lie in its file, and between characters.
        Err(error) => error.span.into_iter().for_each(|span| _ = sources.text(span)),
    }
    let dialect = match &**READER {
        "hence" => Dialect::Hence,
        "pml" => Dialect::Promela,
        "smv" => Dialect::Smv,
        _ => return,
    };
    outline(&file::decode(bytes), dialect);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        builder.spawn_scoped(scope, || exercise(bytes)).unwrap();
    });
});
