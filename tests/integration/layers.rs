//! Holds the imports to the architecture in the crate docs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Item, UseTree};

use crate::support::project;

const FRONT_ENDS: [&str; 3] = ["telegram", "mail", "web"];

const CRATES: [&str; 2] = ["src", "src/engine"];

type ModulePath = Vec<String>;

#[derive(Default)]
struct Source {
    /// Every path that the file's own code names, with grouped imports taken apart.
    paths: Vec<ModulePath>,
    /// The name and the path of each `pub use`.
    exports: BTreeMap<String, ModulePath>,
}

fn flatten(tree: &UseTree, above: ModulePath, out: &mut Vec<(String, ModulePath)>) {
    let with = |name: &syn::Ident| [above.clone(), vec![name.to_string()]].concat();
    match tree {
        UseTree::Path(path) => flatten(&path.tree, with(&path.ident), out),
        UseTree::Group(group) => group.items.iter().for_each(|item| flatten(item, above.clone(), out)),
        UseTree::Name(name) => out.push((name.ident.to_string(), with(&name.ident))),
        UseTree::Rename(rename) => out.push((rename.rename.to_string(), with(&rename.ident))),
        UseTree::Glob(_) => out.push((String::new(), above)),
    }
}

impl Visit<'_> for Source {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Mod(module) if module.ident == "tests" => {}
            Item::Use(import) => {
                let mut named = Vec::new();
                flatten(&import.tree, Vec::new(), &mut named);
                match import.vis {
                    syn::Visibility::Inherited => self.paths.extend(named.into_iter().map(|(_, path)| path)),
                    _ => self.exports.extend(named),
                }
            }
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }
}

fn read_sources(folder: &Path, module: &[String], sources: &mut BTreeMap<ModulePath, Source>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let child = [module, std::slice::from_ref(&name)].concat();
        if path.is_dir() {
            if !path.join("Cargo.toml").exists() {
                read_sources(&path, &child, sources);
            }
        } else if path.extension().unwrap_or_default() == "rs"
            && !["lib", "main", "properties"].contains(&name.as_str())
        {
            let mut source = Source::default();
            source.visit_file(&syn::parse_file(&fs::read_to_string(&path).unwrap()).unwrap());
            sources.insert(if name == "mod" { module.to_vec() } else { child }, source);
        }
    }
}

/// Returns the file that defines the item that `path` names, as seen from the module `from`.
fn defining_file(sources: &BTreeMap<ModulePath, Source>, from: &ModulePath, path: &[String]) -> Option<ModulePath> {
    let mut at = from.clone();
    for segment in path {
        let child = [at.as_slice(), std::slice::from_ref(segment)].concat();
        match segment.as_str() {
            "crate" => at.clear(),
            "super" => drop(at.pop()),
            "self" => {}
            _ if sources.contains_key(&child) => at = child,
            _ if at == *from => return None,
            name => {
                let export = sources.get(&at)?.exports.get(name);
                return export.and_then(|export| defining_file(sources, &at, export)).or(Some(at));
            }
        }
    }
    Some(at)
}

fn imports(root: &str) -> BTreeMap<ModulePath, BTreeSet<ModulePath>> {
    let mut sources = BTreeMap::new();
    read_sources(&project(root), &[], &mut sources);
    let imported = |(file, source): (&ModulePath, &Source)| {
        let files = source.paths.iter().filter_map(|path| defining_file(&sources, file, path));
        (file.clone(), files.filter(|other| other != file && !other.is_empty()).collect())
    };
    sources.iter().map(imported).collect()
}

#[test]
fn imports_run_down_the_list_in_the_crate_docs() {
    CRATES.into_iter().for_each(assert_layers);
}

fn assert_layers(root: &str) {
    let docs = fs::read_to_string(project(root).join("lib.rs")).unwrap();
    let rows = docs.lines().filter_map(|line| line.strip_prefix("//! | `")?.split_once("` |"));
    let layers: Vec<&str> = rows.flat_map(|(modules, _)| modules.split("`, `")).collect();
    let layer = |file: &ModulePath| layers.iter().position(|name| *name == file[0]).expect(&file[0]);
    let imports = imports(root);
    assert!(imports.values().map(BTreeSet::len).sum::<usize>() > 300);
    for (file, imported) in &imports {
        for other in imported.iter().filter(|other| other[0] != file[0]) {
            let are_front_ends = [file, other].iter().all(|file| FRONT_ENDS.contains(&file[0].as_str()));
            assert!(layer(file) < layer(other) && !are_front_ends, "{file:?} imports {other:?}");
        }
    }
}

#[test]
fn the_engine_depends_on_no_runtime_database_or_http() {
    let lock = fs::read_to_string(project("Cargo.lock")).unwrap();
    let dependencies_of = |name: &str| -> Vec<&str> {
        let packages = lock.split("[[package]]\n").filter(|package| package.starts_with(&format!("name = \"{name}\"")));
        let lines = packages.flat_map(str::lines).filter_map(|line| line.strip_prefix(" \""));
        lines.filter_map(|line| line.split([' ', '"']).next()).collect()
    };
    let (mut waiting, mut all) = (vec!["linktally-engine"], BTreeSet::new());
    while let Some(name) = waiting.pop() {
        if all.insert(name) {
            waiting.extend(dependencies_of(name));
        }
    }
    assert!(all.contains("url"));
    for name in ["tokio", "sqlx", "libsqlite3-sys", "http", "hyper", "reqwest"] {
        assert!(!all.contains(name), "{name}");
    }
}
