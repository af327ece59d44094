//! Reading a list in pages, when its rows have no id and a page can repeat the end of the last.

use cursor_usage::state::cache::Failure;

use super::{outage, unknown_shape};

pub const PAGE_SIZE: usize = 1000;
/// More pages than this are taken for a list that does not end.
pub const PAGE_LIMIT: usize = 1000;
/// How often a list that is in doubt is read again.
const REREADS: usize = 2;

pub struct Page<Row> {
    pub rows: Vec<Row>,
    /// Cursor's count of the rows on all pages.
    pub total: Option<usize>,
}

pub struct List<Row> {
    pub rows: Vec<Row>,
    /// Why these are not all the rows.
    pub cut_short: Option<Failure>,
}

/// Which page to ask for. The first has the number 1.
#[derive(Clone, Copy)]
pub struct Slice {
    pub number: usize,
    pub size: usize,
}

impl Slice {
    pub const FIRST: Self = Self {
        number: 1,
        size: PAGE_SIZE,
    };
}

/// Gives every row once, going on from the first page.
pub fn read_all<Row: PartialEq>(
    first: Page<Row>,
    ask: impl Fn(Slice) -> Result<Page<Row>, Failure>,
) -> List<Row> {
    // Cursor may send smaller pages than were asked for.
    let mut size = first.rows.len();
    let mut pass = Pass::read(first, PAGE_SIZE, &ask);
    for _ in 0..REREADS {
        if pass.failure.is_some() || !pass.is_in_doubt() {
            break;
        }
        // Smaller pages break elsewhere, which tells a repeat from two calls that are alike.
        size = size.saturating_sub(1).max(1);
        match ask(Slice { number: 1, size }) {
            Ok(first) => pass = Pass::read(first, size, &ask),
            Err(failure) => pass.failure = Some(failure),
        }
    }
    pass.into_list()
}

pub fn endless() -> Failure {
    unknown_shape("a list of calls that does not end")
}

/// One reading of a list, from its first page to its last.
///
/// Rows at the start of a page that equal the end of the page before are *repeats*. They are
/// either sent twice, or they are different calls that look the same. Cursor's total decides:
///
/// ```text
/// pages        total   rows
/// a b | b c    3       a b c      the second b was sent twice
/// a b | b c    4       a b b c    there were two calls like b
/// a b | b c    5       a b c      one is missing, so the list is cut short
/// ```
struct Pass<Row> {
    pages: Vec<ReadPage<Row>>,
    total: Option<usize>,
    /// The total changed on the way, so rows have moved between pages.
    shifted: bool,
    failure: Option<Failure>,
}

struct ReadPage<Row> {
    rows: Vec<Row>,
    /// How many of the first rows are repeats.
    repeats: usize,
}

impl<Row: PartialEq> Pass<Row> {
    fn read(
        first: Page<Row>,
        size: usize,
        ask: impl Fn(Slice) -> Result<Page<Row>, Failure>,
    ) -> Self {
        let mut pass = Self {
            pages: Vec::new(),
            total: first.total,
            shifted: false,
            failure: None,
        };
        pass.failure = pass.add_pages(first, size, ask).err();
        pass
    }

    fn add_pages(
        &mut self,
        mut page: Page<Row>,
        size: usize,
        ask: impl Fn(Slice) -> Result<Page<Row>, Failure>,
    ) -> Result<(), Failure> {
        while !page.rows.is_empty() {
            self.shifted = page.total.is_some() && page.total != self.total;
            self.add(page.rows);
            let has_all = self.total.is_some_and(|total| self.distinct() >= total);
            if self.shifted || has_all {
                break;
            }
            if self.is_stuck() || self.pages.len() == PAGE_LIMIT {
                return Err(endless());
            }
            let number = self.pages.len() + 1;
            page = ask(Slice { number, size })?;
        }
        Ok(())
    }

    fn add(&mut self, rows: Vec<Row>) {
        let before = self.pages.last().map_or(&[][..], |page| &page.rows);
        let longest = (1..=rows.len()).rfind(|&length| before.ends_with(&rows[..length]));
        let repeats = longest.unwrap_or(0);
        self.pages.push(ReadPage { rows, repeats });
    }

