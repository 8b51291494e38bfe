//! The targets of the seeded tests, for libFuzzer.

#[path = "../../targets/mod.rs"]
mod targets;
#[path = "../../../workbooks"]
mod workbooks {
    pub mod pack;
    pub mod specimen;
}

pub use targets::*;
