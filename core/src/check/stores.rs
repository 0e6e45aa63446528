//! When two lists of stores leave the same in memory.

use rustc_hash::FxHashMap;

use super::budget::{Budget, Exhausted};
use super::terms::{Kind, Place, Term, Terms, Trust};

/// The state before all the stores.
pub fn root(terms: &Terms, mut memory: Term) -> Term {
    while terms[memory].kind == Kind::Store {
        memory = terms[memory].inputs[0];
    }
    memory
}

/// The stores that lead to each state from the latest that both have, the earliest first.
fn stores(terms: &Terms, mut states: [Term; 2]) -> Option<[Vec<Term>; 2]> {
    let mut lists: [Vec<Term>; 2] = Default::default();
    while states[0] != states[1] {
        let side = usize::from(states[1] > states[0]);
        if terms[states[side]].kind != Kind::Store {
            return None;
        }
        lists[side].push(states[side]);
        states[side] = terms[states[side]].inputs[0];
    }
    lists.iter_mut().for_each(|list| list.reverse());
    Some(lists)
}

/// What must be equal if the stores go together one by one.
pub fn in_order(terms: &Terms, states: [Term; 2]) -> Option<Vec<[Term; 2]>> {
    let [ours, theirs] = stores(terms, states).filter(|lists| lists[0].len() == lists[1].len())?;
    let inputs =
        |(a, b): (Term, Term)| (1..4).map(move |at| [terms[a].inputs[at], terms[b].inputs[at]]);
    Some(ours.into_iter().zip(theirs).flat_map(inputs).collect())
}

/// A stretch of bytes that one store of each side writes last.
struct Match {
    /// For each side, the store's position in its list, and the stretch's first byte in the store.
    stores: [(usize, u32); 2],
    bytes: u32,
}

/// What must be equal if both sides write the same bytes, however they are grouped and ordered.
pub fn by_place(
    terms: &mut Terms,
    states: [Term; 2],
    budget: &mut Budget,
) -> Result<Option<Vec<[Term; 2]>>, Exhausted> {
    let Some(lists) = stores(terms, states) else { return Ok(None) };
    budget.spend(lists[0].len() + lists[1].len())?;
    let [Some(ours), Some(theirs)] = lists.each_ref().map(|list| last_writers(terms, list)) else {
        return Ok(None);
    };
    let mut matches: Vec<Match> = Vec::new();
    let mut bytes: Vec<_> = ours
        .iter()
        .map(|(place, &writer)| Some([writer, *theirs.get(place)?]))
        .collect::<Option<_>>()
        .unwrap_or_default();
    if bytes.len() != ours.len() || bytes.len() != theirs.len() {
        return Ok(None);
    }
    bytes.sort_unstable();
    for stores in bytes {
        match matches.last_mut() {
            Some(last) if last.stores.map(|(store, byte)| (store, byte + last.bytes)) == stores => {
                last.bytes += 1
            }
            _ => matches.push(Match { stores, bytes: 1 }),
        }
    }
    let access = |it: &Match| {
        let store = &terms[lists[0][it.stores[0].0]];
        (store.inputs[1], terms.bits(store.inputs[2]), store.sites)
    };
    for (index, later) in matches.iter().enumerate() {
        budget.spend(index / 16)?;
        let order =
            |earlier: &Match, side: usize| earlier.stores[side].0.cmp(&later.stores[side].0);
        for earlier in matches[..index].iter().filter(|it| order(it, 0) != order(it, 1)) {
            let is_same_base =
                terms.place(access(earlier).0).base == terms.place(access(later).0).base;
            let [one, other] = [earlier, later].map(|it| terms[lists[0][it.stores[0].0]].inputs[3]);
            let are_exclusive = terms.implied_value(one, other) == Some(false);
            if !is_same_base
                && !are_exclusive
                && !terms.are_apart([access(earlier), access(later)], Trust::Offsets)
            {
                return Ok(None);
            }
        }
    }
    let mut pairs = Vec::new();
    for Match { stores, bytes } in matches {
        let input =
            |terms: &Terms, side: usize, at: usize| terms[lists[side][stores[side].0]].inputs[at];
        pairs.push([0, 1].map(|side| input(terms, side, 3)));
        pairs.push([0, 1].map(|side| terms.bytes_of(input(terms, side, 2), stores[side].1, bytes)));
    }
    Ok(Some(pairs))
}

/// For each byte, the store that writes it last and the byte's position in that. Absent if a
/// store that may not happen covers another.
fn last_writers(terms: &Terms, stores: &[Term]) -> Option<FxHashMap<Place, (usize, u32)>> {
    let mut writers: FxHashMap<Place, (usize, u32)> = FxHashMap::default();
    for (index, &store) in stores.iter().enumerate() {
        let [_, address, value, guard] = terms[store].inputs[..] else { return None };
        let place = terms.place(address);
        for byte in 0..terms.bits(value) / 8 {
            let covered = writers.insert(place.plus(byte), (index, byte));
            if covered.is_some_and(|it| terms[stores[it.0]].inputs[3] != guard)
                && terms.as_constant(guard) != Some(1)
            {
                return None;
            }
        }
    }
    Some(writers)
}