    fn received(&self) -> usize {
        self.pages.iter().map(|page| page.rows.len()).sum()
    }

    fn repeats(&self) -> usize {
        self.pages.iter().map(|page| page.repeats).sum()
    }

    fn distinct(&self) -> usize {
        self.received() - self.repeats()
    }

    /// Whether Cursor sends the same rows whichever page is asked for.
    fn is_stuck(&self) -> bool {
        // A page of calls that are all alike rightly equals the one before it.
        let is_copy = |page: &ReadPage<Row>| {
            page.repeats == page.rows.len() && page.rows.first() != page.rows.last()
        };
        let ends_in_copies = matches!(&self.pages[..], [.., a, b] if is_copy(a) && is_copy(b));
        let far_too_many = self.total.is_some_and(|total| self.received() / 4 > total);
        ends_in_copies || far_too_many
    }

    fn is_in_doubt(&self) -> bool {
        self.shifted || (self.repeats() > 0 && self.total != Some(self.distinct()))
    }

    /// Why rows may be missing although every request was answered.
    fn gap(&self) -> Option<Failure> {
        if self.shifted {
            return Some(outage(
                "Cursor's list of calls kept changing while it was read",
            ));
        }
        let received = self.received();
        let total = self.total.filter(|total| received < *total)?;
        Some(outage(&format!(
            "Cursor counted {total} calls but sent {received}"
        )))
    }

    /// Takes repeats for real calls until the total is reached. Cursor repeats about as many rows
    /// on each page, so they are taken from the pages that have most.
    fn keep_repeats_that_the_total_needs(&mut self) {
        for _ in self.distinct()..self.total.unwrap_or(0) {
            if let Some(page) = self.pages.iter_mut().max_by_key(|page| page.repeats) {
                page.repeats -= 1;
            }
        }
    }

    fn into_list(mut self) -> List<Row> {
        let cut_short = self.failure.take().or_else(|| self.gap());
        if cut_short.is_none() {
            self.keep_repeats_that_the_total_needs();
        }
        let new_rows = |page: ReadPage<Row>| page.rows.into_iter().skip(page.repeats);
        List {
            rows: self.pages.into_iter().flat_map(new_rows).collect(),
            cut_short,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads pages such as `ab|bc` from a server that gives them whatever size is asked for.
    fn read(pages: &str, total: usize) -> List<char> {
        let ask = |slice: Slice| {
            let page = pages.split('|').nth(slice.number - 1).unwrap_or_default();
            if page == "!" {
                return Err(outage("down"));
            }
            Ok(Page {
                rows: page.chars().collect(),
                total: Some(total),
            })
        };
        read_all(ask(Slice::FIRST).unwrap(), ask)
    }

    #[test]
    fn the_total_tells_a_repeat_from_a_call_that_is_alike() {
        for (pages, total, rows) in [
            ("ab|cd", 4, "abcd"),
            ("ab|bc", 3, "abc"),
            ("ab|bc", 4, "abbc"),
            ("abc|bcd|cde", 5, "abcde"),
            ("aa|aa|a", 5, "aaaaa"),
        ] {
            let list = read(pages, total);
            assert_eq!(String::from_iter(list.rows), rows, "{pages}");
            assert_eq!(list.cut_short, None, "{pages}");
        }
    }

    #[test]
    fn a_list_that_is_cut_short_says_why_and_counts_no_row_twice() {
        for (pages, total, rows, cause) in [
            ("ab|bc", 5, "abc", "counted 5 calls but sent 4"),
            ("ab|bc|!", 9, "abc", "down"),
            ("ab|ab|ab|ab", 9, "ab", "does not end"),
        ] {
            let list = read(pages, total);
            assert_eq!(String::from_iter(list.rows), rows, "{pages}");
            assert!(list.cut_short.unwrap().message.contains(cause), "{pages}");
        }
    }
}
