//! Changing a TOML document in its own style, without losing a comment.

use std::collections::HashMap;
use toml_edit::{Array, ArrayOfTables, Decor, DocumentMut, InlineTable, Item, RawString, TableLike, Value};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

/// Sets a key, keeping the spacing and the comment round its old value.
pub(super) fn set(table: &mut dyn TableLike, key: &str, mut value: Value) {
    match table.get_mut(key) {
        Some(item) => {
            *value.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
            *item = Item::Value(value);
        }
        None => drop(table.insert(key, Item::Value(value))),
    }
}

/// Adds a table to a list, in the style that the list has. An empty `key = []` becomes `[[key]]`.
pub(super) fn append(document: &mut DocumentMut, key: &str, table: InlineTable) {
    let mut table = table.into_table();
    if document.get(key).and_then(Item::as_array).is_some_and(Array::is_empty)
        && let Some((key, item)) = document.remove_entry(key)
    {
        let kept = comment_lines(prefix(key.leaf_decor())) + &comment_lines(&item.to_string());
        table.decor_mut().set_prefix(format!("\n{kept}"));
    }
    match document.entry(key).or_insert(Item::ArrayOfTables(ArrayOfTables::new())) {
        Item::ArrayOfTables(tables) => tables.push(table),
        Item::Value(Value::Array(array)) => append_inline(array, table.into_inline_table().into()),
        _ => {}
    }
}

/// In a list of several lines, the value gets a line of its own, below the comments that end the list.
pub(super) fn append_inline(array: &mut Array, value: Value) {
    let last = array.len().saturating_sub(1);
    let decor = array.get(last).map(Value::decor).cloned().unwrap_or_default();
    let end = format!("{}{}", text(decor.suffix()), text(Some(array.trailing())));
    let Some((comments, closing_indent)) = end.rsplit_once('\n') else { return array.push(value) };
    let indent = prefix(&decor).rsplit_once('\n').map_or("", |(_, indent)| indent);
    array.get_mut(last).into_iter().for_each(|last| last.decor_mut().set_suffix(""));
    array.push_formatted(value.decorated(format!("{comments}\n{indent}"), ""));
    array.set_trailing(format!("\n{closing_indent}"));
}

/// Removes a table from a list. A comment above it may head the whole list, so its comments stay where it was.
pub(super) fn remove(list: &mut Item, index: usize) {
    match list {
        Item::ArrayOfTables(tables) => {
            let kept = comment_lines(prefix(tables.remove(index).decor()));
            if let Some(next) = tables.get_mut(index).filter(|_| !kept.is_empty()) {
                let both = format!("\n{kept}{}", comment_lines(prefix(next.decor())));
                next.decor_mut().set_prefix(both);
            }
        }
        Item::Value(Value::Array(array)) => {
            let removed = array.remove(index);
            let around = format!("{}{}", prefix(removed.decor()), text(removed.decor().suffix()));
            let before = |rest: &str| {
                let (kept, is_on_new_line) = (around.trim_end(), rest.starts_with('\n'));
                format!("{kept}{}{rest}", if kept.is_empty() || is_on_new_line { "" } else { "\n" })
            };
            match array.get_mut(index) {
                Some(next) => {
                    let both = before(prefix(next.decor()));
                    next.decor_mut().set_prefix(both);
                }
                None => array.set_trailing(before(text(Some(array.trailing())))),
            }
        }
        _ => {}
    }
}

/// Two tables of a list change places. A `[[table]]` takes its comments along; in an inline list they stay.
pub(super) fn swap_with_next(list: &mut Item, index: usize) {
    match list {
        Item::ArrayOfTables(tables) => {
            let mut pair = tables.iter_mut().skip(index);
            let Some((first, second)) = pair.next().zip(pair.next()) else { return };
            // Tables are written in the order of their positions.
            let positions = [first.position(), second.position()];
            std::mem::swap(first, second);
            first.set_position(positions[0]);
            second.set_position(positions[1]);
        }
        Item::Value(Value::Array(array)) => {
            let Some((first, second)) = array.get(index).cloned().zip(array.get(index + 1).cloned()) else { return };
            array.replace(index, second);
            array.replace(index + 1, first);
        }
        _ => {}
    }
}

/// `edited`, followed by any comments of `original` that were removed along with an entry.
pub(super) fn with_lost_comments(original: &str, mut edited: String) -> String {
    let mut kept: HashMap<&str, usize> = HashMap::new();
    comments(&edited).for_each(|comment| *kept.entry(comment).or_default() += 1);
    let mut lost = String::new();
    for comment in comments(original) {
        match kept.get_mut(comment) {
            Some(count @ 1..) => *count -= 1,
            _ => lost.extend(["\n", comment]),
        }
    }
    if !lost.is_empty() {
        edited.extend([&lost, "\n"]);
    }
    edited
}

fn comments(toml: &str) -> impl Iterator<Item = &str> {
    let tokens = Source::new(toml).lex().filter(|token| token.kind() == TokenKind::Comment);
    tokens.map(|token| toml[token.span().start()..token.span().end()].trim_end())
}

fn comment_lines(toml: &str) -> String {
    comments(toml).flat_map(|comment| [comment, "\n"]).collect()
}

fn prefix(decor: &Decor) -> &str {
    text(decor.prefix())
}

fn text(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}
