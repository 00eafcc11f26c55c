//! Matching the names after `usemtl` to those after `newmtl`.

use super::mtl::Definition;
use crate::level::text::before_comment;
use std::collections::HashMap;

/// Whether a name is an exporter's way to say "no material".
pub(super) fn means_none(name: &str) -> bool {
    matches!(name, "" | "(null)" | "(default)") || name.starts_with("# ")
}

/// Every definition read so far. The first of a name wins.
#[derive(Default)]
pub(super) struct Definitions {
    pub all: Vec<Definition>,
    exact: HashMap<String, usize>,
    loose: HashMap<String, usize>,
}

impl Definitions {
    pub fn add(&mut self, mut definition: Definition) {
        if definition.name.is_empty() {
            return;
        }
        let index = self.all.len();
        self.exact.entry(definition.name.clone()).or_insert(index);
        // `Material #1` is a name, but `stone # rough` is a name and a comment.
        if definition.name.contains("# ")
            && let Some(name) = before_comment(&definition.name)
        {
            definition.name = name.into();
        }
        self.loose.entry(loose(&definition.name)).or_insert(index);
        self.all.push(definition);
    }

    /// The definition with exactly this name, or else with it but for a comment, letter case or spacing.
    pub fn find(&self, name: &str) -> Option<usize> {
        let spellings = || [Some(name), before_comment(name)].into_iter().flatten();
        let exact = spellings().find_map(|name| self.exact.get(name));
        exact.or_else(|| spellings().find_map(|name| self.loose.get(&loose(name)))).copied()
    }
}

fn loose(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join("_").to_lowercase()
}
