//! What the tests of several readers share.

use std::path::Path;

use hence_formats::ReadOptions;
use hence_logic::{STACK_BYTES, Sources};

/// Writes the files into a new folder, and has `reader` read the first on a deep stack. Paths in
/// `options` start there.
pub fn read_in_folder<T: Send>(
    files: &[(&str, &[u8])],
    options: &ReadOptions,
    reader: impl FnOnce(&Path, &ReadOptions, &mut Sources) -> T + Send,
) -> (T, Sources) {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    let include_dirs = options.include_dirs.iter().map(|name| folder.path().join(name)).collect();
    let automaton = options.automaton.as_ref().map(|name| folder.path().join(name));
    let options = ReadOptions { include_dirs, automaton, ..options.clone() };
    let mut sources = Sources::default();
    let result = std::thread::scope(|scope| {
        let read = || reader(&folder.path().join(files[0].0), &options, &mut sources);
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, read);
        thread.unwrap().join().unwrap()
    });
    (result, sources)
}
