//! The roles of cases once some were added or taken out.

use std::collections::HashSet;

use super::copies::Repeats;
use super::roles::Roles;
use crate::cases::Cases;

impl Roles {
    /// The roles of `cases`, of which those from row `first_new` on were just answered and added. As in a training, such
    /// a case calibrates only if it stands for a new query: it repeats no other, and its group is new.
    pub fn after_adding(&self, cases: &Cases, first_new: usize) -> Roles {
        let repeats = repeats(cases);
        let repeated: HashSet<usize> =
            repeats.copies.iter().map(|&(copy, _)| copy).chain(repeats.common.clone()).collect();
        let groups = cases.group_keys();
        let old_groups: HashSet<&u64> = groups.iter().flat_map(|groups| &groups[..first_new]).collect();
        let is_like_a_query = |row: &usize| {
            !repeated.contains(row) && groups.as_ref().is_none_or(|groups| !old_groups.contains(&groups[*row]))
        };
        let mut roles = self.clone();
        roles.retained.extend((first_new..cases.rows()).filter(is_like_a_query));
        roles.with_copies(repeats)
    }

    /// The roles of the `cases` that are left, which had these rising `rows`.
    pub fn after_removing(&self, cases: &Cases, rows: &[usize]) -> Roles {
        let left = |old: &Vec<usize>| old.iter().filter_map(|row| rows.binary_search(row).ok()).collect::<Vec<_>>();
        let mut roles = Roles {
            folds: self.folds.iter().map(left).collect(),
            held_out: left(&self.held_out),
            copies: Vec::new(),
            retained: left(&self.retained),
        };
        // The folds have no answers with which to take the place of the held-out cases.
        if roles.held_out.is_empty() && !self.held_out.is_empty() {
            roles.folds.iter_mut().for_each(Vec::clear);
        }
        roles.with_copies(repeats(cases))
    }

    /// A case that has a role keeps it. A copy whose original is gone takes its place.
    fn with_copies(self, repeats: Repeats) -> Roles {
        let busy: HashSet<&usize> = self.folds.iter().chain([&self.held_out, &self.retained]).flatten().collect();
        let copies = repeats.copies.into_iter().map(|(copy, _)| copy).filter(|copy| !busy.contains(copy)).collect();
        Roles { copies, ..self }
    }
}

fn repeats(cases: &Cases) -> Repeats {
    if cases.attributes.is_nested() { Repeats::default() } else { Repeats::of(cases) }
}
