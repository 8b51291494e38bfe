//! Every reference in a formula, with Excel's meaning.
//!
//! ```text
//! text --tokenizer--> tokens --grammar, foreign--> template --placement--> result
//!                                                     ^
//! a later text that fits it --------memory------------'
//! ```
//!
//! A workbook's own formulas, in `stored`, take the same way but skip the checks.

mod a1;
mod fast;
mod foreign;
mod grammar;
mod hidden;
mod memory;
mod options;
mod placement;
mod r1c1;
mod read;
mod reference;
mod scopes;
pub mod stored;
mod template;
#[cfg(test)]
mod tests;
mod token;
mod tokenizer;

pub use self::a1::push_cell;
use self::fast::Remembering;
pub use self::options::{Dialect, FormulaOptions};
use self::placement::Placement;
use self::template::Template;
use crate::address::parse;
use crate::invalid::Invalid;
use crate::record::{Convert, FastPath};
use crate::simd::Instructions;

impl Convert for FormulaOptions {
    fn convert(&self, value: &[u8], out: &mut Vec<u8>) -> Result<(), Invalid> {
        // A constant is refused before anything is allocated.
        read::body(value, self.bare)?;
        let mut placement = Placement::new(self);
        placement.set_origin(self.origin)?;
        let mut template = Template::default();
        read::read(value, self, None, &placement, &mut template)?;
        template.spell(&placement, out)
    }

    fn convert_fields(&self, values: &[&[u8]], out: &mut Vec<u8>) -> Result<(), Invalid> {
        let &[value, origin] = values else { return self.convert(values[0], out) };
        // A constant is no formula, whatever stands in the origin's field.
        read::body(value, self.bare)?;
        Self { origin: parse::origin_field(origin)?, ..*self }.convert(value, out)
    }

    fn blames_context(&self, cause: Invalid) -> bool {
        cause == Invalid::BadOrigin
    }

    fn fast_path(&self, _: Instructions) -> Box<dyn FastPath> {
        Box::new(Remembering::new(*self))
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
/// If a reference can't be converted or is in the wrong notation; if the formula is not well
/// formed; or if it has signs of another syntax, such as LibreOffice's.
pub fn convert_formula(formula: &str, options: &FormulaOptions) -> Result<String, Invalid> {
    options.convert_string(formula)
}
