//! Builds the file-level import graph of a crate from its syntax trees.
//!
//! Name resolution is syntactic. It sees `use` trees and paths, including those in macro tokens,
//! but not method calls. It ignores `cfg`, and treats an item in a function as part of the module.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};

/// The segments of a path. An absolute path omits `crate`, so the root module's is empty.
type Segments = Vec<String>;

/// A dependency of the file `source` on `name` in the file `target`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub source: String,
    pub target: String,
    pub name: String,
}

/// An inherent `impl` block outside its type's file and that file's child modules.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MisplacedImpl {
    pub type_name: String,
    pub type_file: String,
    pub impl_file: String,
}

#[derive(Default)]
pub struct ImportGraph {
    /// Uses of items, each pointing to the file that defines the item.
    pub imports: BTreeSet<Edge>,
    /// Re-exports, and modules that a path passes through. These do not count towards cycles.
    pub indirect_references: BTreeSet<Edge>,
    pub misplaced_impls: BTreeSet<MisplacedImpl>,
}

impl ImportGraph {
    /// Parses `files`, given as `(path relative to src/, source)`. A `tests.rs` file has no edges.
    ///
    /// Panics if a `crate::`, `super::` or `self::` path does not resolve, so that a gap in the
    /// resolver cannot hide an edge.
    pub fn new<S: AsRef<str>>(files: impl IntoIterator<Item = (S, S)>) -> Self {
        let mut tree = ModuleTree::default();
        for (file, source) in files {
            tree.add_file(file.as_ref(), source.as_ref());
        }
        let mut graph = Self::default();
        for (scope, module) in &tree.modules {
            graph.add_misplaced_impls(&tree, scope);
            if module.file.rsplit('/').next() != Some("tests.rs") {
                graph.add_edges(&tree, scope);
            }
        }
        graph
    }

    /// Returns the sorted files of each strongly connected component of two or more files.
    pub fn find_cycles(&self) -> Vec<Vec<&str>> {
        let pairs = self.imports.iter().map(|edge| (&*edge.source, &*edge.target));
        let successors = pairs.dedup().into_group_map();
        let find_reachable = |start| {
            let (mut visited, mut stack) = (BTreeSet::new(), vec![start]);
            while let Some(file) = stack.pop() {
                let targets = successors.get(file).into_iter().flatten().copied();
                stack.extend(targets.filter(|target| visited.insert(*target)));
            }
            visited
        };
        let reachable: BTreeMap<_, _> =
            successors.keys().map(|file| (*file, find_reachable(*file))).collect();
        let components = reachable.iter().map(|(file, targets)| {
            let reaches_back =
                |target: &&str| reachable.get(target).is_some_and(|files| files.contains(file));
            targets.iter().copied().filter(reaches_back).collect_vec()
        });
        components.filter(|files| !files.is_empty()).unique().collect()
    }

    fn add_edges(&mut self, tree: &ModuleTree, scope: &Segments) {
        let module = &tree.modules[scope];
        let build_edge = |target: &Segments, name: &str| {
            let (source, target) = (module.file.clone(), tree.modules[target].file.clone());
            (source != target).then(|| Edge { source, target, name: name.to_owned() })
        };
        let references = module.references.iter().map(|path| (path, false));
        for (path, is_reexport) in
            references.chain(module.reexports.iter().map(|path| (path, true)))
        {
            let mut targets = tree.resolve_path(scope, path, &mut Vec::new());
            let is_qualified = ["crate", "super", "self"].contains(&&*path[0]);
            assert!(
                !is_qualified || !targets.is_empty(),
                "{}: cannot resolve `{}`",
                module.file,
                path.join("::")
            );
            for prefix in module.macro_prefixes.iter().filter(|_| !is_qualified && path.len() > 1) {
                let expanded = [&prefix[..], path].concat();
                targets.extend(tree.resolve_path(scope, &expanded, &mut Vec::new()));
            }
            for target in targets {
                if let Target::Item { module, name } = target {
                    let edges =
                        if is_reexport { &mut self.indirect_references } else { &mut self.imports };
                    edges.extend(build_edge(&module, &name));
                }
            }
            for length in (1..=path.len()).filter(|_| is_qualified) {
                for target in tree.resolve_path(scope, &path[..length], &mut Vec::new()) {
                    if let Target::Module(module) = target {
                        self.indirect_references.extend(build_edge(&module, &path.join("::")));
                    }
                }
            }
        }
    }

    fn add_misplaced_impls(&mut self, tree: &ModuleTree, scope: &Segments) {
        let impl_file = &tree.modules[scope].file;
        for path in &tree.modules[scope].impl_types {
            let targets = tree.resolve_path(scope, path, &mut Vec::new());
            let definition = targets.into_iter().find_map(|target| match target {
                Target::Item { module, name } => Some((module, name)),
                _ => None,
            });
            let (type_scope, type_name) = definition
                .unwrap_or_else(|| panic!("{impl_file}: cannot resolve `{}`", path.join("::")));
            let type_file = tree.modules[&type_scope].file.clone();
            if type_file != *impl_file && !scope.starts_with(&type_scope) {
                let impl_file = impl_file.clone();
                self.misplaced_impls.insert(MisplacedImpl { type_name, type_file, impl_file });
            }
        }
    }
}

