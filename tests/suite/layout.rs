//! The rules of docs/architecture.md on who may import whom.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const MODULES: [&str; 20] = [
    "platform",
    "geometry",
    "level",
    "tree",
    "camera",
    "visibility",
    "save",
    "lights",
    "lod",
    "temple",
    "world",
    "bounce",
    "survey",
    "frame",
    "audit",
    "session",
    "render",
    "app",
    "commands",
    "web",
];

/// The text of each file below a folder of the source.
fn sources(folder: impl AsRef<Path>) -> BTreeMap<PathBuf, String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(folder);
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| [(path.clone(), std::fs::read_to_string(path).unwrap())].into();
    paths.flat_map(|path| if path.is_dir() { sources(path) } else { read(path) }).collect()
}

fn module(name: &str) -> String {
    sources(name).into_values().collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The names that a file declares with one of these keywords, outside any block.
fn declared<'a>(source: &'a str, keywords: &'a [&str]) -> impl Iterator<Item = &'a str> {
    source.lines().filter(|line| line.starts_with(char::is_alphabetic)).filter_map(|line| {
        let mut words =
            words(line.split_once(") ").filter(|_| line.starts_with("pub(")).map_or(line, |(_, rest)| rest));
        words.find(|word| *word != "pub").filter(|keyword| keywords.contains(keyword)).and(words.next())
    })
}

#[test]
fn a_module_imports_only_from_those_above_it() {
    for (index, name) in MODULES.iter().enumerate() {
        let source = module(name);
        for below in &MODULES[index + 1..] {
            assert!(!source.contains(&format!("use crate::{below}")), "{name} imports {below}");
        }
    }
}

#[test]
fn the_renderer_knows_only_the_plan_and_the_session_knows_no_window() {
    for word in ["crate::world", "crate::survey", "crate::session", "Settings", "Planner"] {
        assert!(!module("render").contains(word), "{word}");
    }
    for word in ["wgpu::", "winit::", "egui::"] {
        assert!(["frame", "audit", "session"].iter().all(|name| !module(name).contains(word)), "{word}");
    }
}

#[test]
fn only_the_platform_module_asks_which_target_it_is_built_for() {
    let is_asking = |source: &String| ["target_family", "wasm32"].iter().any(|word| source.contains(word));
    let asking: Vec<_> =
        sources("").into_iter().filter(|(_, source)| is_asking(source)).map(|(path, _)| path).collect();
    assert!(matches!(&asking[..], [a, b] if a.ends_with("lib.rs") && b.ends_with("platform/mod.rs")), "{asking:?}");
}

#[test]
fn a_types_name_is_declared_once() {
    let (mut files, mut seen) = (sources(""), BTreeSet::new());
    // It is compiled in place of desktop.rs, under the same names.
    files.retain(|path, _| !path.ends_with("platform/browser.rs"));
    let names = files.values().flat_map(|source| declared(source, &["struct", "enum", "trait", "type"]));
    assert_eq!(names.filter(|name| !seen.insert(*name)).collect::<Vec<_>>(), [""; 0]);
    assert!(seen.len() > 300);
}

/// A name is followed to the file that declares it, so a re-export hides no cycle.
#[test]
fn no_files_import_each_other() {
    let files = sources("");
    let mut homes = BTreeMap::<&str, Vec<&Path>>::new();
    for (path, source) in &files {
        declared(source, &["struct", "enum", "trait", "type", "fn", "const"])
            .for_each(|name| homes.entry(name).or_default().push(path));
    }
    let imports_of = |path: &Path, source: &str| -> BTreeSet<PathBuf> {
        let statements = source.split("\nuse ").skip(1).filter_map(|rest| Some(rest.split_once(';')?.0));
        let own = statements.filter(|statement| statement.starts_with("crate::") || statement.starts_with("super::"));
        let last_words = own.flat_map(|statement| {
            statement
                .split([',', '{'])
                .filter_map(move |item| Some((statement, words(item).last().filter(|_| !item.ends_with(':'))?)))
        });
        let home = |(statement, name): (&str, &str)| {
            let sibling = path.with_file_name(format!("{name}.rs"));
            let only_home = homes.get(name).filter(|homes| homes.len() == 1).map(|homes| homes[0].into());
            (statement.starts_with("super::") && files.contains_key(&sibling)).then_some(sibling).or(only_home)
        };
        last_words.filter_map(home).collect()
    };
    let mut imports: BTreeMap<_, _> = files.iter().map(|(path, source)| (path, imports_of(path, source))).collect();
    assert!(imports.values().map(BTreeSet::len).sum::<usize>() > 500);
    // Files that import nothing more, or that nothing imports, are taken away. What is left is on a cycle.
    while let Some(done) = imports.keys().copied().find(|path| {
        imports[path].iter().all(|other| !imports.contains_key(other)) || imports.values().all(|of| !of.contains(*path))
    }) {
        imports.remove(done);
    }
    assert!(imports.is_empty(), "{:?}", imports.keys());
}

/// A link whose text is a name, as in [`Planner::plan`], must also lead to where that is declared.
#[test]
fn the_docs_links_lead_to_files_and_functions_that_exist() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in docs.filter(|path| path.is_file()).chain([root.join("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        for (at, _) in text.match_indices("](") {
            let (label, target) =
                (text[..at].rsplit('[').next().unwrap(), text[at + 2..].split([')', '#']).next().unwrap());
            let file = page.with_file_name(target);
            assert!(target.starts_with("http") || target.is_empty() || file.exists(), "{page:?}: {target}");
            if label.starts_with('`') && [".rs", ".wgsl"].iter().any(|end| target.ends_with(end)) {
                let (source, name) = (std::fs::read_to_string(file).unwrap(), words(label).last().unwrap());
                let is_declared = words(&source)
                    .zip(words(&source).skip(1))
                    .any(|pair| matches!(pair, ("fn" | "struct", word) if word == name));
                assert!(is_declared || label.starts_with("`--"), "{page:?}: {label} is not in {target}");
            }
        }
    }
}
