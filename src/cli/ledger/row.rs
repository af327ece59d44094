//! Ties a struct's fields to the columns of the same names.
//!
//! Looking up each column's name in each row would double the time that a long history takes to
//! write or read. So the names go into the SQL when the program is compiled.

/// Declares a struct that stands for a row, or for some columns of one.
///
/// It gains `COLUMNS`, for a `SELECT` whose rows `read` can take, and `VALUES`, for an `INSERT`
/// that `write` can run.
macro_rules! row {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $(#[$first_attribute:meta])* $first_visibility:vis $first:ident: $first_type:ty,
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty,)*
        }
    ) => {
        $(#[$attribute])*
        $visibility struct $name {
            $(#[$first_attribute])* $first_visibility $first: $first_type,
            $($(#[$field_attribute])* $field_visibility $field: $type,)*
        }

        #[allow(dead_code, reason = "some rows are only read")]
        impl $name {
            pub const COLUMNS: &str = concat!(stringify!($first), $(", ", stringify!($field)),*);
            pub const VALUES: &str = concat!(
                "(", stringify!($first), $(", ", stringify!($field),)* ") ",
                "VALUES (:", stringify!($first), $(", :", stringify!($field),)* ")"
            );

            pub fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
                let mut column = 0;
                Ok(Self {
                    $first: row.get(column)?,
                    $($field: { column += 1; row.get(column)? },)*
                })
            }

            /// Gives the number of rows that changed.
            pub fn write(&self, insert: &mut rusqlite::Statement) -> rusqlite::Result<usize> {
                let mut place = 1;
                insert.raw_bind_parameter(place, &self.$first)?;
                $(place += 1; insert.raw_bind_parameter(place, &self.$field)?;)*
                insert.raw_execute()
            }
        }
    };
}

/// A statement's SQL, put together once. It takes what `format!` takes.
macro_rules! sql {
    ($($text:tt)+) => {{
        static SQL: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| format!($($text)+));
        SQL.as_str()
    }};
}

pub(super) use {row, sql};
