//! A JSON file being edited in place: every byte that an edit does not touch stays as it was.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cursor_usage::sys::jsonc;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

pub struct Document {
    pub path: PathBuf,
    tree: RefCell<CstRootNode>,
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
        let root = tree
            .object_value_or_create()
            .ok_or_else(|| jsonc::not_an_object(path))?;
        let document = Self {
            path: path.into(),
            tree: tree.into(),
        };
        document.refuse_repeated_keys(&root)?;
        Ok(document)
    }

    pub fn root(&self) -> CstObject {
        self.tree.borrow().object_value_or_set()
    }

    pub fn value(&self) -> Value {
        self.root().to_serde_value().unwrap_or_default()
    }

    pub fn text(&self) -> String {
        self.tree.borrow().to_string()
    }

    /// The member that these keys lead to.
    pub fn at(&self, keys: &[&str]) -> Option<CstObjectProp> {
        let (last, parents) = keys.split_last()?;
        parents
            .iter()
            .try_fold(self.root(), |object, key| object.object_value(key))?
            .get(last)
    }

    pub fn remove_at(&self, keys: &[&str]) {
        if let Some(member) = self.at(keys) {
            self.remove(member.into());
        }
    }

    /// Removes a list or object that holds nothing at all, not even a comment.
    pub fn remove_if_bare(&self, keys: &[&str]) {
        let Some(member) = self.at(keys) else { return };
        let blank = |node: &CstNode| node.is_token() || node.is_whitespace() || node.is_newline();
        let parts = member
            .value()
            .map(|container| container.children())
            .unwrap_or_default();
        let commented = member.children().iter().any(CstNode::is_comment);
        if !commented && !parts.is_empty() && parts.iter().all(blank) {
            self.remove(member.into());
        }
    }

    /// Removes a member or list item. Nodes found before this must be looked up again.
    pub fn remove(&self, node: CstNode) {
        let Some(parent) = node.parent() else { return };
        let comments = || {
            parent
                .children()
                .iter()
                .filter(|child| child.is_comment())
                .count()
        };
        let comments_before = comments();
        if comments_before == 0 {
            return node.remove();
        }
        // The parser tidies up well, but it takes a comment on the same line along. If it did,
        // the node is cut out of the text instead.
        let cut_text = text_without(&node);
        node.remove();
        if comments() < comments_before
            && let Ok(tree) = CstRootNode::parse(&cut_text, &jsonc::OPTIONS)
        {
            self.tree.replace(tree);
        }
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
        parent
            .array_value_or_create(name)
            .with_context(|| self.wrong_type(name, "a list"))
    }

    fn wrong_type(&self, name: &str, wanted: &str) -> String {
        format!(
            "\"{name}\" in {} must be {wanted}; fix or remove it",
            self.path.display()
        )
    }

    /// An edit would change the first, while the host reads the last.
    fn refuse_repeated_keys(&self, object: &CstObject) -> Result<()> {
        let mut seen = HashSet::new();
        for name in object
            .properties()
            .iter()
            .filter_map(|property| property.decoded_name())
        {
            if let Some(name) = seen.replace(name) {
                bail!(
                    "{} has the key {name:?} twice; merge the two",
                    self.path.display()
                );
            }
        }
        Ok(())
    }
}

/// The value of a member, or null.
pub fn member(object: &CstObject, name: &str) -> Value {
    object
        .get(name)
        .and_then(|property| property.value()?.to_serde_value())
        .unwrap_or_default()
}

/// The text of a member, which is empty if the member is no text.
pub fn text_member(object: &CstObject, name: &str) -> String {
    member(object, name).as_str().unwrap_or_default().into()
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
    list.iter()
        .flat_map(CstArray::elements)
        .filter_map(|node| node.as_object())
        .collect()
}

/// The whole file, less exactly this node and one comma beside it.
///
/// It is built from the inside out: first the node's container, then each container around that.
fn text_without(node: &CstNode) -> String {
    let mut siblings = node.next_siblings().chain(node.previous_siblings());
    let mut comma_index = siblings
        .find(CstNode::is_comma)
        .map(|comma| comma.child_index());
    let mut inner_index = node.child_index();
    let mut inner_text = String::new();
    for container in node.ancestors() {
        let mut text = String::new();
        for (index, child) in container.children().iter().enumerate() {
            if index == inner_index {
                text += &inner_text;
            } else if Some(index) != comma_index {
                text += &child.to_string();
            }
        }
        comma_index = None;
        inner_index = container.child_index();
        inner_text = text;
    }
    inner_text
}
