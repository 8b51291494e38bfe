//! Every reference in a formula, with Excel's meaning.
//!
//! `token` cuts a formula up, `grammar` and `foreign` refuse what is no formula of Excel or Google
//! Sheets, and `convert` replaces the references. `fast` does all that for many formulas at once.
//! A workbook's own formulas, in `stored`, take the same tokens and skip the checks.

mod a1;
mod convert;
mod declarations;
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
mod fast;
mod foreign;
mod grammar;
mod options;
mod r1c1;
mod reference;
pub mod stored;
#[cfg(test)]
mod tests;
mod token;

pub use self::a1::{is_canonical, push_cell};
use self::convert::Rules;
pub use self::options::{Dialect, FormulaOptions};
use crate::address::parse;
use crate::invalid::Invalid;
use crate::record::{Convert, FastPath, NoFastPath};
use crate::simd::Instructions;

impl Convert for FormulaOptions {
    fn convert(&self, value: &[u8], out: &mut Vec<u8>) -> Result<(), Invalid> {
        Rules { options: *self, copied_from: None }.convert(value, out)
    }

    fn convert_two(&self, [value, origin]: [&[u8]; 2], out: &mut Vec<u8>) -> Result<(), Invalid> {
        // A constant is no formula, whatever stands in the origin's field.
        convert::body(value, self.bare)?;
        Self { origin: parse::origin_field(origin)?, ..*self }.convert(value, out)
    }

    fn blames_context(&self, cause: Invalid) -> bool {
        cause == Invalid::BadOrigin
    }

    fn fast_path(&self, instructions: Instructions) -> Box<dyn FastPath> {
        #[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
        if let Some(batch) = fast::Batch::new(instructions, *self) {
            return Box::new(batch);
        }
        _ = instructions;
        Box::new(NoFastPath)
    }
}

/// Converts each reference in `formula`, as Excel does, and copies the rest.
///
/// ```
/// use cellflip::{FormulaOptions, Notation, convert_formula};
///
/// let mut options = FormulaOptions::new(Notation::R1C1);
/// options.origin = Some("C5".parse()?);
/// let converted = convert_formula(r#"=IF(LOG10(B5)>$A$1,"Q4",SUM(D:D))"#, &options)?;
/// assert_eq!(converted, r#"=IF(LOG10(RC[-1])>R1C1,"Q4",SUM(C[1]))"#);
/// # Ok::<(), cellflip::Invalid>(())
/// ```
///
/// # Errors
///
/// If a reference can't be converted or is in the wrong notation; if the formula is not well formed;
/// or if it has signs of another syntax, such as LibreOffice's.
pub fn convert_formula(formula: &str, options: &FormulaOptions) -> Result<String, Invalid> {
    options.convert_string(formula)
}
