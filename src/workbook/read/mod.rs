//! From a zip file to formulas.

mod fast;
pub mod package;
pub mod parcel;
mod shared;
pub mod sheet;
mod xml;
