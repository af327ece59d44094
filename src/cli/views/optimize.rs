//! The changes worth making.
