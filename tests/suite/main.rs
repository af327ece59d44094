//! Black-box tests: the real programs, in a throwaway home with a cleared environment.

mod costs;
mod releases;
mod support;
