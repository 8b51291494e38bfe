//! Why a record can't be converted.

/// Why a record can't be converted.
///
/// Its `Display` text names the cause, and may be reworded between releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Invalid {
    /// The text is no cell in either notation.
    #[error("this is not a cell such as BC23 or R23C55")]
    NotACell,
    /// The text is neither column letters nor a column number.
    #[error("this is not a column such as BC or 55")]
    NotAColumn,
    /// `nan`, `NaN` or a table's `NULL`, where letters stand for a column.
    #[error("this is how pandas or a database writes a missing value")]
    MissingColumn,
    /// The text is not a row number and a column number.
    #[error("this is not a row and a column such as 23,55")]
    NotAPair,
    /// Four or more letters that are not all capitals, as in `Sheet1`.
    #[error("this is a word, not a cell or a column")]
    Word,
    /// The first record is a word such as `col1`, which is far more often a heading than a
    /// coordinate. See [`Options::refuse_heading`](crate::Options::refuse_heading).
    #[error("this looks like a heading")]
    #[non_exhaustive]
    Heading {
        /// Which line or row of a table it is, from 1, as [`header`](crate::Options::header)
        /// counts.
        row: u64,
    },
    /// Column letters alone.
    #[error("these column letters have no row number")]
    MissingRow,
    /// A formula, a relative R1C1 reference, or whole rows or columns, where a cell must be.
    #[error("this is a formula, a relative reference, or whole rows or columns")]
    LooksLikeFormula,
    /// `#REF!`, `#N/A` or the like, alone or as part of a reference.
    #[error("this holds an error value where a reference should be")]
    ErrorValue,
    /// `="B2"`, which some programs write so that Excel keeps a value as text.
    #[error("this is text, and holds no reference; remove the = and the quotes")]
    TextFormula,
    /// Two numbers, where pairs were not asked for.
    #[error("this is a pair of numbers, not a cell")]
    LooksLikePair,
    /// Several delimited fields, where one value must be.
    #[error("this holds several fields, not one value")]
    LooksLikeTableRow,
    /// Several cells or ranges, where [`areas`](crate::CellOptions::areas) were not asked for.
    #[error("this is a list of several cells or ranges")]
    LooksLikeList,
    /// In a list, `Q1 Data!A1`: the cell `Q1` and another, or one cell on the sheet `Q1 Data`.
    #[error(
        "the text before the space may be part of the sheet's name; quote it all, or use a comma"
    )]
    UnclearSheet,
    /// A row or column of 0.
    #[error("rows and columns count from 1")]
    Zero,
    /// A row or column past 4,294,967,295.
    #[error("this is past the last row or column, which is number 4294967295")]
    TooLarge,
    /// A row or column past the last cell of the grid.
    #[error("this is beyond the grid, which in Excel ends at XFD1048576")]
    OffGrid,
    /// A cell in another notation than the one that was asked for.
    #[error("this cell is not in the notation that was named for the input")]
    WrongNotation,
    /// A range with one corner in each notation.
    #[error("the corners of the range are in different notations")]
    MixedRange,
    /// What stands before `!` is no sheet name.
    #[error(
        "the text before the '!' is not a sheet name; a name with spaces or punctuation needs single quotes"
    )]
    BadSheet,
    /// `'Week 1':'Week 3'!B2`, where each end of a span of sheets has its own quotes.
    #[error("a span of sheets takes one pair of quotes, as in 'Jan:Mar'!")]
    SplitSheetSpan,
    /// A range, a list or a sheet prefix, which a pair can't hold.
    #[error("a pair of numbers can't hold a range, a list or a sheet name")]
    NoPair,
    /// An expanded range has more cells than [`convert_cell`](crate::convert_cell) returns at once.
    #[error("the cells are too many for one string: they would take more than 16 MiB")]
    TooManyCells,
    /// The text is not the name of a [`Notation`](crate::Notation).
    #[error("the notation must be a1 or r1c1")]
    NotANotation,

    /// The text does not start with `=` or `{=`.
    #[error("this is not a formula: it does not start with '='")]
    NotAFormula,
    /// A relative reference, and no cell for it to be relative to.
    #[error("a relative reference needs the cell that the formula stands in")]
    NoOrigin,
    /// The field that should hold a formula's origin holds something else.
    #[error("the origin is not one cell of the grid")]
    BadOrigin,
    /// A relative reference that points outside the grid.
    #[error("a relative reference leaves the grid")]
    LeavesGrid,
    /// An offset as large as the grid.
    #[error("an offset is as large as the grid")]
    OffsetTooLarge,
    /// An R1C1 offset that is not a whole number in brackets.
    #[error("an offset is malformed: it must be a whole number in brackets, as in R[-1]C")]
    MalformedOffset,
    /// An A1 reference in a formula that should be in R1C1.
    #[error("the formula has an A1 reference, but is read as R1C1")]
    AlreadyA1,
    /// An R1C1 reference in a formula that should be in A1.
    #[error("the formula has an R1C1 reference, but is read as A1")]
    AlreadyR1C1,
    /// LET or LAMBDA declares a name such as `r1`, which R1C1 can't tell from a reference.
    #[error("a name in LET or LAMBDA is also an R1C1 reference; rename it")]
    ParameterLikeReference,
    /// A range such as `A2:A` or `A1:ZZZ9`, which Excel and Google Sheets read differently, and no
    /// dialect.
    #[error("one end of a range is a row, a column or a cell in Google Sheets, but not in Excel")]
    OpenRange,
    /// A lone row or column with a space beside its colon, as in `B : B`.
    #[error("a row or a column is parted from its range; remove the spaces round the colon")]
    SpacedRange,
    /// `{1:2}`, which is two constants in Russian Excel and whole rows in Google Sheets, and no
    /// dialect.
    #[error(
        "numbers with a colon between them in braces are constants in Excel, but rows in Google Sheets"
    )]
    RowsInArray,
    /// `Q1:Q4!B2`, where the cells are likely sheets, and no dialect that says otherwise.
    #[error(
        "a colon joins a cell to a sheet that is named like one; if both are sheets, quote them, as in 'Q1:Q4'!"
    )]
    UnquotedSpan,
    /// `'Côte d'Azur'!B2`, where an apostrophe ends the quotes too soon.
    #[error("an apostrophe in a sheet's name must be doubled")]
    LoneApostrophe,
    /// `\n`, `_x000D_` or the like touches a reference, and so would hide it.
    #[error("an escaped line break or tab touches a reference; unescape it, as jq -r does")]
    EscapedBreak,
    /// R1C1 with another language's letters, such as `Z1S1` or `L(-1)C`.
    #[error(
        "this is R1C1 in another language; only R and C, with offsets in square brackets, are read"
    )]
    OtherLanguage,
    /// LibreOffice's `$Data.A1` or `[.C4]`, or any `$` that is no part of a reference.
    #[error("the formula has LibreOffice's syntax, or a stray '$'; Excel writes Data!A1")]
    LibreOffice,
    /// A name such as `Data.A1`, which LibreOffice writes for `Data!A1`, and no dialect that allows
    /// it.
    #[error("a name ends in a dot and a cell, as in LibreOffice; Excel writes Data!A1")]
    DottedCell,
    /// `Q1 Data!A1`, where the cell is likely part of a sheet's name, and no dialect that allows
    /// it.
    #[error(
        "a cell and a space come before a sheet; if they are part of its name, quote the sheet"
    )]
    UnquotedSheet,
    /// A character outside ASCII that is no letter touches a reference, and so would hide it.
    #[error("U+{:04X} touches a reference, and is not one of Excel's operators; retype it", u32::from(*character))]
    #[non_exhaustive]
    LookAlike {
        /// The character.
        character: char,
    },
    /// A character that is no part of any token.
    #[error("{character:?} (U+{:04X}) does not belong at this place in a formula", u32::from(*character))]
    #[non_exhaustive]
    StrayCharacter {
        /// The character.
        character: char,
    },
    /// A byte that is not UTF-8 would hide a reference, or be taken for a sign.
    #[error("the formula is not UTF-8, and would be misread; convert the file with iconv")]
    NotUtf8,
    /// A quote that is written as `&quot;` or the like.
    #[error("a quote is escaped as in XML or HTML; write the quote itself")]
    XmlQuote,
    /// An operator or a sheet prefix lacks its value.
    #[error("a value is missing at character {position}")]
    #[non_exhaustive]
    MissingValue {
        /// Where the value is due, from 1.
        position: usize,
    },
    /// Two values follow each other.
    #[error("an operator is missing before character {position}")]
    #[non_exhaustive]
    MissingOperator {
        /// Where the second one starts, from 1.
        position: usize,
    },
    /// A parenthesis is still open at the delimiter after an unquoted field.
    #[error(
        "a parenthesis is open where the field ends; a formula that holds the delimiter needs quotes"
    )]
    CutFormula,
    /// A line that is a formula in double quotes, as a CSV file or VBA writes it.
    #[error("this formula is in quotes, as in a CSV file or VBA")]
    QuotedFormula,
    /// A string touches another value, as where VBA's `""C""` was copied for `"C"`.
    #[error(
        "a string touches another value; make doubled quotes single, and put no \\ before a quote"
    )]
    DoubledQuotes,
    /// The text starts with `<`, where a formula must be.
    #[error(
        "this is XML or HTML, not a formula; save it as xlsx, and list that with the workbook mode"
    )]
    Markup,
    /// A workbook's cell shares a formula, and no earlier cell holds its text.
    #[error("the text of a shared formula is missing")]
    MissingSharedFormula,
    /// A `"` with no partner.
    #[error("a string is not closed")]
    UnclosedString,
    /// A `'` with no partner.
    #[error("a sheet name's quote is not closed")]
    UnclosedSheetQuote,
    /// A `[` with no partner.
    #[error("a bracket is not closed")]
    UnclosedBracket,
    /// A `(` with no partner.
    #[error("a parenthesis is not closed")]
    UnclosedParenthesis,
    /// A `{` with no partner.
    #[error("a brace is not closed")]
    UnclosedBrace,
    /// A `)`, `}` or `]` with no partner.
    #[error("a closing parenthesis, brace or bracket has no opening one")]
    UnopenedBracket,

    /// A word has a character that is not on the alphabet board.
    #[error("character {position} is not a letter from a to z")]
    NotALetter {
        /// Which character, from 1.
        position: usize,
    },
    /// A path has a character that is no move.
    #[error("character {position} is not one of U, D, L, R and !")]
    NotAMove {
        /// Which character, from 1.
        position: usize,
    },
    /// A path leaves the alphabet board.
    #[error("move {position} leaves the board")]
    LeavesBoard {
        /// Which character, from 1.
        position: usize,
    },
    /// A path ends in moves that pick no letter.
    #[error("the moves from {position} on have no '!' after them")]
    TrailingMoves {
        /// The first of them, from 1.
        position: usize,
    },

    /// The text is a chess board in none of the forms.
    #[error("this is not a board, which must be 64 squares, 8 rows, a list or FEN")]
    NotABoard,
    /// An unbroken line of squares that is not 64 long.
    #[error("the board has {squares} squares, not 64")]
    BoardLength {
        /// How many it has.
        squares: usize,
    },
    /// A board's row is too short or too long.
    #[error("row {row} has {squares} squares, not 8")]
    RowLength {
        /// Which row, from 1.
        row: usize,
        /// How many it has.
        squares: usize,
    },
    /// A board has too few or too many rows.
    #[error("the board ends after row {rows}, not row 8")]
    RowCount {
        /// How many it has.
        rows: usize,
    },
    /// A square holds something that its form does not allow.
    #[error("row {row}, square {square} holds a character that this form of board does not allow")]
    BadSquare {
        /// Which row, from 1.
        row: usize,
        /// Which square of the row, from 1.
        square: usize,
    },
    /// A board that is not FEN has no rook, or several.
    #[error("the board has {rooks} rooks, not one")]
    RookCount {
        /// How many it has.
        rooks: usize,
    },
    /// A list's brackets or quotes are out of place, or it does not close.
    #[error("the list is malformed or cut off at row {row}")]
    MalformedList {
        /// Which row, from 1.
        row: usize,
    },
    /// A board's closing bracket is followed by more than punctuation.
    #[error("there is text after the board's closing bracket")]
    TextAfterBoard,

    /// A table row ends before a field that is needed.
    #[error("the row has no field {field}, as it ends after field {fields}")]
    MissingField {
        /// The field that is needed, from 1.
        field: usize,
        /// How many the row has.
        fields: usize,
    },
    /// A table row is wider than the header that named the field.
    #[error("the row has {fields} fields, but the header allows only {header}")]
    ExtraFields {
        /// How many the row has.
        fields: usize,
        /// How many the header has.
        header: usize,
    },
    /// A field's quote never closes, or closes on a later line with text after it.
    #[error("a quote does not close at the end of its field, in a row of {lines} line(s)")]
    StrayQuote {
        /// How many lines the row took in.
        lines: u64,
    },
    /// The result needs quotes, and quotes are turned off.
    #[error("the result holds the delimiter or has a space at an end, and quoting is off")]
    NeedsQuotes,
    /// The record is over the limit of 1 MiB.
    #[error("the record is longer than 1 MiB")]
    TooLong,
}
