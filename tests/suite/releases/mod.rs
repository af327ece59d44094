//! Installers and updates.