/// What a path resolves to.
enum Target {
    Module(Segments),
    Item { module: Segments, name: String },
    External,
}

/// The names that one module declares, and the paths that it contains.
#[derive(Default)]
struct Module {
    file: String,
    definitions: BTreeSet<String>,
    /// The name that each `use` binds, and its path.
    bindings: Vec<(String, Segments)>,
    globs: Vec<Segments>,
    /// Paths in code and in private `use` declarations.
    references: BTreeSet<Segments>,
    /// Paths in `pub use` declarations of any visibility.
    reexports: BTreeSet<Segments>,
    /// Prefixes that a macro adds to its arguments, such as `super` in `super::$module`.
    macro_prefixes: BTreeSet<Segments>,
    /// The self type of each inherent `impl` block.
    impl_types: Vec<Segments>,
}

#[derive(Default)]
struct ModuleTree {
    modules: BTreeMap<Segments, Module>,
}

impl ModuleTree {
    fn add_file(&mut self, file: &str, source: &str) {
        let syntax = syn::parse_file(source).unwrap_or_else(|error| panic!("{file}: {error}"));
        let stem = file.trim_end_matches(".rs").trim_end_matches("/mod");
        let scope = stem.split('/').filter(|_| stem != "lib").map(str::to_owned).collect();
        let mut collector = ModuleCollector { tree: self, file, scope };
        collector.current_module();
        collector.visit_file(&syntax);
    }

    /// Resolves `path` in the module `scope`, as far as its first segment that is not a module.
    /// A name may have several targets, one for each namespace or `cfg`.
    fn resolve_path(
        &self,
        scope: &[String],
        path: &[String],
        stack: &mut Vec<Segments>,
    ) -> Vec<Target> {
        let Some((name, rest)) = path.split_first() else {
            return vec![Target::Module(scope.to_vec())];
        };
        let targets = match &**name {
            "crate" => return self.resolve_path(&[], rest, stack),
            "super" => return self.resolve_path(&scope[..scope.len() - 1], rest, stack),
            "self" => return self.resolve_path(scope, rest, stack),
            _ => self.resolve_name(scope, name, stack),
        };
        let module = targets.iter().find_map(|target| match target {
            Target::Module(module) if !rest.is_empty() => Some(module),
            _ => None,
        });
        match module {
            Some(module) => self.resolve_path(module, rest, stack),
            None => targets,
        }
    }

    /// Looks up `name` in the module `scope`, following `use` declarations. `stack` holds the
    /// lookups in progress, which ends the recursion of `use name;` and of mutual glob imports.
    fn resolve_name(&self, scope: &[String], name: &str, stack: &mut Vec<Segments>) -> Vec<Target> {
        let (module, absolute_path) = (&self.modules[scope], [scope, &[name.to_owned()]].concat());
        let mut targets = Vec::new();
        if self.modules.contains_key(&absolute_path) {
            targets.push(Target::Module(absolute_path.clone()));
        }
        if module.definitions.contains(name) {
            targets.push(Target::Item { module: scope.to_vec(), name: name.to_owned() });
        }
        if stack.contains(&absolute_path) {
            return targets;
        }
        stack.push(absolute_path);
        for (_, path) in module.bindings.iter().filter(|(bound_name, _)| bound_name == name) {
            let resolved = self.resolve_path(scope, path, stack);
            targets.extend(if resolved.is_empty() { vec![Target::External] } else { resolved });
        }
        if targets.is_empty() {
            for glob in &module.globs {
                for target in self.resolve_path(scope, glob, stack) {
                    if let Target::Module(source) = target {
                        targets.extend(self.resolve_name(&source, name, stack));
                    }
                }
            }
        }
        stack.pop();
        targets
    }
}

/// Adds the modules of one file to a `ModuleTree`.
struct ModuleCollector<'a> {
    tree: &'a mut ModuleTree,
    file: &'a str,
    scope: Segments,
}

