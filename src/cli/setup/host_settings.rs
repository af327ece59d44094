//! Changing Claude Code's own settings for `optimize apply`, and undoing that.

use anyhow::{Result, bail};
use cursor_usage::sys::environment::Environment;
use strum::VariantArray;

use super::changes::{Changes, setting};
use super::install::claude_settings;
use crate::analysis::optimize::HostSetting;
use crate::analysis::optimize::observation::Applied;
use crate::sys::paths::short_path;

/// The settings that we made and that still have our value, in any of Claude Code's folders.
pub fn applied(env: &Environment) -> Vec<Applied> {
    let mut ours = Vec::new();
    for file in claude_settings(env) {
        // Claude Code takes no setting from a file that cannot be read.
        ours.extend(setting::applied(env, &file).unwrap_or_default());
    }
    let find = |&setting: &HostSetting| {
        let made = ours.iter().filter(|made| made.key == setting.key());
        let since = made.map(|made| made.since).min()?;
        Some(Applied { setting, since })
    };
    HostSetting::VARIANTS.iter().filter_map(find).collect()
}

/// The changes that make the setting in each folder. A value that the user set is replaced only
/// with `replace`, and comes back on undo.
pub fn application(env: &Environment, wanted: HostSetting, replace: bool) -> Result<Changes<'_>> {
    if !crate::claude::is_in_use(env) {
        bail!("`{wanted}` is a setting of Claude Code, which was not found; run it once first");
    }
    let mut changes = Changes::new(env);
    let (key, value) = (wanted.key(), wanted.value());
    for file in claude_settings(env) {
        let path = short_path(env, &file.path);
        match setting::current(&file, key)? {
            None => {}
            Some(current) if current == value => {
                changes.note(format!("{path} has \"{key}\": {value} already."));
            }
            Some(own) if replace => changes.note(format!(
                "{value} takes the place of your own {own} in {path}. Undo gives yours back."
            )),
            Some(own) => bail!(
                "{path} has your own \"{key}\": {own}, so nothing was changed. To set it to \
                 {value} until you undo that, add --replace"
            ),
        }
        changes.set(&file, key, &value, key)?;
    }
    Ok(changes)
}

/// The changes that take the setting out again. A value that is not ours stays.
pub fn removal(env: &Environment, unwanted: HostSetting) -> Result<Changes<'_>> {
    let mut changes = Changes::new(env);
    let key = unwanted.key();
    for file in claude_settings(env) {
        if changes.unset(&file, key, key)? {
            continue;
        }
        if let Some(own) = setting::current(&file, key)? {
            let path = short_path(env, &file.path);
            changes.note(format!(
                "\"{key}\": {own} in {path} is your own, so it stays."
            ));
        }
    }
    Ok(changes)
}
