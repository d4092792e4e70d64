//! Columns of symbols, with one spelling for each.

use indexmap::IndexSet;

use super::TextColumn;
use crate::cases::spelling::{Vocabulary, as_typed, symbol_key};
use crate::cases::{MISSING_SYMBOL, Notation, Symbols};
use crate::message::message;
use crate::output::{listed, quoted};
use crate::read::findings::Findings;

/// Every cell is hashed, so the hash is a quick one.
type IndexMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;

impl<'a> TextColumn<'a> {
    /// Each distinct cell with its count, and the cells as codes into those.
    fn spellings(self) -> (IndexMap<&'a str, usize>, Vec<u32>) {
        let mut counts = IndexMap::default();
        let codes = self.cells.iter().map(|cell| {
            let entry = counts.entry(cell);
            let code = entry.index() as u32;
            *entry.or_default() += 1;
            code
        });
        let codes = codes.collect();
        (counts, codes)
    }

    fn is_missing_symbol(self, cell: &str) -> bool {
        self.missing.has(cell) || self.missing.has_written_number(cell)
    }

    /// Reads symbols, each in its most common spelling.
    pub(super) fn symbols(self, case_sensitive: bool, findings: &mut Findings) -> Symbols {
        let (counts, codes) = self.spellings();
        let mut groups = IndexMap::<String, (&str, usize)>::with_capacity_and_hasher(counts.len(), Default::default());
        let group_of: Vec<_> = counts
            .iter()
            .map(|(&cell, &count)| {
                let entry = groups.entry((!self.is_missing_symbol(cell)).then(|| symbol_key(cell, case_sensitive))?);
                let group = entry.index();
                let best = entry.or_insert((cell, count));
                if count > best.1 {
                    *best = (cell, count);
                }
                Some(group)
            })
            .collect();
        let name = quoted(self.name);
        let spellings =
            || counts.keys().zip(&group_of).map(|(&cell, group)| (cell, group.map(|group| groups[group].0)));
        let merged = spellings().filter_map(|(cell, best)| {
            best.filter(|&best| best != cell && as_typed(best) != as_typed(cell)).map(|best| (cell, best))
        });
        let merged = listed(merged.map(|(cell, best)| format!("{} as {}", quoted(cell), quoted(best))));
        if !merged.is_empty() {
            findings.note(message!("column {name}: read {merged}"; [case_sensitive] " keeps letter case apart"));
        }
        let could_be_symbol = |cell: &str| cell.eq_ignore_ascii_case("NA") && !self.missing.was_given(cell);
        if let Some((cell, _)) = spellings().find(|&(cell, best)| best.is_none() && could_be_symbol(cell)) {
            findings.note(message!(
                "column {name}: read '{cell}' as missing"; [not_missing = cell] " makes it a symbol"
            ));
        }
        let codes = codes.into_iter().map(|code| group_of[code as usize].map_or(MISSING_SYMBOL, |group| group as u32));
        Symbols { codes: codes.collect(), names: groups.values().map(|&(best, _)| as_typed(best)).collect() }
    }

    /// Reads symbols that an ARFF file has listed.
    pub(super) fn declared_symbols(self, declared: &IndexSet<String>, findings: &mut Findings) -> Symbols {
        let symbols = Vocabulary::new(declared, &Notation::Plain).read(self);
        if let Some(code) = symbols.names.iter().position(|name| !declared.contains(name)) {
            let row = symbols.codes.iter().position(|&other| other as usize == code).unwrap_or_default();
            let problem = message!("is not among the declared values"; "add it to the @attribute line");
            findings.problem(self.cite(row, problem));
        }
        symbols
    }
}

impl Vocabulary {
    /// Symbols in memory, in the model's spelling.
    pub fn respell(&self, symbols: &Symbols) -> Symbols {
        let renamed: Symbols = symbols.names.iter().map(|name| Some(self.find(name).unwrap_or(name))).collect();
        let recode = |&code: &u32| renamed.codes.get(code as usize).copied().unwrap_or(MISSING_SYMBOL);
        Symbols { codes: symbols.codes.iter().map(recode).collect(), names: renamed.names }
    }

    /// Cells in the model's spelling. A word such as `NA` is a symbol if the model has it as one.
    pub fn read(&self, column: TextColumn) -> Symbols {
        let is_missing = |cell: &str| {
            column.is_missing_symbol(cell) && (column.missing.was_given(cell) || !self.names.contains(cell))
        };
        self.respell(&column.cells.iter().map(|cell| (!is_missing(cell)).then_some(cell)).collect())
    }
}