impl ModuleCollector<'_> {
    fn current_module(&mut self) -> &mut Module {
        let entry = self.tree.modules.entry(self.scope.clone());
        entry.or_insert_with(|| Module { file: self.file.to_owned(), ..Module::default() })
    }

    fn add_use_tree(&mut self, tree: &syn::UseTree, mut path: Segments, is_reexport: bool) {
        let (name, alias) = match tree {
            syn::UseTree::Path(node) => {
                path.push(node.ident.to_string());
                return self.add_use_tree(&node.tree, path, is_reexport);
            }
            syn::UseTree::Group(group) => {
                for item in &group.items {
                    self.add_use_tree(item, path.clone(), is_reexport);
                }
                return;
            }
            syn::UseTree::Name(node) => (Some(&node.ident), None),
            syn::UseTree::Rename(node) => (Some(&node.ident), Some(node.rename.to_string())),
            syn::UseTree::Glob(_) => (None, None),
        };
        path.extend(name.filter(|name| *name != "self").map(ToString::to_string));
        let module = self.current_module();
        if name.is_some() {
            let bound_name = alias.unwrap_or_else(|| path[path.len() - 1].clone());
            module.bindings.push((bound_name, path.clone()));
        } else {
            module.globs.push(path.clone());
        }
        if is_reexport { &mut module.reexports } else { &mut module.references }.insert(path);
    }

    /// Records the paths in unparsed `tokens`, and the items that they declare if `declares_items`.
    fn scan_tokens(&mut self, tokens: TokenStream, declares_items: bool) {
        const ITEM_KEYWORDS: [&str; 7] =
            ["struct", "enum", "trait", "type", "fn", "const", "static"];
        let tokens = tokens.into_iter().collect_vec();
        let is_punct = |index: usize, expected: char| matches!(tokens.get(index), Some(TokenTree::Punct(punct)) if punct.as_char() == expected);
        let get_ident = |index: usize| match tokens.get(index) {
            Some(TokenTree::Ident(ident)) => Some(ident.to_string()),
            _ => None,
        };
        let mut index = 0;
        while index < tokens.len() {
            let start = index;
            index += 1;
            if let TokenTree::Group(group) = &tokens[start] {
                self.scan_tokens(group.stream(), declares_items);
            }
            let Some(name) = get_ident(start) else { continue };
            if declares_items && ITEM_KEYWORDS.contains(&&*name) {
                self.current_module().definitions.extend(get_ident(index));
            }
            let is_preceded_by =
                |distance: usize, punct| start >= distance && is_punct(start - distance, punct);
            let is_member = is_preceded_by(1, '.') && !is_preceded_by(2, '.');
            let is_metavariable = is_preceded_by(1, '$') && name != "crate";
            if is_member || is_metavariable {
                continue;
            }
            let mut path = vec![name];
            while is_punct(index, ':') && is_punct(index + 1, ':') {
                index += 2;
                if is_punct(index, '$') {
                    self.current_module().macro_prefixes.insert(path.clone());
                }
                let Some(segment) = get_ident(index) else { break };
                path.push(segment);
                index += 1;
            }
            self.current_module().references.insert(path);
        }
    }
}

impl<'ast> Visit<'ast> for ModuleCollector<'_> {
    fn visit_item(&mut self, item: &'ast syn::Item) {
        let name = match item {
            syn::Item::Const(item) => Some(&item.ident),
            syn::Item::Enum(item) => Some(&item.ident),
            syn::Item::Fn(item) => Some(&item.sig.ident),
            syn::Item::Macro(item) => item.ident.as_ref(),
            syn::Item::Static(item) => Some(&item.ident),
            syn::Item::Struct(item) => Some(&item.ident),
            syn::Item::Trait(item) => Some(&item.ident),
            syn::Item::Type(item) => Some(&item.ident),
            syn::Item::Union(item) => Some(&item.ident),
            _ => None,
        };
        self.current_module().definitions.extend(name.map(ToString::to_string));
        visit::visit_item(self, item);
    }

    fn visit_item_mod(&mut self, item: &'ast syn::ItemMod) {
        if item.content.is_some() {
            self.scope.push(item.ident.to_string());
            self.current_module();
            visit::visit_item_mod(self, item);
            self.scope.pop();
        }
    }

    fn visit_item_use(&mut self, item: &'ast syn::ItemUse) {
        self.add_use_tree(&item.tree, Vec::new(), !matches!(item.vis, syn::Visibility::Inherited));
    }

    fn visit_item_impl(&mut self, item: &'ast syn::ItemImpl) {
        if item.trait_.is_none() {
            let path = match &*item.self_ty {
                syn::Type::Path(self_type) => Some(&self_type.path),
                syn::Type::TraitObject(object) => {
                    object.bounds.iter().find_map(|bound| match bound {
                        syn::TypeParamBound::Trait(bound) => Some(&bound.path),
                        _ => None,
                    })
                }
                _ => None,
            };
            let path = path.unwrap_or_else(|| panic!("{}: unsupported `impl` type", self.file));
            self.current_module().impl_types.push(to_segments(path));
        }
        visit::visit_item_impl(self, item);
    }

    fn visit_item_macro(&mut self, item: &'ast syn::ItemMacro) {
        self.visit_path(&item.mac.path);
        self.scan_tokens(item.mac.tokens.clone(), true);
    }

    fn visit_macro(&mut self, invocation: &'ast syn::Macro) {
        self.visit_path(&invocation.path);
        self.scan_tokens(invocation.tokens.clone(), false);
    }

    fn visit_meta_list(&mut self, attribute: &'ast syn::MetaList) {
        self.scan_tokens(attribute.tokens.clone(), false);
    }

    fn visit_path(&mut self, path: &'ast syn::Path) {
        if path.leading_colon.is_none() {
            self.current_module().references.insert(to_segments(path));
        }
        visit::visit_path(self, path);
    }
}

fn to_segments(path: &syn::Path) -> Segments {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}
