//! Stores JSON objects, or plain strings, as the rows of a table.

use indexmap::IndexSet;
use struson::reader::ValueType;

use super::parser::{Parser, parse};
use crate::budget::Budget;
use crate::read::table::{ITEM_JOINER, RowWriter};
use crate::say;
use crate::scratch::Blob;
use crate::words::{Mentions, Outcome, Problem};

const MOST_KEYS: usize = 2000;
/// A row that is just a string gets this column name.
const ONLY_KEY: &str = "url";

/// A JSON file has its rows at the top level, or in an array under one key.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RowsAt {
    /// The rows follow one another, or stand in a top-level array.
    TopLevel,
    /// The rows stand in the array with this key, in the top-level object.
    Under(String),
}

pub struct StoredRecords {
    pub rows: Blob,
    /// The keys of all rows, since a key may first appear in any row.
    pub keys: Vec<String>,
    /// The keys that hold objects, which are not read.
    pub nested: Mentions,
}

pub fn store(place: &RowsAt, blob: &Blob, budget: &Budget) -> Outcome<StoredRecords> {
    let mut keys: IndexSet<String> = IndexSet::new();
    let mut nested_keys: IndexSet<String> = IndexSet::new();
    let mut store_row = |parser: &mut Parser<'_>, rows: &mut RowWriter<'_>| {
        parser.peek()?;
        let line = parser.line();
        let (mut row, mut row_bytes) = (Vec::new(), 0);
        cells(parser, |key, cell| {
            let known = if cell.is_some() { &mut keys } else { &mut nested_keys };
            let column = known.get_index_of(key).unwrap_or_else(|| known.insert_full(key.to_owned()).0);
            if column >= MOST_KEYS {
                let message = say!("The rows have more than the limit of {} different keys.", MOST_KEYS);
                return Err(Problem::too_large(message).into());
            }
            row_bytes += cell.as_ref().map_or(0, String::len);
            budget.limits.check_item(row_bytes)?;
            if let Some(cell) = cell {
                row.resize(row.len().max(column + 1), String::new());
                row[column] = cell;
            }
            Ok(())
        })?;
        rows.push(line, &row)
    };
    let rows = blob.converted(budget, || {
        let mut rows = RowWriter::new(budget);
        parse(blob, budget, |parser| each_row(place, parser, &mut |parser| store_row(parser, &mut rows)))?;
        rows.finish()
    })?;
    let mut nested = Mentions::default();
    nested_keys.iter().for_each(|key| nested.add(key));
    Ok(StoredRecords { rows, keys: keys.into_iter().collect(), nested })
}

fn each_row(
    place: &RowsAt,
    parser: &mut Parser<'_>,
    take: &mut impl FnMut(&mut Parser<'_>) -> Outcome<()>,
) -> Outcome<()> {
    parser.top_level_values(|parser| match place {
        RowsAt::Under(wanted) => {
            parser.members(|parser, name| if name == wanted { parser.items(&mut *take) } else { parser.skip() })
        }
        RowsAt::TopLevel if parser.peek()? == ValueType::Array => parser.items(&mut *take),
        RowsAt::TopLevel => take(parser),
    })
}

/// Calls `take` with each key of a row and its text, or with `None` if the key holds objects.
fn cells(parser: &mut Parser<'_>, mut take: impl FnMut(&str, Option<String>) -> Outcome<()>) -> Outcome<()> {
    if parser.peek()? != ValueType::Object {
        return take(ONLY_KEY, parser.scalar()?);
    }
    parser.members(|parser, key| {
        let cell = match parser.peek()? {
            ValueType::Array => joined_items(parser)?,
            ValueType::Null => parser.skip().map(|()| Some(String::new()))?,
            _ => parser.scalar()?,
        };
        take(key, cell)
    })
}

fn joined_items(parser: &mut Parser<'_>) -> Outcome<Option<String>> {
    let (mut joined, mut is_flat) = (String::new(), true);
    parser.items(|parser| {
        let item = parser.scalar()?;
        is_flat &= item.is_some();
        joined.extend([item.as_deref().unwrap_or_default(), ITEM_JOINER]);
        Ok(parser.budget.limits.check_item(joined.len())?)
    })?;
    Ok(is_flat.then_some(joined))
}
