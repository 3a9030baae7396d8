//! Checks that src/ has the structure that docs/architecture.md describes.

use itertools::Itertools;

use crate::harness::{list_files_recursively, resolve_project_path};
use crate::import_graph::{Edge, ImportGraph};

/// Returns the files of the library crate, relative to src/.
fn list_library_files() -> Vec<String> {
    let files = list_files_recursively(&resolve_project_path("src")).into_iter();
    files.filter(|file| file.ends_with(".rs") && file != "main.rs").collect()
}

fn build_library_graph() -> ImportGraph {
    let graph = ImportGraph::new(list_library_files().into_iter().map(|file| {
        let source = std::fs::read_to_string(resolve_project_path("src").join(&file)).unwrap();
        (file, source)
    }));
    assert!(!graph.imports.is_empty());
    graph
}

/// Formats one line for each pair of files, with the names that `edges` import.
fn format_edges<'a>(edges: impl Iterator<Item = &'a Edge>) -> String {
    let groups = edges.chunk_by(|edge| (&edge.source, &edge.target));
    let lines = groups.into_iter().map(|((source, target), edges)| {
        format!("{source} -> {target}: {}", edges.map(|edge| &edge.name).join(", "))
    });
    lines.collect_vec().join("\n")
}

/// Formats each reference to a top-level module that comes later in `layers` than its source.
fn format_layer_violations(graph: &ImportGraph, layers: &[&str]) -> String {
    let edges = graph.imports.union(&graph.indirect_references);
    format_edges(edges.filter(|edge| {
        ![&edge.source, &edge.target].contains(&&"lib.rs".to_owned())
            && find_layer_index(layers, &edge.source) < find_layer_index(layers, &edge.target)
    }))
}

fn find_layer_index(layers: &[&str], file: &str) -> usize {
    let module = file.split(['/', '.']).next().unwrap();
    let index = layers.iter().position(|layer| *layer == module);
    index.unwrap_or_else(|| panic!("module `{module}` is missing from docs/architecture.md"))
}

#[test]
fn modules_import_only_earlier_layers() {
    let page = std::fs::read_to_string(resolve_project_path("docs/architecture.md")).unwrap();
    let table = page.split("\n## ").next().unwrap().lines();
    let cells = table.filter_map(|line| line.strip_prefix("| ")?.split(" |").next());
    let layers = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect_vec();
    for file in list_library_files().iter().filter(|file| *file != "lib.rs") {
        find_layer_index(&layers, file);
    }
    let violations = format_layer_violations(&build_library_graph(), &layers);
    assert!(violations.is_empty(), "imports of a later layer:\n{violations}");
}

#[test]
fn files_have_no_import_cycles() {
    let graph = build_library_graph();
    let cycles = graph.find_cycles();
    let mut descriptions = cycles.iter().map(|files| {
        let is_in_cycle =
            |edge: &&Edge| files.contains(&&*edge.source) && files.contains(&&*edge.target);
        format_edges(graph.imports.iter().filter(is_in_cycle))
    });
    assert!(cycles.is_empty(), "{} import cycles:\n\n{}", cycles.len(), descriptions.join("\n\n"));
}

/// A public method that needs a later layer than its type cannot be in the type's module. Such
/// methods only delegate, and are in files with this name.
const DELEGATING_METHODS_FILE: &str = "public_methods.rs";

#[test]
fn inherent_impls_are_in_the_module_of_their_type() {
    let misplaced_impls = build_library_graph().misplaced_impls.into_iter();
    let misplaced_impls = misplaced_impls
        .filter(|block| !block.impl_file.ends_with(DELEGATING_METHODS_FILE))
        .collect_vec();
    let mut lines = misplaced_impls.iter().map(|block| {
        format!("{}: impl {}, defined in {}", block.impl_file, block.type_name, block.type_file)
    });
    assert!(misplaced_impls.is_empty(), "misplaced impl blocks:\n{}", lines.join("\n"));
}

/// Builds a crate in which c.rs imports a/first.rs through a re-export, a/first.rs imports b.rs,
/// and b.rs contains `b_source`.
fn build_example_graph(b_source: &str) -> ImportGraph {
    ImportGraph::new([
        ("lib.rs", "mod a; mod b; mod c; pub use c::Third as Renamed;"),
        ("a/mod.rs", "mod first; mod tests; pub use first::*;"),
        ("a/first.rs", "pub struct First(super::super::b::Second);"),
        ("a/tests.rs", "use crate::c::Third;"),
        ("b.rs", &format!("pub struct Second; {b_source}")),
        ("c.rs", "use crate::{a::First}; declare! { pub struct Third(First); }"),
    ])
}

#[test]
fn cycle_is_detected_through_every_form_of_path() {
    for b_source in [
        "use crate::c::Third;",
        "use crate::{c::{Third as Alias}};",
        "use crate::Renamed;",
        "use crate::c::*; fn run(_: Third) {}",
        "use crate::c::{self}; fn run(_: c::Third) {}",
        "pub use crate::c::Third; fn run(_: Third) {}",
        "fn run() { super::c::Third::new(); }",
        "fn run(_: Vec<self::super::c::Third>) {}",
        "fn run() { println!(\"{}\", crate::c::Third::NAME); }",
        "macro_rules! build { () => { $crate::c::Third::new() } }",
        "macro_rules! import { ($m:ident::$t:ident) => { use super::$m::$t; } } import!(c::Third);",
        "mod inline { use super::super::c::Third; }",
    ] {
        let graph = build_example_graph(b_source);
        assert_eq!(graph.find_cycles(), [["a/first.rs", "b.rs", "c.rs"]], "{b_source}");
    }
}

#[test]
fn declarations_reexports_comments_and_test_files_are_not_imports() {
    let graph = build_example_graph(
        "pub use crate::c::Third;
         /// See [`crate::c::Third`].
         const NAME: &str = \"crate::c::Third\";",
    );
    assert_eq!(
        format_edges(graph.imports.iter()),
        "a/first.rs -> b.rs: Second\nc.rs -> a/first.rs: First"
    );
    assert!(graph.find_cycles().is_empty());
}

#[test]
#[should_panic = "b.rs: cannot resolve `crate::c::Missing`"]
fn unresolved_path_is_an_error() {
    build_example_graph("use crate::c::Missing;");
}

#[test]
fn import_or_reexport_of_a_later_layer_is_detected() {
    let find_violations =
        |b_source| format_layer_violations(&build_example_graph(b_source), &["b", "a", "c"]);
    assert_eq!(find_violations(""), "");
    for b_source in ["use crate::Renamed;", "pub use crate::Renamed;"] {
        assert_eq!(find_violations(b_source), "b.rs -> c.rs: Third");
    }
    assert_eq!(find_violations("pub use crate::c::*;"), "b.rs -> c.rs: crate::c");
}

#[test]
fn inherent_impl_is_misplaced_only_outside_its_types_module() {
    let graph = ImportGraph::new([
        ("lib.rs", "mod a; mod b; pub use a::Table;"),
        ("a/mod.rs", "mod child; pub struct Table<T>(T); impl<T> Table<T> {}"),
        ("a/child.rs", "impl super::Table<u8> {}"),
        ("b.rs", "use crate::Table; impl Table<u16> {}"),
        ("c.rs", "impl Default for crate::Table<u8> {}"),
    ]);
    let actual = graph.misplaced_impls.iter().map(|block| (&*block.type_name, &*block.impl_file));
    assert_eq!(actual.collect_vec(), [("Table", "b.rs")]);
}
