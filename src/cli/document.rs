//! A JSON file being edited in place: every byte that an edit does not touch stays as it was.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cursor_usage::jsonc;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

pub struct Document {
    pub path: PathBuf,
    pub root: CstObject,
    tree: CstRootNode,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// With comments and trailing commas.
    Relaxed,
    Strict,
}

impl Document {
    pub fn parse(text: &str, path: &Path, dialect: Dialect) -> Result<Self> {
        let relaxed = dialect == Dialect::Relaxed;
        let options = ParseOptions {
            allow_comments: relaxed,
            allow_trailing_commas: relaxed,
            ..jsonc::OPTIONS
        };
        let tree =
            CstRootNode::parse(text, &options).map_err(|error| jsonc::invalid(path, error))?;
        let root = tree.object_value_or_create().ok_or_else(|| jsonc::not_an_object(path))?;
        let document = Self { path: path.into(), root, tree };
        document.refuse_repeated_keys(&document.root)?;
        Ok(document)
    }

    pub fn text(&self) -> String {
        self.tree.to_string()
    }

    /// The object under `name`, created if missing.
    pub fn object(&self, parent: &CstObject, name: &str) -> Result<CstObject> {
        let object = parent
            .object_value_or_create(name)
            .with_context(|| self.wrong_type(name, "an object"))?;
        self.refuse_repeated_keys(&object)?;
        Ok(object)
    }

    /// The list under `name`, created if missing.
    pub fn list(&self, parent: &CstObject, name: &str) -> Result<CstArray> {
        parent.array_value_or_create(name).with_context(|| self.wrong_type(name, "a list"))
    }

    fn wrong_type(&self, name: &str, wanted: &str) -> String {
        format!("\"{name}\" in {} must be {wanted}; fix or remove it", self.path.display())
    }

    /// An edit would change the first, while the host reads the last.
    fn refuse_repeated_keys(&self, object: &CstObject) -> Result<()> {
        let mut seen = HashSet::new();
        for name in object.properties().iter().filter_map(|property| property.decoded_name()) {
            if let Some(name) = seen.replace(name) {
                bail!("{} has the key {name:?} twice; merge the two", self.path.display());
            }
        }
        Ok(())
    }
}

/// The value of a member, or null.
pub fn member(object: &CstObject, name: &str) -> Value {
    object.get(name).and_then(|property| property.value()?.to_serde_value()).unwrap_or_default()
}

/// Leaves the member's bytes alone if it already has this value.
pub fn set(object: &CstObject, name: &str, value: &Value) {
    match object.get(name) {
        Some(_) if member(object, name) == *value => {}
        Some(property) => property.set_value(input(value)),
        None => drop(object.append(name, input(value))),
    }
}

pub fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(on) => CstInputValue::Bool(*on),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(k, v)| (k.clone(), input(v))).collect())
        }
    }
}

/// The objects in a list, if it is one.
pub fn objects(list: Option<CstArray>) -> Vec<CstObject> {
    list.iter().flat_map(CstArray::elements).filter_map(|node| node.as_object()).collect()
}

/// Whether a list or object holds nothing at all, not even a comment.
pub fn is_bare(container: &CstNode) -> bool {
    let blank = |node: &CstNode| node.is_token() || node.is_whitespace() || node.is_newline();
    container.children().iter().all(blank)
}

pub fn remove(object: &CstObject, name: &str) {
    if let Some(property) = object.get(name) {
        property.remove();
    }
}
