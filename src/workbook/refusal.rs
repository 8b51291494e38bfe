//! Why a workbook can't be read.

use std::fmt::Display;
use std::io::{self, ErrorKind};

use crate::error::excerpt;

pub fn refused(message: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, message.into())
}

pub fn damaged(cause: impl Display) -> io::Error {
    refused(format!(
        "the workbook is cut off or damaged: {}",
        excerpt(cause.to_string().as_bytes())
    ))
}

/// Refuses an element that is not where the standard puts it, since the list could then be short or
/// double.
pub fn out_of_place(element: &str) -> io::Error {
    refused(format!(
        "the workbook is damaged or unusual: <{element}> is out of place, as inside mc:AlternateContent; save it again in Excel"
    ))
}

/// The one refusal that is only a warning.
#[derive(Debug, thiserror::Error)]
#[error("this is Excel's lock file, not a workbook, and is passed over")]
pub struct LockFile;

pub fn is_lock_file(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|cause| cause.is::<LockFile>())
}

/// Says where `error` was met: in a part, or in a sheet.
pub fn within(place: impl Display, error: io::Error) -> io::Error {
    let place = excerpt(place.to_string().as_bytes());
    io::Error::new(error.kind(), format!("in {place}: {error}"))
}
