//! Which objects and materials are shown.

use super::World;
use crate::level::printable;
use wildmatch::WildMatchPattern;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    /// An object, a group or a material, with `*` for any text.
    Pattern(String),
    /// Just this object.
    Object(String),
}

/// The default shows everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    pub hide: Vec<Name>,
    /// Unless it is empty, all else is hidden.
    pub only: Vec<Name>,
}

#[derive(Debug, thiserror::Error)]
#[error("no object or material is named '{0}'; `abtview info --json` lists them")]
pub struct UnknownName(String);

impl Filter {
    pub fn is_empty(&self) -> bool {
        self.hide.is_empty() && self.only.is_empty()
    }

    pub fn check(&self, world: &World) -> Result<(), UnknownName> {
        match self.hide.iter().chain(&self.only).find(|name| !name.runs(world).contains(&true)) {
            Some(Name::Pattern(name) | Name::Object(name)) => Err(UnknownName(printable(name))),
            None => Ok(()),
        }
    }

    /// Whether each run of the file's triangles is shown.
    pub(super) fn shown_runs(&self, world: &World) -> Vec<bool> {
        let mut shown = vec![self.only.is_empty(); world.parts.runs.len()];
        for (names, is_shown) in [(&self.only, true), (&self.hide, false)] {
            for runs in names.iter().map(|name| name.runs(world)) {
                shown.iter_mut().zip(runs).filter(|&(_, is_named)| is_named).for_each(|(shown, _)| *shown = is_shown);
            }
        }
        shown
    }
}

impl Name {
    /// Whether it names each run of the file's triangles.
    pub(super) fn runs(&self, world: &World) -> Vec<bool> {
        let runs = world.parts.runs.iter();
        let runs = runs.map(|run| (&world.parts.objects[run.object as usize], &world.materials[run.material as usize]));
        match self {
            Self::Object(name) => runs.map(|(object, _)| object == name).collect(),
            Self::Pattern(pattern) => {
                let pattern = WildMatchPattern::<'*', '\0'>::new(pattern);
                // An OBJ's group within an object is named "object / group".
                let is_named = |object: &str| object.split(" / ").chain([object]).any(|name| pattern.matches(name));
                runs.map(|(object, material)| is_named(object) || pattern.matches(&material.name)).collect()
            }
        }
    }
}
