//! A table's outcome depends on no fast path or chunk edge, and what can't convert is kept whole.

use std::num::NonZeroUsize;

use cellflip::{
    CellForm, CellOptions, Field, FormulaOptions, Mode, Notation, OnError, Options, Table,
};

use super::{convert_every_way, switch};

pub fn check(data: &[u8]) {
    let &[switches, choices, fields, chunk_size, ref rows @ ..] = data else { return };
    let number = |index: u8| Field::Number(NonZeroUsize::MIN.saturating_add(index.into()));
    let mut table =
        Table::new(if switch(switches, 0) { Field::Name("c".into()) } else { number(choices % 3) });
    table.quotes = switch(switches, 1);
    table.appends.extend(switch(switches, 2).then(|| "result".into()));
    table.delimiter = [None, Some(b','), Some(b' '), Some(b'R')][usize::from(choices >> 2 & 3)];
    let mut options = Options::default();
    if switch(switches, 3) {
        options.mode = Mode::Formula(FormulaOptions::new(Notation::R1C1));
        table.origin_field = switch(switches, 4).then(|| number(0));
    } else {
        let mut cell = CellOptions::default();
        cell.from = switch(fields, 0).then_some(CellForm::Pair);
        cell.to = switch(fields, 1).then_some(CellForm::Pair);
        options.mode = Mode::Cell(cell);
    }
    table.fields.extend(switch(fields, 2).then(|| number(fields >> 6)));
    table.appends.extend(switch(fields, 3).then(|| "more".into()));
    options.header = u64::from(switch(switches, 5));
    options.on_error =
        [OnError::Keep, OnError::Skip, OnError::Blank, OnError::Stop][usize::from(choices >> 6)];
    let keeps_all =
        options.on_error == OnError::Keep && table.appends.is_empty() && table.fields.len() == 1;
    options.table = Some(table);
    if options.validate().is_err() {
        return;
    }

    let rows = rows.repeat(if switch(switches, 6) { 9 } else { 1 });
    // Other encodings have a target of their own.
    if !rows.first().is_some_and(|byte| byte.is_ascii() && *byte != 0x1f) {
        return;
    }
    let (out, result) = convert_every_way(&rows, options, chunk_size);
    if keeps_all && result.is_ok_and(|summary| summary.invalid == summary.records) {
        assert_eq!(out, rows);
    }
}
