//! Changing one of a host's own settings, in a way that can be undone.

use anyhow::Result;
use cursor_usage::sys::environment::Environment;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::receipt::{Original, Receipt};
use super::shared::Draft;
use super::{Changes, Direction, SharedFile};
use crate::sys::document::{self, Document, member};

/// A top-level key that we have set.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub key: String,
    pub value: Value,
    /// The user's own value, which comes back when ours is taken out.
    pub previous: Option<Value>,
    pub since: Timestamp,
}

/// The value that the file holds now, whoever set it.
pub fn current(file: &SharedFile, key: &str) -> Result<Option<Value>> {
    Ok(value_in(&file.open()?, key))
}

/// The settings that still have the value that we gave them.
pub fn applied(env: &Environment, file: &SharedFile) -> Result<Vec<Setting>> {
    let mut settings = Receipt::load(env, &file.path).settings;
    if !settings.is_empty() {
        let document = file.open()?;
        settings.retain(|setting| setting.is_in(&document));
    }
    Ok(settings)
}

impl Changes<'_> {
    /// Sets a key, in place of any value that it has.
    pub fn set(&mut self, file: &SharedFile, key: &str, value: &Value, what: &str) -> Result<()> {
        if current(file, key)?.as_ref() == Some(value) {
            return Ok(());
        }
        let since = self.env.now;
        self.edit(file, what, Direction::Adding, |draft| {
            let previous = value_in(&file.parse(draft.text.as_deref())?, key);
            let settings = &mut draft.receipt.settings;
            settings.retain(|setting| setting.key != key);
            settings.push(Setting {
                key: key.into(),
                value: value.clone(),
                previous,
                since,
            });
            Ok(())
        })
    }

    /// Undoes [`Self::set`]. Gives `false`, and changes nothing, if the value is not ours.
    pub fn unset(&mut self, file: &SharedFile, key: &str, what: &str) -> Result<bool> {
        let ours = applied(self.env, file)?;
        if !ours.iter().any(|setting| setting.key == key) {
            return Ok(false);
        }
        self.edit(file, what, Direction::Removing, |draft| {
            draft.receipt.settings.retain(|setting| setting.key != key);
            Ok(())
        })?;
        Ok(true)
    }
}

impl Setting {
    fn is_in(&self, document: &Document) -> bool {
        member(&document.root(), &self.key) == self.value
    }
}

/// Takes our settings out of the draft's text. One that the user has since changed is theirs.
pub(super) fn lift_off(file: &SharedFile, draft: &mut Draft) -> Result<()> {
    let receipt = &mut draft.receipt;
    if receipt.settings.is_empty() {
        return Ok(());
    }
    let document = file.parse(draft.text.as_deref())?;
    receipt.settings.retain(|setting| setting.is_in(&document));
    if let Some(text) = &draft.text {
        let undo = |document: &Document, _: &Value| undo(document, &receipt.settings);
        draft.text = receipt.before_settings.restore(file, text, &undo)?;
    }
    Ok(())
}

/// Writes the receipt's settings into the draft's text.
pub(super) fn put_back(file: &SharedFile, draft: &mut Draft) -> Result<()> {
    let receipt = &mut draft.receipt;
    if receipt.settings.is_empty() {
        receipt.before_settings = Original::default();
        return Ok(());
    }
    let document = file.parse(draft.text.as_deref())?;
    for setting in &receipt.settings {
        document::set(&document.root(), &setting.key, &setting.value);
    }
    let text = document.text();
    let undo = |document: &Document, _: &Value| undo(document, &receipt.settings);
    receipt.before_settings = Original::record(file, draft.text.take(), &text, &undo)?;
    draft.text = Some(text);
    Ok(())
}

fn undo(document: &Document, settings: &[Setting]) {
    for setting in settings.iter().rev() {
        match &setting.previous {
            Some(previous) => document::set(&document.root(), &setting.key, previous),
            None => document.remove_at(&[&setting.key]),
        }
    }
}

fn value_in(document: &Document, key: &str) -> Option<Value> {
    Some(member(&document.root(), key)).filter(|value| !value.is_null())
}
